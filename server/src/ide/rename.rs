//! Renames a mode: its slug wherever that is written, and the folders and files that are named after it.

use super::mentions::{self, Mention, Subject};
use super::{changes, moves, navigation, slug_search};
use crate::edits::change::{Change, Plan};
use crate::edits::moves::{Moves, moved};
use crate::edits::slug::slug_from_name;
use crate::lint::Location;
use crate::model::references::ROLES;
use crate::snapshot::{Snapshot, layout};
use crate::syntax::{edit, yaml};
use crate::target::fields::is_valid_slug;
use crate::text::{Edit, Span, line_ending, path, words};
use crate::workspace::{Document, Workspace};

/// Finds the slug at `offset` and its span. Fails if that mode cannot be renamed from this workspace.
pub fn slug_at(workspace: &Workspace, document: &Document, offset: usize) -> Result<Option<(String, Span)>, String> {
    let Some(Mention { subject: Subject::Mode(slug), span, .. }) = mentions::at(workspace, document, offset) else {
        return Ok(None);
    };
    let name = words::excerpt(&slug, 60);
    if is_defined_here(workspace, &slug) {
        Ok(Some((slug, span)))
    } else if navigation::declaration(workspace, &slug).is_some() {
        Err(format!("`{name}` is a global mode, and other workspaces may use it; rename it by hand"))
    } else {
        Err(format!("mode `{name}` is not defined in this workspace, so it cannot be renamed here"))
    }
}

/// Whether one of the workspace's own files defines the mode, which may replace a built-in or global one.
pub fn is_defined_here(workspace: &Workspace, slug: &str) -> bool {
    navigation::declaration(workspace, slug).is_some_and(|declared| !path::leaves_root(&declared.path))
}

/// A rename, with the files as they are before and after it.
///
/// An editor's Undo may revert only some of the files. The two snapshots tell what is then left to do.
pub struct Rename {
    pub from: String,
    pub to: String,
    before: Snapshot,
    after: Snapshot,
    moves: Vec<(String, String)>,
}

impl Rename {
    /// Plans a rename and returns its changes. The edits come before the moves, because they use the old paths.
    pub fn plan(workspace: &Workspace, old: &str, new: &str) -> Result<(Self, Vec<Change>), String> {
        check_name(workspace, new)?;
        let moves = named_after(workspace, old, new);
        let mut changes = in_own_documents(workspace, |document| text_edits(workspace, document, old, new, &moves));
        keep_expert(workspace, old, new, &mut changes);
        let changes = with_moves(workspace, changes, moves)?;
        let mut plan = Plan::new(&workspace.snapshot);
        changes.iter().for_each(|change| plan.apply(change));
        let (before, after) = (workspace.snapshot.clone(), plan.snapshot);
        Ok((Self { from: old.into(), to: new.into(), before, after, moves: plan.moves }, changes))
    }

    pub fn reversed(&self) -> Self {
        let moves = self.moves.iter().map(|(from, to)| (to.clone(), from.clone())).collect();
        let (before, after) = (self.after.clone(), self.before.clone());
        Self { from: self.to.clone(), to: self.from.clone(), before, after, moves }
    }

    /// Returns the changes that `workspace` still needs for this rename to be complete.
    ///
    /// A file that nobody has edited since gets exactly its expected text. So reversing a rename does not touch a word
    /// that only happened to equal the new slug.
    pub fn remaining(&self, workspace: &Workspace) -> Result<Vec<Change>, String> {
        let (mut moves, moves_back) = (named_after(workspace, &self.from, &self.to), self.reversed().moves);
        moves.retain(|(from, _)| self.after.entry(from).is_none());
        let changes = in_own_documents(workspace, |document| {
            let text_in = |snapshot: &Snapshot, moves: &Moves| {
                snapshot.content(&moved(&document.path, moves).unwrap_or(document.path.clone())).cloned()
            };
            let before = text_in(&self.before, &moves_back).unwrap_or_default();
            match text_in(&self.after, &self.moves) {
                Some(after) if after.text == document.text() => Vec::new(),
                Some(after) if before.text == document.text() => changes::between(&before.text, &after.text),
                _ => text_edits(workspace, document, &self.from, &self.to, &moves),
            }
        });
        with_moves(workspace, changes, moves)
    }

