//! Fixes that move files to where Roo reads them.

use rustc_hash::FxHashSet;

use crate::edits::rules;
use crate::lint::fix;
use crate::lint::prelude::*;
use crate::model::front_matter::FrontMatter;
use crate::model::settings::SettingsFile;
use crate::snapshot::{Content, Kind};
use crate::target::{fields, servers};
use crate::tokens;

pub const TEXT_EXTENSIONS: [&str; 8] = ["", "md", "mdc", "markdown", "txt", "xml", "yaml", "yml"];

/// A fix that moves the file or folder `from` into the rules folder of `mode`, if it contains only rules. A single rule
/// file that is in use is moved too, since the folder would disable it.
pub fn into_rules(workspace: &Workspace, from: &str, mode: Option<&str>) -> Option<Fix> {
    into_folder(workspace, from, &layout::for_mode(layout::RULES, mode), mode)
}

/// As [`into_rules`], for the rules folder `to`, which may be that of a subfolder.
pub fn into_folder(workspace: &Workspace, from: &str, to: &str, mode: Option<&str>) -> Option<Fix> {
    let (snapshot, single) = (&workspace.snapshot, workspace.rules().single_file(mode));
    let (files, tokens) = (files_at(workspace, from).count(), rule_tokens(workspace, from)?);
    let changes = match (snapshot.is_folder(from), single) {
        (false, _) => rules::move_in(workspace, mode, Some(from)),
        (true, None) => merging(workspace, from, to),
        (true, Some(_)) => [each_into(workspace, from, to), rules::move_in(workspace, mode, None)].concat(),
    };
    let mut places = FxHashSet::default();
    let can_move = changes.iter().all(|change| places.insert(change.paths().last()))
        && rules::has_room(snapshot, to, files + usize::from(single.is_some()));
    let title = single.map_or_else(|| title(&changes, to), |single| format!("Move it, and {single}, into {to}/"));
    can_move.then(|| Fix::new_unsafe(fix::adding(&title, tokens), changes))
}

/// Renames `from` to `to`, or moves its entries there if that folder exists. `tokens` is what this adds to prompts.
pub fn merge(workspace: &Workspace, from: &str, to: &str, tokens: usize) -> Fix {
    let changes = merging(workspace, from, to);
    Fix::new_unsafe(fix::adding(&title(&changes, to), tokens), changes)
}

/// The tokens of the file or folder `entry`. `None` if anything in it is not a rule, or cannot be read.
pub fn rule_tokens(workspace: &Workspace, entry: &str) -> Option<usize> {
    let tokens_of = |file: &str| {
        let (content, extension) = (read(workspace, file)?, path::split_extension(path::name(file)).1.to_lowercase());
        let is_text = file == entry || TEXT_EXTENSIONS.contains(&&*extension) || content.text.is_empty();
        (is_text && is_prose(&content, &extension)).then(|| tokens::count(&content.text))
    };
    files_at(workspace, entry).filter(|file| !layout::is_junk(path::name(file))).map(tokens_of).sum()
}

/// The tokens with which the skills in `folder` are listed.
pub fn skill_tokens(workspace: &Workspace, folder: &str) -> usize {
    let skills = files_at(workspace, folder).filter(|file| path::name(file) == layout::SKILL_FILE);
    let listed = |skill: &Content| Some(tokens::count(FrontMatter::find(&skill.text)?.text(&skill.text)));
    skills.filter_map(|file| listed(&*read(workspace, file)?)).sum()
}

fn title(changes: &[Change], to: &str) -> String {
    match changes {
        [Change::Move { to, .. }] => format!("Move it to {to}"),
        _ => format!("Move its files into {to}/"),
    }
}

fn merging(workspace: &Workspace, from: &str, to: &str) -> Vec<Change> {
    if workspace.snapshot.is_folder(from) && workspace.snapshot.is_folder(to) {
        return each_into(workspace, from, to);
    }
    vec![Change::Move { from: from.to_owned(), to: to.to_owned() }]
}

fn each_into(workspace: &Workspace, from: &str, to: &str) -> Vec<Change> {
    let into = |(entry, _): (&str, _)| Change::Move {
        from: entry.to_owned(),
        to: workspace.free_name(&path::join(to, path::name(entry))),
    };
    workspace.snapshot.children(from).map(into).collect()
}

fn files_at<'a>(workspace: &'a Workspace, entry: &'a str) -> impl Iterator<Item = &'a str> {
    let all = [entry].into_iter().chain(workspace.snapshot.descendants(entry).map(|(file, _)| file));
    all.filter(|file| !workspace.snapshot.is_folder(file))
}

/// The content of `file`. The snapshot only lists files in places where Roo never looks, so those are read here.
pub fn read(workspace: &Workspace, file: &str) -> Option<std::sync::Arc<Content>> {
    match workspace.snapshot.content(file) {
        Some(content) => Some(content.clone()),
        None if matches!(workspace.snapshot.entry(file)?.kind, Kind::Unread) => {
            workspace.probe.source(file).map(Content::new)
        }
        None => None,
    }
}

/// Whether a file is text for a model, unlike modes, settings, other data, or a link that git has checked out as text.
fn is_prose(content: &Content, extension: &str) -> bool {
    let text = crate::text::js_trim(&content.text);
    let is_garbled = content.misencoding().is_some() || text.contains(char::REPLACEMENT_CHARACTER);
    let is_path = text.contains('/') && !text.contains(char::is_whitespace) && !text.starts_with('<');
    let is_json = text.starts_with('{') && text.ends_with('}');
    let is_configuration = || {
        let settings = SettingsFile::of(content);
        let has = |key| settings.root.as_ref().is_some_and(|root| root.get(key).is_some());
        [fields::LIST_KEY, servers::LIST_KEY, "roleDefinition"].into_iter().any(has)
            || (settings.root.is_some() && settings.faults.is_empty())
    };
    !(is_garbled || is_path || is_json || (["", "yaml", "yml"].contains(&extension) && is_configuration()))
}
