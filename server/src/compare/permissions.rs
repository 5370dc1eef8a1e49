//! What a mode may do now that it could not, and the other way round.

use std::collections::{BTreeMap, BTreeSet};

use super::outcome::Permission;
use crate::model::modes::{Declared, Mode};
use crate::target::Target;
use crate::text::markup::code;
use crate::workspace::Workspace;

/// The verdict on each pair of patterns so far, since many modes often share one change.
pub type Verdicts = BTreeMap<(Option<String>, Option<String>), (bool, String)>;

pub fn permissions(old: Option<&Mode>, new: &Mode, workspace: &Workspace, known: &mut Verdicts) -> Vec<Permission> {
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
        // A new mode that only reads is nothing to alarm a reviewer with.
        let widens = !what.is_empty() || (old.is_some() && &*group.name == "read");
        found.push(Permission { widens, message: format!("gains `{}`{what}", group.name) });
    }
    let Some(old) = old else { return found };
    let lost = old.groups.iter().filter(|group| new.group(&group.name).is_none());
    found.extend(lost.map(|group| Permission::no_wider(format!("loses `{}`", group.name))));
    if had("edit") && new.group("edit").is_some() && old.edit_pattern() != new.edit_pattern() {
        let key = (old.edit_pattern().map(str::to_owned), new.edit_pattern().map(str::to_owned));
        let (widens, message) = known
            .entry(key)
            .or_insert_with(|| pattern_change(old.edit_pattern(), new.edit_pattern(), workspace))
            .clone();
        found.push(Permission { widens, message });
    }
    if new.group("mcp").is_some() && workspace.named_target() != Some(Target::Roo) {
        found.extend(server_change(old, new));
    }
    found
}

/// Only Zoo heeds `allowedMcpServers`.
fn server_change(old: &Mode, new: &Mode) -> Option<Permission> {
    let [old, new] = [old, new].map(|mode| {
        let names = Declared { node: &mode.site.as_ref()?.node }.servers()?;
        Some(names.collect::<BTreeSet<_>>())
    });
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

/// Whether one pattern allows more than another cannot be decided in general, so they are tried on the workspace's
/// files. Only a pattern that provably lets nothing new through is called narrower.
fn pattern_change(old: Option<&str>, new: Option<&str>, workspace: &Workspace) -> (bool, String) {
    let (old, new) = match (old, new) {
        (Some(old), Some(new)) => (old, new),
        (Some(old), None) => return (true, format!("`fileRegex` {} is gone: it can edit any file", code(old))),
        (None, new) => return (false, format!("editing is now limited to {}", code(new.unwrap_or_default()))),
    };
    let files = workspace.probe.files();
    let paths: Vec<&str> = files.iter().map(String::as_str).collect();
    let verdicts = workspace.probe.matches(old, &paths).into_iter().zip(workspace.probe.matches(new, &paths));
    let by_verdict =
        |wanted| verdicts.clone().zip(&paths).filter(move |(verdict, _)| *verdict == wanted).map(|(_, path)| *path);
    let (gained, lost): (Vec<_>, Vec<_>) =
        (by_verdict((Some(false), Some(true))).collect(), by_verdict((Some(true), Some(false))).collect());
    let count =
        |files: &[&str]| format!("{}, such as {}", crate::text::words::count(files.len(), "file"), code(files[0]));
    let (widens, effect) = match (&gained[..], &lost[..]) {
        ([_, ..], _) => (true, format!("widened to {}", count(&gained))),
        ([], []) => (true, "changed; it matches the same files today, and may match others later".into()),
        _ if is_narrower(old, new) => (false, format!("narrowed by {}", count(&lost))),
        _ => (true, format!("changed; it no longer matches {}, and may match new ones", count(&lost))),
    };
    (widens, format!("`fileRegex` {} → {}: {effect}", code(old), code(new)))
}

/// Whether `new` is `old` with something put in front of an unanchored start, or with fewer alternatives in one place.
fn is_narrower(old: &str, new: &str) -> bool {
    let is_prefixed = !old.starts_with('^')
        && !new.contains('|')
        && new.strip_suffix(old).is_some_and(|lead| !lead.ends_with('\\') && !lead.contains("(?"));
    let choices = |pattern: &str| {
        let (before, rest) = pattern.split_once('(').unwrap_or(("", pattern));
        let (inner, after) = rest.split_once(')').unwrap_or((rest, ""));
        let is_plain = !format!("{before}{inner}{after}").contains(['(', ')'])
            && !inner.starts_with('?')
            && after.chars().all(|c| c == '$');
        is_plain.then(|| inner.split('|').map(|choice| format!("{before}{choice}{after}")).collect::<BTreeSet<_>>())
    };
    is_prefixed || choices(new).zip(choices(old)).is_some_and(|(new, old)| new.is_subset(&old))
}

#[cfg(test)]
mod tests {
    use crate::compare::compare;
    use crate::testing::Fixture;

    fn with_groups(groups: &str) -> Fixture {
        Fixture::new(&format!(
            "@@ a.md\n@@ docs/b.md\n@@ c.ts\n@@ .roomodes\ncustomModes: [{{slug: a, name: A, roleDefinition: R, groups: [{groups}]}}]"
        ))
    }

    #[test]
    fn only_what_may_allow_more_stands_out() {
        let edit = |pattern: &str| format!("[edit, {{fileRegex: '{pattern}'}}]");
        for (old, new, widens, says) in [
            ("read".into(), "read, command".into(), true, "it can run shell commands"),
            ("read, mcp".into(), "read".into(), false, "loses `mcp`"),
            (edit(r"\.md$"), "edit".into(), true, "it can edit any file"),
            ("edit".into(), edit(r"\.md$"), false, "now limited"),
            (edit(r"\.md$"), edit(r"\.(md|ts)$"), true, "widened to 1 file, such as `c.ts`"),
            (edit(r"\.md$"), edit(r"\.(md|sh)$"), true, "may match others later"),
            (edit(r"\.(md|ts)$"), edit(r"\.md$"), false, "narrowed by 1 file"),
            (edit(r"\.md$"), edit(r"^docs/.*\.md$"), false, "narrowed by 1 file"),
            (edit(r"\.md$"), edit(r"\.sh$"), true, "may match new ones"),
        ] {
            let (old, new): (String, String) = (old, new);
            let (before, after) = (with_groups(&old), with_groups(&new));
            let found = compare(&before.workspace(), &after.workspace(), &[]);
            let [permission] = &found.modes[0].permissions[..] else { panic!("{found:?}") };
            assert!(permission.widens == widens && permission.message.contains(says), "{new}: {permission:?}");
        }
    }
}
