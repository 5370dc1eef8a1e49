//! roo-ls: a language server and linter for the configuration of the Roo Code and Zoo Code agents.
//!
//! The interface is the `roo-ls` program. `docs/architecture.md` in the repository maps the modules.

mod cli;
mod compare;
mod edits;
#[cfg(fuzzing)]
pub mod fuzz;
mod git;
mod ide;
mod inspect;
mod io;
mod lint;
mod lsp;
mod model;
mod prompt;
mod report;
mod runner;
mod snapshot;
mod syntax;
mod target;
mod tasks;
#[cfg(test)]
mod testing;
mod text;
mod tokens;
mod workspace;

/// Runs the `roo-ls` program with the arguments of this process.
pub fn run() -> std::process::ExitCode {
    cli::main()
}
