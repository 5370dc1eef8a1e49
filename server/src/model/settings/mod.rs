//! The settings of roo-ls itself, in `.roo/roo-ls.yaml`.

mod agent;
mod file;
mod values;

pub use agent::{Agent, Verify};
pub use file::{Fault, SettingsFile};
pub use values::{Level, Settings, resolved, schema};
