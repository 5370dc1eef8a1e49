use std::collections::BTreeMap;

use crate::lint::prelude::*;
use crate::lint::suppress;
use crate::model::mcp::McpFile;
use crate::model::modes::Mode;
use crate::model::settings::EVERY_MODE;
use crate::syntax::Entry;
use crate::target::{fields, tools};
use crate::text::is_blank;
use crate::workspace::{Access, PathKind};

declare_lint! {
    /// A requirement under `require` in the settings is broken, could never fail, or cannot be judged.
    ///
    /// It must hold both with `.roo/modes` and for `.roomodes` alone. No setting, comment or baseline silences it.
    LINT = {
        id: "requirement", level: Error, run: Once(check),
        bad: "@@ .roo/roo-ls.yaml\nrequire:\n  \"*\": { cannot-edit: [.env] }",
        good: "@@ .roo/roo-ls.yaml\nrequire:\n  \"*\": { cannot-edit: [.env] }\n@@ .rooignore\n.env",
    }
}

const MAX_NAMED_MODES: usize = 10;

/// The modes that break one requirement, each with how. `Err` says why the requirement itself is at fault.
type Verdict<'a> = Result<Vec<(&'a Mode, String)>, String>;

fn check(workspace: &Workspace, findings: &mut Findings) {
    let file = workspace.settings_file();
    let require = file.root.as_ref().filter(|_| file.faults.is_empty()).and_then(|root| root.get("require"));
    let Some((require, content)) = require.zip(workspace.snapshot.content(layout::SETTINGS)) else { return };
    for subject in require.entries() {
        let mut reported = Vec::new();
        for view in [Some(workspace), workspace.released()].into_iter().flatten() {
            for (span, verdict) in verdicts(view, subject, &content.text) {
                if !verdict.as_ref().is_ok_and(Vec::is_empty) && !reported.contains(&span) {
                    reported.push(span);
                    report(view, Location::new(layout::SETTINGS, content, span), verdict, findings);
                }
            }
        }
    }
}

/// The verdict on each requirement under one key of `require`, with its place in `text`.
fn verdicts<'a>(workspace: &'a Workspace, subject: &Entry, text: &str) -> Vec<(Span, Verdict<'a>)> {
    let modes = match modes_called(workspace, &subject.name) {
        Ok(modes) => modes,
        Err(why) => return vec![(subject.key.span, Err(why))],
    };
    let mut found = Vec::new();
    for Entry { name: key, value: list, .. } in subject.value.entries() {
        let items = list.items().iter().map(|item| (item.span, item.as_str().unwrap_or(item.span.text(text))));
        match &**key {
            "groups" => found.push((list.span, groups(&modes, &items.map(|(_, name)| name).collect::<Vec<_>>()))),
            "cannot-use" => found.extend(items.map(|(span, tool)| (span, cannot_use(workspace, &modes, tool)))),
            "gets" => found.extend(items.map(|(span, file)| (span, gets(workspace, &modes, file)))),
            _ => found.extend(items.map(|(span, file)| (span, edits(workspace, &modes, file, &**key == "can-edit")))),
        }
    }
    found
}

fn modes_called<'a>(workspace: &'a Workspace, slug: &str) -> Result<Vec<&'a Mode>, String> {
    let modes = workspace.modes();
    let others = [layout::ROOIGNORE, layout::MCP].into_iter().filter(|file| workspace.snapshot.is_unavailable(file));
    if let Some(file) = modes.unread.iter().map(String::as_str).chain(others).next() {
        return Err(format!("this cannot be judged, because {file} was not read"));
    }
    match modes.get(slug) {
        Some(mode) => Ok(vec![mode]),
        None if slug == EVERY_MODE => Ok(modes.all.iter().map(|mode| &**mode).collect()),
        None if workspace.knows_mode(slug) => {
            Err(format!("this cannot be judged, because mode `{slug}` does not load here"))
        }
        None => {
            let hint = words::did_you_mean(words::nearest(slug, modes.slugs()));
            Err(format!("Roo has no mode `{}`, so nothing is required of it{hint}", words::excerpt(slug, 60)))
        }
    }
}

fn groups<'a>(modes: &[&'a Mode], allowed: &[&str]) -> Verdict<'a> {
    if let Some(name) = allowed.iter().find(|name| fields::find(&fields::GROUPS, name).is_none()) {
        let known = words::list(fields::names(&fields::GROUPS), "and");
        return Err(format!("there is no group `{}`; the groups are {known}", words::excerpt(name, 60)));
    }
    let surplus = |mode: &Mode| words::list(mode.group_names().filter(|name| !allowed.contains(name)), "and");
    let all = modes.iter().map(|mode| (*mode, surplus(mode))).filter(|(_, names)| !names.is_empty());
    Ok(all.map(|(mode, names)| (mode, format!("must not have {names} in `groups`"))).collect())
}

