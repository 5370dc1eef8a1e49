//! A request about one workspace folder.

use std::sync::Arc;

use lsp_types::{MessageType, Url};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};

use crate::edits::Proposal;
use crate::lsp::convert::failure;
use crate::lsp::state::server::Server;
use crate::lsp::state::view::View;
use crate::workspace::Workspace;

pub struct Request<'a> {
    pub server: &'a Server,
    pub view: &'a View,
    /// The URI by which the client named the folder. It may be a file or a preview in that folder.
    pub uri: Url,
    pub params: &'a Value,
}

impl Request<'_> {
    pub fn params<T: DeserializeOwned>(&self) -> Result<T> {
        parse(self.params)
    }

    /// Reloads the folder. Returns the view with the unsaved text, and the workspace as it is on disk.
    pub fn saved(&self) -> Result<(Arc<View>, Workspace)> {
        self.server.reload_saved(&self.view.handle).ok_or_else(Error::content_modified)
    }

    /// Calls `propose` with the files on disk and writes its result, unless that would change a file with unsaved text.
    pub fn write(&self, propose: impl FnOnce(&Workspace) -> Result<Proposal>) -> Result<Proposal> {
        let (view, saved) = self.saved()?;
        let proposal = propose(&saved)?;
        let is_unsaved = |path: &&String| {
            let [typed, saved] = [&view.checked.snapshot, &saved.snapshot].map(|files| files.content(path));
            typed.map(|content| content.bytes()) != saved.map(|content| content.bytes())
        };
        if let Some(path) = proposal.plan.files.keys().find(is_unsaved) {
            return Err(failure(format!("{path} has unsaved changes; save it first")));
        }
        let written = view.handle.root.apply(&proposal.plan);
        self.reload();
        written.map_err(failure)?;
        Ok(proposal)
    }

    /// Opens `file` and shows `remarks`. An interactive client does both itself, from the reply.
    pub fn show_result(&self, file: Option<&Url>, remarks: &[String]) {
        if self.server.capabilities().is_interactive {
            return;
        }
        if let Some(file) = file {
            self.server.client.open(file.clone());
        }
        if !remarks.is_empty() {
            self.server.client.show(MessageType::INFO, remarks.join("; "));
        }
    }

    /// Reloads the folder after a write, so that the client's next request does not have to wait for the watcher.
    pub fn reload(&self) {
        self.view.handle.disk.forget(crate::tasks::FOLDER);
        self.server.reload(&self.view.handle);
    }
}

pub fn parse<T: DeserializeOwned>(params: &Value) -> Result<T> {
    T::deserialize(params).map_err(|cause| Error::invalid_params(format!("bad parameters: {cause}")))
}
