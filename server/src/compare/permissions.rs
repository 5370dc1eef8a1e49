//! What a mode may do now that it could not, and the other way round.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::outcome::Permission;
use super::patterns::Verdicts;
use super::values::differences;
use crate::model::modes::{Declared, Mode};
use crate::syntax::Node;
use crate::target::fields::{self, Term};
use crate::text::markup::code;

pub fn permissions(old: Option<&Mode>, new: &Mode, verdicts: &Verdicts<'_>) -> Vec<Permission> {
    let had = |name: &str| old.is_some_and(|old| old.group(name).is_some());
    let mut found = Vec::new();
    for group in new.groups.iter().filter(|group| !had(&group.name)) {
        let what = match (&*group.name, new.edit_pattern()) {
            ("command", _) => ": it can run shell commands".into(),
            ("mcp", _) => ": it can use MCP servers".into(),
            ("edit", None) => ": it can edit any file".into(),
            ("edit", Some(pattern)) => format!(": it can edit what matches {}", code(pattern)),
            _ => String::new(),
        };
        // The group `modes` grants nothing.
        found.push(Permission { widens: &*group.name != "modes", message: format!("gains `{}`{what}", group.name) });
    }
    let unknown = [old, Some(new)].map(unknown_keys);
    found.extend(differences(&unknown[0], &unknown[1]).iter().map(|difference| difference.unknown("its definition")));
    let Some(old) = old else {
        if !found.iter().any(|permission| permission.widens) {
            found.push(Permission::wider("is new, and has the tools that every mode has"));
        }
        return found;
    };
    let lost = old.groups.iter().filter(|group| new.group(&group.name).is_none());
    found.extend(lost.map(|group| Permission::no_wider(format!("loses `{}`", group.name))));
    found.extend(match (old.edit_pattern(), new.edit_pattern()) {
        _ if !had("edit") || new.group("edit").is_none() => None,
        (Some(old), None) => {
            Some(Permission::wider(format!("`fileRegex` {} is gone: it can edit any file", code(old))))
        }
        (None, Some(new)) => Some(Permission::no_wider(format!("editing is now limited to {}", code(new)))),
        (old, new) => old.zip(new).and_then(|change| verdicts.get(&change).cloned()),
    });
    found.extend(server_change(old, new).filter(|_| had("mcp") && new.group("mcp").is_some()));
    found
}

/// The keys of a mode and of its groups' options that roo-ls does not know.
fn unknown_keys(mode: Option<&Mode>) -> Value {
    let unknown = |node: &Node, known: &'static [Term], prefix: String| -> Vec<(String, Value)> {
        let entries = node.entries().iter().filter(|entry| fields::find(known, &entry.name).is_none());
        entries.map(|entry| (format!("{prefix}{}", entry.name), entry.value.to_json())).collect()
    };
    let mut keys = Map::new();
    if let Some(site) = mode.and_then(|mode| mode.site.as_ref()) {
        keys.extend(unknown(&site.node, &fields::FIELDS, String::new()));
        for (name, options) in (Declared { node: &site.node }).groups().filter_map(|it| it.name().zip(it.options())) {
            keys.extend(unknown(options, &fields::OPTIONS, format!("groups.{name}.")));
        }
    }
    keys.into()
}

/// Only Zoo heeds `allowedMcpServers`, so for Roo no mode has it.
fn server_change(old: &Mode, new: &Mode) -> Option<Permission> {
    let [old, new] =
        [old, new].map(|mode| Some(BTreeSet::from_iter(mode.allowed_mcp_servers.as_ref()?.iter().map(String::as_str))));
    let names = |names: &BTreeSet<&str>| names.iter().map(|name| code(name)).collect::<Vec<_>>().join(", ");
    Some(match (old, new) {
        (old, new) if old == new => return None,
        (_, None) => Permission::wider("`allowedMcpServers` is gone: it can use every server"),
        (Some(old), Some(new)) if !new.is_subset(&old) => {
            Permission::wider(format!("`allowedMcpServers` allows more servers: {}", names(&(&new - &old))))
        }
        (_, Some(new)) if new.is_empty() => Permission::no_wider("`allowedMcpServers` now allows no server"),
        (_, Some(new)) => Permission::no_wider(format!("`allowedMcpServers` now allows only {}", names(&new))),
    })
}
