//! The settings of roo-ls itself, in `.roo/roo-ls.yaml`.

mod agent;
mod file;
mod requirement;
mod values;

pub use agent::{Agent, Verify};
pub use file::{Fault, SettingsFile};
pub use requirement::{EVERY_MODE, Requirement};
pub use values::{Level, Settings, resolved, schema};
