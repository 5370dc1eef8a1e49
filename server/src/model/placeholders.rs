//! The placeholder texts in snippets and new files, which their author is expected to replace.

pub const MODE_NAME: &str = "My mode";
pub const ROLE: &str = "You are an expert in this project.";
pub const WHEN_TO_USE: &str = "Say when another mode should hand work to this one.";
pub const SKILL_DESCRIPTION: &str = "Say when the model should use this skill.";
pub const SKILL_BODY: &str = "Write the steps of this skill here.";
pub const COMMAND_DESCRIPTION: &str = "Say what this command does.";
pub const COMMAND_BODY: &str = "Write the prompt of this command here.";
/// The start of the line that Zoo's settings page puts into a new rule file.
pub const ZOO_RULE: &str = "Add Zoo Code rule guidance ";
