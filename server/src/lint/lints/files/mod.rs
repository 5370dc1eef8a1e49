//! Lints on `mcp.json`, the editor's settings, `.rooignore`, skills and commands.

mod editor_setting;
mod ignore_pattern;
mod invalid_command;
mod invalid_skill;
mod mcp_server;
mod mcp_setting;
mod mcp_syntax;

pub const LINTS: &[&crate::lint::Lint] = &[
    &mcp_syntax::LINT,
    &mcp_server::LINT,
    &mcp_setting::LINT,
    &editor_setting::LINT,
    &ignore_pattern::LINT,
    &invalid_skill::LINT,
    &invalid_command::LINT,
];

use crate::lint::prelude::*;
use crate::model::front_matter::{Fault, ModeName};

/// What is at stake in an error of `mcp.json`.
const NO_SERVER: &str = "Roo will start no server from this file";

fn broken_front_matter<'a>(document: &Document, fault: &Fault, findings: &'a mut Findings) -> &'a mut Finding {
    match fault {
        Fault::Unclosed => {
            findings.add(document.at(document.content.line_at(0)), "the front matter has no closing `---`")
        }
        Fault::Syntax(error) => findings
            .add(document.at(error.span), format!("the front matter is not YAML: {}", error.message))
            .repair(error),
    }
}

/// Reports a slug in front matter that names no mode.
fn unknown_mode(workspace: &Workspace, document: &Document, mode: &ModeName, effect: &str, findings: &mut Findings) {
    let slug = mode.slug.trim();
    if !slug.is_empty() && !workspace.knows_mode(slug) {
        let hint = words::did_you_mean(words::nearest(slug, workspace.modes().intended_slugs()));
        findings
            .add(document.at(mode.span), format!("there is no mode `{}`, so {effect}{hint}", words::excerpt(slug, 60)));
    }
}

/// The documents with this role.
fn documents(workspace: &Workspace, role: Role) -> impl Iterator<Item = &Document> {
    workspace.documents().iter().filter(move |document| document.role == role)
}
