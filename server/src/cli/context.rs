//! Opens the workspace that a command works on.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Failure, Outcome, output};
use crate::io::{self, Context, Home, Root};
use crate::lint;
use crate::prompt::Options;
use crate::report::{Format, Report};
use crate::snapshot::{Kind, layout};
use crate::workspace::Workspace;

/// The folder in which the program runs.
pub fn current() -> Outcome<Root> {
    Ok(Root::at(Path::new("."))?)
}

/// The workspace around the current folder.
pub fn root() -> Outcome<Root> {
    Ok(Root::find(Path::new("."))?)
}

/// A path that the user typed, as a path of the workspace.
pub fn locate(root: &Root, typed: &Path) -> Outcome<String> {
    Ok(root.locate(&std::path::absolute(typed).cannot("find", typed.display())?))
}

/// Loads a workspace, and stops the command if its settings are bad.
pub fn open(root: &Root, with_home: bool, options: Options) -> Outcome<Workspace> {
    open_with(root, with_home, options, BTreeSet::new())
}

/// As [`open`], for a command that was given the files `named`.
pub fn open_with(root: &Root, with_home: bool, options: Options, named: BTreeSet<String>) -> Outcome<Workspace> {
    let workspace = io::open(root, with_home.then(Home::find), options, named);
    require_readable(&workspace, layout::SETTINGS)?;
    let problems = lint::check_settings(&workspace);
    if problems.is_empty() {
        return Ok(workspace);
    }
    let mut report = Report::default();
    report.add(problems, root.text(), current()?.text());
    output::say(report.render(Format::Pretty, false).trim_end());
    Err(Failure::Reported)
}

/// Stops the command if `path` is there and could not be read.
pub fn require_readable(workspace: &Workspace, path: &str) -> Outcome<()> {
    match workspace.snapshot.entry(path).map(|entry| &entry.kind) {
        Some(Kind::TooLarge(limit)) => Err(format!("{path} {limit}").into()),
        Some(Kind::Unreadable(cause)) => Err(format!("cannot read {path}: {cause}").into()),
        _ => Ok(()),
    }
}

/// For a command that shows modes: stops it if they cannot be known, and says which files are left out.
pub fn vet_modes(workspace: &Workspace) -> Outcome<()> {
    let modes = workspace.modes();
    let paths = modes.unread.iter().map(String::as_str).chain([layout::ROOMODES, layout::MODES]);
    { paths }.try_for_each(|path| require_readable(workspace, path))?;
    for file in modes.files.iter().filter(|file| !file.loads()) {
        if let Some(limit) = file.parsed.errors.iter().find(|error| error.is_own_limit) {
            return Err(format!("cannot read {}: {}", file.path, limit.message).into());
        }
        let flag = if workspace.snapshot.is_in_home(&file.path) { " --home" } else { "" };
        output::warning(&format!(
            "{} refuses {}, so its modes are left out; `roo-ls --check{flag}` says why",
            workspace.target(),
            file.path
        ));
    }
    Ok(())
}
