//! What a change to the configuration does to each mode.

pub mod render;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::model::modes::Mode;
use crate::prompt::Section;
use crate::report::patch;
use crate::text::secrets;
use crate::workspace::Workspace;

#[derive(Debug, Serialize)]
pub struct Comparison {
    /// Changes that no single mode owns, such as a modes file that no longer loads.
    pub warnings: Vec<String>,
    /// The modes that differ.
    pub modes: Vec<ModeChange>,
    /// The change to the part of the instructions that every mode gets, as diff hunks.
    #[serde(rename = "sharedDiff")]
    pub shared_diff: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Serialize)]
pub struct ModeChange {
    pub slug: String,
    pub status: Status,
    pub before: Option<State>,
    pub after: Option<State>,
    pub permissions: Vec<Permission>,
    /// The change to the mode's fields and to the instructions that only it gets, as diff hunks.
    pub diff: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub tokens: usize,
    pub groups: Vec<String>,
    pub file_regex: Option<String>,
}

/// One change to what a mode may do.
#[derive(Debug, Serialize)]
pub struct Permission {
    /// Whether the mode may now do something that it could not, or that cannot be ruled out.
    pub widens: bool,
    pub message: String,
}

impl ModeChange {
    pub fn widens(&self) -> bool {
        self.permissions.iter().any(|permission| permission.widens)
    }
}

/// Compares the modes in `only`, or all of them if that is empty.
pub fn compare(before: &Workspace, after: &Workspace, only: &[String]) -> Comparison {
    let shared_diff =
        patch::hunks(&text_of(before.shared_prompt().sections()), &text_of(after.shared_prompt().sections()));
    let gone = before.modes().slugs().filter(|slug| after.modes().get(slug).is_none());
    let slugs =
        after.modes().slugs().chain(gone).filter(|slug| only.is_empty() || only.iter().any(|name| name == slug));
    let mut known = BTreeMap::new();
    let change = |slug: &str| {
        let (old, new) = (before.modes().get(slug), after.modes().get(slug));
        let permissions = new.map(|new| permissions(old, new, after, &mut known)).unwrap_or_default();
        let diff = patch::hunks(&own_text(before, old), &own_text(after, new));
        let status = if old.is_none() {
            Status::Added
        } else if new.is_none() {
            Status::Removed
        } else {
            Status::Changed
        };
        let differs = !(diff.is_empty() && shared_diff.is_empty() && permissions.is_empty());
        differs.then(|| ModeChange {
            slug: slug.to_owned(),
            status,
            before: state(before, old),
            after: state(after, new),
            permissions,
            diff,
        })
    };
    let modes = slugs.filter_map(change).collect();
    Comparison { warnings: warnings(before, after), modes, shared_diff }
}

fn state(workspace: &Workspace, mode: Option<&Mode>) -> Option<State> {
    mode.map(|mode| State {
        tokens: workspace.prompt(mode).tokens(),
        groups: mode.groups.iter().map(|group| group.name.to_string()).collect(),
        file_regex: mode.edit_pattern().map(str::to_owned),
    })
}

/// Line ends are evened out, because git may change them on checkout.
fn text_of<'a>(sections: impl IntoIterator<Item = &'a Section>) -> String {
    let text: String = sections.into_iter().flat_map(Section::parts).collect();
    if text.is_empty() { text } else { text.replace("\r\n", "\n").trim_end().to_owned() + "\n" }
}

/// What the model is told about and in one mode, without the wording that all modes have.
fn own_text(workspace: &Workspace, mode: Option<&Mode>) -> String {
    let Some(mode) = mode else { return String::new() };
    let fields = [
        ("name", Some(&mode.name)),
        ("roleDefinition", mode.role_definition.as_ref()),
        ("whenToUse", mode.when_to_use.as_ref()),
    ];
    let fields = fields.into_iter().filter_map(|(key, text)| Some(format!("{key}: {}\n\n", text?.trim_end())));
    let prompt = workspace.prompt(mode);
    let text =
        fields.collect::<String>() + &text_of(prompt.own_sections().iter().filter(|section| section.source.is_some()));
    text.trim_end().to_owned() + "\n"
}

type Patterns = (Option<String>, Option<String>);

fn permissions(
    old: Option<&Mode>,
    new: &Mode,
    workspace: &Workspace,
    known: &mut BTreeMap<Patterns, (bool, String)>,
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
    found.extend(lost.map(|group| Permission { widens: false, message: format!("loses `{}`", group.name) }));
    if had("edit") && new.group("edit").is_some() && old.edit_pattern() != new.edit_pattern() {
        let key = (old.edit_pattern().map(str::to_owned), new.edit_pattern().map(str::to_owned));
        let (widens, message) = known
            .entry(key)
            .or_insert_with(|| pattern_change(old.edit_pattern(), new.edit_pattern(), workspace))
            .clone();
        found.push(Permission { widens, message });
    }
    let servers = |mode: &Mode| mode.to_json().get("allowedMcpServers").and_then(|list| list.as_array().cloned());
    if let (Some(was), now) = (servers(old), servers(new))
        && now.is_none_or(|now| now.iter().any(|server| !was.contains(server)))
    {
        found.push(Permission { widens: true, message: "`allowedMcpServers` allows more servers".into() });
    }
    found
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

fn warnings(before: &Workspace, after: &Workspace) -> Vec<String> {
    let loaded = |path: &str| before.modes().file(path).is_none_or(|file| file.loads());
    let refused = after.modes().files.iter().filter(|file| !file.loads() && loaded(&file.path));
    let mut warnings: Vec<String> =
        refused.map(|file| format!("Roo now refuses {}, and loads none of its modes", code(&file.path))).collect();

    let rooignore = |workspace: &Workspace| {
        workspace
            .snapshot
            .content(crate::snapshot::layout::ROOIGNORE)
            .map(|content| content.text.clone())
            .unwrap_or_default()
    };
    let (old, new) = (rooignore(before), rooignore(after));
    let patterns = |text: &str| {
        crate::text::lines(text)
            .map(|(_, line)| line.trim_end().to_owned())
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .collect::<BTreeSet<_>>()
    };
    let (old, new) = (patterns(&old), patterns(&new));
    let unblocked = old
        .difference(&new)
        .filter(|line| !line.starts_with('!'))
        .chain(new.difference(&old).filter(|line| line.starts_with('!')));
    warnings.extend(
        unblocked.take(20).map(|line| format!("`.rooignore` no longer blocks {}", code(line.trim_start_matches('!')))),
    );
    warnings
}

/// A user's text as a Markdown code span, which also reads well on a terminal.
fn code(text: &str) -> String {
    let text = secrets::mask(text);
    let text = crate::text::words::printable(&text);
    let fence = render::fence_for(&text, 1);
    let gap = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;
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

    #[test]
    fn a_shared_rule_is_shown_once() {
        let (before, after) = (Fixture::new("@@ .roorules\nOld.\n"), Fixture::new("@@ .roorules\nNew.\n"));
        let found = compare(&before.workspace(), &after.workspace(), &[]);
        assert!(found.shared_diff.ends_with("-Old.\n+New.\n"), "{}", found.shared_diff);
        assert!(found.modes.len() == 5 && found.modes.iter().all(|mode| mode.diff.is_empty()));
    }
}
