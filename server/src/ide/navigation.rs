//! Definitions, references and links. They connect modes, rule files, tasks, briefings and the log.

use super::mentions::{self, Mention, Subject};
use crate::lint::Location;
use crate::snapshot::{Content, Role};
use crate::syntax::Node;
use crate::tasks::{self, Key, Task};
use crate::text::Span;
use crate::workspace::{Document, PathKind, Workspace};

/// Links are limited, because each costs a file system call or a queue search and editors ask after every edit.
const MAX_LINKS: usize = 5_000;

/// A span of text that links to a location.
pub struct DocumentLink {
    pub span: Span,
    pub target: Location,
    /// The last line of the target, if the link names a range of lines.
    pub last_line: Option<usize>,
}

/// Goes from a name to its declaration, and from a declaration to its rule files or briefing.
pub fn definition(workspace: &Workspace, document: &Document, offset: usize) -> Vec<Location> {
    let mention = mentions::at(workspace, document, offset);
    match mentions::subject_at(workspace, document, offset) {
        Some(Subject::Mode(slug)) => match declaration(workspace, &slug) {
            Some(declared) if mention.as_ref().is_none_or(|at| !at.is_declaration) => vec![declared],
            None if mention.is_none() => Vec::new(),
            _ => rule_files(workspace, &slug),
        },
        Some(Subject::Task(id)) => {
            let places = [briefing(workspace, &id), queue_entry(workspace, &id), last_event(workspace, &id)];
            places.into_iter().flatten().filter(|place| place.path != document.path).take(1).collect()
        }
        Some(Subject::File(path, line)) => file(workspace, &path, line).into_iter().collect(),
        None => Vec::new(),
    }
}

pub fn references(workspace: &Workspace, document: &Document, offset: usize, with_declaration: bool) -> Vec<Location> {
    let Some(subject) = mentions::subject_at(workspace, document, offset) else { return Vec::new() };
    let is_wanted = |mention: &Mention| match (&mention.subject, &subject) {
        (Subject::File(a, _), Subject::File(b, _)) => a == b,
        (a, b) => a == b && (with_declaration || !mention.is_declaration),
    };
    // Briefings are not searched for modes. They do not name any, and there are often hundreds of them.
    let may_name_it =
        |other: &&Document| !matches!((&subject, other.role), (Subject::Mode(_), Role::Briefing | Role::History));
    let in_document = |other: &Document| {
        let search = if matches!(subject, Subject::File(..)) { mentions::all } else { mentions::names };
        let found = search(workspace, other).into_iter().filter(is_wanted);
        found.map(|mention| other.at(mention.span)).collect::<Vec<_>>()
    };
    let mut found: Vec<Location> = workspace.documents().iter().filter(may_name_it).flat_map(in_document).collect();
    match &subject {
        Subject::Mode(slug) => found.extend(rule_files(workspace, slug)),
        Subject::Task(id) => found.extend(briefing(workspace, id).into_iter().chain(events(workspace, id))),
        Subject::File(..) => {}
    }
    found
}

pub fn links(workspace: &Workspace, document: &Document) -> Vec<DocumentLink> {
    // Every line of the log names a task, which would be too many links. Go to Definition still works there.
    let mentions = if document.role == Role::Log { Vec::new() } else { mentions::all(workspace, document) };
    let link = |mention: Mention| {
        let target = match &mention.subject {
            Subject::Mode(slug) if mention.is_declaration => first_rule_file(workspace, slug),
            Subject::Mode(slug) => declaration(workspace, slug),
            Subject::Task(id) => briefing(workspace, id).filter(|target| target.path != document.path),
            Subject::File(path, line) => file(workspace, path, *line),
        };
        let last_line = match mention.subject {
            Subject::File(_, Some((first, last))) if last > first => Some(last),
            _ => None,
        };
        Some(DocumentLink { span: mention.span, target: target?, last_line })
    };
    mentions.into_iter().take(MAX_LINKS).filter_map(link).collect()
}

/// Finds the `slug` field of the mode that Roo loads, or else of a mode in a file that Roo refuses.
pub fn declaration(workspace: &Workspace, slug: &str) -> Option<Location> {
    let modes = workspace.modes();
    let at =
        |path: &str, mode: &Node| Some(Location::new(path, workspace.snapshot.content(path)?, mode.get("slug")?.span));
    let written = || {
        let mut items = modes.files.iter().flat_map(|file| file.items().iter().map(move |mode| (file, mode)));
        items.find(|(_, mode)| mode.text("slug") == Some(slug)).and_then(|(file, mode)| at(&file.path, mode))
    };
    modes.get(slug).and_then(|mode| mode.site.as_ref()).and_then(|site| at(&site.path, &site.node)).or_else(written)
}

/// Lists the rule files that only this mode gets, in order.
fn rule_files(workspace: &Workspace, slug: &str) -> Vec<Location> {
    let files = workspace.rules().by_mode.get(slug).into_iter().flat_map(|set| &set.files);
    files.map(|file| Location::file(workspace, &file.path)).collect()
}

fn first_rule_file(workspace: &Workspace, slug: &str) -> Option<Location> {
    Some(Location::file(workspace, &workspace.rules().by_mode.get(slug)?.files.first()?.path))
}

/// Finds a task's briefing or a plan's overview.
fn briefing(workspace: &Workspace, id: &str) -> Option<Location> {
    let usual = [tasks::briefing_path(id), tasks::plan_path(id)].map(|path| tasks::workspace_path(&path));
    let mut paths = [workspace.queue().task(id).and_then(Task::briefing)].into_iter().chain(usual).flatten();
    paths.find_map(|path| file(workspace, &path, None))
}

fn queue_entry(workspace: &Workspace, id: &str) -> Option<Location> {
    let span = workspace.queue().task(id)?.value(Key::Id)?.span;
    Some(Location::new(tasks::QUEUE, workspace.snapshot.content(tasks::QUEUE)?, span))
}

fn last_event(workspace: &Workspace, id: &str) -> Option<Location> {
    Some(line_of(tasks::LOG, workspace.log().history(id)?.recent.back()?.line))
}

/// Lists the lines of the log that name the task. If the log is too large to read, only the last few are known.
fn events(workspace: &Workspace, id: &str) -> Vec<Location> {
    let Some(history) = workspace.log().history(id) else { return Vec::new() };
    let text = workspace.snapshot.content(tasks::LOG).cloned();
    let log = text.or_else(|| workspace.probe.source(tasks::LOG).map(Content::new)).unwrap_or_default();
    let named = mentions::task_ids(&log.text).filter(|mention| mention.span.text(&log.text) == id);
    let mut found: Vec<Location> = named.map(|mention| Location::new(tasks::LOG, &log, mention.span)).collect();
    found.dedup_by_key(|location| location.line());
    if found.is_empty() { history.recent.iter().map(|event| line_of(tasks::LOG, event.line)).collect() } else { found }
}

/// Returns `None` unless `path` is a file, because an editor cannot open a folder.
fn file(workspace: &Workspace, path: &str, lines: Option<(usize, usize)>) -> Option<Location> {
    let place = || lines.map_or_else(|| Location::file(workspace, path), |(first, _)| line_of(path, first));
    (workspace.kind_of(path) == Some(PathKind::File)).then(place)
}

/// Returns the start of a line, counted from 1, without reading the file.
fn line_of(path: &str, line: usize) -> Location {
    Location::new(path, &Content::excerpt(line.saturating_sub(1).min(u32::MAX as usize), ""), Span::at(0))
}
