//! Facts about Roo and Zoo: the names they know and what they mean. [`crate::snapshot::layout`] lists the files read.

mod behavior;
pub mod built_in;
pub mod fields;
pub mod language;
mod program;
pub mod prose;
pub mod protected;
pub mod servers;
pub mod storage;
pub mod tools;

pub use behavior::IgnoreDialect;
pub use program::Target;
