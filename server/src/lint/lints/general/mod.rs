//! Lints that any file can meet.

pub mod invalid_settings;
mod too_large;
mod unknown_ignore_code;

pub const LINTS: &[&crate::lint::Lint] = &[&too_large::LINT, &invalid_settings::LINT, &unknown_ignore_code::LINT];
