//! What is shown in and around the text: completions, hovers, code lenses and inlay hints.

use lsp_types::{
    CodeLens, CompletionItem, CompletionItemKind, CompletionList, CompletionResponse, Documentation, Hover,
    HoverContents, InlayHint, InsertTextFormat, InsertTextMode, MarkupContent, MarkupKind, Position, Range, TextEdit,
};

use super::{File, enqueue, preview};
use crate::ide::completion::{self, Item, Kind};
use crate::ide::lenses::{self, Effect, Lens};
use crate::ide::{self, hints};
use crate::lsp::convert;
use crate::tasks;
use crate::text::Span;

pub fn completion(file: &File, position: Position) -> Option<CompletionResponse> {
    let found = completion::complete(&file.view.shown, file.document()?, file.offset(position))?;
    let items = found.items.into_iter().enumerate().map(|(rank, item)| completion_item(file, found.span, rank, item));
    Some(CompletionList { is_incomplete: found.is_partial, items: items.collect() }.into())
}

fn completion_item(file: &File, span: Span, rank: usize, item: Item) -> CompletionItem {
    let is_snippet = item.is_snippet && file.abilities.snippets;
    let text = if is_snippet || !item.is_snippet {
        item.text
    } else {
        // Editors indent the later lines of a snippet, and not those of plain text.
        let line = file.content.line_at(span.start).text(&file.content.text);
        let line_end = crate::text::line_ending(&file.content.text);
        let indentation = &line[..line.len() - line.trim_start().len()];
        completion::without_tab_stops(&item.text).replace('\n', &format!("{line_end}{indentation}"))
    };
    // An editor matches what it will replace, and that may start with a quote.
    let quote = span.text(&file.content.text).chars().next().filter(|c| matches!(c, '"' | '\''));
    CompletionItem {
        kind: Some(match item.kind {
            Kind::Key => CompletionItemKind::PROPERTY,
            Kind::Value => CompletionItemKind::VALUE,
            Kind::Snippet => CompletionItemKind::SNIPPET,
            Kind::File => CompletionItemKind::FILE,
            Kind::Folder => CompletionItemKind::FOLDER,
        }),
        documentation: item.meaning.map(|meaning| Documentation::MarkupContent(markup(file, meaning))),
        sort_text: Some(format!("{rank:05}")),
        filter_text: quote.map(|quote| format!("{quote}{}{quote}", item.label)),
        insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
        insert_text_mode: Some(if is_snippet { InsertTextMode::ADJUST_INDENTATION } else { InsertTextMode::AS_IS }),
        text_edit: Some(TextEdit::new(file.range(span), text).into()),
        label: item.label,
        ..CompletionItem::default()
    }
}

pub fn hover(file: &File, position: Position) -> Option<Hover> {
    if !file.view.shown.snapshot.is_folder(tasks::FOLDER) {
        // Without tasks the sources are not watched, so what is known of them may be out of date.
        file.view.site.disk.forget("");
    }
    let found = ide::hover::hover(&file.view.shown, file.document()?, file.offset(position))?;
    Some(Hover { range: Some(file.range(found.span)), contents: HoverContents::Markup(markup(file, found.markdown)) })
}

fn markup(file: &File, value: String) -> MarkupContent {
    MarkupContent { kind: if file.abilities.markdown { MarkupKind::Markdown } else { MarkupKind::PlainText }, value }
}

pub fn lenses(file: &File) -> Option<Vec<CodeLens>> {
    let convert = |lens: Lens| {
        let command = match &lens.effect {
            Effect::Preview { slug } => preview::command(lens.title, slug, &file.view.site.uri),
            Effect::Enqueue(offer) => enqueue::command(file, lens.title, offer, None),
        };
        CodeLens { range: file.range(lens.span), command: Some(command), data: None }
    };
    Some(lenses::lenses(&file.view.shown, file.document()?).into_iter().map(convert).collect())
}

pub fn hints(file: &File, range: Range) -> Option<Vec<InlayHint>> {
    let visible = convert::span(&file.content, range, file.view.unit);
    let convert = |hint: hints::Hint| InlayHint {
        position: file.range(Span::at(hint.offset)).start,
        label: hint.label.into(),
        padding_left: Some(true),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_right: None,
        data: None,
    };
    let all = hints::hints(&file.view.shown, file.document()?);
    Some(all.into_iter().filter(|hint| visible.touches(hint.offset)).map(convert).collect())
}
