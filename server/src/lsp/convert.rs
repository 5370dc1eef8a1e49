//! Converts between byte offsets and paths, and the protocol's positions and URIs.

use std::path::PathBuf;

use lsp_types::{CodeAction, CodeActionKind, MarkupContent, MarkupKind, Position, Range, Url};
use tower_lsp::jsonrpc::{Error, ErrorCode};

use crate::snapshot::Content;
use crate::text::{self, Span, Unit};

pub fn position(content: &Content, offset: usize, unit: Unit) -> Position {
    let text::Position { line, column } = content.position(offset, unit);
    Position::new(line.try_into().unwrap_or(u32::MAX), column.try_into().unwrap_or(u32::MAX))
}

pub fn range(content: &Content, span: Span, unit: Unit) -> Range {
    Range::new(position(content, span.start, unit), position(content, span.end, unit))
}

pub fn offset(content: &Content, position: Position, unit: Unit) -> usize {
    content.offset(text::Position { line: position.line as usize, column: position.character as usize }, unit)
}

pub fn span(content: &Content, range: Range, unit: Unit) -> Span {
    Span::at(offset(content, range.start, unit)).to(Span::at(offset(content, range.end, unit)))
}

/// Returns the path of a `file:` URI. Task ids, and so their folders, contain a `#`, which not every client encodes.
pub fn file_path(uri: &Url) -> Option<PathBuf> {
    match (uri.scheme(), uri.fragment()) {
        ("file", None) => uri.to_file_path().ok(),
        ("file", Some(_)) => Url::parse(&uri.as_str().replace('#', "%23")).ok()?.to_file_path().ok(),
        _ => None,
    }
}

pub fn markup(markdown: String, takes_markdown: bool) -> MarkupContent {
    if takes_markdown {
        MarkupContent { kind: MarkupKind::Markdown, value: markdown }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: text::markup::stripped(&markdown) }
    }
}

/// Builds the error for a well-formed request that cannot be carried out.
pub fn failure(message: impl ToString) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.to_string().into(), data: None }
}

pub fn code_action(title: impl Into<String>, kind: CodeActionKind) -> CodeAction {
    CodeAction { title: title.into(), kind: Some(kind), ..CodeAction::default() }
}
