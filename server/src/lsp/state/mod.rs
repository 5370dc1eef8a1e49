//! The server's state. Nothing here depends on the handlers or on the worker.

pub mod buffer;
mod dependencies;
pub mod diagnostics;
pub mod folder;
mod global;
pub mod handle;
mod inbox;
pub mod pass;
pub mod previews;
pub mod server;
pub mod view;
