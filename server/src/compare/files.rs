//! Accounts for each file that differs. One that nothing here shows to be harmless widens.

use std::collections::BTreeSet;

use serde_json::Value;

use super::outcome::{Comparison, Permission, Status};
use super::side::{File, Side, by_program};
use super::values::differences;
use super::{rooignore, settings, setup};
use crate::lint::{self, baseline::Baseline};
use crate::model::command::CommandFile;
use crate::model::front_matter::FrontMatter;
use crate::model::mcp::McpFile;
use crate::model::modes::ModesFile;
use crate::snapshot::Role;
use crate::snapshot::layout::{self, Base};
use crate::target::{Target, fields, servers};
use crate::text::markup::code;
use crate::text::path;
use crate::workspace::Workspace;

/// `files` are those that differ. `comparison` has what the change does to the modes already.
pub fn account(sides: &[Side; 2], files: &BTreeSet<&str>, comparison: &mut Comparison) {
    let [before, after] = sides;
    let removed = files.iter().filter(|file| !after.files.contains_key(**file));
    let removed: BTreeSet<_> = removed.filter_map(|file| identity(before, file)).collect();
    let has_own_change = comparison.modes.iter().any(|mode| !mode.is_only_shared());
    for &file in files {
        let status = Status::of(before.files.get(file), after.files.get(file));
        let is_moved = status == Status::Added && identity(after, file).is_some_and(|it| removed.contains(&it));
        let found = judge(sides, file, status, is_moved, comparison);
        let is_shown = sides.iter().any(|side| comparison.shown.contains(&side.workspace().probe.real(file)))
            || (has_own_change && Role::of(file) == Some(Role::Modes));
        let values = sides.each_ref().map(|side| value(side.workspace(), file).map(|value| value.to_string()));
        let is_format_only = values[0].is_some() && values[0] == values[1];
        if found.is_empty() && !is_shown && !is_format_only && layout::is_compared(file) && comparison.only.is_empty() {
            comparison.notes.push(format!(
                "{} is {}, with no effect on the workspace's modes",
                code(file),
                status.word()
            ));
        }
        comparison.permissions.extend(found);
    }
    comparison.permissions.extend(settings::new_ignore_comments(sides.each_ref().map(Side::workspace)));
}

/// What a file keeps when it is only moved: its content, the kind of place that it is in, and whether it is read there.
fn identity<'a>(side: &'a Side, file: &str) -> Option<(&'a File, &'static str, bool)> {
    let found = Base::Root.matching_places(file).next()?;
    let is_read = found.is_read() && found.mode.is_none_or(|slug| side.workspace().modes().get(slug).is_some());
    Some((side.files.get(file)?, found.place.stem, is_read))
}

fn judge(sides: &[Side; 2], file: &str, status: Status, is_moved: bool, comparison: &Comparison) -> Vec<Permission> {
    let workspaces = sides.each_ref().map(Side::workspace);
    let texts = workspaces.map(|side| side.snapshot.content(file).map_or("", |content| &content.text));
    // Only Zoo's snapshot knows the skills in a linked collection.
    let in_collection = || sides[1].workspaces.iter().find_map(|side| side.snapshot.role(file));
    let (role, place) = (
        Role::of(file).or_else(|| in_collection().filter(|role| *role == Role::Skill)),
        Base::Root.matching_places(file).next(),
    );
    let is_in = |role| place.is_some_and(|found| found.place.role == role && !found.rest.is_empty());
    let wider = |reason: &str| vec![Permission::wider(format!("{} is {}, and {reason}", code(file), status.word()))];
    match role {
        _ if let Some(obstacle) = obstacle(sides, file) => wider(&format!("cannot be compared: {obstacle}")),
        _ if sides[1].code.contains(file) && status == Status::Added && sides[0].paths.contains(file) => {
            vec![Permission::wider(format!("Roo now runs {} as code", code(file)))]
        }
        _ if sides[1].code.contains(file) && !(is_moved && role == Some(Role::Tool)) => wider("Roo runs it as code"),
        Some(Role::Modes) if let Some(program) = refused_by(sides, file) => {
            vec![Permission::wider(format!("{program} now refuses {}, and loads none of its modes", code(file)))]
        }
        Some(Role::Modes | Role::Mcp) => {
            let mut found = unknown_top_level_keys(workspaces, file);
            found.extend(if file == layout::MCP { for_each_program(sides, setup::servers) } else { Vec::new() });
            found
        }
        Some(Role::EditorSettings) => for_each_program(sides, setup::editor),
        Some(Role::Settings) => settings::settings(workspaces, &comparison.new_names),
        None if file == layout::BASELINE => settings::baseline(workspaces, &comparison.new_names),
        None if layout::is_editor_workspace(file) => {
            vec![Permission::wider(format!("the agent's settings in {} differ, or cannot be read", code(file)))]
        }
        Some(Role::RooIgnore) => for_each_program(sides, |[_, new]| {
            rooignore::unblocked(texts[0], texts[1], new.target().behavior().ignore_dialect)
        }),
        None if status != Status::Removed && is_case_variant(file) => {
            wider("Roo reads it where letter case is ignored")
        }
        _ if is_moved => Vec::new(),
        _ if status == Status::Removed && is_global_modes_rule(workspaces[0], file) => {
            wider("a global mode no longer gets it")
        }
        Some(Role::Skill | Role::Command) if status != Status::Removed => {
            let scripts = texts.map(|text| FrontMatter::find_script(text).map(|span| span.text(text)));
            let [old, new] = texts.map(|text| CommandFile::read(file, text).mode.map(|mode| mode.slug));
            let old = old.map(|slug| comparison.new_names.get(&slug).cloned().unwrap_or(slug));
            match new {
                _ if scripts[1].is_some() && scripts[0] != scripts[1] => {
                    wider("Roo runs its front matter as JavaScript")
                }
                _ if role == Some(Role::Skill) || old == new => Vec::new(),
                Some(slug) => wider(&format!("switches to the mode {}", code(&slug))),
                None => wider("now runs in whichever mode is active"),
            }
        }
        // These are prose, or are skipped. A rule that no longer loads is reported with the modes that it reached.
        _ if role == Some(Role::Rule) || is_in(Role::Rule) || file.to_ascii_lowercase().ends_with(".md") => Vec::new(),
        _ if status == Status::Removed && (is_in(Role::Tool) || is_in(Role::Skill) || sides[0].code.contains(file)) => {
            Vec::new()
        }
        // This only looks like configuration, as `.roomodes.bak` does. No program reads it.
        None if place.is_none() && path::top(file) != layout::ROO => Vec::new(),
        _ => wider("roo-ls does not know what it does"),
    }
}

