//! Resolves the file that a request refers to.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use lsp_types::{Position, Range, Url};
use tower_lsp::jsonrpc::Result;

use super::pool::on_pool;
use crate::io::lock;
use crate::lsp::capabilities::ClientCapabilities;
use crate::lsp::convert;
use crate::lsp::state::buffer::Buffer;
use crate::lsp::state::server::Server;
use crate::lsp::state::view::View;
use crate::snapshot::{Content, Role};
use crate::tasks;
use crate::text::Span;
use crate::workspace::Document;

/// The file that a request refers to, as it was when the request arrived.
pub struct File<'a> {
    pub view: &'a View,
    pub capabilities: ClientCapabilities,
    pub uri: Url,
    pub path: String,
    pub kind: Kind,
    /// The text that the request's positions refer to.
    pub content: Arc<Content>,
    pub is_cancelled: &'a AtomicBool,
}

pub enum Kind {
    Document(Document),
    /// The preview with this name.
    Preview(String),
    Other,
}

impl File<'_> {
    pub fn document(&self) -> Option<&Document> {
        match &self.kind {
            Kind::Document(document) => Some(document),
            _ => None,
        }
    }

    pub fn offset(&self, position: Position) -> usize {
        convert::offset(&self.content, position, self.view.unit)
    }

    pub fn range(&self, span: Span) -> Range {
        convert::range(&self.content, span, self.view.unit)
    }
}

/// Answers a request about `uri` on the thread pool. The answer is `None` for a file outside every workspace.
pub async fn with_file<T: Send + 'static>(
    server: &Server,
    uri: &Url,
    answer: impl FnOnce(&File) -> Result<Option<T>> + Send + 'static,
) -> Result<Option<T>> {
    let Some(source) = FileSource::find(server, uri) else { return Ok(None) };
    let (capabilities, uri) = (server.capabilities(), uri.clone());
    on_pool(move |is_cancelled| {
        let (view, (kind, content)) = (&*source.view, source.read());
        answer(&File { view, capabilities, uri, path: source.path.clone(), kind, content, is_cancelled })
    })
    .await
}

/// The parts of the state that are needed to build a [`File`] without holding the lock.
struct FileSource {
    view: Arc<View>,
    path: String,
    preview: Option<String>,
    buffer: Option<Buffer>,
}

impl FileSource {
    fn find(server: &Server, uri: &Url) -> Option<Self> {
        let preview = lock(&server.previews).identify(uri);
        let state = server.state();
        if let Some(key) = preview {
            let view = state.folder_of(&key.folder)?.view.clone();
            return Some(Self { view, path: String::new(), preview: Some(key.name), buffer: None });
        }
        let file = convert::file_path(uri)?;
        let view = state.folder_of(&file)?.view.clone();
        Some(Self { path: view.path_of(&file), view, preview: None, buffer: state.buffers.get(&file).cloned() })
    }

    fn read(&self) -> (Kind, Arc<Content>) {
        let workspace = &self.view.shown;
        if let Some(name) = &self.preview {
            let text = crate::ide::preview::text_or_error(workspace, name);
            return (Kind::Preview(name.clone()), Content::from_editor(text));
        }
        if let Some(document) = self.view.document(&self.path) {
            let content = document.content.clone();
            return (Kind::Document(document), content);
        }
        let listed = workspace.snapshot.content(&self.path).cloned();
        let content = listed.or_else(|| Some(self.buffer.as_ref()?.content(None)));
        let content = content.or_else(|| workspace.probe.source(&self.path).map(Content::new)).unwrap_or_default();
        // The workspace streams the log instead of keeping it as a document, so one is built here.
        let (path, target) = (self.path.clone(), workspace.target());
        let log = || Document { path, role: Role::Log, mode: None, content: content.clone(), target };
        (if self.path == tasks::LOG { Kind::Document(log()) } else { Kind::Other }, content)
    }
}
