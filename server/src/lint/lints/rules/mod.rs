//! Lints.

pub const LINTS: &[&crate::lint::Lint] = &[];
