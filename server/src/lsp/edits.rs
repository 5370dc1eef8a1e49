//! Converts file changes to workspace edits, which the editor applies and can undo.

use std::collections::HashMap;

use lsp_types::{
    CreateFile, DeleteFile, DocumentChangeOperation, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier,
    Range, RenameFile, ResourceOp, TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};

use super::capabilities::ClientCapabilities;
use super::convert;
use super::state::view::View;
use crate::edits::change::Change;
use crate::ide::changes;
use crate::snapshot::Content;
use crate::text::{BOM, Edit, path};
use crate::workspace::PathKind;

/// Returns `None` if this editor cannot make the changes, because it cannot move files or cannot change an encoding.
pub fn workspace_edit(view: &View, capabilities: &ClientCapabilities, changes: &[Change]) -> Option<WorkspaceEdit> {
    across_folders(capabilities, &[(view, changes)])
}

/// Like [`workspace_edit`], but combines the changes of several folders.
pub fn across_folders(capabilities: &ClientCapabilities, parts: &[(&View, &[Change])]) -> Option<WorkspaceEdit> {
    let mut operations = Vec::new();
    for &(view, changes) in parts {
        let mut builder = Builder { view, capabilities, operations };
        changes.iter().try_for_each(|change| builder.add(change))?;
        operations = builder.operations;
    }
    let edits = operations.iter().map(|operation| match operation {
        DocumentChangeOperation::Edit(edit) => Some(edit.clone()),
        DocumentChangeOperation::Op(_) => None,
    });
    let document_changes = match edits.collect::<Option<Vec<_>>>() {
        Some(edits) if !capabilities.document_changes => return Some(WorkspaceEdit::new(by_uri(edits))),
        Some(edits) => DocumentChanges::Edits(edits),
        None if capabilities.file_operations => DocumentChanges::Operations(operations),
        None => return None,
    };
    Some(WorkspaceEdit { document_changes: Some(document_changes), ..WorkspaceEdit::default() })
}

fn by_uri(documents: Vec<TextDocumentEdit>) -> HashMap<Url, Vec<TextEdit>> {
    let plain = |edit| match edit {
        OneOf::Left(edit) => edit,
        OneOf::Right(lsp_types::AnnotatedTextEdit { text_edit, .. }) => text_edit,
    };
    documents.into_iter().map(|at| (at.text_document.uri, at.edits.into_iter().map(plain).collect())).collect()
}

struct Builder<'a> {
    view: &'a View,
    capabilities: &'a ClientCapabilities,
    operations: Vec<DocumentChangeOperation>,
}

impl Builder<'_> {
    fn add(&mut self, change: &Change) -> Option<()> {
        let snapshot = &self.view.shown.snapshot;
        match change {
            Change::Edit { path, edits } => self.edit(path, snapshot.content(path)?, edits)?,
            Change::Rewrite { path, text } => {
                let old = snapshot.content(path).filter(|old| old.misencoding().is_none())?;
                self.edit(path, old, &changes::between(&old.text, text))?;
            }
            Change::Create { path, text } => {
                self.create(path);
                self.push_edits(path, vec![TextEdit::new(Range::default(), text.clone())]);
            }
            Change::Move { from, to } if path::is_within(to, from) => {
                let aside = self.view.checked.free_name(&format!("{from}.moving"));
                self.rename(from, &aside);
                self.rename(&aside, to);
            }
            Change::Move { from, to } => self.rename(from, to),
        }
        Some(())
    }

    fn edit(&mut self, path: &str, content: &Content, edits: &[Edit]) -> Option<()> {
        let unit = self.view.unit;
        let hides_bom = content.text.starts_with(BOM) && content.position(BOM.len_utf8(), unit).column == 0;
        let mut sorted: Vec<&Edit> = edits.iter().collect();
        sorted.sort_by_key(|edit| edit.span);
        let converted = sorted.into_iter().map(|edit| {
            let replaces_bom = hides_bom && edit.span.start == 0 && !edit.span.is_empty();
            let text = if replaces_bom { edit.text.strip_prefix(BOM)? } else { &edit.text };
            Some(TextEdit::new(convert::range(content, edit.span, unit), text.to_owned()))
        });
        self.push_edits(path, converted.collect::<Option<_>>()?);
        Some(())
    }

    fn push_edits(&mut self, path: &str, edits: Vec<TextEdit>) {
        let version = self.view.opened(path).map(|open| open.version);
        let text_document = OptionalVersionedTextDocumentIdentifier { uri: self.view.uri(path), version };
        let edits = edits.into_iter().map(OneOf::Left).collect();
        self.operations.push(DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits }));
    }

    fn create(&mut self, path: &str) {
        let uri = self.view.handle.uri_of(path);
        self.push(ResourceOp::Create(CreateFile { uri, options: None, annotation_id: None }));
    }

    fn rename(&mut self, from: &str, to: &str) {
        let handle = &self.view.handle;
        let folder = path::parent(to);
        if !self.capabilities.creates_parent_folders && self.view.checked.probe.kind(folder) != Some(PathKind::Folder) {
            // The protocol cannot create a folder, but creating a file also creates its parent.
            let placeholder = path::join(folder, ".roo-ls.tmp");
            self.create(&placeholder);
            self.push(ResourceOp::Delete(DeleteFile { uri: handle.uri_of(&placeholder), options: None }));
        }
        let (old_uri, new_uri) = (handle.uri_of(from), handle.uri_of(to));
        self.push(ResourceOp::Rename(RenameFile { old_uri, new_uri, options: None, annotation_id: None }));
        if !self.capabilities.moves_buffers {
            self.postpone_edits_below(from, to);
        }
    }

    /// Puts the edits of the files in a moved folder after the move, so that they do not end up at the old path. The
    /// edits of an unsaved buffer stay, because they do not fit the file on disk.
    fn postpone_edits_below(&mut self, from: &str, to: &str) {
        let view = self.view;
        let mut postponed = Vec::new();
        self.operations.retain(|operation| {
            let DocumentChangeOperation::Edit(edit) = operation else { return true };
            let old = convert::file_path(&edit.text_document.uri).map(|file| view.path_of(&file)).unwrap_or_default();
            let is_saved = view.opened(&old).is_none_or(|open| open.is_saved);
            let Some(rest) = path::below(&old, from).filter(|_| is_saved) else { return true };
            let uri = view.handle.uri_of(&path::join(to, rest));
            let text_document = OptionalVersionedTextDocumentIdentifier { uri, version: None };
            postponed.push(DocumentChangeOperation::Edit(TextDocumentEdit { text_document, ..edit.clone() }));
            false
        });
        self.operations.append(&mut postponed);
    }

    fn push(&mut self, operation: ResourceOp) {
        self.operations.push(DocumentChangeOperation::Op(operation));
    }
}
