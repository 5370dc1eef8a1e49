//! What waits for a folder's worker. Equal news is merged, so a storm of changes takes no more room than a few.

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::io::lock;

/// Past this many changed paths it is quicker to look at everything again.
const MOST_PATHS: usize = 256;

#[derive(Default)]
pub struct News {
    /// What changed on disk, as paths of the workspace. The empty path stands for everything.
    pub changed: BTreeSet<String>,
    pub has_new_view: bool,
    pub has_new_preview: bool,
    pub is_closed: bool,
}

impl News {
    pub fn add(&mut self, path: String) {
        if path.is_empty() || self.changed.len() >= MOST_PATHS {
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
    news: Mutex<News>,
    signal: Condvar,
}

impl Inbox {
    pub fn post(&self, write: impl FnOnce(&mut News)) {
        write(&mut lock(&self.news));
        self.signal.notify_one();
    }

    /// Waits until the news is `enough`, or for `longest`.
    pub fn wait(&self, longest: Duration, enough: impl Fn(&News) -> bool) {
        let waited = self.signal.wait_timeout_while(lock(&self.news), longest, |news| !news.is_closed && !enough(news));
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }

    pub fn take(&self) -> News {
        std::mem::take(&mut lock(&self.news))
    }
}
