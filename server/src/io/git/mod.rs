//! Asks `git` about a workspace.

mod checkout;
mod command;
mod index;
mod ledger;

pub use checkout::{check_out, commit, ignored_files, merge_base};
use command::command;
pub use command::run;
pub use ledger::{Change, Ledger};
