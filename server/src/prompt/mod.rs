//! The request that Roo sends: which files are part of it, why the others are not, and the exact text.

mod assemble;
mod commands;
mod folder;
mod mode_list;
mod options;
mod request;
mod rule_set;
mod rules;
mod section;
mod servers;
mod skills;

pub use assemble::{Prompt, Shared};
pub use commands::Commands;
pub use mode_list::ModeList;
pub use options::Options;
pub use request::{Part, PartKind, Request};
pub use rule_set::{Reason, RuleFile, RuleSet, Skipped};
pub use rules::Rules;
pub use section::{Kind, Origin, Section};
pub use servers::{Server, Servers};
pub use skills::{Skill, Skills};
