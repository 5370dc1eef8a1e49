//! The language server.
//!
//! One thread reads frames. The event loop applies each edit and checks that one document at once. Requests are
//! answered on a pool, each from the immutable [`state::view::View`] that was current when it arrived. Each workspace folder
//! has a worker, which watches the disk and checks the whole workspace.

#![allow(clippy::disallowed_methods)]

mod capabilities;
mod client;
mod config;
mod convert;
mod edits;
mod framing;
mod handlers;
mod masking;
mod middleware;
mod protocol;
mod referenced_paths;
mod renames;
mod state;
mod stdio;
mod watch;
mod worker;

use std::time::Duration;

use handlers::Backend;
use tower_lsp::LspService;
use worker::STACK_BYTES;

/// How long running requests may take to finish after the input has ended.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);
const REQUEST_THREADS: usize = 8;
/// Messages start in order, so a low limit would let a few slow requests block the edits behind them.
const CONCURRENT_MESSAGES: usize = 4096;

/// Serves on stdin and stdout, and returns the exit status.
pub fn serve() -> u8 {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().max_blocking_threads(REQUEST_THREADS).thread_stack_size(STACK_BYTES);
    match builder.build() {
        Ok(runtime) => {
            let status = runtime.block_on(session());
            runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
            stdio::drain(SHUTDOWN_TIMEOUT);
            status
        }
        Err(error) => {
            eprintln!("error: cannot start the language server: {error}");
            2
        }
    }
}

async fn session() -> u8 {
    let (service, socket) = LspService::build(Backend::new)
        .custom_method(protocol::CONTENT_METHOD, Backend::text_document_content)
        .custom_method(protocol::EXTENSION_METHOD, Backend::extension)
        .finish();
    let (server, initialize_params) = (service.inner().server.clone(), service.inner().initialize_params.clone());
    let (input, status) = stdio::listen();
    let transport = tower_lsp::Server::new(input, stdio::Output, socket).concurrency_level(CONCURRENT_MESSAGES);
    let mut serving = std::pin::pin!(transport.serve(middleware::Middleware::new(service, initialize_params)));
    let status = tokio::select! {
        biased;
        status = status => {
            // A handler that is waiting for a response from the client would never finish.
            let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, serving).await;
            status.unwrap_or(1)
        }
        () = &mut serving => 1,
    };
    server.shut_down();
    status
}
