//! A fake editor, which starts the real server and speaks the protocol with it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::buffers::Buffer;
use super::{Sandbox, list, texts};

pub struct Editor {
    pub process: Child,
    pub sandbox: Sandbox,
    pub buffers: BTreeMap<String, Buffer>,
    /// The latest diagnostics of each file.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// Every message that the server has sent.
    pub received: Vec<Value>,
    /// The encoding of positions that was agreed on.
    pub encoding: String,
    /// The file and the offset of the fixture's `$0`.
    pub cursor: (String, usize),
    /// Whether the editor applies `workspace/applyEdit`.
    pub applies_edits: bool,
    /// The editor's answers to `window/showDocument` and `workspace/configuration`.
    pub shows_documents: bool,
    pub settings: Value,
    inbox: Receiver<Value>,
    last_id: u64,
}

/// The parameters of `initialize` for an editor that can do all that the protocol offers, but no virtual documents.
pub fn initialize_params(sandbox: &Sandbox) -> Value {
    json!({
        "workspaceFolders": [{ "uri": sandbox.uri(""), "name": "workspace" }],
        "capabilities": {
            "workspace": {
                "applyEdit": true,
                "configuration": true,
                "codeLens": { "refreshSupport": true },
                "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create", "rename", "delete"] },
            },
            "textDocument": {
                "hover": { "contentFormat": ["markdown"] },
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
                "codeAction": {
                    "codeActionLiteralSupport": {},
                    "dataSupport": true,
                    "isPreferredSupport": true,
                    "resolveSupport": { "properties": ["edit"] },
                },
                "completion": {
                    "completionItem": { "documentationFormat": ["markdown"] },
                    "completionItemKind": { "valueSet": (1..=25).collect::<Vec<_>>() },
                },
                "publishDiagnostics": { "relatedInformation": true, "tagSupport": { "valueSet": [1, 2] } },
                "rename": { "prepareSupport": true },
            },
        },
    })
}

impl Editor {
    /// Starts in the workspace that `fixture` describes, with the file open that has the `$0`.
    pub fn open(fixture: &str) -> Self {
        Self::open_as(fixture, |_, _| {})
    }

    /// Like [`Self::open`], but `adjust` changes the parameters of `initialize`.
    pub fn open_as(fixture: &str, adjust: impl FnOnce(&mut Value, &Sandbox)) -> Self {
        Self::start(Sandbox::new(fixture), adjust)
    }

    /// Like [`Self::open_as`], but in an existing workspace.
    pub fn start(sandbox: Sandbox, adjust: impl FnOnce(&mut Value, &Sandbox)) -> Self {
        let mut editor = Self::spawn(sandbox);
        let mut params = initialize_params(&editor.sandbox);
        adjust(&mut params, &editor.sandbox);
        editor.encoding =
            editor.request("initialize", params)["capabilities"]["positionEncoding"].as_str().unwrap().into();
        editor.notify("initialized", json!({}));
        if let Some(cursor) = editor.sandbox.cursor.clone() {
            editor.open_file(&cursor.0);
            editor.cursor = cursor;
        }
        editor
    }

