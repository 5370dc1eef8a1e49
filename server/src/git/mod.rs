//! Asks `git` about a workspace, and gives a task a worktree of its own.

mod baseline;
mod checkout;
mod command;
mod furnish;
mod index;
mod ledger;
mod repository;
mod submodules;
mod task_folder;
mod worktree;

pub use baseline::{Baseline, Work};
pub use checkout::{check_out, commit, ignored_files, merge_base};
use command::command;
pub use command::run;
pub use ledger::{Change, Ledger};
pub use repository::{Advance, Repository};
pub use worktree::{Furnished, Worktree};
