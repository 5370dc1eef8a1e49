//! What the server knows. Nothing here knows of the handlers or of the worker.

pub mod buffer;
mod dependencies;
pub mod diagnostics;
pub mod folder;
mod global;
mod inbox;
pub mod pass;
pub mod previews;
pub mod server;
pub mod site;
pub mod view;
