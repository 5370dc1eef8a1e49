//! Definition, references, document links, symbols, and the edits that follow a moved file.

use std::collections::BTreeSet;
use std::sync::Arc;

use lsp_types::{
    DocumentLink, DocumentSymbol, DocumentSymbolResponse, FileRename, GotoDefinitionResponse, Location, Position,
    SymbolInformation, SymbolKind, WorkspaceEdit,
};
use serde_json::json;

use super::file::{File, Kind};
use crate::ide::symbols::{self, Symbol};
use crate::ide::{self, navigation};
use crate::io::lock;
use crate::lint;
use crate::lsp::capabilities::ClientCapabilities;
use crate::lsp::state::view::View;
use crate::lsp::{convert, edits};
use crate::text::Span;
use crate::workspace::Document;

/// The end column of a linked range. Without one, VS Code ends the selection at the start of the last line.
const PAST_ANY_LINE: usize = 9999;

pub fn definition(file: &File, position: Position) -> Option<GotoDefinitionResponse> {
    let (workspace, offset) = (&file.view.shown, file.offset(position));
    let targets = match &file.kind {
        Kind::Document(document) => navigation::definition(workspace, document, offset),
        Kind::Preview(name) => ide::preview::source_at(workspace, name, offset).into_iter().collect(),
        Kind::Other => return None,
    };
    locations(file.view, &targets).map(Into::into)
}

pub fn references(file: &File, position: Position, with_declaration: bool) -> Option<Vec<Location>> {
    let found = navigation::references(&file.view.shown, file.document()?, file.offset(position), with_declaration);
    locations(file.view, &found)
}

fn locations(view: &View, targets: &[lint::Location]) -> Option<Vec<Location>> {
    let convert = |target: &lint::Location| {
        // A link to a whole file opens it at the start, with nothing selected.
        let span = if target.is_whole_file { Span::at(0) } else { target.span };
        view.location(&lint::Location { span, ..target.clone() })
    };
    (!targets.is_empty()).then(|| targets.iter().map(convert).collect())
}

pub fn links(file: &File) -> Option<Vec<DocumentLink>> {
    let links = match &file.kind {
        Kind::Document(document) => navigation::links(&file.view.shown, document),
        Kind::Preview(name) => ide::preview::links(&file.view.shown, name),
        Kind::Other => return None,
    };
    let convert = |link: navigation::DocumentLink| {
        let mut target = file.view.uri(&link.target.path);
        if !link.target.is_whole_file {
            let last_line = link.last_line.filter(|_| file.capabilities.is_interactive);
            let end = last_line.map(|last| format!("-L{last},{PAST_ANY_LINE}")).unwrap_or_default();
            target.set_fragment(Some(&format!("L{}{end}", link.target.line())));
        }
        DocumentLink { range: file.range(link.span), target: Some(target), tooltip: None, data: None }
    };
    Some(links.into_iter().map(convert).collect())
}

pub fn outline(file: &File) -> Option<DocumentSymbolResponse> {
    let document = file.document()?;
    let found = symbols::outline(document).into_iter();
    if file.capabilities.symbol_trees {
        return Some(DocumentSymbolResponse::Nested(found.filter_map(|symbol| nested(file, symbol)).collect()));
    }
    let flattened = found.filter_map(|symbol| flat(file.view, &file.capabilities, document, symbol));
    Some(DocumentSymbolResponse::Flat(flattened.collect()))
}

pub fn search(view: &View, client: &ClientCapabilities, query: &str) -> Vec<SymbolInformation> {
    let found = symbols::search(&view.shown, query).into_iter();
    found.filter_map(|(document, symbol)| flat(view, client, document, symbol)).collect()
}

// Both symbol types are built through JSON, because a struct literal would have to name their deprecated field.
fn nested(file: &File, symbol: Symbol) -> Option<DocumentSymbol> {
    let (range, selection) = (file.range(symbol.span), file.range(symbol.selection));
    let bare = json!({ "name": symbol.name, "kind": kind(symbol.kind, &file.capabilities), "range": range, "selectionRange": selection });
    let mut converted: DocumentSymbol = serde_json::from_value(bare).ok()?;
    converted.detail = symbol.detail;
    converted.children = Some(symbol.children.into_iter().filter_map(|child| nested(file, child)).collect());
    Some(converted)
}

fn flat(view: &View, client: &ClientCapabilities, document: &Document, symbol: Symbol) -> Option<SymbolInformation> {
    let (kind, location) = (kind(symbol.kind, client), view.location(&document.at(symbol.span)));
    let fields = json!({ "name": symbol.name, "kind": kind, "location": location, "containerName": symbol.detail });
    serde_json::from_value(fields).ok()
}

fn kind(kind: symbols::Kind, client: &ClientCapabilities) -> SymbolKind {
    match kind {
        symbols::Kind::Mode => SymbolKind::CLASS,
        symbols::Kind::Task if client.event_symbols => SymbolKind::EVENT,
        symbols::Kind::Task => SymbolKind::FUNCTION,
        symbols::Kind::Skill => SymbolKind::MODULE,
        symbols::Kind::Command => SymbolKind::METHOD,
        symbols::Kind::Server => SymbolKind::INTERFACE,
        symbols::Kind::Field => SymbolKind::PROPERTY,
    }
}

/// Returns the edits that update the references in every folder when `files` move.
pub fn follow_moves(folders: &[Arc<View>], client: &ClientCapabilities, files: &[FileRename]) -> Option<WorkspaceEdit> {
    let mut edited = BTreeSet::new();
    let mut of_folder = |view: &View| {
        let locate = |uri: &str| Some(view.handle.root.locate(&convert::file_path(&uri.parse().ok()?)?));
        let mut moves: Vec<_> = files.iter().filter_map(|at| locate(&at.old_uri).zip(locate(&at.new_uri))).collect();
        // The rename of a mode has updated the references to its folders already.
        moves.retain(|(from, to)| !lock(&view.handle.renames).iter().any(|at| at.rename.connects(from, to)));
        let mut changes = ide::moves::follow(&view.checked, &moves);
        // Nested folders may both read a file, which must be edited only once.
        changes.retain(|change| edited.insert(view.handle.root.join(view.checked.snapshot.real_path(change.path()))));
        changes
    };
    let parts: Vec<_> = folders.iter().map(|view| (&**view, of_folder(view))).collect();
    let parts: Vec<_> = parts.iter().map(|(view, changes)| (*view, &changes[..])).collect();
    edits::across_folders(client, &parts).filter(|_| !edited.is_empty())
}
