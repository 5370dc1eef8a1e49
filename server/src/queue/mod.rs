//! Changes to the queue and the log.
