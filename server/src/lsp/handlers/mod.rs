//! The handlers of requests and notifications. Most convert one feature of [`crate::ide`] to the protocol.

mod actions;
mod annotations;
mod backend;
mod commands;
mod completion;
mod create;
mod enqueue;
mod extensions;
mod file;
mod modes;
mod navigation;
mod open_queue;
mod pool;
mod preview;
mod rename;
mod request;
mod runs;
mod sharing;
mod tasks;

pub use backend::Backend;
