//! A client that asks one thing at a time, and ignores what the server says unasked.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use url::Url;

use crate::sandbox::Sandbox;

pub struct Client<'a> {
    sandbox: &'a Sandbox,
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl<'a> Client<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        let mut command = sandbox.command(&["--stdio"]);
        command.env_remove("XDG_CONFIG_HOME").env_remove("ROO_LS_GLOBAL_MODES");
        let mut process = command.stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let mut client = Self { sandbox, replies: BufReader::new(process.stdout.take().unwrap()), process };
        let edits = json!({ "workspace": { "workspaceEdit": { "resourceOperations": ["create", "rename"] } } });
        client.call("initialize", json!({ "rootUri": client.uri(""), "capabilities": edits })).unwrap();
        client.send(json!({ "method": "initialized", "params": {} }));
        client
    }

    pub fn uri(&self, path: &str) -> String {
        Url::from_file_path(self.sandbox.path(path)).unwrap().as_str().trim_end_matches('/').to_owned()
    }

    /// Opens a file with text that is not saved.
    pub fn open(&mut self, path: &str, text: &str) {
        let document = json!({ "uri": self.uri(path), "languageId": "", "version": 1, "text": text });
        self.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
    }

    /// The result of `roo-ls/<name>`, about the workspace unless `params` has a `uri`.
    #[track_caller]
    pub fn ask(&mut self, name: &str, params: Value) -> Value {
        self.attempt(name, params).unwrap()
    }

    #[track_caller]
    pub fn is_refused(&mut self, name: &str, params: Value, cause: &str) {
        let message = self.attempt(name, params).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }

    fn attempt(&mut self, name: &str, mut params: Value) -> Result<Value, String> {
        params.as_object_mut().unwrap().entry("uri").or_insert(self.uri("").into());
        self.call(&format!("roo-ls/{name}"), params)
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        let reply = std::iter::repeat_with(|| self.receive()).find(|message| message["method"].is_null()).unwrap();
        reply["error"]["message"].as_str().map_or(Ok(reply["result"].clone()), |message| Err(message.to_owned()))
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        write!(self.process.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let headers = (&mut self.replies).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let length = headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last();
        serde_json::from_reader((&mut self.replies).take(length.expect("the server has ended"))).unwrap()
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
