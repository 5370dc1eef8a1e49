//! The end of an output of any length.

use std::io::Read;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::io::lock;

/// How long a process that has answered may take to clean up, and how long the output of one that has ended may trail.
pub const GRACE: Duration = Duration::from_secs(2);
const KEPT: usize = 64 * 1024;

#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        if self.0.len() > 2 * KEPT {
            // Cutting at white space leaves no half of a key, which could not be recognized and hidden.
            let from = self.0.len() - KEPT;
            self.0.drain(
                ..from + self.0[from..].iter().take(KEPT / 2).take_while(|byte| !byte.is_ascii_whitespace()).count(),
            );
        }
    }

    pub fn take(&mut self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut self.0)).into_owned()
    }
}

/// Keeps reading a pipe, so that its writer never blocks.
pub struct Drain {
    tail: Arc<Mutex<Tail>>,
    reader: thread::JoinHandle<()>,
}

impl Drain {
    pub fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let tail = Arc::<Mutex<Tail>>::default();
        let shared = Arc::downgrade(&tail);
        let reader = thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let (Ok(length @ 1..), Some(tail)) = (pipe.read(&mut chunk), shared.upgrade()) {
                lock(&tail).push(&chunk[..length]);
            }
        });
        Self { tail, reader }
    }

    /// What was read. A process that left the group may keep the pipe open, so the wait for its end is bounded.
    pub fn finish(self) -> String {
        let end = Instant::now() + GRACE;
        while !self.reader.is_finished() && Instant::now() < end {
            thread::sleep(Duration::from_millis(1));
        }
        lock(&self.tail).take()
    }
}
