//! The outline of a document, and the search for modes, tasks, skills, commands and servers.

use crate::model::front_matter::FrontMatter;
use crate::model::mcp::McpFile;
use crate::snapshot::Role;
use crate::syntax::{Entry, Node};
use crate::tasks::{Key, Queue, Task};
use crate::text::{Span, path, words};
use crate::workspace::{Document, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Mode,
    Task,
    Skill,
    Command,
    Server,
    Field,
}

pub struct Symbol {
    pub name: String,
    pub detail: Option<String>,
    pub kind: Kind,
    pub span: Span,
    /// The part of `span` to put the cursor on.
    pub selection: Span,
    pub children: Vec<Symbol>,
}

impl Symbol {
    /// Returns `None` for something without a name, which editors refuse to show.
    fn new(kind: Kind, whole: &Node, name: Option<&Node>, detail: Option<&str>) -> Option<Self> {
        let text = words::excerpt(name?.as_str()?, 100);
        // The children of an alias are located at its anchor, which is outside `whole`.
        let selection = name.map(|name| name.span).filter(|span| whole.span.covers(*span)).unwrap_or(whole.span);
        let detail = detail.map(|detail| words::excerpt(detail, 100));
        (!text.is_empty()).then_some(Self {
            name: text,
            detail,
            kind,
            span: whole.span,
            selection,
            children: Vec::new(),
        })
    }
}

pub fn outline(document: &Document) -> Vec<Symbol> {
    match document.role {
        Role::Modes => document.modes().items().iter().filter_map(mode).collect(),
        Role::Queue => Queue::of(&document.content).tasks.iter().filter_map(task).collect(),
        Role::Skill => vec![whole_file(document, Kind::Skill, path::name(path::parent(&document.path)).into())],
        Role::Command => {
            let name = path::split_extension(path::name(&document.path)).0;
            vec![whole_file(document, Kind::Command, format!("/{name}"))]
        }
        Role::Mcp => McpFile::of(&document.content).servers().filter_map(server).collect(),
        _ => Vec::new(),
    }
}

/// Finds the symbols whose name or detail contains `query`, ignoring case and separators.
pub fn search<'a>(workspace: &'a Workspace, query: &str) -> Vec<(&'a Document, Symbol)> {
    let query = words::folded(query);
    let fits =
        |symbol: &Symbol| [&symbol.name].into_iter().chain(&symbol.detail).any(|at| words::folded(at).contains(&query));
    let all =
        workspace.documents().iter().flat_map(|document| outline(document).into_iter().map(move |at| (document, at)));
    all.filter(|(_, symbol)| fits(symbol)).collect()
}

fn fields(node: &Node) -> Vec<Symbol> {
    let field = |entry: &Entry| {
        let key = Symbol::new(Kind::Field, &entry.key, Some(&entry.key), None)?;
        Some(Symbol { span: entry.span(), ..key }).filter(|field| node.span.covers(field.span))
    };
    node.entries().iter().filter_map(field).collect()
}

fn mode(node: &Node) -> Option<Symbol> {
    let symbol = Symbol::new(Kind::Mode, node, node.get("slug").or(node.get("name")), node.text("name"))?;
    Some(Symbol { children: fields(node), ..symbol })
}

fn server(entry: &Entry) -> Option<Symbol> {
    let symbol = Symbol::new(Kind::Server, &entry.key, Some(&entry.key), entry.value.text("command"))?;
    Some(Symbol { span: entry.span(), children: fields(&entry.value), ..symbol })
}

/// Builds the symbol of a skill or a command, which is named after its folder or its file.
fn whole_file(document: &Document, kind: Kind, name: String) -> Symbol {
    let matter = FrontMatter::parse(document.text());
    let description = matter.as_ref().and_then(|matter| matter.get("description")?.as_str());
    let (detail, span) = (description.map(|text| words::excerpt(text, 100)), Span::new(0, document.text().len()));
    Symbol { name, detail, kind, span, selection: Span::at(0), children: Vec::new() }
}

fn task(task: &Task) -> Option<Symbol> {
    Symbol::new(Kind::Task, &task.node, task.value(Key::Id), task.goal())
}
