//! Hovers, code lenses and inlay hints.

use lsp_types::{CodeLens, Hover, HoverContents, InlayHint, Position, Range};

use super::file::File;
use super::{enqueue, preview};
use crate::ide::lenses::{self, Effect, Lens};
use crate::ide::{self, hints};
use crate::lsp::convert;
use crate::tasks;
use crate::text::Span;

pub fn hover(file: &File, position: Position) -> Option<Hover> {
    if !file.view.shown.snapshot.is_folder(tasks::FOLDER) {
        // Without tasks the source files are not watched, so the cached listing may be out of date.
        file.view.handle.disk.forget("");
    }
    let found = ide::hover::hover(&file.view.shown, file.document()?, file.offset(position))?;
    let contents = HoverContents::Markup(convert::markup(found.markdown, file.capabilities.markdown_hovers));
    Some(Hover { range: Some(file.range(found.span)), contents })
}

pub fn lenses(file: &File) -> Option<Vec<CodeLens>> {
    let convert = |lens: Lens| {
        let command = match &lens.effect {
            Effect::Inspect { slug } => preview::inspect_command(lens.title, slug, &file.view.handle.uri),
            Effect::Preview { slug } => preview::command(lens.title, slug, &file.view.handle.uri),
            Effect::Enqueue(offer) => enqueue::command(file, lens.title, offer, None),
        };
        CodeLens { range: file.range(lens.span), command: Some(command), data: None }
    };
    let is_shown = |lens: &Lens| !matches!(&lens.effect, Effect::Enqueue(offer) if !enqueue::is_shown(file, offer));
    Some(lenses::lenses(&file.view.shown, file.document()?).into_iter().filter(is_shown).map(convert).collect())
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
