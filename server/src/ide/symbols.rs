//! The outline of a document, and the search for modes and tasks.

use crate::snapshot::Role;
use crate::syntax::{Entry, Node};
use crate::tasks::{Key, Queue, Task};
use crate::text::{Span, words};
use crate::workspace::{Document, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Mode,
    Task,
    Field,
}

pub struct Symbol {
    pub name: String,
    pub detail: Option<String>,
    pub kind: Kind,
    pub span: Span,
    /// The part of `span` to put the cursor on.
    pub focus: Span,
    pub children: Vec<Symbol>,
}

impl Symbol {
    /// `None` for something without a name, which editors refuse to show.
    fn new(kind: Kind, whole: &Node, name: Option<&Node>, detail: Option<&str>) -> Option<Self> {
        let text = words::excerpt(name?.as_str()?, 100);
        // The children of an alias lie at its anchor.
        let focus = name.map(|name| name.span).filter(|span| whole.span.covers(*span)).unwrap_or(whole.span);
        let detail = detail.map(|detail| words::excerpt(detail, 100));
        (!text.is_empty()).then_some(Self { name: text, detail, kind, span: whole.span, focus, children: Vec::new() })
    }
}

pub fn outline(document: &Document) -> Vec<Symbol> {
    match document.role {
        Role::Modes => document.modes().items().iter().filter_map(mode).collect(),
        Role::Queue => Queue::of(&document.content).tasks.iter().filter_map(task).collect(),
        _ => Vec::new(),
    }
}

/// The modes and tasks in whose name or detail `query` occurs, whatever its case and separators.
pub fn search<'a>(workspace: &'a Workspace, query: &str) -> Vec<(&'a Document, Symbol)> {
    let query = words::folded(query);
    let fits =
        |symbol: &Symbol| [&symbol.name].into_iter().chain(&symbol.detail).any(|at| words::folded(at).contains(&query));
    let all =
        workspace.documents().iter().flat_map(|document| outline(document).into_iter().map(move |at| (document, at)));
    all.filter(|(_, symbol)| fits(symbol)).collect()
}

fn mode(node: &Node) -> Option<Symbol> {
    let field = |entry: &Entry| {
        let key = Symbol::new(Kind::Field, &entry.key, Some(&entry.key), None)?;
        Some(Symbol { span: entry.span(), ..key }).filter(|field| node.span.covers(field.span))
    };
    let symbol = Symbol::new(Kind::Mode, node, node.get("slug").or(node.get("name")), node.text("name"))?;
    Some(Symbol { children: node.entries().iter().filter_map(field).collect(), ..symbol })
}

fn task(task: &Task) -> Option<Symbol> {
    Symbol::new(Kind::Task, &task.node, task.value(Key::Id), task.goal())
}
