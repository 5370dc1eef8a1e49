//! Lints on what instructions say about files and modes. When in doubt they are silent.

pub mod dead_reference;
mod doubt;
mod unknown_mode_reference;

pub const LINTS: &[&crate::lint::Lint] = &[&dead_reference::LINT, &unknown_mode_reference::LINT];
