//! Starts and supervises the `roo` process.
