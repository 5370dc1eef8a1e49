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
    /// The folder, or the file or preview by which the client named it.
    pub uri: Url,
    pub params: &'a Value,
}

impl Request<'_> {
    pub fn params<T: DeserializeOwned>(&self) -> Result<T> {
        parse(self.params)
    }

    /// The folder as the editor has it, and as it is on disk at this moment.
    pub fn saved(&self) -> Result<(Arc<View>, Workspace)> {
        let site = &self.view.site;
        let view = self.server.reload(site).ok_or_else(Error::content_modified)?;
        let stored = self.server.state().folder(site).ok_or_else(Error::content_modified)?.stored.clone();
        let saved = view.checked.with_snapshot(stored.confined.clone());
        Ok((view, saved))
    }

    /// Writes what `propose` makes of the files on disk, unless that would change a file with unsaved text.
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
        let written = view.site.root.apply(&proposal.plan);
        self.reload();
        written.map(|_| proposal).map_err(failure)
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

    /// Takes in what the request has written, so that the client's next one does not depend on the watcher's speed.
    pub fn reload(&self) {
        self.view.site.disk.forget(crate::tasks::FOLDER);
        self.server.reload(&self.view.site);
    }
}

pub fn parse<T: DeserializeOwned>(params: &Value) -> Result<T> {
    T::deserialize(params).map_err(|cause| Error::invalid_params(format!("bad parameters: {cause}")))
}
