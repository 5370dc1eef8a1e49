//! What each configuration file means, and whether Roo accepts it.

pub mod briefing;
pub mod command;
pub mod editor;
pub mod file_regex;
pub mod front_matter;
mod garbled;
pub mod loose;
pub mod mcp;
pub mod modes;
pub mod placeholders;
pub mod references;
pub mod rooignore;
pub mod settings;
pub mod skill;

pub use settings::Settings;
