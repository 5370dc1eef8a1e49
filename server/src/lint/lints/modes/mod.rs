//! Lints on modes files. An error here means that Roo rejects the file. The validation itself is in `model::modes`.

mod duplicate_group;
mod duplicate_slug;
mod duplicate_when_to_use;
mod field_type;
mod ignored_file_regex;
mod invalid_file_regex;
mod invalid_group;
mod invalid_slug;
mod missing_field;
pub mod missing_when_to_use;
mod modes_not_synced;
mod modes_shape;
mod modes_syntax;
mod overrides_built_in;
mod removed_group;
mod suspicious_file_regex;
mod text_cut_by_comment;
mod unknown_field;
mod unknown_mcp_server;
mod zoo_difference;

pub const LINTS: &[&crate::lint::Lint] = &[
    &modes_syntax::LINT,
    &modes_shape::LINT,
    &missing_field::LINT,
    &field_type::LINT,
    &invalid_slug::LINT,
    &duplicate_slug::LINT,
    &invalid_group::LINT,
    &duplicate_group::LINT,
    &invalid_file_regex::LINT,
    &unknown_field::LINT,
    &missing_when_to_use::LINT,
    &duplicate_when_to_use::LINT,
    &text_cut_by_comment::LINT,
    &ignored_file_regex::LINT,
    &suspicious_file_regex::LINT,
    &modes_not_synced::LINT,
    &zoo_difference::LINT,
    &unknown_mcp_server::LINT,
    &removed_group::LINT,
    &overrides_built_in::LINT,
];

use crate::lint::prelude::*;
use crate::model::modes::{Fault, Mode, ModesFile};
use crate::text::BOM;

/// Reports the reasons why Roo rejects one modes file, and adds the consequence to each.
struct Refusals<'a> {
    document: &'a Document,
    file: &'a ModesFile,
    findings: &'a mut Findings,
    consequence: Option<String>,
}

impl<'a> Refusals<'a> {
    fn new(document: &'a Document, file: &'a ModesFile, findings: &'a mut Findings) -> Self {
        Self { document, file, findings, consequence: None }
    }

    /// Calls `report` for each fault of `document`. Each lint reports the kinds of fault that it is about.
    fn each(document: &Document, findings: &mut Findings, mut report: impl FnMut(&Fault, &mut Refusals<'_>)) {
        let file = document.modes();
        let mut refusals = Refusals::new(document, &file, findings);
        for fault in &file.faults {
            report(fault, &mut refusals);
            if refusals.findings.is_over_limit() {
                return;
            }
        }
    }

    /// Reports the file if it is a Markdown page with no modes in it, which no advice on YAML could help. Returns whether
    /// it is one.
    fn add_if_markdown(&mut self) -> bool {
        let text = self.document.text();
        let has_modes = ["customModes", "roleDefinition", "slug:", "\"slug\""].iter().any(|key| text.contains(key));
        let is_mapping =
            self.file.parsed.errors.is_empty() && self.file.parsed.root.iter().any(|root| root.as_map().is_some());
        let has_line = |start| text.trim_start_matches(BOM).lines().any(|line| line.starts_with(start));
        let is_markdown = !has_modes && (has_line("## ") || (has_line("# ") && !is_mapping));
        if is_markdown {
            let message = "this is Markdown, but a modes file is YAML with a `customModes` list; instructions like these belong in .roo/rules/";
            self.add(self.document.content.line_at(0), message);
        }
        is_markdown
    }

    fn add(&mut self, span: Span, message: impl Into<String>) -> &mut Finding {
        let consequence = self.consequence.get_or_insert_with(|| self.file.consequence());
        self.findings.add(self.document.at(span), message).consequence(&**consequence)
    }
}

/// Removes differences that do not matter to a reader: letter case, spacing and the final period.
fn normalized_text(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches('.').to_lowercase()
}

/// The tokens that `text` puts into prompts as the value of a mode's `key`.
fn tokens_in(key: &str, text: &str) -> usize {
    let is_sent = ["name", "roleDefinition", "whenToUse", "customInstructions"].contains(&key);
    if is_sent { crate::tokens::count(text) } else { 0 }
}

/// The tokens that a mode's fields put into prompts.
pub(super) fn tokens_of(mode: &Mode) -> usize {
    mode.to_json().iter().filter_map(|(key, value)| Some(tokens_in(key, value.as_str()?))).sum()
}

/// The first line of `span`, so that a finding on a long value does not underline half the file.
fn first_line_of(text: &str, span: Span) -> Span {
    let length = memchr::memchr2(b'\n', b'\r', span.text(text).as_bytes());
    Span::new(span.start, span.start + length.unwrap_or(span.len()))
}
