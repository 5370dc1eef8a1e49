//! Where a document names a mode, a task or a file. Hover, navigation and rename all start from here.

use rustc_hash::FxHashSet;

use super::{Document, Workspace};
use crate::model::front_matter::FrontMatter;
use crate::model::references::{FileForm, References};
use crate::model::settings::EVERY_MODE;
use crate::snapshot::Role;
use crate::syntax::{Node, Style};
use crate::tasks::{self, Key, Queue, Task};
use crate::text::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Mode(String),
    Task(String),
    /// A file or folder that exists, perhaps with a first and a last line, counted from 1.
    File(String, Option<(usize, usize)>),
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub subject: Subject,
    /// The name, without its quotes.
    pub span: Span,
    /// The span in which a cursor counts as being on the mention.
    pub token: Span,
    /// Whether this declares the subject: it is a mode's `slug` or a queued task's id.
    pub is_declaration: bool,
    /// Whether it is inside running text, as opposed to being a whole YAML or JSON value.
    pub is_in_prose: bool,
}

impl Mention {
    fn of_node(node: &Node, text: &str, subject: impl FnOnce(String) -> Subject) -> Option<Self> {
        let name = node.as_str().filter(|name| !name.is_empty() && node.style != Style::Alias)?;
        let written = node.span.text(text);
        let span = written.rfind(name).map_or(node.span, |at| Span::new(at, at + name.len()).shifted(node.span.start));
        Some(Self {
            subject: subject(name.to_owned()),
            span,
            token: node.span,
            is_declaration: false,
            is_in_prose: false,
        })
    }

    fn in_prose(subject: Subject, span: Span, token: Span) -> Self {
        Self { subject, span, token, is_declaration: false, is_in_prose: true }
    }

    fn declaring(self) -> Self {
        Self { is_declaration: true, ..self }
    }
}

pub fn at(workspace: &Workspace, document: &Document, offset: usize) -> Option<Mention> {
    let is_here = |token: Span| token.touches(offset);
    let file = files(workspace, document, &document.references(), is_here).next();
    file.or_else(|| names(workspace, document).into_iter().find(|mention| is_here(mention.token)))
}

/// The mention at `offset`, or else what the document as a whole is about: a rule's mode, or a briefing's task.
pub fn subject_at(workspace: &Workspace, document: &Document, offset: usize) -> Option<Subject> {
    let whole = || document.mode.clone().map(Subject::Mode).or_else(|| task_of(workspace, document).map(Subject::Task));
    at(workspace, document, offset).map(|mention| mention.subject).or_else(whole)
}

pub fn all(workspace: &Workspace, document: &Document) -> Vec<Mention> {
    let mut all: Vec<Mention> = files(workspace, document, &document.references(), |_| true).collect();
    all.extend(names(workspace, document));
    all.sort_by_key(|mention| mention.span);
    all
}

/// All mentions except paths in prose, which each need a lookup on disk.
pub fn names(workspace: &Workspace, document: &Document) -> Vec<Mention> {
    let text = document.text();
    let mut found = match document.role {
        Role::Modes => {
            let file = document.modes();
            let slugs = file.items().iter().filter_map(|mode| Mention::of_node(mode.get("slug")?, text, Subject::Mode));
            slugs.map(Mention::declaring).collect()
        }
        Role::Queue => {
            let queue = Queue::of(&document.content);
            queue.tasks.iter().flat_map(|task| in_task(workspace, task, text)).collect()
        }
        Role::Briefing | Role::History => return in_briefing(document),
        Role::Log => task_ids(text).collect(),
        Role::Settings => in_settings(workspace, text),
        Role::Command => in_front_matter(text, &["mode"]),
        Role::Skill => in_front_matter(text, &["mode", "modeSlugs"]),
        _ => Vec::new(),
    };
    // `mode: "x"` in front matter also matches as prose, so skip what is already found.
    let values: FxHashSet<Span> = found.iter().map(|mention| mention.span).collect();
    let references = document.references();
    let known = references
        .modes
        .iter()
        .filter(|reference| workspace.knows_mode(reference.span.text(text)) && !values.contains(&reference.span));
    found.extend(known.map(|reference| {
        Mention::in_prose(Subject::Mode(reference.span.text(text).into()), reference.span, reference.token)
    }));
    found
}

