//! Processes that end with the runner, however it ends.

mod group;
mod shell;
mod signals;
mod tail;

pub use group::{Group, TICK, Watchdog, ask_to_end};
pub use shell::{Ran, is_on_share, run, shell};
pub use signals::Signals;
pub use tail::{Drain, GRACE, Tail};
