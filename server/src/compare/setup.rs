//! Changes to what may be done that are not one mode's: MCP servers, links out, the editor's settings and roo-ls's own.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::outcome::Permission;
use crate::lint;
use crate::model::editor::{ALLOWED_COMMANDS, DENIED_COMMANDS, STORAGE};
use crate::model::settings::Level;
use crate::prompt::Server;
use crate::syntax::Node;
use crate::target::servers;
use crate::text::markup::code;
use crate::text::{path, secrets};
use crate::workspace::Workspace;

pub fn permissions(before: &Workspace, after: &Workspace) -> Vec<Permission> {
    [servers, links_out, editor, settings].into_iter().flat_map(|compare| compare(before, after)).collect()
}

/// The changes to a list. If it `allows`, a new entry widens; if not, one that is gone does. The `message` gets the
/// entries, and the words "now" or "no longer".
fn list<'a>(
    [old, new]: [impl Iterator<Item = &'a str>; 2],
    allows: bool,
    message: impl Fn(&str, &str) -> String,
) -> Vec<Permission> {
    let (old, new): (BTreeSet<&str>, BTreeSet<&str>) = (old.collect(), new.collect());
    let changes = [(&new - &old, allows, "now"), (&old - &new, !allows, "no longer")];
    let changes = changes.into_iter().filter(|(entries, ..)| !entries.is_empty());
    let named = |entries: BTreeSet<&str>| entries.into_iter().map(code).collect::<Vec<_>>().join(", ");
    changes.map(|(entries, widens, when)| Permission { widens, message: message(&named(entries), when) }).collect()
}

fn servers(before: &Workspace, after: &Workspace) -> Vec<Permission> {
    let [old, new] =
        [before, after].map(|side| BTreeMap::from_iter(side.servers().all.iter().map(|it| (&*it.name, it))));
    let mut found = Vec::new();
    for (name, server) in &new {
        let (was, name, launch) = (old.get(name).copied(), code(name), code(&server.launch()));
        let others = servers::keys().filter(|key| !["alwaysAllow", "disabledTools", "disabled"].contains(key));
        let changed: Vec<String> =
            others.flat_map(|key| was.map(|was| changed_names(was, server, key))).flatten().collect();
        match was {
            None => found.push(Permission::wider(format!("the MCP server {name} is new: {launch}"))),
            Some(_) if changed.is_empty() => {}
            Some(was) => {
                let earlier = Some(code(&was.launch())).filter(|earlier| *earlier != launch).map(|it| it + " → ");
                let (keys, earlier) = (changed.join(", "), earlier.unwrap_or_default());
                found.push(Permission::wider(format!("the MCP server {name} has another {keys}: {earlier}{launch}")));
            }
        }
        let lists = |key| [was, Some(*server)].map(|side| side.into_iter().flat_map(move |server| server.list(key)));
        found.extend(list(lists("alwaysAllow"), true, |tools, when| {
            format!("the MCP server {name} {when} runs without approval: {tools}")
        }));
        found.extend(list(lists("disabledTools"), false, |tools, when| {
            format!("the MCP server {name} {when} has disabled: {tools}")
        }));
    }
    let gone = old.keys().filter(|name| !new.contains_key(*name));
    found.extend(gone.map(|name| Permission::no_wider(format!("the MCP server {} is no longer started", code(name)))));
    found
}

/// `key` if its value differs, or for `env` and `headers` the names in it that do. Their values are never shown.
fn changed_names(old: &Server, new: &Server, key: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|server| server.node.get(key));
    let names: BTreeSet<&str> =
        [old, new].into_iter().flatten().flat_map(Node::entries).map(|entry| &*entry.name).collect();
    let [old, new] = [old, new].map(|node| node.map(Node::to_json).unwrap_or_default());
    match names.is_empty() {
        true => Vec::from_iter((old != new).then(|| code(key))),
        false => {
            names.into_iter().filter(|name| old[name] != new[name]).map(|name| code(&format!("{key}.{name}"))).collect()
        }
    }
}

