//! `roo-ls --check`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Failure, Outcome, Status, context, output};
use crate::io::{self, Context, Home, Root};
use crate::lint::{self, Finding, Fix, Selection, fix};
use crate::model::settings::Level;
use crate::prompt::Options;
use crate::report::{self, Format, Report, patch};
use crate::snapshot::{Role, layout};
use crate::tasks;
use crate::text::path;
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  roo-ls --check                                    The workspace around this folder
  roo-ls --check .roomodes                          Report on one file only
  roo-ls --check --fix --unsafe-fixes --diff        Show every fix without applying it
  roo-ls --check --deny-warnings --format github    In CI";

/// Lint Roo's configuration
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Folders to check as workspaces, or files to limit the report to
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Exit with status 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,

    /// Run only these lints
    #[arg(long, value_name = "CODE,…", value_delimiter = ',', value_parser = code)]
    select: Vec<&'static str>,

    /// Do not run these lints
    #[arg(long, value_name = "CODE,…", value_delimiter = ',', value_parser = code)]
    ignore: Vec<&'static str>,

    /// Apply the fixes whose intent is certain
    #[arg(long)]
    fix: bool,

    /// With --fix or --diff: also the fixes that guess the intent
    #[arg(long)]
    unsafe_fixes: bool,

    /// Print the fixes as a diff, and change nothing
    #[arg(long, conflicts_with = "format")]
    diff: bool,

    /// Also read ~/.roo and the global modes
    #[arg(long)]
    home: bool,

    /// Give the verdicts of this program, whatever the settings name
    #[arg(long = "target", value_enum, value_name = "PROGRAM")]
    program: Option<crate::target::Target>,
}

fn code(typed: &str) -> Result<&'static str, String> {
    lint::find(typed.trim()).map(|lint| lint.id)
}

/// A workspace, and the paths in it that the report is limited to. The empty path is the whole of it.
struct Target {
    root: Root,
    paths: BTreeSet<String>,
}

