//! The custom instructions that Roo sends: which files are part of them, why the others are not, and the exact text.

mod assemble;
mod folder;
mod options;
mod rule_set;
mod rules;
mod section;

pub use assemble::{Prompt, Shared};
pub use options::Options;
pub use rule_set::{Reason, RuleFile, RuleSet, Skipped};
pub use rules::Rules;
pub use section::{Kind, Origin, Section};
