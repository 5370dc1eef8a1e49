//! Lints on briefings, which should link to files instead of embedding them.

mod absolute_link;
mod broken_link;
mod embedded_block;
mod embedded_file;
mod ignored_link;

pub const LINTS: &[&crate::lint::Lint] =
    &[&embedded_file::LINT, &embedded_block::LINT, &broken_link::LINT, &absolute_link::LINT, &ignored_link::LINT];

use crate::lint::prelude::*;

/// The briefings of tasks that are not finished.
fn briefings(workspace: &Workspace) -> impl Iterator<Item = &Document> {
    workspace.documents().iter().filter(|document| document.role == Role::Briefing)
}

/// The first line of `span`.
fn first_line(document: &Document, span: Span) -> Location {
    document.at(Span::new(span.start, span.end.min(document.content.line_at(span.start).end)))
}

/// Replaces a code block with `link`. An indented block's indentation is removed too, or the link would be code.
fn replace_block(document: &Document, block: &crate::syntax::markdown::CodeBlock, link: String) -> Edit {
    let margin = &document.text()[document.content.line_at(block.span.start).start..block.span.start];
    let kept = margin.strip_suffix("    ").or(margin.strip_suffix('\t')).filter(|_| block.language.is_none());
    Edit::replace(Span::new(block.span.start - (margin.len() - kept.unwrap_or(margin).len()), block.span.end), link)
}
