//! Completion in the front matter of skills and commands.

use super::context::{ITEM, Slot};
use super::{Item, Writer};
use crate::ide::vocabulary::{COMMAND, Keys, SKILL};
use crate::workspace::Workspace;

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
            unused.map(|(name, value, documentation)| writer.key(name, value, documentation)).collect()
        }
        (["mode"], Slot::Value) | (["modeSlugs", ITEM], _) => slugs().collect(),
        (["modeSlugs"], Slot::Value) => slugs().map(|item| Item { text: format!("[{}]", item.text), ..item }).collect(),
        _ => Vec::new(),
    }
}
