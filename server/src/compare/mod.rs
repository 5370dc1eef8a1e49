//! What a change to the configuration does to all that the modes get and may do.
//!
//! It fails closed. [`files`] starts from the files that differ and [`values`] from the values that differ, and both
//! call a difference widening unless a rule shows that it is not. [`view`] compares what the modes end up with.

mod automata;
pub mod code;
mod comparison;
mod files;
mod lines;
pub mod markdown;
mod modes;
mod outcome;
mod patterns;
mod permissions;
mod references;
mod rooignore;
mod settings;
mod setup;
mod side;
pub mod terminal;
#[cfg(test)]
mod tests;
mod texts;
mod values;
mod view;
mod words;

pub use comparison::compare;
pub use side::{File, Side};
