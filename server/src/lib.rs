//! roo-ls: a language server and linter for the configuration of Roo Code.

mod model;
mod queue;
mod runner;
mod syntax;
mod text;
mod tokens;
