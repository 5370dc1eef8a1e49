//! The pending work of a folder's worker. Duplicates are merged, so a flood of changes uses little memory.

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::io::lock;

/// With more changed paths than this, it is faster to reload everything.
const MAX_PATHS: usize = 256;

#[derive(Default)]
pub struct PendingWork {
    /// The workspace paths that changed on disk. The empty path means that everything may have changed.
    pub changed: BTreeSet<String>,
    pub has_new_view: bool,
    pub has_new_preview: bool,
    pub is_closed: bool,
}

impl PendingWork {
    pub fn add(&mut self, path: String) {
        if path.is_empty() || self.changed.len() >= MAX_PATHS {
            self.changed = BTreeSet::from([String::new()]);
        } else if !self.changed.contains("") {
            self.changed.insert(path);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && !self.has_new_view && !self.has_new_preview && !self.is_closed
    }
}

#[derive(Default)]
pub struct Inbox {
    work: Mutex<PendingWork>,
    signal: Condvar,
}

impl Inbox {
    pub fn post(&self, write: impl FnOnce(&mut PendingWork)) {
        write(&mut lock(&self.work));
        self.signal.notify_one();
    }

    /// Waits until the pending work is `enough`, but at most for `longest`.
    pub fn wait(&self, longest: Duration, enough: impl Fn(&PendingWork) -> bool) {
        let waited = self.signal.wait_timeout_while(lock(&self.work), longest, |work| !work.is_closed && !enough(work));
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }

    pub fn take(&self) -> PendingWork {
        std::mem::take(&mut lock(&self.work))
    }
}
