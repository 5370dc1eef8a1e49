//! Asks `git` about a workspace, and gives a task a worktree of its own.

#![allow(clippy::disallowed_methods)]

mod baseline;
mod command;
mod furnish;
mod index;
mod ledger;
mod repository;
mod revision;
mod submodules;
mod task_folder;
mod worktree;

pub use baseline::{Baseline, Work};
use command::command;
pub use command::run;
pub use ledger::{Change, Ledger};
pub use repository::{Advance, Repository};
pub use revision::{check_out, commit, ignored_files, merge_base};
pub use worktree::{Furnished, Worktree};
