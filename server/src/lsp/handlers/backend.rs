//! Dispatches each method of the protocol to its handler.
//!
//! A notification takes effect, and a request gets its view, before the first `await`. That keeps them in order.

use std::path::Path;
use std::sync::{Arc, Mutex};

use lsp_types::request::WorkspaceConfiguration;
use lsp_types::*;
use serde_json::Value;
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::Result;

use super::file::{File, with_file};
use super::pool::on_pool;
use super::{actions, annotations, commands, completion, extensions, navigation, open_queue, preview, rename};
use crate::io::{Root, lock, nested};
use crate::lsp::capabilities::ClientCapabilities;
use crate::lsp::client::Client;
use crate::lsp::state::handle::{self, FolderHandle};
use crate::lsp::state::server::Server;
use crate::lsp::{config, convert, worker};

pub struct Backend {
    pub server: Arc<Server>,
    /// The parameters of `initialize`, as sent.
    pub initialize_params: Arc<Mutex<Value>>,
}

impl Backend {
    pub fn new(client: tower_lsp::Client) -> Self {
        Self { server: Server::new(Client::new(client)), initialize_params: Default::default() }
    }

    pub async fn text_document_content(&self, params: TextDocumentIdentifier) -> Result<Value> {
        preview::content(&self.server, params.uri).await
    }

    pub async fn extension(&self, (method, params): (String, Value)) -> Result<Value> {
        let (server, folders) = (self.server.clone(), self.server.views());
        on_pool(move |_| extensions::answer(&server, &folders, &method, params)).await
    }

    async fn ask_for_settings(&self) {
        let items = vec![ConfigurationItem { scope_uri: None, section: Some(config::SECTION.into()) }];
        let answer = self.server.client.request::<WorkspaceConfiguration>(ConfigurationParams { items }).await;
        if let Ok([settings, ..]) = answer.as_deref() {
            self.server.configure(settings);
        }
    }

    /// Neovim and Helix treat any folder with a `.roo` as a workspace, even one whose rules belong to a parent.
    fn add_folder(&self, uri: Url) -> Option<Arc<FolderHandle>> {
        let parent = if self.server.capabilities().is_interactive { None } else { enclosing_workspace(&uri) };
        self.server.add_folder(parent.unwrap_or(uri), false)
    }

    fn start_workers(&self, handles: impl IntoIterator<Item = Arc<FolderHandle>>) {
        handles.into_iter().for_each(|handle| worker::start(self.server.clone(), handle));
    }
}

/// Returns the workspace that the folder `uri` is only a part of, if there is one.
fn enclosing_workspace(uri: &Url) -> Option<Url> {
    let given = convert::file_path(uri)?;
    let root = Root::at(&given).ok()?;
    let whole = nested::whole(root.clone());
    if whole == root { None } else { Url::from_file_path(handle::path_as_given(&whole, &given)).ok() }
}

/// Returns the folders from `workspaceFolders`, `rootUri` or `rootPath`, whichever the client has set.
fn initial_folders(initialize_params: &Value) -> Vec<Url> {
    let uri = |value: &Value| Url::parse(value.as_str()?).ok();
    let listed = initialize_params["workspaceFolders"].as_array().into_iter().flatten();
    let folders: Vec<Url> = listed.filter_map(|folder| uri(&folder["uri"])).collect();
    // Outside a repository Helix sends only `rootPath`, which is then just the current folder.
    let by_path = || {
        let given = Path::new(initialize_params["rootPath"].as_str()?);
        let root = Root::find(given).ok()?;
        Url::from_file_path(handle::path_as_given(&root, given)).ok()
    };
    if folders.is_empty() { uri(&initialize_params["rootUri"]).or_else(by_path).into_iter().collect() } else { folders }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
        let capabilities =
            self.server.capabilities.get_or_init(|| ClientCapabilities::of(&lock(&self.initialize_params)));
        let info = ServerInfo { name: env!("CARGO_PKG_NAME").into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities: capabilities.server_capabilities(), server_info: Some(info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        let initialize_params = lock(&self.initialize_params).take();
        self.server.configure(&initialize_params["initializationOptions"]);
        self.start_workers(initial_folders(&initialize_params).into_iter().filter_map(|uri| self.add_folder(uri)));
        if self.server.capabilities().configuration {
            self.ask_for_settings().await;
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.server.shut_down();
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if !params.settings.is_null() || !self.server.capabilities().configuration {
            return self.server.configure(&params.settings);
        }
        self.ask_for_settings().await;
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let removed: Vec<_> = params.event.removed.iter().filter_map(|at| convert::file_path(&at.uri)).collect();
        self.server.remove_folders(|folder, _| removed.contains(&folder.handle.path));
        self.start_workers(params.event.added.into_iter().filter_map(|at| self.add_folder(at.uri)));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let files = params.changes.iter().filter_map(|change| convert::file_path(&change.uri));
        files.for_each(|file| self.server.state().report_change(&file));
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.start_workers(self.server.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.server.edit(params);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        if let Some((handle, pending)) = self.server.save(&params.text_document.uri) {
            let server = self.server.clone();
            tokio::task::spawn_blocking(move || open_queue::restore(&server, &handle, &pending));
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.server.close(&params.text_document.uri);
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        with_file(&self.server, &text_document.uri, move |file| Ok(navigation::definition(file, position))).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let answer = move |file: &File| Ok(navigation::references(file, position, params.context.include_declaration));
        with_file(&self.server, &text_document.uri, answer).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        with_file(&self.server, &text_document.uri, move |file| Ok(completion::list(file, position))).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        with_file(&self.server, &text_document.uri, move |file| Ok(annotations::hover(file, position))).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        with_file(&self.server, &params.text_document.uri, |file| Ok(annotations::lenses(file))).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let InlayHintParams { text_document, range, .. } = params;
        with_file(&self.server, &text_document.uri, move |file| Ok(annotations::hints(file, range))).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        let TextDocumentPositionParams { text_document, position } = params;
        with_file(&self.server, &text_document.uri, move |file| rename::prepare(file, position)).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let answer = move |file: &File| rename::rename(file, position, &params.new_name);
        with_file(&self.server, &text_document.uri, answer).await
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        let (folders, client) = (self.server.views(), self.server.capabilities());
        on_pool(move |_| Ok(navigation::follow_moves(&folders, &client, &params.files))).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        with_file(&self.server, &params.text_document.uri, |file| Ok(navigation::outline(file))).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        let (folders, client) = (self.server.views(), self.server.capabilities());
        let found = move || folders.iter().flat_map(|view| navigation::search(view, &client, &params.query)).collect();
        on_pool(move |_| Ok(Some(found()))).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        with_file(&self.server, &params.text_document.uri, |file| Ok(navigation::links(file))).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let CodeActionParams { text_document, range, context, .. } = params;
        with_file(&self.server, &text_document.uri, move |file| Ok(actions::list(file, range, &context))).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        actions::resolve(&self.server, action).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(&self.server, params).await
    }
}
