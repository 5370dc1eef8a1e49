//! Lints on `mcp.json`, `.rooignore`, skills and commands.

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
    &ignore_pattern::LINT,
    &invalid_skill::LINT,
    &invalid_command::LINT,
];

use crate::lint::Finding;
use crate::lint::prelude::*;
use crate::model::front_matter::FrontMatter;
use crate::syntax::SyntaxError;

/// Reports the reasons for which Roo refuses `mcp.json`.
fn refuse_servers(document: &Document, errors: &[SyntaxError], findings: &mut Findings) {
    for error in errors {
        let finding =
            findings.add(document.at(error.span), &error.message).stake("Roo will start no server from this file");
        if let Some(repair) = &error.repair {
            finding.risky_edit(&repair.title, repair.edits.clone());
        }
    }
}

/// Reports the first syntax error of a front matter, if it has one.
fn broken_front_matter<'a>(
    document: &Document,
    matter: &FrontMatter,
    findings: &'a mut Findings,
) -> Option<&'a mut Finding> {
    let error = matter.parsed.errors.first()?;
    if matter.span.end == document.text().len() && !document.text().trim_end().ends_with("\n---") {
        return Some(findings.add(document.at(document.content.line_at(0)), "the front matter has no closing `---`"));
    }
    let finding = findings
        .add(document.at(matter.locate(error.span)), format!("the front matter is not YAML: {}", error.message));
    if let Some(repair) = &error.repair {
        finding.risky_edit(&repair.title, matter.relocate(&repair.edits));
    }
    Some(finding)
}

/// Reports a slug in front matter that names no mode.
fn unknown_mode(workspace: &Workspace, location: Location, slug: &str, effect: &str, findings: &mut Findings) {
    if !slug.trim().is_empty() && !workspace.knows_mode(slug.trim()) {
        let hint = words::did_you_mean(words::nearest(slug, workspace.modes().intended_slugs()));
        findings.add(location, format!("there is no mode `{}`, so {effect}{hint}", words::excerpt(slug, 60)));
    }
}

/// The documents with this role.
fn documents(workspace: &Workspace, role: Role) -> impl Iterator<Item = &Document> {
    workspace.documents().iter().filter(move |document| document.role == role)
}
