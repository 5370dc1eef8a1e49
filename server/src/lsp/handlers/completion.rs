//! Converts completions to the protocol's types.

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionResponse, Documentation, InsertTextFormat,
    InsertTextMode, Position, TextEdit,
};

use super::file::File;
use crate::ide::completion::{self, Item, Kind};
use crate::lsp::convert;
use crate::text::{Span, markup};

pub fn list(file: &File, position: Position) -> Option<CompletionResponse> {
    let found = completion::complete(&file.view.shown, file.document()?, file.offset(position))?;
    let items = found.items.into_iter().enumerate().map(|(rank, item)| completion_item(file, found.span, rank, item));
    Some(CompletionList { is_incomplete: found.is_partial, items: items.collect() }.into())
}

fn completion_item(file: &File, span: Span, rank: usize, item: Item) -> CompletionItem {
    let is_snippet = item.is_snippet && file.capabilities.snippets;
    let text = if is_snippet || !item.is_snippet {
        item.text
    } else {
        // Editors indent the continuation lines of a snippet, but not those of plain text.
        let line = file.content.line_at(span.start).text(&file.content.text);
        let line_end = crate::text::line_ending(&file.content.text);
        let indentation = &line[..line.len() - line.trim_start().len()];
        completion::without_tab_stops(&item.text).replace('\n', &format!("{line_end}{indentation}"))
    };
    // An editor filters items by the text that they replace, which may start with a quote.
    let quote = span.text(&file.content.text).chars().next().filter(|c| matches!(c, '"' | '\''));
    CompletionItem {
        kind: Some(match item.kind {
            Kind::Key => CompletionItemKind::PROPERTY,
            Kind::Value => CompletionItemKind::VALUE,
            Kind::Snippet => CompletionItemKind::SNIPPET,
            Kind::Folder if file.capabilities.folder_completions => CompletionItemKind::FOLDER,
            Kind::File | Kind::Folder => CompletionItemKind::FILE,
        }),
        documentation: item.documentation.map(|documentation| {
            if file.capabilities.markdown_completions {
                Documentation::MarkupContent(convert::markup(documentation, true))
            } else {
                Documentation::String(markup::stripped(&documentation))
            }
        }),
        sort_text: Some(format!("{rank:05}")),
        filter_text: quote.map(|quote| format!("{quote}{}{quote}", item.label)),
        insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
        insert_text_mode: file.capabilities.insert_modes.then_some(if is_snippet {
            InsertTextMode::ADJUST_INDENTATION
        } else {
            InsertTextMode::AS_IS
        }),
        text_edit: Some(TextEdit::new(file.range(span), text).into()),
        label: item.label,
        ..CompletionItem::default()
    }
}
