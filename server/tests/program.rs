//! The real program, from outside. The suites share one binary, since linking is slow.

#![allow(clippy::disallowed_methods)]

mod cli;
mod common;
mod lsp;
#[cfg(unix)]
mod runner;
#[path = "../src/testing/sandbox.rs"]
mod sandbox;
mod tasks;
mod views;
#[cfg(windows)]
mod windows;
