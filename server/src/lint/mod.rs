//! The lints, and the machinery that runs them and applies their fixes.

pub mod baseline;
mod finding;
pub mod fix;
mod lints;
pub mod manual;
mod suppress;
#[cfg(test)]
mod tests;

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Barrier, Mutex, mpsc};
use std::{iter, thread};

pub use finding::{Cause, Finding, Findings, Fix, Location};
pub use lints::all;
pub use lints::general::requirement::required_files;
pub use suppress::{Suppressions, ignore_comments};

use crate::model::settings::Level;
use crate::snapshot::{Role, layout, lock};
use crate::text::{path, words};
use crate::workspace::{Document, Workspace};

pub static MISPLACED: &str = lints::rules::misplaced_file::LINT.id;
pub static UNREADABLE: &str = lints::general::unreadable_file::LINT.id;

pub static INVALID_BASELINE: &str = lints::general::invalid_baseline::LINT.id;

/// The imports that every lint's file needs.
mod prelude {
    pub(crate) use super::declare_lint;
    pub use super::{Cause, Finding, Findings, Fix, Location};
    pub use crate::edits::change::Change;
    pub use crate::snapshot::{Role, layout};
    pub use crate::syntax::{Node, edit};
    pub use crate::text::{Edit, Span, path, words};
    pub use crate::workspace::{Document, Workspace};
}

/// Declares a lint. The doc comment is its manual entry: a paragraph on what it finds, then why that matters. `bad`
/// and `good` are workspaces in which `@@ path` starts a file; they are printed in the manual, and tested.
macro_rules! declare_lint {
    (
        $(#[doc = $doc:literal])+
        LINT = { id: $id:literal, level: $level:ident, run: $run:ident($($arguments:tt)+), bad: $bad:expr, good: $good:expr $(,)? }
    ) => {
        $(#[doc = $doc])+
        pub static LINT: $crate::lint::Lint = $crate::lint::Lint {
            id: $id,
            level: $crate::model::settings::Level::$level,
            doc: concat!($($doc, "\n"),+),
            bad: $bad,
            good: $good,
            run: $crate::lint::Run::$run($($arguments)+),
        };
    };
}
pub(crate) use declare_lint;

pub struct Lint {
    pub id: &'static str,
    pub level: Level,
    pub doc: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
    pub run: Run,
}

pub enum Run {
    /// Runs on each document with one of these roles. The lint reports only on that document, and its cost does not
    /// grow with the workspace, so an editor can run it on every keystroke.
    Each(&'static [Role], fn(&Workspace, &Document, &mut Findings)),
    /// Runs once for the whole workspace.
    Once(fn(&Workspace, &mut Findings)),
}

/// The lint with this code, or an error that names the nearest one.
pub fn find(code: &str) -> Result<&'static Lint, String> {
    all().find(|lint| lint.id == code).ok_or_else(|| {
        let hint = match words::nearest(code, all().map(|lint| lint.id)) {
            None => "; `roo-ls rule` lists them".into(),
            nearest => words::did_you_mean(nearest),
        };
        format!("there is no lint `{}`{hint}", words::excerpt(code, 60))
    })
}

/// The lints chosen on the command line, which overrides the settings.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// If there are any, only these run.
    pub select: Vec<&'static str>,
    pub ignore: Vec<&'static str>,
}

impl Selection {
    /// Whether the choice leaves the lint `code` in.
    pub fn includes(&self, code: &str) -> bool {
        !self.ignore.contains(&code) && (self.select.is_empty() || self.select.contains(&code))
    }
    fn level(&self, lint: &Lint, workspace: &Workspace) -> Level {
        let is_fixed = lint.id == lints::general::requirement::LINT.id;
        let level = workspace.settings().lints.get(lint.id).copied().filter(|_| !is_fixed).unwrap_or(lint.level);
        let is_selected = self.select.contains(&lint.id);
        match level {
            _ if !self.includes(lint.id) => Level::Off,
            Level::Off if is_selected && lint.level == Level::Off => Level::Warning,
            Level::Off if is_selected => lint.level,
            level => level,
        }
    }
}

/// Every finding in the workspace, sorted by path and position.
pub fn check(workspace: &Workspace, selection: &Selection) -> Vec<Finding> {
    let Ok(findings) = load_and_check(|| Ok::<_, Infallible>(workspace), selection);
    findings
}

/// Like [`check`], for the workspace that `load` returns.
///
/// Two threads take lints from opposite ends of the registry, where they need different lazily computed data. More
/// threads would mostly wait for each other. This one waits for the second to start: a new thread can be queued behind
/// its parent for as long as a whole check takes, while a thread that wakes up gets an idle core.
pub fn load_and_check<'a, E>(
    load: impl FnOnce() -> Result<&'a Workspace, E>,
    selection: &Selection,
) -> Result<Vec<Finding>, E> {
    const STACK_BYTES: usize = 8 << 20;
    // The slowest lints start first, so that both threads end together. One reads the rules while the other parses the
    // modes, which most lints need.
    let front = [&lints::references::dead_reference::LINT];
    let back = [&lints::rules::secret::LINT, &lints::rules::duplicate_rule::LINT, &lints::rules::token_budget::LINT];
    let others = all().filter(|lint| front.iter().chain(&back).all(|slow| slow.id != lint.id));
    let waiting = Mutex::new(front.into_iter().chain(others).chain(back));
    let (mut of_helper, started) = (Findings::default(), Barrier::new(2));
    let (workspace, mut findings) = thread::scope(|scope| {
        let (sender, loaded) = mpsc::channel();
        let from_back = || {
            started.wait();
            for workspace in loaded {
                of_helper = run_all(iter::from_fn(|| lock(&waiting).next_back()), workspace, selection);
            }
        };
        // Without a helper, this thread runs every lint.
        let helper = thread::Builder::new().stack_size(STACK_BYTES);
        if selection.select.len() != 1 && helper.spawn_scoped(scope, from_back).is_ok() {
            started.wait();
        }
        let workspace = load()?;
        let _ = sender.send(workspace);
        drop(sender);
        Ok((workspace, run_all(iter::from_fn(|| lock(&waiting).next()), workspace, selection)))
    })?;
    findings.append(of_helper);
    Ok(conclude(findings, workspace))
}