/// What `compare` finds for any of the programs, each thing once.
fn for_each_program(sides: &[Side; 2], compare: impl Fn([&Workspace; 2]) -> Vec<Permission>) -> Vec<Permission> {
    let mut seen = BTreeSet::new();
    by_program(sides).flat_map(compare).filter(|permission| seen.insert(permission.message.clone())).collect()
}

/// Why what `file` says cannot be compared, if that is so.
fn obstacle(sides: &[Side; 2], file: &str) -> Option<&'static str> {
    let [before, after] = sides;
    let is_unsure = |side: &Workspace| side.editor_settings(side.target()).is_unsure();
    let has_errors = match Role::of(file) {
        Some(Role::Mcp) => after.workspace().servers().is_refused,
        Some(Role::EditorSettings) => after.workspaces.iter().any(is_unsure),
        Some(Role::Settings) => [before, after].iter().any(|side| !lint::check_settings(side.workspace()).is_empty()),
        _ => file == layout::BASELINE && Baseline::of(after.workspace()).fault.is_some(),
    };
    let is_unavailable = sides.iter().any(|side| matches!(side.files.get(file), Some(File::Unavailable(_))));
    match is_unavailable {
        true => Some("its content is not in the repository"),
        false => has_errors.then_some("it has errors, which `roo-ls --check` shows"),
    }
}

/// The program that refuses a modes file. One that did so before counts only if no program loads the file, since the
/// change to it is then compared nowhere.
fn refused_by(sides: &[Side; 2], file: &str) -> Option<Target> {
    let refuses = |side: &Workspace| side.modes().file(file).is_some_and(|it| !it.loads());
    let is_unread = sides[1].workspaces.iter().all(refuses);
    by_program(sides).find(|[old, new]| refuses(new) && (is_unread || !refuses(old))).map(|[_, new]| new.target())
}

/// What a structured file says, apart from its format and its comments.
fn value(workspace: &Workspace, file: &str) -> Option<Value> {
    let content = workspace.snapshot.content(file);
    let root = match Role::of(file)? {
        Role::Modes => ModesFile::read(file, content?).parsed.root.clone(),
        Role::Mcp => McpFile::of(content?).parsed.root.clone(),
        Role::Settings => workspace.settings_file().root.clone(),
        Role::EditorSettings => {
            let own = |target| {
                workspace.editor_settings(target).written().map(|it| (&*it.name, it.value.to_json())).collect::<Value>()
            };
            return Some(Target::ALL.into_iter().map(own).collect());
        }
        _ => return None,
    };
    Some(root.map(|root| root.to_json()).unwrap_or_default())
}

/// The keys beside the list of modes or servers. A new copy of `.roomodes` is compared with that.
fn unknown_top_level_keys(sides: [&Workspace; 2], file: &str) -> Vec<Permission> {
    let is_copy = |side: &Workspace| file != layout::MCP && side.snapshot.content(file).is_none();
    let [old, new] = sides.map(|side| {
        let root = value(side, if is_copy(side) { layout::ROOMODES } else { file });
        let mut keys = root.and_then(|root| root.as_object().cloned()).unwrap_or_default();
        keys.remove(if file == layout::MCP { servers::LIST_KEY } else { fields::LIST_KEY });
        Value::Object(keys)
    });
    let is_part_of_copy = |new: &Value| sides.into_iter().any(is_copy) && new.is_null();
    differences(&old, &new).iter().filter(|it| !is_part_of_copy(it.new)).map(|it| it.unknown(&code(file))).collect()
}

/// Whether `file` is a rule of a mode that `known-modes` says is defined elsewhere.
fn is_global_modes_rule(workspace: &Workspace, file: &str) -> bool {
    let slug = workspace
        .snapshot
        .place_match(file)
        .filter(|found| found.place.role == Role::Rule)
        .and_then(|found| found.mode);
    slug.is_some_and(|slug| workspace.modes().get(slug).is_none() && workspace.knows_mode(slug))
}

/// Whether Roo reads `file` on a disk that ignores letter case, as those of macOS and Windows do.
fn is_case_variant(file: &str) -> bool {
    path::with_folders(file).any(|at| layout::with_expected_case(at).is_some())
}
