//! The one way in which `git` is started.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::io::{Context, Error, Result, Root, find_program};

/// `git` in the folder `root`, such that no committed file can make it start a program.
pub fn command(root: &Root) -> Result<Command> {
    // A clone can hold a folder that looks like a bare repository, and git would obey the `config` in it.
    let mut inner = root.path().ancestors().take_while(|folder| !folder.join(".git").exists());
    let is_bare =
        |at: &&Path| at.join("HEAD").exists() && ["objects", "commondir"].iter().any(|name| at.join(name).exists());
    if let Some(folder) = inner.find(is_bare) {
        let folder = folder.display();
        return Err(Error(format!(
            "{folder} looks like a bare git repository, so git is not run in it; rename its file HEAD"
        )));
    }
    let mut command =
        Command::new(find_program("git").ok_or_else(|| Error("`git` is not on PATH; install it".into()))?);
    command.args(["-c", "core.fsmonitor=false", "--no-optional-locks"]).current_dir(root.path()).stdin(Stdio::null());
    Ok(command)
}

/// Runs `git` in the workspace, and returns what it prints.
pub fn run(root: &Root, args: &[&str]) -> Result<Vec<u8>> {
    let output = command(root)?.args(args).output().cannot("start", "git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let first_line = complaint.lines().next().unwrap_or("it failed").trim_start_matches("fatal: ");
    if output.status.success() { Ok(output.stdout) } else { Err(Error(format!("git: {first_line}"))) }
}
