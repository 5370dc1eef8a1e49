//! Turns SIGINT and SIGTERM into a request that the runner answers once the queue and the log are in order.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

#[derive(Clone, Default)]
pub struct Signals {
    caught: Arc<AtomicUsize>,
    exits_at_once: Arc<AtomicBool>,
}

impl Signals {
    /// Catches the signals from now until the program ends.
    pub fn catch() -> io::Result<Self> {
        let signals = Self::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&signals.exits_at_once))?;
            flag::register_usize(signal, Arc::clone(&signals.caught), signal as usize)?;
        }
        Ok(signals)
    }

    /// The number of the signal that has arrived, if one has.
    pub fn caught(&self) -> Option<u8> {
        u8::try_from(self.caught.load(Ordering::SeqCst)).ok().filter(|signal| *signal != 0)
    }

    /// Runs `wait`, during which a signal ends the program at once. For waiting on a person, with no agent running.
    pub fn uncaught<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.exits_at_once.store(true, Ordering::SeqCst);
        let result = wait();
        self.exits_at_once.store(false, Ordering::SeqCst);
        result
    }
}
