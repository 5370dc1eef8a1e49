//! Hovers in skills, slash commands and MCP servers. They explain the keys, and say which modes get the item.

use super::Hover;
use crate::ide::vocabulary;
use crate::model::front_matter::FrontMatter;
use crate::model::mcp::McpFile;
use crate::prompt::Skipped;
use crate::snapshot::Role;
use crate::syntax::Entry;
use crate::target::servers::LIST_KEY;
use crate::text::markup::{self, code, plain};
use crate::text::{Span, words};
use crate::workspace::{Document, Workspace};

const MAX_MODES: usize = 12;

/// Explains the key at `offset`. On a value, it says how Roo uses the file.
pub fn in_front_matter(workspace: &Workspace, document: &Document, offset: usize) -> Option<Hover> {
    let matter = FrontMatter::parse(document.text())?;
    let entry = matter.parsed.root.as_ref()?.entries().iter().find(|at| matter.locate(at.span()).touches(offset))?;
    let (key, is_skill) = (matter.locate(entry.key.span), document.role == Role::Skill);
    if key.touches(offset) {
        let keys = if is_skill { vocabulary::SKILL } else { vocabulary::COMMAND };
        let (name, _, meaning) = keys.into_iter().find(|(name, ..)| **name == *entry.name)?;
        return Some(term(workspace, key, name, meaning));
    }
    let paragraphs = if is_skill { skill(workspace, &document.path) } else { command(workspace, &document.path) };
    Some(Hover::new(matter.locate(entry.value.span), paragraphs?))
}

fn skill(workspace: &Workspace, path: &str) -> Option<Vec<String>> {
    let skills = workspace.skills();
    let Some(skill) = skills.all.iter().find(|skill| skill.path == path) else {
        return not_loaded(workspace, &skills.skipped, path);
    };
    let cost = format!("Its entry adds about {} to each of their requests.", words::count(skill.tokens(), "token"));
    let takers = named(workspace, &skills.modes_offered(path, workspace.modes()));
    Some(vec![format!("Skill {} is offered to {takers}.", code(&skill.name)), cost])
}

fn command(workspace: &Workspace, path: &str) -> Option<Vec<String>> {
    let commands = workspace.commands();
    let Some(command) = commands.all.iter().find(|command| command.path == path) else {
        return not_loaded(workspace, &commands.skipped, path);
    };
    let mode = command.mode.as_deref().map_or("the current mode".into(), |slug| format!("mode {}", code(slug)));
    Some(vec![format!("{} runs this prompt in {mode}.", code(&format!("/{}", command.name)))])
}

fn not_loaded(workspace: &Workspace, skipped: &[Skipped], path: &str) -> Option<Vec<String>> {
    let reason = skipped.iter().find(|file| file.path == path)?.reason.to_string();
    Some(vec![format!("Not loaded: {}.", markup::sentence(&workspace.target().reword(&reason)).trim_end_matches('.'))])
}

pub fn in_servers(workspace: &Workspace, document: &Document, offset: usize) -> Option<Hover> {
    let file = McpFile::of(&document.content);
    let list = file.parsed.root.as_ref()?.entry(LIST_KEY)?;
    if list.key.span.touches(offset) {
        return Some(term(workspace, list.key.span, LIST_KEY, vocabulary::SERVERS_LIST));
    }
    let entry = file.servers().find(|server| server.span().touches(offset))?;
    if entry.key.span.touches(offset) {
        return Some(Hover::new(entry.key.span, server(workspace, &document.path, entry)));
    }
    let field = entry.value.entries().iter().find(|field| field.key.span.touches(offset))?;
    Some(term(workspace, field.key.span, &field.name, vocabulary::server_key(&field.name)?))
}

fn server(workspace: &Workspace, path: &str, entry: &Entry) -> Vec<String> {
    let name = code(&entry.name);
    let Some(server) = workspace.servers().all.iter().find(|at| at.path == path && at.name == entry.name) else {
        return vec![format!("{} does not start the server {name}; `roo-ls inspect` says why.", workspace.target())];
    };
    let users = workspace.modes().all.iter().filter(|mode| mode.may_use_server(&server.name));
    let users = named(workspace, &users.map(|mode| &*mode.slug).collect::<Vec<_>>());
    let unasked = server.list("alwaysAllow").collect::<Vec<_>>().join(", ");
    let opening = [format!("Server {name}: {}", code(&server.launch())), format!("It can be used by {users}.")];
    opening.into_iter().chain((!unasked.is_empty()).then(|| format!("Without approval: {}", plain(&unasked)))).collect()
}

fn term(workspace: &Workspace, span: Span, name: &str, meaning: &str) -> Hover {
    Hover::of_term(span, name, &workspace.target().reword(meaning))
}

fn named(workspace: &Workspace, slugs: &[&str]) -> String {
    match slugs.len() {
        0 => "no mode".into(),
        all if all == workspace.modes().all.len() => "every mode".into(),
        many if many > MAX_MODES => words::count(many, "mode"),
        _ => slugs.iter().map(|slug| code(slug)).collect::<Vec<_>>().join(", "),
    }
}
