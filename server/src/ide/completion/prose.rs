//! Completion of the paths and slugs that text refers to.

use super::{Completions, Item, Kind, paths};
use crate::snapshot::Role;
use crate::text::{Span, line_around, markup, path};
use crate::workspace::{Document, PathKind, Workspace};

pub fn complete(workspace: &Workspace, document: &Document, offset: usize) -> Option<Completions> {
    let text = document.text();
    let line = Span::new(line_around(text, offset).start, offset).text(text);
    let target = line.rsplit_once("](").map(|(_, target)| target.trim_start_matches('<').trim_start_matches("mdc:"));
    if let Some(typed) = target.filter(|typed| !typed.contains([')', '>', ':'])) {
        return Some(paths::complete(workspace, document, typed, true));
    }
    let before = line.trim_end_matches(|c: char| c.is_alphanumeric() || "/._-#".contains(c));
    let typed = &line[before.len()..];
    if let Some(typed) = typed.strip_prefix('/').filter(|_| before.ends_with('@')) {
        return Some(paths::complete(workspace, document, typed, false));
    }
    if let Some((top, _)) = typed.split_once('/') {
        let mut places = ["", path::parent(&document.path)].into_iter().map(|base| path::join(base, top));
        let is_folder = !top.is_empty() && places.any(|at| workspace.kind_of(&at) == Some(PathKind::Folder));
        return is_folder.then(|| paths::complete(workspace, document, typed, false));
    }
    let called = before.strip_suffix(['`', '"', '\'']).map(|rest| rest.trim_end_matches([' ', ':']).to_lowercase());
    let names_mode = before.ends_with("<mode>") || called.is_some_and(|rest| rest.ends_with(" mode") || rest == "mode");
    let item = |slug: &str| {
        let documentation = workspace.modes().get(slug).and_then(|mode| mode.purpose()).map(markup::plain);
        Item { label: slug.into(), kind: Kind::Value, text: slug.into(), is_snippet: false, documentation }
    };
    (names_mode && !matches!(document.role, Role::Briefing | Role::History)).then(|| Completions {
        span: Span::of(typed, text),
        items: workspace.modes().slugs().map(item).collect(),
        is_partial: false,
    })
}
