//! Renames a mode: its slug wherever that is written, and the folders and files that are named after it.

use super::mentions::{self, Mention, Subject};
use super::{moves, navigation};
use crate::edits::change::Change;
use crate::snapshot::layout;
use crate::syntax::{edit, yaml};
use crate::target::fields::{is_valid_slug, slugify};
use crate::text::{Edit, Span, line_ending, path, words};
use crate::workspace::{Document, Workspace};

/// Finds the slug at `offset` and its span. Fails if that mode cannot be renamed from this workspace.
pub fn slug_at(workspace: &Workspace, document: &Document, offset: usize) -> Result<Option<(String, Span)>, String> {
    let Some(Mention { subject: Subject::Mode(slug), span, .. }) = mentions::at(workspace, document, offset) else {
        return Ok(None);
    };
    let name = words::excerpt(&slug, 60);
    match navigation::declaration(workspace, &slug) {
        Some(declared) if !path::leaves_root(&declared.path) => Ok(Some((slug, span))),
        Some(_) => Err(format!("`{name}` is a global mode, and other workspaces may use it; rename it by hand")),
        None => Err(format!("mode `{name}` is not defined in this workspace, so it cannot be renamed here")),
    }
}

/// Plans a rename. The edits come before the moves, because they use the files' old paths.
pub fn rename(workspace: &Workspace, old: &str, new: &str) -> Result<Vec<Change>, String> {
    if new == old {
        return Ok(Vec::new());
    }
    check_name(workspace, new)?;
    let documents = workspace.documents().iter().filter(|document| !path::leaves_root(&document.path));
    let moved = named_after(workspace, old, new);
    let change = |document: &Document| {
        let mut edits = moves::edits(workspace, document, &moved);
        edits.extend(slug_edits(workspace, document, old, new));
        // An alias of a whole mode or list repeats the spans of its anchor.
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        (!edits.is_empty()).then(|| Change::Edit { path: document.path.clone(), edits })
    };
    let mut changes: Vec<Change> =
        documents.filter(|at| !workspace.snapshot.is_in_home(&at.path)).filter_map(change).collect();
    keep_expert(workspace, old, new, &mut changes);
    changes.extend(moved.into_iter().map(|(from, to)| Change::Move { from, to }));
    changes.iter().try_for_each(|change| change.check(workspace)).map(|()| changes)
}

fn check_name(workspace: &Workspace, new: &str) -> Result<(), String> {
    if !is_valid_slug(new) {
        let closest = slugify(new);
        let hint = words::did_you_mean(Some(&*closest).filter(|closest| !closest.is_empty()));
        return Err(format!(
            "`{}` is not a valid slug: only letters, digits and `-` are allowed{hint}",
            words::excerpt(new, 60)
        ));
    }
    if workspace.knows_mode(new) { Err(format!("there is a mode `{new}` already")) } else { Ok(()) }
}

fn slug_edits(workspace: &Workspace, document: &Document, old: &str, new: &str) -> Vec<Edit> {
    let subject = Subject::Mode(old.to_owned());
    let replace = |mention: Mention| {
        let is_bare = mention.span == mention.token && !mention.is_in_prose;
        let has_escapes = mention.span.text(document.text()) != old;
        Edit::replace(
            mention.span,
            if is_bare && (has_escapes || needs_quotes(new)) { edit::quoted(new) } else { new.into() },
        )
    };
    mentions::names(workspace, document).into_iter().filter(|mention| mention.subject == subject).map(replace).collect()
}

/// `123` and `true` are valid slugs only in quotes.
fn needs_quotes(slug: &str) -> bool {
    yaml::parse(slug).root.is_none_or(|node| node.as_str() != Some(slug))
}

/// Adds `experts` to the settings if `old` is a default expert, because it would otherwise stop being one.
fn keep_expert(workspace: &Workspace, old: &str, new: &str, changes: &mut Vec<Change>) {
    let (file, path) = (workspace.settings_file(), layout::SETTINGS.to_owned());
    let is_listed = file.root.as_ref().is_some_and(|root| root.get("experts").is_some());
    if is_listed || !file.faults.is_empty() || !file.settings.experts.iter().any(|expert| expert == old) {
        return;
    }
    let experts = file.settings.experts.iter().map(|expert| edit::quoted(if expert == old { new } else { expert }));
    let list = format!("[{}]", experts.collect::<Vec<_>>().join(", "));
    let Some(content) = workspace.snapshot.content(&path) else {
        return changes.push(Change::Create { path, text: format!("experts: {list}\n") });
    };
    let (text, end) = (&content.text, line_ending(&content.text));
    let added = match &file.root {
        Some(root) => edit::insert_entry(text, root, root.entries().len(), "experts", &list),
        None if text.is_empty() || text.ends_with('\n') => {
            vec![Edit::insert(text.len(), format!("experts: {list}{end}"))]
        }
        None => vec![Edit::insert(text.len(), format!("{end}experts: {list}{end}"))],
    };
    match changes.iter_mut().find(|change| matches!(change, Change::Edit { path: edited, .. } if *edited == path)) {
        Some(Change::Edit { edits, .. }) => edits.extend(added),
        _ => changes.push(Change::Edit { path, edits: added }),
    }
}

fn named_after(workspace: &Workspace, old: &str, new: &str) -> Vec<(String, String)> {
    let named = workspace.snapshot.named_for_modes().filter(|(at, slug, _)| *slug == old && !path::leaves_root(at));
    named.map(|(at, ..)| (at.to_owned(), format!("{}{new}", &at[..at.len() - old.len()]))).collect()
}
