//! Notifications and requests from the server to the client.

use lsp_types::notification::{LogMessage, Notification, ShowMessage};
use lsp_types::request::{Request, ShowDocument};
use lsp_types::{LogMessageParams, MessageType, ShowDocumentParams, ShowMessageParams, Url};
use serde_json::json;
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::Result;

use super::masking::standard::mask_payload;
use super::{convert, stdio};

/// The connection to the client. It can be used from any thread.
pub struct Client {
    inner: tower_lsp::Client,
    pub runtime: Handle,
}

impl Client {
    pub fn new(inner: tower_lsp::Client) -> Self {
        Self { inner, runtime: Handle::current() }
    }

    /// The message is queued before this returns, so notifications sent under a lock arrive in the order of the
    /// changes.
    pub fn notify<N: Notification>(&self, params: N::Params) {
        let mut message = json!({ "jsonrpc": "2.0", "method": N::METHOD, "params": params });
        mask_payload(N::METHOD, &mut message["params"]);
        stdio::send(&message);
    }

    /// Sends a request and ignores the response.
    pub fn send_request<R: Request<Params: Send + 'static> + 'static>(&self, params: R::Params) {
        let client = self.inner.clone();
        self.runtime.spawn(async move { drop(client.send_request::<R>(params).await) });
    }

    /// Asks the editor to open a file. Helix supports this without announcing it, so the capability is not checked.
    pub fn open(&self, uri: Url) {
        let place = convert::file_path(&uri).map_or_else(|| uri.to_string(), |file| file.display().to_string());
        let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
        let client = Self { inner: self.inner.clone(), runtime: self.runtime.clone() };
        self.runtime.spawn(async move {
            if !client.request::<ShowDocument>(params).await.is_ok_and(|answer| answer.success) {
                client.show(MessageType::INFO, format!("roo-ls cannot open files in this editor; open {place}"));
            }
        });
    }

    pub async fn request<R: Request>(&self, params: R::Params) -> Result<R::Result> {
        self.inner.send_request::<R>(params).await
    }

    pub fn show(&self, typ: MessageType, message: String) {
        self.notify::<ShowMessage>(ShowMessageParams { typ, message });
    }

    pub fn log(&self, message: String) {
        self.notify::<LogMessage>(LogMessageParams { typ: MessageType::WARNING, message });
    }
}
