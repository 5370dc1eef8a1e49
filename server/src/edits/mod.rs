//! Plans of changes: a first configuration, a migration, and a new mode, rule or task. Nothing here writes.

pub mod change;
mod init;
mod migrate;
pub mod modes;
pub mod modes_text;
mod proposal;
pub mod rules;
pub mod task;
mod team;

pub use init::init;
pub use migrate::{MigrateOptions, migrate};
pub use proposal::{Creation, Proposal};