    /// Starts the server without sending it anything.
    pub fn spawn(sandbox: Sandbox) -> Self {
        let mut process = sandbox.command(&["--stdio"]).stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (mut output, (sender, inbox)) = (BufReader::new(process.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|at| sender.send(at)));
        Self {
            settings: Value::Null,
            shows_documents: true,
            process,
            sandbox,
            buffers: BTreeMap::new(),
            diagnostics: BTreeMap::new(),
            received: Vec::new(),
            encoding: "utf-16".into(),
            cursor: (String::new(), 0),
            applies_edits: true,
            inbox,
            last_id: 0,
        }
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.process.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Sends a request, and returns its id without waiting.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send_body(
            &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }).to_string(),
        );
        self.last_id
    }

    /// The result of a request, or its error.
    #[track_caller]
    pub fn finish(&mut self, id: u64) -> Result<Value, Value> {
        let reply =
            |editor: &Self| editor.received.iter().rfind(|at| at["id"] == id && at["method"].is_null()).cloned();
        self.until(|editor| reply(editor).is_some());
        let reply = reply(self).unwrap();
        reply.get("error").cloned().map_or(Ok(reply["result"].clone()), Err)
    }

    #[track_caller]
    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.begin(method, params);
        self.finish(id)
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap()
    }

    /// The result of `roo-ls/<name>`, about the workspace unless `params` has a `uri`.
    #[track_caller]
    pub fn view(&mut self, name: &str, params: Value) -> Value {
        self.try_view(name, params).unwrap()
    }

    /// Asserts that `roo-ls/<name>` fails with `cause` in its message.
    #[track_caller]
    pub fn assert_refused(&mut self, name: &str, params: Value, cause: &str) {
        let error = self.try_view(name, params).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }

    #[track_caller]
    fn try_view(&mut self, name: &str, mut params: Value) -> Result<Value, Value> {
        params.as_object_mut().unwrap().entry("uri").or_insert(self.sandbox.uri("").into());
        self.try_request(&format!("roo-ls/{name}"), params)
    }

    /// Handles messages until `holds` is true. It may also look at the disk.
    #[track_caller]
    pub fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        assert!(self.wait(holds), "it did not happen; the diagnostics are {:#}", json!(self.diagnostics));
    }

    pub fn wait(&mut self, holds: impl Fn(&Self) -> bool) -> bool {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !holds(self) && Instant::now() < deadline {
            if let Ok(message) = self.inbox.recv_timeout(Duration::from_millis(20)) {
                self.receive(message);
            }
        }
        holds(self)
    }

    fn receive(&mut self, message: Value) {
        let params = &message["params"];
        let result = match message["method"].as_str() {
            Some("textDocument/publishDiagnostics") => {
                let path = self.sandbox.path_of(params["uri"].as_str().unwrap());
                self.diagnostics.insert(path, list(&params["diagnostics"]).to_vec());
                Value::Null
            }
            Some("workspace/applyEdit") => json!({ "applied": self.applies_edits && self.apply(&params["edit"]) }),
            Some("workspace/configuration") => json!([self.settings]),
            Some("window/showDocument") => json!({ "success": self.shows_documents }),
            _ => Value::Null,
        };
        if message["method"].is_string() && !message["id"].is_null() {
            self.send_body(&json!({ "jsonrpc": "2.0", "id": message["id"], "result": result }).to_string());
        }
        self.received.push(message);
    }

    /// Returns the parameters of each message with this method that the server has sent.
    pub fn messages(&self, method: &str) -> Vec<&Value> {
        self.received.iter().filter(|message| message["method"] == method).map(|message| &message["params"]).collect()
    }

    pub fn codes(&self, path: &str) -> Vec<&str> {
        texts(self.diagnostics.get(path).into_iter().flatten(), "/code")
    }

    /// Waits until the diagnostics of `path` have these codes.
    #[track_caller]
    pub fn expect(&mut self, path: &str, codes: &[&str]) {
        self.until(|editor| editor.diagnostics.contains_key(path) && editor.codes(path) == codes);
    }

    /// Puts the cursor just inside the first `needle` of a file, which is opened if need be.
    pub fn go_to(&mut self, path: &str, needle: &str) -> &mut Self {
        if !self.buffers.contains_key(path) {
            self.open_file(path);
        }
        self.cursor = (path.into(), self.text(path).find(needle).unwrap() + 1);
        self
    }

    /// Returns the parameters of a request at the cursor, merged with `more`.
    pub fn here(&self, more: Value) -> Value {
        let (path, offset) = &self.cursor;
        let at = self.position(&self.text(path), *offset);
        let document = json!({ "uri": self.sandbox.uri(path) });
        let mut params = json!({ "textDocument": document, "position": at, "range": { "start": at, "end": at } });
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        params
    }

    /// Asks `textDocument/<feature>` about the cursor.
    #[track_caller]
    pub fn ask(&mut self, feature: &str, more: Value) -> Value {
        self.request(&format!("textDocument/{feature}"), self.here(more))
    }

    #[track_caller]
    pub fn execute(&mut self, command: &str, argument: Value) -> Result<Value, Value> {
        self.try_request("workspace/executeCommand", json!({ "command": command, "arguments": [argument] }))
    }

    pub fn actions(&mut self) -> Vec<Value> {
        list(&self.ask("codeAction", json!({ "context": { "diagnostics": [] } }))).to_vec()
    }

    /// Runs the code action at the cursor whose title contains `title`.
    #[track_caller]
    pub fn choose(&mut self, title: &str) -> Value {
        let actions = self.actions();
        let found = actions.iter().find(|action| action["title"].as_str().unwrap().contains(title));
        self.run_action(found.unwrap_or_else(|| panic!("no {title:?} in {:?}", texts(&actions, "/title")))).unwrap()
    }

    /// Runs a code action or a code lens, and returns the result of its command.
    pub fn run_action(&mut self, action: &Value) -> Result<Value, Value> {
        let action =
            if action["data"].is_null() { action.clone() } else { self.request("codeAction/resolve", action.clone()) };
        assert!(action["edit"].is_null() || self.apply(&action["edit"]));
        match action["command"]["command"].as_str() {
            Some(command) => self.execute(command, action["command"]["arguments"][0].clone()),
            None => Ok(Value::Null),
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<String> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.first()?.strip_prefix("Content-Length: ").expect("nothing but messages on stdout");
    serde_json::from_reader(Read::take(output, length.parse().unwrap())).ok()
}
