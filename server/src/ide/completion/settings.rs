//! Completion in `.roo/roo-ls.yaml`.

use super::context::{ITEM, Slot};
use super::{Item, Writer};
use crate::ide::vocabulary;
use crate::lint;
use crate::model::settings::Level;
use crate::workspace::Workspace;

pub fn suggest(workspace: &Workspace, writer: &Writer) -> Vec<Item> {
    let lints = || lint::all().filter(|lint| writer.is_new(lint.id));
    let slugs = || workspace.modes().slugs().filter(|slug| writer.is_new(slug));
    match &writer.path()[..] {
        ["lints"] if writer.takes_key() => lints().map(|lint| writer.key(lint.id, "$1", &lint.summary())).collect(),
        ["lints", _] => {
            [Level::Off, Level::Info, Level::Warning, Level::Error].map(|at| writer.value(at.name(), None)).into()
        }
        ["per-file-ignores", _, ITEM] => lints().map(|lint| writer.value(lint.id, Some(lint.summary()))).collect(),
        ["experts", ITEM] => slugs().map(|slug| writer.mode(workspace, slug)).collect(),
        ["agent", "mode-args"] if writer.takes_key() => {
            slugs().map(|slug| writer.key(slug, "[$1]", "Further arguments for runs in this mode.")).collect()
        }
        ["subfolder-rules"] if writer.context.slot == Slot::Value => writer.booleans(),
        path if writer.takes_key() => {
            let known = vocabulary::settings_at(path).into_iter().filter(|(name, _)| writer.is_new(name));
            let item = |(name, schema): (String, serde_json::Value)| {
                let value = if schema["type"] == "array" { "[$1]" } else { "$1" };
                writer.key(&name, value, schema["description"].as_str().unwrap_or_default())
            };
            known.map(item).collect()
        }
        _ => Vec::new(),
    }
}
