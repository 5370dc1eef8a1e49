//! Everything that a mode gets, may do and misses, gathered for `roo-ls inspect`, and laid out for people.

mod inspection;
mod inspector;
pub mod page;
pub mod terminal;
mod unread;
mod wording;

pub use inspector::Inspector;
