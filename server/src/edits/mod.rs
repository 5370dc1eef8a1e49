//! Plans of changes: a first configuration, a migration, an import, and a new mode, rule or task. Nothing here writes.

pub mod change;
pub mod cursor;
mod export;
mod import;
mod init;
mod migrate;
pub mod modes;
pub mod modes_text;
pub mod moves;
pub mod prompts;
mod proposal;
pub mod rules;
pub mod slug;
pub mod sync;
pub mod task;
mod team;

pub use export::export;
pub use import::{ImportError, import};
pub use init::init;
pub use migrate::{MigrateOptions, left_behind, migrate};
pub use proposal::{Creation, Proposal};
