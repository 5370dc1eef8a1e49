//! The `roo` program: how it is started, what it is told, and what its output means.

pub mod fault;
pub mod loadable;
pub mod messages;
pub mod meter;
pub mod program;
pub mod report;
pub mod stream;
pub mod supervise;
