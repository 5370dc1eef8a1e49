//! The fields of standard LSP messages that the client needs unchanged.
//!
//! A message is masked as a whole, and the fields listed here are then copied back from the original. A message or a
//! field that is not listed therefore stays masked.

use lsp_types::notification::{Notification, PublishDiagnostics};
use lsp_types::request::Request;
use lsp_types::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::mask;

/// Masks the result of the request `method`, or the parameters of the notification `method`.
pub fn mask_payload(method: &str, payload: &mut Value) {
    match method {
        // These consist of locations and edits only, or of the text that the user is about to replace.
        request::GotoDefinition::METHOD
        | request::References::METHOD
        | request::PrepareRenameRequest::METHOD
        | request::Rename::METHOD
        | request::WillRenameFiles::METHOD => {}
        request::CodeActionRequest::METHOD => mask_as::<Vec<CodeActionOrCommand>>(payload),
        request::CodeActionResolveRequest::METHOD => mask_as::<CodeAction>(payload),
        request::CodeLensRequest::METHOD => mask_as::<Vec<CodeLens>>(payload),
        request::Completion::METHOD => mask_as::<CompletionList>(payload),
        request::DocumentLinkRequest::METHOD => mask_as::<Vec<DocumentLink>>(payload),
        request::DocumentSymbolRequest::METHOD | request::WorkspaceSymbolRequest::METHOD => {
            mask_as::<Vec<SymbolInformation>>(payload);
        }
        PublishDiagnostics::METHOD => mask_as::<PublishDiagnosticsParams>(payload),
        _ => mask(payload),
    }
}

/// Masks `payload` except for the exact fields of `T`. If it is not a `T`, all of it is masked.
fn mask_as<T: RestoreExact + Serialize + DeserializeOwned>(payload: &mut Value) {
    let original = payload.clone();
    mask(payload);
    if *payload != original
        && let Ok(original) = T::deserialize(original)
        && let Ok(mut masked) = T::deserialize(&*payload)
    {
        masked.restore_exact(original);
        *payload = json!(masked);
    }
}

trait RestoreExact {
    /// Copies the exact fields of `original` into `self`, which is a masked copy of it.
    fn restore_exact(&mut self, original: Self);
}

impl<T: RestoreExact> RestoreExact for Vec<T> {
    fn restore_exact(&mut self, original: Self) {
        for (masked, original) in self.iter_mut().zip(original) {
            masked.restore_exact(original);
        }
    }
}

impl<T: RestoreExact> RestoreExact for Option<T> {
    fn restore_exact(&mut self, original: Self) {
        if let (Some(masked), Some(original)) = (self, original) {
            masked.restore_exact(original);
        }
    }
}

impl RestoreExact for CodeActionOrCommand {
    fn restore_exact(&mut self, original: Self) {
        match (self, original) {
            (Self::CodeAction(masked), Self::CodeAction(original)) => masked.restore_exact(original),
            (Self::Command(masked), Self::Command(original)) => masked.restore_exact(original),
            _ => {}
        }
    }
}

/// Implements [`RestoreExact`] for a struct, given its `exact` fields and the fields that have exact data `inside`.
macro_rules! exact_fields {
    ($type:ty, exact: [$($exact:ident),*], inside: [$($inside:ident),*]) => {
        impl RestoreExact for $type {
            fn restore_exact(&mut self, original: Self) {
                $(self.$exact = original.$exact;)*
                $(self.$inside.restore_exact(original.$inside);)*
            }
        }
    };
}

exact_fields!(CodeAction, exact: [edit, data], inside: [command, diagnostics]);
exact_fields!(CodeLens, exact: [], inside: [command]);
exact_fields!(Command, exact: [arguments], inside: []);
exact_fields!(CompletionItem, exact: [text_edit, filter_text], inside: []);
exact_fields!(CompletionList, exact: [], inside: [items]);
exact_fields!(Diagnostic, exact: [], inside: [related_information]);
exact_fields!(DiagnosticRelatedInformation, exact: [location], inside: []);
exact_fields!(DocumentLink, exact: [target], inside: []);
exact_fields!(PublishDiagnosticsParams, exact: [uri], inside: [diagnostics]);
exact_fields!(SymbolInformation, exact: [location], inside: []);
