//! Everything that roo-ls asks of `git`: old revisions, change tracking and undo, worktrees, and landing.
//!
//! Nothing here trusts a file that an agent could have written. After an agent has run, git is always given the user's
//! own git directory explicitly, so a worktree's `.git` file or a nested repository's configuration cannot make it run
//! a program.

#![allow(clippy::disallowed_methods)]

mod branches;
mod collect;
mod command;
mod copy;
mod index;
mod landing;
mod repository;
mod revision;
mod scanner;
mod tracker;
mod undo;
mod worktree;

pub use branches::BranchWork;
pub use collect::{Collected, Mishap, Workbench};
pub use command::{Error, GitDirs};
pub use landing::Advance;
pub use repository::Repository;
pub use revision::{Checkout, check_out, commit, ignored_files, merge_base};
pub use scanner::change_time;
pub use tracker::{Baseline, Change, ChangeTracker};
pub use undo::{Undo, undo};
pub use worktree::{Staged, Worktree};
