//! A request about one workspace folder.

use lsp_types::Url;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};

use crate::lsp::state::server::Server;
use crate::lsp::state::view::View;

pub struct Request<'a> {
    pub server: &'a Server,
    pub view: &'a View,
    /// The folder, or the file or preview by which the client named it.
    pub uri: Url,
    pub params: Value,
}

impl Request<'_> {
    pub fn params<T: DeserializeOwned>(&self) -> Result<T> {
        parse(&self.params)
    }

    /// Takes in what the request has written, so that the client's next one does not depend on the watcher's speed.
    pub fn reload(&self) {
        self.view.site.disk.forget(crate::tasks::FOLDER);
        self.server.reload(&self.view.site);
    }
}

pub fn parse<T: DeserializeOwned>(params: &Value) -> Result<T> {
    T::deserialize(params).map_err(|cause| Error::invalid_params(format!("bad parameters: {cause}")))
}