fn cannot_use<'a>(workspace: &Workspace, modes: &[&'a Mode], name: &str) -> Verdict<'a> {
    let is_its_server = |server: &Entry| *server.name == *name || tools::is_of_server(name, &server.name);
    let servers = workspace.snapshot.content(layout::MCP).map(|content| McpFile::of(content));
    let tool = match workspace.tool(name) {
        Ok(tool) => tool,
        // The server is disabled.
        Err(_) if servers.is_some_and(|file| file.loads(workspace.target()) && file.servers().any(is_its_server)) => {
            return Ok(Vec::new());
        }
        Err(why) => return Err(why),
    };
    let able = modes.iter().filter(|mode| workspace.tool_obstacle(mode, &tool).is_none());
    let cause = tool.group().map_or("every mode has it".into(), |group| format!("the `{group}` group grants it"));
    Ok(able.map(|mode| (*mode, format!("must not use `{name}`, but {cause}"))).collect())
}

fn edits<'a>(workspace: &Workspace, modes: &[&'a Mode], pattern: &str, must_be_allowed: bool) -> Verdict<'a> {
    let files = required_files(workspace, pattern)?;
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    let breach = |mode: &Mode| {
        files.iter().zip(workspace.access(mode, &files)).find_map(|(file, access)| match access.obstacle() {
            Some(why) if must_be_allowed => Some(format!("must be able to edit `{file}`, but {why}")),
            Some(why) if matches!(access, Access::Unknown(_)) => Some(format!("must not edit `{file}`, but {why}")),
            None if !must_be_allowed => {
                Some(format!("must not edit `{file}`, but no `fileRegex` or .rooignore line stops that"))
            }
            _ => None,
        })
    };
    // Many modes share a pattern, and each try starts a process.
    let mut known = BTreeMap::new();
    let mut cached = |mode: &'a Mode| {
        known.entry((mode.group("edit").is_some(), mode.edit_pattern())).or_insert_with(|| breach(mode)).clone()
    };
    Ok(modes.iter().filter_map(|mode| Some((*mode, cached(mode)?))).collect())
}

fn gets<'a>(workspace: &Workspace, modes: &[&'a Mode], pattern: &str) -> Verdict<'a> {
    let skill = path::normalize(&path::join(pattern, layout::SKILL_FILE));
    let files = if workspace.snapshot.is_file(&skill) { vec![skill] } else { required_files(workspace, pattern)? };
    let files: Vec<_> = files.iter().map(|file| (file, workspace.probe.real(file))).collect();
    let breach = |mode: &Mode| {
        let (rules, snapshot) = (workspace.rules(), &workspace.snapshot);
        let sets = [Some(&rules.agents), Some(&rules.general), rules.of(Some(&mode.slug))].into_iter().flatten();
        let sent = sets
            .clone()
            .flat_map(|set| &set.files)
            .filter(|it| !is_blank(&it.content.text) && !it.content.is_garbled());
        let offered = workspace.skills().offer(&mode.slug).skills.iter().map(|skill| &skill.path);
        let got: rustc_hash::FxHashSet<&str> =
            sent.map(|it| &it.path).chain(offered).map(|it| snapshot.real_path(it)).collect();
        let (file, _) = files.iter().find(|(_, real)| !got.contains(&**real))?;
        let mut skipped = sets.flat_map(|set| &set.skipped).chain(&workspace.skills().skipped);
        let why = match skipped.find(|skipped| path::is_within(file, &skipped.path)) {
            Some(skipped) => skipped.reason.to_string(),
            None if workspace.kind_of(file).is_none() => "it does not exist".into(),
            None if snapshot.content(file).is_some_and(|it| is_blank(&it.text) || it.is_garbled()) => {
                "it has no readable text".into()
            }
            None => "Roo does not load it there".into(),
        };
        Some(format!("must get `{file}`, but {why}"))
    };
    Ok(modes.iter().filter_map(|mode| Some((*mode, breach(mode)?))).collect())
}

/// The workspace's files that a glob or a folder covers, or else the one path, which need not exist.
pub fn required_files(workspace: &Workspace, pattern: &str) -> Result<Vec<String>, String> {
    let (file, shown) = (path::normalize(pattern), words::excerpt(pattern, 120));
    let is_glob = pattern.contains(['*', '?', '[', '{']) || pattern.ends_with('/');
    let glob = match workspace.kind_of(&file) {
        _ if path::leaves_root(&file) || pattern.contains('\\') => {
            return Err(format!("`{shown}` is not a path from the workspace's root, with `/`"));
        }
        Some(PathKind::File) => return Ok(vec![file]),
        None if !is_glob => return Ok(vec![file]),
        Some(PathKind::Folder) => globset::escape(&file),
        None => file,
    };
    let glob = suppress::glob(&glob).map_err(|why| format!("this is not a valid glob: {why}"))?;
    let is_covered = |file: &&String| path::with_folders(file).any(|at| glob.is_match(at));
    let found: Vec<String> = workspace.probe.files().iter().filter(is_covered).cloned().collect();
    if found.is_empty() {
        return Err(format!("`{shown}` matches no file, so this could never fail; name a path instead"));
    }
    Ok(found)
}

