//! Asks `git` about a workspace.

mod checkout;
mod command;

pub use checkout::{check_out, ignored_files};
use command::command;
pub use command::run;