impl Target {
    fn covers(&self, workspace: &Workspace, file: &str) -> bool {
        let names = [file, workspace.snapshot.real_path(file)];
        let is_named = |name: &str| path::with_folders(name).any(|at| self.paths.contains(at));
        self.paths.contains("") || names.into_iter().any(is_named)
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let current = context::current()?;
    let mut report = Report::default();
    let mut patches = String::new();
    for target in targets(&arguments.paths)? {
        let (workspace, mut findings) = check(&target, arguments, &mut report, &mut patches)?;
        findings.retain(|finding| target.covers(&workspace, &finding.location.path));
        report.add(findings, target.root.text(), current.text());
        count_files(&workspace, &target, &mut report);
        // The process is about to end, and freeing a large workspace piece by piece takes a while.
        std::mem::forget(workspace);
    }

    let text = if arguments.diff { patches } else { report.render(arguments.format, output::has_colour()) };
    match output::exact(&text) {
        Ok(_) if arguments.diff && text.is_empty() => output::say("There is nothing to fix."),
        Ok(_) if !arguments.diff && !matches!(arguments.format, Format::Json | Format::Sarif) => {
            output::say(&report.summary())
        }
        Ok(_) | Err(Failure::ClosedPipe) => {}
        Err(failure) => return Err(failure),
    }
    let fails = report.count(Level::Error) > 0 || (arguments.deny_warnings && report.count(Level::Warning) > 0);
    report.cut(arguments.format).iter().for_each(|remark| output::note(remark));
    Ok(if report.unread > 0 {
        Status::Unusable
    } else if fails {
        Status::Failed
    } else {
        Status::Fine
    })
}

/// Checks one workspace, after its fixes if they are asked for.
fn check(
    target: &Target,
    arguments: &Arguments,
    report: &mut Report,
    patches: &mut String,
) -> Outcome<(Workspace, Vec<Finding>)> {
    // What cannot be read is no finding here, but a failure of the check.
    let ignore = [&arguments.ignore[..], &[lint::UNREADABLE]].concat();
    let selection = Selection { select: arguments.select.clone(), ignore };
    let options = Options { target: arguments.program, ..Options::default() };
    let open = || {
        let workspace = io::open(&target.root, arguments.home.then(Home::find), options.clone(), target.paths.clone());
        context::vet_settings(&workspace, arguments.format).map(|()| workspace)
    };
    let converge = |workspace: &Workspace| {
        let wants = |finding: &Finding, fix: &Fix| {
            (fix.is_safe || arguments.unsafe_fixes) && target.covers(workspace, &finding.location.path)
        };
        fix::converge(workspace, &selection, wants)
    };
    let mut workspace = open()?;
    if arguments.diff {
        let current = context::current()?;
        *patches +=
            &patch::of_plan(&converge(&workspace).plan, |at| report::shown(at, target.root.text(), current.text()));
    } else if arguments.fix {
        // A file that a fix moves into view is read only by the next load, and may have something to fix itself.
        for _ in 0..3 {
            let fixed = converge(&workspace);
            if fixed.plan.is_empty() {
                return Ok((workspace, fixed.remaining));
            }
            target.root.apply(&fixed.plan)?;
            report.fixed += fixed.count;
            if fixed.is_cut_short {
                output::note("there is more to fix than one run takes on; run it again");
                return Ok((workspace.with_snapshot(fixed.plan.snapshot), fixed.remaining));
            }
            workspace = open()?;
        }
    }
    let findings = lint::check(&workspace, &selection);
    Ok((workspace, findings))
}

/// Adds to the report's counts, and names what could not be read.
fn count_files(workspace: &Workspace, target: &Target, report: &mut Report) {
    let documents = || workspace.documents().iter().filter(|document| target.covers(workspace, &document.path));
    let has_log = workspace.snapshot.is_file(tasks::LOG) && target.covers(workspace, tasks::LOG);
    report.files += documents().count() + usize::from(has_log);
    report.finished_briefings += documents().filter(|document| document.role == Role::History).count();
    if target.paths.contains("") && workspace.snapshot.entries().next().is_none() {
        output::note(&format!("{} has no Roo configuration; `roo-ls init` starts one", target.root.text()));
    }
    for (at, cause) in workspace.unreadable() {
        if target.covers(workspace, at) || target.paths.iter().any(|named| path::is_within(named, at)) {
            output::error(&format!("cannot read {at}: {cause}"));
            report.unread += 1;
        }
    }
}

fn targets(paths: &[PathBuf]) -> Outcome<Vec<Target>> {
    if paths.is_empty() {
        return Ok(vec![Target { root: context::root()?, paths: [String::new()].into() }]);
    }
    let mut targets: Vec<Target> = Vec::new();
    for typed in paths {
        let (root, path) = place(typed)?;
        match targets.iter_mut().find(|target| target.root == root) {
            Some(target) => drop(target.paths.insert(path)),
            None => targets.push(Target { root, paths: [path].into() }),
        }
    }
    Ok(targets)
}

/// The workspace that a typed path belongs to, and its path there.
fn place(typed: &Path) -> Outcome<(Root, String)> {
    fs::symlink_metadata(typed).cannot("check", typed.display())?;
    let absolute = std::path::absolute(typed).cannot("check", typed.display())?;
    // A path through `.roo` belongs to the folder above that, wherever a link may lead from there.
    let is_configuration =
        |at: &&Path| at.file_name().is_some_and(|name| layout::marks_workspace(&name.to_string_lossy()));
    let above = absolute.ancestors().filter(is_configuration).last().and_then(Path::parent);
    let root = match above {
        Some(above) if !absolute.ends_with("..") => Root::find(above)?,
        _ if typed.is_dir() => return Ok((Root::at(typed)?, String::new())),
        _ => Root::find(absolute.parent().unwrap_or(&absolute))?,
    };
    let path = path::normalize(&root.locate(&absolute));
    Ok((root, path))
}
