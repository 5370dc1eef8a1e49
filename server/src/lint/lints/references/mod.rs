//! Lints on what instructions say about files, modes and commands. They warn only on evidence.

pub mod dead_reference;
mod doubt;
mod unknown_command_reference;
mod unknown_mode_reference;

pub const LINTS: &[&crate::lint::Lint] =
    &[&dead_reference::LINT, &unknown_mode_reference::LINT, &unknown_command_reference::LINT];
