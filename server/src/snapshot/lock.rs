//! The one way to take a lock.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even after a panic elsewhere, since one failed request must not stop the server.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
