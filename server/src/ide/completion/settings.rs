//! Completion in `.roo/roo-ls.yaml`.

use std::collections::BTreeSet;

use super::context::{ITEM, Slot};
use super::{Item, Writer};
use crate::ide::vocabulary;
use crate::lint;
use crate::model::settings::{EVERY_MODE, Level};
use crate::target::fields;
use crate::target::tools::TOOLS;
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
        ["require"] if writer.takes_key() => {
            let every = writer.key(EVERY_MODE, "$1", "What must hold for every mode.");
            let modes = slugs().map(|slug| writer.key(slug, "$1", "What must hold for this mode."));
            modes.chain(writer.is_new(EVERY_MODE).then_some(every)).collect()
        }
        ["require", _, key, ITEM] => {
            let mut items = in_requirement(workspace, writer, key);
            items.retain(|item| writer.is_new(&item.label));
            items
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

/// The values for the list under `key` of a requirement.
fn in_requirement(workspace: &Workspace, writer: &Writer, key: &str) -> Vec<Item> {
    let plain = |name: &str| writer.value(name, None);
    match key {
        "groups" => fields::GROUPS.iter().map(|group| writer.value(group.name, Some(group.meaning.into()))).collect(),
        "cannot-use" => {
            let built_in = TOOLS.iter().filter(|tool| tool.group.is_some()).map(|tool| tool.name);
            built_in.chain(workspace.servers().all.iter().map(|server| &*server.name)).map(plain).collect()
        }
        "gets" => {
            let rules = workspace.rules().sets().flat_map(|(_, set)| &set.files).map(|file| &*file.found_at);
            let files = rules.chain(workspace.skills().all.iter().map(|skill| &*skill.path));
            files.filter(|file| !workspace.snapshot.is_in_home(file)).map(plain).collect()
        }
        _ => {
            let top = |file: &String| file.split_once('/').map_or(file.clone(), |(folder, _)| format!("{folder}/**"));
            BTreeSet::from_iter(workspace.probe.files().iter().map(top)).iter().map(|glob| plain(glob)).collect()
        }
    }
}
