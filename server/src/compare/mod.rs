//! What a change to the configuration does to all that the modes get and may do.

mod comparison;
mod lines;
pub mod markdown;
mod modes;
mod outcome;
mod patterns;
mod permissions;
mod rooignore;
mod setup;
pub mod terminal;
#[cfg(test)]
mod tests;
mod texts;

pub use comparison::compare;
