//! Finds other programs.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;

/// The absolute path of a program that is named by a path, or by a name on `PATH`.
///
/// Relative folders on `PATH` are passed over. Programs start in the workspace, whose files must not choose them.
pub fn find_program(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let folders = env::join_paths(env::split_paths(&folders).filter(|folder| folder.is_absolute())).ok();
    // An empty list would stand for the current folder.
    which::which_in(name, folders.filter(|folders| !folders.is_empty()), env::current_dir().ok()?).ok()
}
