//! The client's capabilities, and those that the server announces in return.

use lsp_types::*;
use serde_json::{Value, json};

use super::protocol;
use crate::text::Unit;

const TAGS: [DiagnosticTag; 2] = [DiagnosticTag::UNNECESSARY, DiagnosticTag::DEPRECATED];

#[derive(Clone, Copy, Debug)]
pub struct ClientCapabilities {
    pub unit: Unit,
    /// The client opens previews and asks for goals itself.
    pub is_interactive: bool,
    /// The client wants `roo-ls/didChange`.
    pub wants_change_notifications: bool,
    /// The user has asked for polling, because file system events do not arrive.
    pub polls: bool,
    /// The client opens only files that it has read from disk.
    pub opens_stored_files: bool,
    pub virtual_documents: bool,
    pub configuration: bool,
    pub apply_edit: bool,
    pub document_changes: bool,
    pub file_operations: bool,
    /// Whether the client creates the folder into which it moves a file.
    pub creates_parent_folders: bool,
    /// Whether the client's buffers move along when it moves their folder.
    pub moves_buffers: bool,
    pub action_literals: bool,
    pub resolves_edits: bool,
    pub preferred_actions: bool,
    pub prepares_rename: bool,
    pub snippets: bool,
    pub insert_modes: bool,
    pub markdown_hovers: bool,
    pub markdown_completions: bool,
    /// Whether the client supports these two kinds, which are not in the protocol's base set.
    pub folder_completions: bool,
    pub event_symbols: bool,
    pub symbol_trees: bool,
    related_information: bool,
    /// Whether the client supports each of [`TAGS`].
    tags: [bool; 2],
    pub refreshes_lenses: bool,
    pub refreshes_hints: bool,
}

impl ClientCapabilities {
    /// Reads the parameters of `initialize`. They are JSON because `lsp_types` lacks some of the capabilities.
    pub fn of(params: &Value) -> Self {
        let find = |pointer: &str| params["capabilities"].pointer(pointer).filter(|value| !value.is_null());
        let is_on = |pointer| find(pointer).is_some_and(|value| *value != false);
        let items = |pointer| find(pointer).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        let lists = |pointer, wanted| items(pointer).any(|item| item == wanted);
        let has =
            |pointer, kind: Value| find(pointer).and_then(Value::as_array).is_some_and(|kinds| kinds.contains(&kind));
        let options = super::config::section(&params["initializationOptions"]);
        let unit = items("/general/positionEncodings").find_map(|encoding| match encoding {
            "utf-8" => Some(Unit::Utf8),
            "utf-16" => Some(Unit::Utf16),
            "utf-32" => Some(Unit::Char),
            _ => None,
        });
        let file_operations =
            ["create", "rename"].into_iter().all(|kind| lists("/workspace/workspaceEdit/resourceOperations", kind));
        Self {
            unit: unit.unwrap_or(Unit::Utf16),
            is_interactive: options["interactive"] == true,
            wants_change_notifications: options["notifyChanges"] == true,
            polls: options["poll"] == true,
            opens_stored_files: options["opensStoredFiles"] == true,
            virtual_documents: is_on("/workspace/textDocumentContent") || options["interactive"] == true,
            configuration: is_on("/workspace/configuration"),
            apply_edit: is_on("/workspace/applyEdit"),
            // Neovim supports `documentChanges` without announcing it.
            document_changes: file_operations || is_on("/workspace/workspaceEdit/documentChanges"),
            file_operations,
            creates_parent_folders: params["clientInfo"]["name"] != "helix",
            moves_buffers: params["clientInfo"]["name"] != "helix",
            action_literals: is_on("/textDocument/codeAction/codeActionLiteralSupport"),
            resolves_edits: is_on("/textDocument/codeAction/dataSupport")
                && lists("/textDocument/codeAction/resolveSupport/properties", "edit"),
            preferred_actions: is_on("/textDocument/codeAction/isPreferredSupport"),
            prepares_rename: is_on("/textDocument/rename/prepareSupport"),
            snippets: is_on("/textDocument/completion/completionItem/snippetSupport"),
            insert_modes: is_on("/textDocument/completion/completionItem/insertTextModeSupport"),
            markdown_hovers: lists("/textDocument/hover/contentFormat", "markdown"),
            markdown_completions: lists("/textDocument/completion/completionItem/documentationFormat", "markdown"),
            folder_completions: has(
                "/textDocument/completion/completionItemKind/valueSet",
                json!(CompletionItemKind::FOLDER),
            ),
            event_symbols: [
                "/textDocument/documentSymbol/symbolKind/valueSet",
                "/workspace/symbol/symbolKind/valueSet",
            ]
            .into_iter()
            .all(|kinds| has(kinds, json!(SymbolKind::EVENT))),
            symbol_trees: is_on("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            related_information: is_on("/textDocument/publishDiagnostics/relatedInformation"),
            tags: TAGS.map(|tag| has("/textDocument/publishDiagnostics/tagSupport/valueSet", json!(tag))),
            refreshes_lenses: is_on("/workspace/codeLens/refreshSupport"),
            refreshes_hints: is_on("/workspace/inlayHint/refreshSupport"),
        }
    }

    /// Removes the parts of `diagnostic` that the client does not support.
    pub fn strip_unsupported(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if !self.related_information {
            diagnostic.related_information = None;
        }
        let is_supported = |tag| TAGS.iter().zip(self.tags).any(|(known, is_on)| is_on && known == tag);
        if !diagnostic.tags.iter().flatten().all(is_supported) {
            diagnostic.tags = None;
        }
        diagnostic
    }

    pub fn server_capabilities(&self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
        let pattern = FileOperationPattern { glob: "**".into(), ..Default::default() };
        let filters = vec![FileOperationFilter { scheme: Some("file".into()), pattern }];
        let will_rename = Some(FileOperationRegistrationOptions { filters });
        let moves = WorkspaceFileOperationsServerCapabilities { will_rename, ..Default::default() };
        let kinds = ["quickfix", "refactor", "refactor.enqueue", "refactor.move", "source", "source.fixAll"]
            .map(CodeActionKind::new);
        let actions = CodeActionOptions {
            code_action_kinds: Some(kinds.into()),
            resolve_provider: Some(true),
            ..Default::default()
        };
        let rename = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
        ServerCapabilities {
            position_encoding: Some(match self.unit {
                Unit::Utf8 => PositionEncodingKind::UTF8,
                Unit::Utf16 => PositionEncodingKind::UTF16,
                Unit::Char => PositionEncodingKind::UTF32,
            }),
            text_document_sync: Some(sync.into()),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                file_operations: Some(moves),
            }),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(["\"", "[", "(", "/"].map(String::from).into()),
                ..Default::default()
            }),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            rename_provider: Some(if self.prepares_rename { OneOf::Right(rename) } else { OneOf::Left(true) }),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            inlay_hint_provider: Some(OneOf::Left(true)),
            document_link_provider: Some(DocumentLinkOptions {
                resolve_provider: None,
                work_done_progress_options: Default::default(),
            }),
            code_action_provider: Some(if self.action_literals { actions.into() } else { true.into() }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: protocol::COMMANDS.map(String::from).into(),
                ..Default::default()
            }),
            ..Default::default()
        }
    }
}
