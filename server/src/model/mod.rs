//! What the configuration files mean.

pub mod tasks;
