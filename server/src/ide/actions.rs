//! The code actions in a document, other than the fixes of single findings.

use super::{changes, preview};
use crate::edits::change::Change;
use crate::edits::{self, MigrateOptions};
use crate::lint::{self, Finding, Fix, Selection};
use crate::snapshot::{Role, layout};
use crate::target::fields::is_valid_slug;
use crate::text::{Edit, Span, words};
use crate::workspace::{Document, GitIgnore, Workspace};

pub enum Action {
    Preview { slug: String },
    Change { title: String, changes: Vec<Change> },
}

pub fn at(workspace: &Workspace, document: &Document, span: Span) -> Vec<Action> {
    let slug = match document.role {
        Role::Rule if document.mode.is_none() => Some(preview::DEFAULT_MODE.to_owned()),
        Role::Rule | Role::Modes => preview::mode_of(workspace, document, Some(span.end)),
        _ => None,
    };
    let preview = slug.filter(|slug| workspace.modes().get(slug).is_some()).map(|slug| Action::Preview { slug });
    [migration(workspace, document), rules_folder(workspace, document, span), preview].into_iter().flatten().collect()
}

/// Whether the fix of `finding` replaces several lines that include `span`. The finding marks only the first line.
pub fn replaces_block_at(finding: &Finding, span: Span) -> bool {
    let is_here = |edit: &Edit| {
        let block = edit.span.text(&finding.location.content.text).trim_end();
        block.contains('\n') && Span::new(edit.span.start, edit.span.start + block.len()).intersects(span)
    };
    finding.fix.iter().flat_map(|fix| fix.changes.iter()).any(|change| {
        matches!(change, Change::Edit { path, edits } if *path == finding.location.path && edits.iter().any(is_here))
    })
}

/// Applies the safe fixes of one file until none is left. `is_possible` selects those that the editor can apply.
pub fn fix_all(workspace: &Workspace, path: &str, is_possible: impl Fn(&Fix) -> bool) -> Vec<Change> {
    let wants = |finding: &Finding, fix: &Fix| fix.is_safe && finding.location.path == path && is_possible(fix);
    changes::of_plan(&lint::fix::converge(workspace, &Selection::default(), wants).plan)
}

/// Offers to migrate a single rule file, such as `.roorules`, if `roo-ls migrate` would move it.
fn migration(workspace: &Workspace, document: &Document) -> Option<Action> {
    layout::single_file_mode(&document.path)?;
    // Use default options, so that files in the home folder do not affect how the project's are migrated.
    let project = Workspace::new(workspace.snapshot.clone(), workspace.probe.clone(), Default::default());
    let plan = edits::migrate(&project, MigrateOptions::default()).ok()?.plan;
    let (_, to) = plan.moves.iter().find(|(from, _)| *from == document.path)?;
    let title = match plan.moves.len() {
        1 => format!("Migrate to {to}"),
        count => format!("Migrate {} to folders in .roo/", words::count(count, "rule file")),
    };
    Some(Action::Change { title, changes: changes::of_plan(&plan) })
}

/// Offers to create the rules folder of the mode whose slug is on this line, if it has none.
fn rules_folder(workspace: &Workspace, document: &Document, span: Span) -> Option<Action> {
    if document.role != Role::Modes {
        return None;
    }
    let file = document.modes();
    let mode = file.declared().find(|mode| document.content.line_at(mode.anchor().start).intersects(span))?;
    let slug = mode.slug().filter(|slug| is_valid_slug(slug))?;
    let folder = layout::for_mode(layout::RULES, Some(slug));
    if workspace.is_taken(&folder) || workspace.snapshot.is_in_home(&document.path) {
        return None;
    }
    let (title, change) = match edits::rules::move_in(workspace, Some(slug), None).pop() {
        Some(change) => (format!("Create the rules folder {folder}/ and move {} into it", change.path()), change),
        None => {
            let (path, text) = (format!("{folder}/01-rules.md"), format!("# Rules for {slug}\n"));
            (format!("Create the rules folder {folder}/"), Change::Create { path, text })
        }
    };
    change.check(workspace).ok()?;
    if matches!(&change, Change::Move { from, to } if GitIgnore::with_personal_files(&*workspace.probe).would_expose(from, to))
    {
        return None;
    }
    Some(Action::Change { title, changes: vec![change] })
}