fn files(
    workspace: &Workspace,
    document: &Document,
    references: &References,
    is_wanted: impl Fn(Span) -> bool,
) -> impl Iterator<Item = Mention> {
    let wanted = references.files.iter().filter(move |file| file.form != FileForm::Label && is_wanted(file.span));
    wanted.filter_map(|link| {
        let target = workspace.resolve_link(document, link)?;
        Some(Mention::in_prose(Subject::File(target, link.lines), link.target_span, link.span))
    })
}

/// The task whose briefing `document` is.
pub fn task_of(workspace: &Workspace, document: &Document) -> Option<String> {
    if !matches!(document.role, Role::Briefing | Role::History) {
        return None;
    }
    let queued = workspace.queue().tasks.iter().find(|task| task.briefing().as_ref() == Some(&document.path));
    queued.and_then(Task::id).or(tasks::task_of_briefing(&document.path)).map(str::to_owned)
}

/// A value that is one name or a list of them.
fn modes_in<'a>(value: Option<&'a Node>, text: &'a str) -> impl Iterator<Item = Mention> {
    let nodes = value.into_iter().flat_map(|value| value.items().iter().chain([value]));
    nodes.filter_map(|node| Mention::of_node(node, text, Subject::Mode))
}

fn in_task(workspace: &Workspace, task: &Task, text: &str) -> Vec<Mention> {
    let id = |key| Mention::of_node(task.value(key)?, text, Subject::Task);
    let briefing = task.value(Key::Briefing).and_then(|node| {
        let path = task.briefing().filter(|path| workspace.kind_of(path).is_some())?;
        Mention::of_node(node, text, |_| Subject::File(path, None))
    });
    let experts = [task.value(Key::Mode).filter(|_| !task.is_ambiguous()), task.value(Key::ExpertOptions)];
    let others = [id(Key::Id).map(Mention::declaring), id(Key::Parent), id(Key::Plan), briefing];
    others.into_iter().flatten().chain(experts.into_iter().flat_map(|value| modes_in(value, text))).collect()
}

/// The task ids that are not part of a link or a path.
fn in_briefing(document: &Document) -> Vec<Mention> {
    let files = &document.references().files;
    let is_in_path = |span: Span| {
        let near = files[files.partition_point(|file| file.target_span.end < span.start)..].iter().take(2);
        near.into_iter().any(|file| file.span.covers(span))
    };
    task_ids(document.text()).filter(|id| !is_in_path(id.span)).collect()
}

/// Every word of `text` that starts like a task's id.
pub fn task_ids(text: &str) -> impl Iterator<Item = Mention> {
    memchr::memmem::find_iter(text.as_bytes(), tasks::ids::PREFIX).filter_map(|start| {
        let rest = &text[start + tasks::ids::PREFIX.len()..];
        let name = rest.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).next()?.trim_end_matches('.');
        let span = Span::new(start, Span::of(name, text).end);
        let subject = Subject::Task(span.text(text).to_owned());
        (!name.is_empty()).then_some(Mention::in_prose(subject, span, span))
    })
}

fn in_settings(workspace: &Workspace, text: &str) -> Vec<Mention> {
    let Some(root) = &workspace.settings_file().root else { return Vec::new() };
    let of_agent = ["mode-args", "verify"].map(|key| root.get("agent")?.get(key));
    let by_mode = of_agent.into_iter().chain([root.get("token-budgets"), root.get("require")]).flatten();
    let keys = by_mode.flat_map(Node::entries).filter(|entry| &*entry.name != EVERY_MODE).map(|entry| Some(&entry.key));
    let values = [root.get("known-modes"), root.get("experts")].into_iter().chain(keys);
    values.flat_map(|value| modes_in(value, text)).collect()
}

fn in_front_matter(text: &str, keys: &[&str]) -> Vec<Mention> {
    let Some(front) = FrontMatter::parse(text) else { return Vec::new() };
    let found = keys.iter().flat_map(|key| modes_in(front.get(key), front.span.text(text)));
    found
        .map(|mention| Mention { span: front.locate(mention.span), token: front.locate(mention.token), ..mention })
        .collect()
}