/// Like [`check`], but on one thread. Returns `None` if `is_stale` is set, which is checked between lints.
pub fn check_unless(workspace: &Workspace, selection: &Selection, is_stale: &AtomicBool) -> Option<Vec<Finding>> {
    let mut is_complete = true;
    let lints = all().take_while(|_| {
        is_complete = !is_stale.load(Ordering::Relaxed);
        is_complete
    });
    let findings = run_all(lints, workspace, selection);
    is_complete.then(|| conclude(findings, workspace))
}

fn run_all(lints: impl Iterator<Item = &'static Lint>, workspace: &Workspace, selection: &Selection) -> Findings {
    let mut findings = Findings::default();
    for lint in lints {
        if findings.begin(lint, selection.level(lint, workspace), workspace) {
            run_on_all(lint, workspace, &mut findings);
        }
    }
    findings
}

/// The findings of the [`Run::Each`] lints on one document.
pub fn check_document(workspace: &Workspace, document: &Document) -> Vec<Finding> {
    // A fault that is in both `.roo/modes` and `.roomodes` is reported once, which takes the findings of both.
    let files = if document.role == Role::Modes { &workspace.modes().files[..] } else { &[] };
    let is_source = path::is_within(&document.path, layout::MODES);
    let others = files.iter().filter(|file| file.is_unreleased() != is_source);
    let others: Vec<Document> = others.filter_map(|file| workspace.document_by_name(&file.path)).collect();
    let mut findings = Findings::default();
    for lint in all() {
        if findings.begin(lint, Selection::default().level(lint, workspace), workspace) {
            others.iter().chain([document]).for_each(|document| run_on(lint, workspace, document, &mut findings));
        }
    }
    let mut findings = conclude(findings, workspace);
    findings.retain(|finding| finding.location.path == document.path);
    findings
}

fn conclude(findings: Findings, workspace: &Workspace) -> Vec<Finding> {
    let mut findings = findings.finish(workspace);
    baseline::Baseline::of(workspace).mark(workspace, &mut findings);
    lints::modes::missing_when_to_use::merge_warnings(&mut findings);
    findings
}

/// The findings of `lint`, ignoring all suppressions.
fn unsilenced(lint: &'static Lint, workspace: &Workspace) -> Vec<Finding> {
    let mut findings = Findings::default();
    findings.begin(lint, Level::Warning, workspace);
    run_on_all(lint, workspace, &mut findings);
    findings.into_vec()
}

/// The problems in the settings file, which cannot be suppressed.
pub fn check_settings(workspace: &Workspace) -> Vec<Finding> {
    let mut findings = Findings::default();
    let lint = &lints::general::invalid_settings::LINT;
    findings.begin(lint, Level::Error, workspace);
    run_on_all(lint, workspace, &mut findings);
    findings.into_vec()
}

fn run_on_all(lint: &Lint, workspace: &Workspace, findings: &mut Findings) {
    match lint.run {
        Run::Once(run) => run(workspace, findings),
        Run::Each(..) => workspace.documents().iter().for_each(|document| run_on(lint, workspace, document, findings)),
    }
}

fn run_on(lint: &Lint, workspace: &Workspace, document: &Document, findings: &mut Findings) {
    if let Run::Each(roles, run) = lint.run
        && roles.contains(&document.role)
    {
        run(workspace, document, findings);
    }
}