    /// Whether this rename or its reverse moves `a` to `b`.
    pub fn connects(&self, a: &str, b: &str) -> bool {
        self.moves.iter().any(|(from, to)| (from == a && to == b) || (from == b && to == a))
    }
}

/// Lists the places where the instructions still have the old slug as a word after `rename`.
pub fn leftovers(workspace: &Workspace, rename: &Rename) -> Vec<Location> {
    let renamed = workspace.with_snapshot(rename.after.clone());
    let in_document = |document: &Document| {
        let found = slug_search::find(&renamed, document, &rename.from);
        found.into_iter().map(|occurrence| document.at(occurrence.span)).collect::<Vec<_>>()
    };
    renamed.instructions().flat_map(in_document).collect()
}

fn in_own_documents(workspace: &Workspace, edits: impl Fn(&Document) -> Vec<Edit>) -> Vec<Change> {
    let is_own = |path: &str| !path::leaves_root(path) && !workspace.snapshot.is_in_home(path);
    let own = workspace.documents().iter().filter(|document| is_own(&document.path));
    let edited = own.map(|document| (document.path.clone(), edits(document)));
    edited.filter(|(_, edits)| !edits.is_empty()).map(|(path, edits)| Change::Edit { path, edits }).collect()
}

/// Appends `moves` to `changes`. Fails if any of the changes cannot be made.
fn with_moves(
    workspace: &Workspace,
    mut changes: Vec<Change>,
    moves: Vec<(String, String)>,
) -> Result<Vec<Change>, String> {
    changes.extend(moves.into_iter().map(|(from, to)| Change::Move { from, to }));
    changes.iter().try_for_each(|change| change.check(workspace))?;
    Ok(changes)
}

fn check_name(workspace: &Workspace, new: &str) -> Result<(), String> {
    if !is_valid_slug(new) {
        let closest = slug_from_name(new);
        let hint = words::did_you_mean(Some(&*closest).filter(|closest| !closest.is_empty()));
        return Err(format!(
            "`{}` is not a valid slug: only letters, digits and `-` are allowed{hint}",
            words::excerpt(new, 60)
        ));
    }
    if workspace.knows_mode(new) { Err(format!("there is a mode `{new}` already")) } else { Ok(()) }
}

/// Returns the edits that replace the slug `old` in one document, and that update its references to moved files.
fn text_edits(workspace: &Workspace, document: &Document, old: &str, new: &str, moves: &Moves) -> Vec<Edit> {
    let subject = Subject::Mode(old.to_owned());
    let replace = |mention: Mention| {
        let is_bare = mention.span == mention.token && !mention.is_in_prose;
        let has_escapes = mention.span.text(document.text()) != old;
        Edit::replace(
            mention.span,
            if is_bare && (has_escapes || needs_quotes(new)) { edit::quoted(new) } else { new.into() },
        )
    };
    let mut edits = moves::edits(workspace, document, moves);
    edits.extend(mentions::names(workspace, document).into_iter().filter(|at| at.subject == subject).map(replace));
    if ROLES.contains(&document.role) {
        // `mentions` has only the slugs of existing modes, and `old` is gone once the rename is partly done.
        let references = document.references();
        let marked = references.modes.iter().map(|mode| mode.span).filter(|span| span.text(document.text()) == old);
        let in_prose = slug_search::find(workspace, document, old).into_iter().filter(|found| found.is_mode);
        edits.extend(marked.chain(in_prose.map(|found| found.span)).map(|span| Edit::replace(span, new)));
    }
    // One place can be found in several ways, or repeated by a YAML alias. The first edit knows whether to quote.
    edits.sort_by_key(|edit| edit.span.start);
    edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    edits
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
