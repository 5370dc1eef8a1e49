//! Has `roo` do the work: a scheduler that alone owns the queue, and jobs that each have a folder and report events.

#![allow(clippy::disallowed_methods)]

mod agent;
mod chat;
mod console;
mod front;
mod job;
mod outcome;
mod plan;
mod process;
mod redact;
mod rounds;
mod scheduler;
mod session;
mod telling;

pub use agent::program::DEFAULT as DEFAULT_PROGRAM;
#[cfg(fuzzing)]
pub use agent::report::ExpertReport;
pub use console::Console;
pub use front::Runner;
pub use outcome::Outcome;
pub use scheduler::Request;
pub use session::{Options, Session};
