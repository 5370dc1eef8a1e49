//! Turns SIGINT, SIGTERM, a hang-up and `roo-ls stop` into a request that the runner answers once the queue and the log are in order.

use std::collections::BTreeSet;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::io::queue::stop::{self, Request};
use crate::io::{Root, lock};

#[derive(Clone, Default)]
pub struct Signals {
    caught: Arc<AtomicUsize>,
    exits_at_once: Arc<AtomicBool>,
    stopped_tasks: Arc<Mutex<BTreeSet<String>>>,
}

impl Signals {
    /// Catches the signals from now until the program ends.
    pub fn catch(&self) -> io::Result<()> {
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
            flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&self.exits_at_once))?;
            flag::register_usize(signal, Arc::clone(&self.caught), signal as usize)?;
        }
        Ok(())
    }

    /// Answers `roo-ls stop` from now until the program ends.
    pub fn listen_for_stop(&self, root: &Root) {
        let (signals, root) = (self.clone(), root.clone());
        // A request that is there already was meant for an earlier runner.
        stop::take(&root);
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(Duration::from_millis(100));
                match stop::take(&root) {
                    Some(Request::StopAll) => signals.terminate(),
                    Some(Request::StopTask(id)) => drop(lock(&signals.stopped_tasks).insert(id)),
                    None => {}
                }
            }
        });
    }

    pub fn is_task_stopped(&self, id: &str) -> bool {
        lock(&self.stopped_tasks).contains(id)
    }

    /// Does what SIGTERM does, which Windows cannot send.
    fn terminate(&self) {
        if self.exits_at_once.load(Ordering::SeqCst) {
            signal_hook::low_level::exit(128 + SIGTERM);
        }
        self.caught.store(SIGTERM as usize, Ordering::SeqCst);
    }

    /// The number of the signal that has arrived, if one has.
    pub fn caught(&self) -> Option<u8> {
        u8::try_from(self.caught.load(Ordering::SeqCst)).ok().filter(|signal| *signal != 0)
    }

    pub fn name(signal: u8) -> &'static str {
        signal_hook::low_level::signal_name(signal.into()).unwrap_or("a signal")
    }

    /// Runs `wait`, during which a signal ends the program at once. For waiting on a person, with no agent running.
    pub fn uncaught<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.exits_at_once.store(true, Ordering::SeqCst);
        let result = wait();
        self.exits_at_once.store(false, Ordering::SeqCst);
        result
    }
}

/// SIGHUP, unless `nohup` has asked for it to be ignored.
#[cfg(unix)]
fn hang_up() -> Option<i32> {
    // SAFETY: this only reads the signal's action, into a structure for which zeros are valid.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action
    };
    (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}
