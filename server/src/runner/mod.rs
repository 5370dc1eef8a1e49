//! Has `roo` do the work.
//!
//! A task, a plan and a round of a loop each become an `Assignment`. `attempt` takes it through a `Checkout` to an
//! `Outcome`, and `Runner::settle` puts that in the log, in the queue and on the screen.

#![allow(clippy::disallowed_methods)]

mod agent;
mod assignment;
mod attempt;
mod chat;
mod checkout;
mod commands;
mod editor;
mod guard;
mod job;
mod outcome;
mod permissions;
mod place;
mod plan;
mod process;
mod prompt;
mod recovery;
mod redact;
mod reporter;
mod sandbox;
mod scheduler;
mod scripts;
mod session;
mod settle;
mod status;
mod summary;

pub use agent::DEFAULT_PROGRAM;
pub use chat::chat;
pub use editor::Handed;
pub use reporter::{Console, Level};
pub use scheduler::Request;
pub use session::{Options, Session};
pub use settle::Runner;
pub use status::attention;
#[cfg(fuzzing)]
pub use {
    agent::report::Report,
    redact::{Redactor, Unredacted},
};
