//! What a mode may do now that it could not, and the other way round.

use std::collections::{BTreeMap, BTreeSet};

use super::outcome::Permission;
use crate::model::modes::{Declared, Mode};
use crate::target::Target;
use crate::text::markup::code;
use crate::workspace::Workspace;

/// `verdicts` has each change from one `fileRegex` to another.
pub fn permissions(
    old: Option<&Mode>,
    new: &Mode,
    workspace: &Workspace,
    verdicts: &BTreeMap<(&str, &str), Permission>,
) -> Vec<Permission> {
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
    found.extend(match (old.edit_pattern(), new.edit_pattern()) {
        _ if !had("edit") || new.group("edit").is_none() => None,
        (Some(old), None) => {
            Some(Permission::wider(format!("`fileRegex` {} is gone: it can edit any file", code(old))))
        }
        (None, Some(new)) => Some(Permission::no_wider(format!("editing is now limited to {}", code(new)))),
        (old, new) => old.zip(new).and_then(|change| verdicts.get(&change).cloned()),
    });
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
            (edit(r"\.(md|sh)$"), edit(r"\.md$"), false, "narrowed"),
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