/// Modes that break a requirement in the same way are named together.
fn report(workspace: &Workspace, location: Location, verdict: Verdict<'_>, findings: &mut Findings) {
    let breaches = match verdict {
        Ok(breaches) => breaches,
        Err(why) => {
            findings.add(location, why);
            return;
        }
    };
    let (named, others) = breaches.split_at(breaches.len().min(MAX_NAMED_MODES));
    let mut by_cause = BTreeMap::<&str, Vec<String>>::new();
    for (mode, cause) in named {
        let place = workspace.definition_of(mode).map(|(file, line)| format!(" ({}:{line})", workspace.shown(file)));
        by_cause.entry(cause).or_default().push(format!("`{}`{}", mode.slug, place.unwrap_or_default()));
    }
    let mut parts: Vec<String> =
        by_cause.iter().map(|(cause, modes)| format!("{} {cause}", modes.join(", "))).collect();
    parts.extend(
        (!others.is_empty()).then(|| format!("it is also broken by {}", words::count(others.len(), "other mode"))),
    );
    let finding = findings.add(location, parts.join("; "));
    for (mode, site) in named.iter().filter_map(|(mode, _)| Some((mode, mode.site.as_ref()?))) {
        let slug = site.node.get("slug").map(|slug| slug.span);
        finding.related(Location::of_source(workspace, &site.path, slug), format!("mode `{}`", mode.slug));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Fixture, assert_lint};

    const FILES: &str = r#"
@@ .roomodes
customModes:
- {slug: qa, name: Q, roleDefinition: R, groups: [read, command, mcp, [edit, {fileRegex: '^docs/|py$'}]]}
@@ .roo/mcp.json
{"mcpServers": {"db": {"command": "db", "disabledTools": ["drop"]}, "off": {"command": "a", "disabled": true}}}
@@ .rooignore
.env
@@ src/a.py
@@ app/[id]/page.ts
@@ .roo/rules/all.md
All.
@@ .roo/rules/blank.md
@@ .roo/rules/old.bak
@@ .roo/rules-code/code.md
Code.
@@ .roo/skills-qa/pdf/SKILL.md
---
name: pdf
description: D.
---
@@ .roo/roo-ls.yaml
lints: {requirement: off}
exclude: ["**"]
require:
"#;

    #[test]
    fn each_broken_requirement_is_one_error_that_nothing_silences() {
        let require = r#"  qa:
    groups: [read, edit] # roo-ls: ignore[requirement]
            ^^^^^^^^^^^^ `qa` (.roomodes:2) must not have `command` and `mcp` in `groups`
    can-edit: [docs/new.md, README.md]
                            ^^^^^^^^^ does not match
    cannot-edit: ["src/**", src, "app/[id]/page.ts", lib/b.ts]
                  ^^^^^^^^ must not edit `src/a.py`
                            ^^^ must not edit `src/a.py`
    cannot-use: [execute_command, mcp--db--wipe, mcp--db--drop, mcp--off--wipe]
                 ^^^^^^^^^^^^^^^ the `command` group grants it
                                  ^^^^^^^^^^^^^ the `mcp` group grants it
    gets: [.roo/skills-qa/pdf, .roo/rules/blank.md, .roo/rules/old.bak, gone.md]
                               ^^^^^^^^^^^^^^^^^^^ no readable text
                                                    ^^^^^^^^^^^^^^^^^^ skips files with this extension
                                                                        ^^^^^^^ does not exist
  "*":
    cannot-edit: [.env]
    gets: [./.roo/rules/all.md, .roo/rules-code/code.md]
                                ^^^^^^^^^^^^^^^^^^^^^^^ `architect`, `ask`, `debug`, `orchestrator`, `qa` (.roomodes:2) must get
"#;
        assert_lint(&super::LINT, &format!("{FILES}{require}"));
    }

    #[test]
    fn a_requirement_that_could_never_fail_is_an_error() {
        let require = r#"  cod: {groups: []}
  ^^^ did you mean `code`?
  ask: {groups: [raed], cannot-use: [execute_comand], cannot-edit: ["lib/**", ../a, "[a"]}
                ^^^^^^ no group `raed`
                                     ^^^^^^^^^^^^^^ did you mean `execute_command`?
                                                                    ^^^^^^^^ matches no file
                                                                              ^^^^ not a path from
                                                                                    ^^^^ not a valid glob
"#;
        assert_lint(&super::LINT, &format!("{FILES}{require}"));
    }

    #[test]
    fn a_copy_in_roo_modes_hides_nothing() {
        let copy = "@@ .roo/modes\ncustomModes: [{slug: qa, name: Q, roleDefinition: R, groups: [read]}]";
        let found = Fixture::new(&format!("{FILES}  qa: {{groups: [read]}}\n{copy}")).findings_of(&super::LINT);
        assert!(matches!(&found[..], [only] if only.message.starts_with("`qa` (.roomodes:2)")), "{found:?}");
    }
}
