//! Finds other programs.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;

/// The absolute path of a program, given its path or its name on `PATH`.
///
/// Relative folders on `PATH` are skipped, because a file in the workspace must not be able to replace a program.
pub fn find_program(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let folders = env::join_paths(env::split_paths(&folders).filter(|folder| folder.is_absolute())).ok();
    // An empty list would stand for the current folder.
    which::which_in(name, folders.filter(|folders| !folders.is_empty()), env::current_dir().ok()?).ok()
}
