//! What Roo is: the names that it knows, and what they mean. Which files it reads is in [`crate::snapshot::layout`].

pub mod built_in;
pub mod fields;
pub mod language;
mod program;
pub mod prose;
pub mod protected;
pub mod servers;
pub mod storage;
pub mod tools;

pub use program::Target;
