//! Opens the workspace that a command works on.

use std::collections::BTreeSet;
use std::path::Path;

use super::{CommandResult, Failure, output};
use crate::io::{self, Context, Home, Root};
use crate::lint;
use crate::prompt::Options;
use crate::report::{Format, Report};
use crate::snapshot::layout;
use crate::text::path;
use crate::workspace::Workspace;

/// The folder in which the program runs.
pub fn current() -> CommandResult<Root> {
    Ok(Root::at(Path::new("."))?)
}

/// The workspace around the current folder.
pub fn root() -> CommandResult<Root> {
    Ok(Root::find(Path::new("."))?)
}

/// Like [`root`], but prints a note if that is not the current folder, for output that does not name the workspace.
pub fn announced_root() -> CommandResult<Root> {
    let root = root()?;
    if root != current()? {
        output::note(&format!("the workspace is {}", root.path().display()));
    }
    Ok(root)
}

/// A path that the user typed, as a path of the workspace.
pub fn locate(root: &Root, typed: &Path) -> CommandResult<String> {
    Ok(root.locate(&std::path::absolute(typed).cannot("find", typed.display())?))
}

/// Loads a workspace, and stops the command if its settings are bad.
pub fn open(root: &Root, with_home: bool, options: Options) -> CommandResult<Workspace> {
    let workspace = io::open(root, with_home.then(Home::find), options, BTreeSet::new());
    require_valid_settings(&workspace, Format::Pretty)?;
    Ok(workspace)
}

/// Reports invalid settings and stops the command. `format` is the output format that the user asked for.
pub fn require_valid_settings(workspace: &Workspace, format: Format) -> CommandResult<()> {
    require_readable(workspace, layout::SETTINGS)?;
    let problems = lint::check_settings(workspace);
    if problems.is_empty() {
        return Ok(());
    }
    let mut report = Report::default();
    report.add(problems, workspace.probe.root(), current()?.text());
    if format == Format::Github {
        output::exact(&report.render(format, false))?;
    }
    output::say(report.render(Format::Pretty, false).trim_end());
    Err(Failure::Reported)
}

/// Stops the command if `path` is there and could not be read.
pub fn require_readable(workspace: &Workspace, path: &str) -> CommandResult<()> {
    let obstacle = |prefix| Some(format!("cannot read {prefix}: {}", workspace.snapshot.entry(prefix)?.obstacle()?));
    let too_large = workspace.snapshot.exceeded(path).map(|limit| format!("{path} {limit}"));
    too_large.or_else(|| path::with_folders(path).find_map(obstacle)).map_or(Ok(()), |reason| Err(reason.into()))
}

/// For a command that shows modes: stops it if a modes file cannot be read, and warns of files that Roo rejects.
pub fn require_readable_modes(workspace: &Workspace) -> CommandResult<()> {
    let modes = workspace.modes();
    let mut paths = modes.unread.iter().map(String::as_str).chain([layout::ROOMODES, layout::MODES]);
    paths.try_for_each(|path| require_readable(workspace, path))?;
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

pub fn warn_of_unsearched(workspace: &Workspace) {
    for link in &workspace.snapshot.places.unsearched_links {
        let program = workspace.target();
        output::warning(&format!(
            "{link} leads out of the workspace, and was not searched for subfolder rules; {program} does search it"
        ));
    }
}
