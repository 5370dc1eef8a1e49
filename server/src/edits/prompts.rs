//! Creates a skill or a slash command.

use serde::Deserialize;
use serde_json::{Value, json};

use super::slug::slug_from_name;
use super::{Proposal, modes_text};
use crate::model::command::CommandFile;
use crate::model::placeholders;
use crate::model::skill::SkillFile;
use crate::snapshot::layout;
use crate::text::is_blank;
use crate::workspace::Workspace;

#[derive(Deserialize)]
pub struct NewPrompt {
    name: String,
    description: Option<String>,
    /// The only mode that is offered the skill, or the mode that the command switches to.
    mode: Option<String>,
}

impl NewPrompt {
    pub fn skill(&self, workspace: &Workspace) -> Result<Proposal, String> {
        let name = self.name(workspace)?;
        let folder = format!("{}/{name}", layout::for_mode(layout::SKILLS, self.mode.as_deref()));
        let path = format!("{folder}/{}", layout::SKILL_FILE);
        if workspace.is_taken(&path) {
            return Err(format!("there is a skill `{name}` already; choose another name"));
        }
        let fields = json!({ "name": name, "description": self.description(placeholders::SKILL_DESCRIPTION) });
        let text = file(&fields, placeholders::SKILL_BODY);
        match SkillFile::read(&path, &text).faults.first() {
            Some(fault) => Err(fault.to_string()),
            None => Proposal::of_file(workspace, &path, &text),
        }
    }

    pub fn command(&self, workspace: &Workspace) -> Result<Proposal, String> {
        let path = format!("{}/{}.md", layout::COMMANDS, self.name(workspace)?);
        let mut fields = json!({ "description": self.description(placeholders::COMMAND_DESCRIPTION) });
        if let Some(slug) = &self.mode {
            fields["mode"] = json!(slug);
        }
        let text = file(&fields, placeholders::COMMAND_BODY);
        let read = CommandFile::read(&path, &text);
        if workspace.is_taken(&path) {
            return Err(format!("there is a command `/{}` already; choose another name", read.name));
        }
        if !read.faults.is_empty() {
            return Err("Roo could not read this description; write it in plain words".into());
        }
        Proposal::of_file(workspace, &path, &text)
    }

    /// Checks the mode, and converts the name to a form that is valid for both a skill and a command.
    fn name(&self, workspace: &Workspace) -> Result<String, String> {
        if let Some(slug) = self.mode.as_deref().filter(|slug| workspace.modes().get(slug).is_none()) {
            return Err(workspace.modes().explain_unknown(slug));
        }
        let slug = slug_from_name(&self.name);
        if slug.is_empty() { Err("the name needs a letter or a digit".into()) } else { Ok(slug) }
    }

    fn description(&self, placeholder: &str) -> String {
        let given = self.description.as_deref().filter(|text| !is_blank(text)).unwrap_or(placeholder);
        given.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

fn file(fields: &Value, body: &str) -> String {
    format!("---\n{}\n---\n\n{body}\n", modes_text::yaml(fields).trim_end())
}
