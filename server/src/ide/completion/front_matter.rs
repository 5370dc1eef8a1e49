//! Completion in the front matter of skills and commands.

use super::context::{ITEM, Slot};
use super::{Item, Writer};
use crate::workspace::Workspace;

/// Each key with the snippet for its value, and its meaning.
type Keys = [(&'static str, &'static str, &'static str); 3];

const SKILL: Keys = [
    ("name", "$1", "The skill's name, which has to be that of its folder."),
    ("description", "$1", "When to use the skill. This is all that the model knows of it until it loads it."),
    ("modeSlugs", "[$1]", "The modes that are offered the skill. Without it, all are."),
];

const COMMAND: Keys = [
    ("description", "$1", "What the command does, for the menu of commands."),
    ("argument-hint", "$1", "What to type after the command, for that menu."),
    ("mode", "$1", "The mode that Roo switches to before it runs the command."),
];

pub fn in_skill(workspace: &Workspace, writer: &Writer) -> Vec<Item> {
    suggest(workspace, writer, &SKILL)
}

pub fn in_command(workspace: &Workspace, writer: &Writer) -> Vec<Item> {
    suggest(workspace, writer, &COMMAND)
}

fn suggest(workspace: &Workspace, writer: &Writer, keys: &Keys) -> Vec<Item> {
    let slugs =
        || workspace.modes().slugs().filter(|slug| writer.is_new(slug)).map(|slug| writer.mode(workspace, slug));
    match (&writer.path()[..], writer.context.slot) {
        ([], Slot::Key | Slot::Start) => {
            let unused = keys.iter().filter(|(name, ..)| writer.is_new(name));
            unused.map(|(name, value, meaning)| writer.key(name, value, meaning)).collect()
        }
        (["mode"], Slot::Value) | (["modeSlugs", ITEM], _) => slugs().collect(),
        (["modeSlugs"], Slot::Value) => slugs().map(|item| Item { text: format!("[{}]", item.text), ..item }).collect(),
        _ => Vec::new(),
    }
}
