//! Hovers, as Markdown.

mod content;
mod fields;
mod mode;
mod requirement;
mod skills_and_servers;
mod task;

use content::Hover;

use super::mentions::{self, Subject};
use super::vocabulary;
use crate::lint;
use crate::snapshot::Role;
use crate::syntax::Node;
use crate::tasks::Key;
use crate::workspace::{Document, Workspace};

pub fn hover(workspace: &Workspace, document: &Document, offset: usize) -> Option<Hover> {
    let named = mentions::at(workspace, document, offset).and_then(|mention| match &mention.subject {
        Subject::Mode(slug) => Some(Hover::new(mention.span, mode::describe(workspace, slug)?)),
        Subject::Task(id) => Some(Hover::new(mention.span, task::describe(workspace, id))),
        Subject::File(..) => None,
    });
    named.or_else(|| match document.role {
        Role::Modes => fields::hover(workspace, &document.modes(), offset)
            .map(|hover| Hover { markdown: workspace.target().reword(&hover.markdown).into_owned(), ..hover }),
        Role::Skill | Role::Command => skills_and_servers::in_front_matter(workspace, document, offset),
        Role::Mcp => skills_and_servers::in_servers(workspace, document, offset),
        Role::Queue => {
            let task = workspace.queue().tasks.iter().find(|task| task.node.span.touches(offset))?;
            let entry = task.node.entries().iter().find(|entry| entry.key.span.touches(offset))?;
            let key = Key::spelled(&entry.name)?;
            Some(Hover::of_term(entry.key.span, key.name(), vocabulary::queue_key(key)))
        }
        Role::Settings => in_settings(workspace, workspace.settings_file().root.as_ref()?, &[], offset),
        _ => None,
    })
}

/// Describes the setting or the lint at `offset`. `node` is the value below the keys `path`.
fn in_settings(workspace: &Workspace, node: &Node, path: &[&str], offset: usize) -> Option<Hover> {
    let of_lint = |node: &Node| {
        let lint = lint::find(node.as_str()?).ok()?;
        Some(Hover::of_term(node.span, lint.id, &format!("{} Default level: {}.", lint.summary(), lint.level.name())))
    };
    if let Some(item) = node.items().iter().find(|item| item.span.touches(offset)) {
        return match path {
            ["per-file-ignores", _] => of_lint(item),
            ["require", _, key] => Some(Hover::new(item.span, requirement::describe(workspace, key, item.as_str()?)?)),
            _ => None,
        };
    }
    let entry = node.entries().iter().find(|entry| entry.span().touches(offset))?;
    if !entry.key.span.touches(offset) {
        in_settings(workspace, &entry.value, &[path, &[&*entry.name]].concat(), offset)
    } else if path == ["lints"] {
        of_lint(&entry.key)
    } else {
        let known = vocabulary::settings_at(path);
        Some(Hover::of_term(entry.key.span, &entry.name, known.get(&*entry.name)?["description"].as_str()?))
    }
}
