//! Lints on `mcp.json`, the editor's settings, `.rooignore`, skills and commands.

mod editor_setting;
mod ignore_pattern;
mod invalid_command;
mod invalid_skill;
mod machine_path;
pub mod mcp_server;
mod mcp_setting;
mod mcp_syntax;
mod script_front_matter;

pub const LINTS: &[&crate::lint::Lint] = &[
    &mcp_syntax::LINT,
    &mcp_server::LINT,
    &mcp_setting::LINT,
    &machine_path::LINT,
    &editor_setting::LINT,
    &ignore_pattern::LINT,
    &invalid_skill::LINT,
    &invalid_command::LINT,
    &script_front_matter::LINT,
];

use crate::lint::prelude::*;
use crate::model::front_matter::{Fault, FrontMatter, ModeName};
use crate::syntax::Entry;

/// The consequence of any error in `mcp.json`.
const NO_SERVER: &str = "Roo will start no server from this file";

/// The strings that a server has under these keys, directly or inside a list or an object. Each comes with what names
/// it: its key, or in a list the item before it.
fn named_texts<'a>(server: &'a Node, keys: &[&str]) -> impl Iterator<Item = (&'a str, &'a Node, &'a str)> {
    let named = |entry: &'a Entry| (&*entry.name, &entry.value);
    let members = move |entry: &'a Entry| {
        let items = entry.value.items();
        let previous = [""].into_iter().chain(items.iter().map(|item| item.as_str().unwrap_or_default()));
        previous.zip(items).chain(entry.value.entries().iter().map(named)).chain([named(entry)])
    };
    let values = keys.iter().filter_map(|key| server.entry(key)).flat_map(members);
    values.filter_map(|(name, node)| Some((name, node, node.as_str()?)))
}

fn broken_front_matter<'a>(document: &Document, fault: &Fault, findings: &'a mut Findings) -> &'a mut Finding {
    match fault {
        Fault::Unclosed | Fault::UnknownLanguage => {
            findings.add(document.at(document.content.line_at(0)), fault.to_string())
        }
        Fault::Syntax(_, error) => findings.add(document.at(error.span), fault.to_string()).repair(error),
    }
}

/// Reports a slug in front matter that names no mode.
fn unknown_mode(workspace: &Workspace, document: &Document, mode: &ModeName, effect: &str, findings: &mut Findings) {
    let slug = mode.slug.trim();
    if !slug.is_empty() && !workspace.knows_mode(slug) {
        let nearest = words::nearest(slug, workspace.modes().intended_slugs());
        let message =
            format!("there is no mode `{}`, so {effect}{}", words::excerpt(slug, 60), words::did_you_mean(nearest));
        let (finding, written) = (findings.add(document.at(mode.span), message), mode.span.text(document.text()));
        if let Some(nearest) = nearest.filter(|_| written.contains(slug)) {
            let corrected = written.replacen(slug, nearest, 1);
            finding.unsafe_edit(format!("Change it to `{nearest}`"), [Edit::replace(mode.span, corrected)]);
        }
    }
}

/// The skills or commands whose front matter can be read. Other lints report a bad encoding and a script.
fn readable_documents(workspace: &Workspace, role: Role) -> impl Iterator<Item = &Document> {
    let is_readable = |doc: &&Document| !doc.content.is_garbled() && FrontMatter::find_script(doc.text()).is_none();
    workspace.documents().iter().filter(move |document| document.role == role).filter(is_readable)
}
