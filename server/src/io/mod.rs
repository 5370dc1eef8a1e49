//! All reading and writing of a workspace's files, and the regex matcher.

#![allow(clippy::disallowed_methods)]

mod busy;
mod case;
pub mod cursor;
mod error;
mod exit;
mod git_files;
mod home;
mod load;
mod log;
pub mod matcher;
pub mod nested;
mod probe;
mod program;
pub mod queue;
mod read;
mod root;
pub mod scratch;
pub mod side;
pub mod start_records;
mod subfolders;
pub mod transcripts;
pub mod walk;
mod write;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use crate::snapshot::lock;
pub use error::{Context, Error, Result};
pub use exit::Exit;
pub use home::Home;
pub use load::{Scope, Search, load};
pub use log::LogReader;
pub use probe::Disk;
pub use program::find_program;
pub use read::{modified, open_regular, read_content, read_limited};
pub use root::Root;
pub use subfolders::IGNORE_FILES;

use crate::prompt::Options;
use crate::workspace::Workspace;

/// Loads the workspace at `root`. `home` is read if it is given.
pub fn open(root: &Root, home: Option<Home>, options: Options, named: BTreeSet<String>) -> Workspace {
    let options = Options { home: home.is_some(), ..options };
    let (target, subfolders, outside) = (options.target, Search::as_roo_if(options.subfolder_rules), options.outside);
    let scope = Scope { home, target, subfolders, outside, named: named.clone(), ..Scope::default() };
    let mut workspace = Workspace::new(load(root, &scope, None), Arc::new(Disk::new(root.clone())), options);
    workspace.named = named;
    workspace
}