/// What lies outside is not compared, so a link that leads to another place there may bring in anything.
fn links_out(before: &Workspace, after: &Workspace) -> Vec<Permission> {
    fn target<'a>(side: &'a Workspace, link: &str) -> Option<(&'a str, String)> {
        let to = side.snapshot.entry(link)?.link.as_deref()?;
        Some((to, path::absolute(to, side.probe.root())))
    }
    // The two states lie in different folders, where a link is the same either as a relative or as an absolute one.
    let is_same =
        |link: &str| target(before, link).zip(target(after, link)).is_some_and(|(a, b)| a.0 == b.0 || a.1 == b.1);
    let changed = after.snapshot.links_out().filter(|link| !is_same(link));
    let gone = before.snapshot.links().filter(|(at, entry)| {
        entry.link.as_deref().is_some_and(path::is_outside_or_git) && after.snapshot.entry(at).is_none()
    });
    let changed =
        changed.map(|link| Permission::wider(format!("{} now leads to a place outside the workspace", code(link))));
    changed.chain(gone.map(|(link, _)| Permission::no_wider(format!("the link {} is gone", code(link))))).collect()
}

fn editor(before: &Workspace, after: &Workspace) -> Vec<Permission> {
    let mut found = Vec::new();
    for program in after.possible_targets() {
        let sides = [before, after].map(|side| side.editor_settings(program));
        let commands = |key| sides.each_ref().map(|settings| settings.commands(key));
        found.extend(list(commands(ALLOWED_COMMANDS), true, |starts, when| {
            format!("{program} {when} runs without approval: {starts}")
        }));
        found.extend(list(commands(DENIED_COMMANDS), false, |starts, when| {
            format!("{program} {when} refuses to run: {starts}")
        }));
        let [old, new] = sides.each_ref().map(|settings| {
            let others = settings.all().filter(|(name, _)| ![ALLOWED_COMMANDS, DENIED_COMMANDS].contains(name));
            others.map(|(name, value)| (format!("{}.{name}", program.settings_prefix()), value.to_json())).collect()
        });
        found.extend(values(&old, &new, |key| key.ends_with(STORAGE)));
    }
    found
}

/// The changes between two objects of settings.
fn values(old: &Value, new: &Value, widens: impl Fn(&str) -> bool) -> Vec<Permission> {
    let keys: BTreeSet<&String> =
        [old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
    let shown = |value: &Value| match value {
        Value::Null => "nothing".into(),
        Value::Array(words) if words.iter().all(Value::is_string) => {
            code(&format!("[{}]", secrets::mask_arguments(words.iter().filter_map(Value::as_str)).join(", ")))
        }
        _ => code(value.as_str().unwrap_or(&value.to_string())),
    };
    let change = |key: &String| {
        let message = format!("the setting {} goes from {} to {}", code(key), shown(&old[key]), shown(&new[key]));
        Permission { widens: widens(key), message }
    };
    keys.into_iter().filter(|key| old[key] != new[key]).map(change).collect()
}

fn settings(before: &Workspace, after: &Workspace) -> Vec<Permission> {
    let sides = [before.settings(), after.settings()];
    let mut found = Vec::new();
    for lint in lint::all() {
        let [old, new] = sides.map(|settings| settings.lints.get(lint.id).copied().unwrap_or(lint.level));
        let message = format!("the lint `{}` goes from `{}` to `{}`", lint.id, old.name(), new.name());
        found.extend((old != new).then_some(Permission { widens: new == Level::Off, message }));
    }
    let excluded = sides.map(|settings| settings.exclude.iter().map(String::as_str));
    found.extend(list(excluded, true, |globs, when| format!("every lint is {when} off for {globs}")));
    for glob in sides.iter().flat_map(|settings| settings.per_file_ignores.keys()).collect::<BTreeSet<_>>() {
        let ignored =
            sides.map(|settings| settings.per_file_ignores.get(glob).into_iter().flatten().map(String::as_str));
        found.extend(list(ignored, true, |lints, when| format!("{when} off for {}: {lints}", code(glob))));
    }
    let [old, new] = sides.map(|settings| {
        let mut flat = Vec::new();
        flatten("", serde_json::to_value(settings).unwrap_or_default(), &mut flat);
        let is_done =
            |key: &str| ["lints", "exclude", "per-file-ignores"].contains(&key.split('.').next().unwrap_or(key));
        flat.into_iter().filter(|(key, _)| !is_done(key)).collect()
    });
    found.extend(values(&old, &new, |key| key.starts_with("agent.")));
    found
}

/// Lists the values in nested objects, each with its keys joined by dots.
fn flatten(name: &str, value: Value, flat: &mut Vec<(String, Value)>) {
    let Value::Object(entries) = value else { return flat.push((name.trim_start_matches('.').to_owned(), value)) };
    entries.into_iter().for_each(|(key, value)| flatten(&format!("{name}.{key}"), value, flat));
}
