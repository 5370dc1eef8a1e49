//! Changes to the MCP servers and to the editor's settings.

use std::collections::BTreeMap;

use serde_json::Value;

use super::outcome::Permission;
use super::values::{Difference, List, differences, strings};
use crate::model::editor::{ALLOWED_COMMANDS, DENIED_COMMANDS, USE_AGENT_RULES};
use crate::prompt::Server;
use crate::text::markup::code;
use crate::workspace::Workspace;

/// Only the servers that start are compared, so one that is no longer disabled is new.
pub fn servers(sides: [&Workspace; 2]) -> Vec<Permission> {
    let [old, new] = sides.map(|side| BTreeMap::from_iter(side.servers().all.iter().map(|it| (&*it.name, it))));
    let gone = old.keys().filter(|name| !new.contains_key(*name));
    let gone = gone.map(|name| Permission::no_wider(format!("the MCP server {} is no longer started", code(name))));
    new.iter().flat_map(|(name, new)| server(old.get(name).copied(), new)).chain(gone).collect()
}

fn server(old: Option<&Server>, new: &Server) -> Vec<Permission> {
    let (subject, launch) = (format!("the MCP server {}", code(&new.name)), code(&new.launch()));
    let [before, after] = [old.map_or(Value::Object(<_>::default()), |old| old.node.to_json()), new.node.to_json()];
    let (mut found, mut others) = (Vec::new(), Vec::new());
    for difference in differences(&before, &after) {
        let list = |key, kind| difference.list(&format!("{key} of {subject}"), kind, |_| false);
        match difference.keys[..] {
            ["alwaysAllow"] => found.extend(list("`alwaysAllow`", List::Allows)),
            ["disabledTools"] => found.extend(list("`disabledTools`", List::Forbids)),
            ["disabled"] => {}
            // Only keys are named, since the values under `env` and `headers` are secrets.
            _ => others.push(difference.name()),
        }
    }
    let message = match old.map(|old| code(&old.launch())) {
        None => format!("{subject} is new: {launch}"),
        Some(_) if others.is_empty() => return found,
        Some(earlier) if earlier == launch => format!("{subject} has another {}: {launch}", others.join(", ")),
        Some(earlier) => format!("{subject} has another {}: {earlier} → {launch}", others.join(", ")),
    };
    found.insert(0, Permission::wider(message));
    found
}

/// The settings of the program that both workspaces are read for.
pub fn editor(sides: [&Workspace; 2]) -> Vec<Permission> {
    let prefix = sides[1].target().settings_prefix();
    let [old, new]: [Value; 2] = sides.map(|side| {
        let own: Value = side.editor_settings(side.target()).all().map(|(name, node)| (name, node.to_json())).collect();
        Value::from_iter([(prefix, own)])
    });
    let judge = |difference: Difference<'_>| {
        // An entry makes no difference if a shorter one of its list matches too, and none of the opposite list does.
        let commands = |kind, own: &Value, opposite: &str| {
            let matches = |list: &Value, command: &str| {
                strings(list).iter().any(|entry| {
                    *entry == "*"
                        || (!entry.trim().is_empty() && command.to_lowercase().starts_with(&entry.to_lowercase()))
                })
            };
            let is_covered = |entry: &str| {
                matches(own, entry) && ![&old, &new].iter().any(|side| matches(&side[prefix][opposite], entry))
            };
            difference.list(&difference.name(), kind, is_covered)
        };
        match difference.keys[1..] {
            [ALLOWED_COMMANDS] => commands(List::Allows, difference.old, DENIED_COMMANDS),
            [DENIED_COMMANDS] => commands(List::Forbids, difference.new, ALLOWED_COMMANDS),
            // The rules that this switches off are reported themselves.
            [USE_AGENT_RULES] => difference.setting(false),
            _ => difference.setting(true),
        }
    };
    differences(&old, &new).into_iter().flat_map(judge).collect()
}
