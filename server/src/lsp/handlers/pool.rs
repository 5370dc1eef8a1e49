//! The thread pool on which requests are answered.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tower_lsp::jsonrpc::{Error, Result};

use crate::lsp::middleware;

/// Runs `work` on the thread pool, so that it does not block edits. It gets a flag that is set when the client cancels
/// the request, and does not start at all if that happens first.
pub async fn on_pool<T: Send + 'static>(work: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static) -> Result<T> {
    let cancellation = SetOnDrop::default();
    let is_cancelled = cancellation.0.clone();
    let run = move || {
        if is_cancelled.load(Ordering::Relaxed) { Err(Error::request_cancelled()) } else { work(&is_cancelled) }
    };
    tokio::task::spawn_blocking(run).await.unwrap_or_else(|_| Err(middleware::panicked()))
}

/// Sets its flag when dropped. tower-lsp cancels a request by dropping its future.
#[derive(Default)]
struct SetOnDrop(Arc<AtomicBool>);

impl Drop for SetOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
