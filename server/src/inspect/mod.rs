//! `roo-ls inspect`: what a mode is sent, what it may do and which files it does not get, as data and as text.

mod inspection;
mod inspector;
pub mod page;
pub mod terminal;
mod unread;
mod wording;

pub use inspector::Inspector;
