//! The editor's side of the text: its buffers, its positions, and how it applies a workspace edit.

use std::fs;
use std::ops::Range;

use serde_json::{Value, json};

use super::{Editor, list};

pub struct Buffer {
    pub text: String,
    pub version: u64,
}

impl Editor {
    /// The text in the buffer, or else on disk. Like most editors, this one hides a byte order mark.
    pub fn text(&self, path: &str) -> String {
        let stored = || self.sandbox.read_lossy(path).trim_start_matches('\u{feff}').to_owned();
        self.buffers.get(path).map_or_else(stored, |buffer| buffer.text.clone())
    }

    pub fn open_file(&mut self, path: &str) {
        self.open_text(path, &self.text(path));
    }

    pub fn open_text(&mut self, path: &str, text: &str) {
        let document = json!({ "uri": self.sandbox.uri(path), "languageId": "", "version": 0, "text": text });
        self.buffers.insert(path.into(), Buffer { text: text.into(), version: 0 });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn close(&mut self, path: &str) {
        self.buffers.remove(path);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.sandbox.uri(path) } }));
    }

    pub fn save(&mut self, path: &str) {
        self.sandbox.write(path, self.text(path));
        self.notify("textDocument/didSave", json!({ "textDocument": { "uri": self.sandbox.uri(path) } }));
    }

    pub fn edit(&mut self, path: &str, bytes: Range<usize>, new: &str) {
        let change = json!({ "range": self.range(path, bytes.clone()), "text": new });
        let buffer = self.buffers.get_mut(path).unwrap();
        buffer.text.replace_range(bytes, new);
        buffer.version += 1;
        let document = json!({ "uri": self.sandbox.uri(path), "version": buffer.version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    /// Types `new` over the first `old` of a file, which is opened if need be.
    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        let start = self.go_to(path, old).cursor.1 - 1;
        self.edit(path, start..start + old.len(), new);
        self.cursor.1 = start;
    }

    pub fn range(&self, path: &str, bytes: Range<usize>) -> Value {
        let text = self.text(path);
        json!({ "start": self.position(&text, bytes.start), "end": self.position(&text, bytes.end) })
    }

    pub fn position(&self, text: &str, offset: usize) -> Value {
        position(text, offset, &self.encoding)
    }

    pub fn bytes(&self, text: &str, range: &Value) -> Range<usize> {
        offset(text, &range["start"], &self.encoding)..offset(text, &range["end"], &self.encoding)
    }

    /// Applies a workspace edit, unless it is for another version. Files that are not open change on disk.
    pub fn apply(&mut self, edit: &Value) -> bool {
        for (uri, edits) in edit["changes"].as_object().into_iter().flatten() {
            self.apply_to(&self.sandbox.path_of(uri), list(edits));
        }
        for change in list(&edit["documentChanges"]) {
            let path = |pointer| self.sandbox.path_of(change.pointer(pointer).unwrap().as_str().unwrap());
            match change["kind"].as_str() {
                Some("create") => _ = self.sandbox.write(&path("/uri"), ""),
                Some("rename") => self.rename(&path("/oldUri"), &path("/newUri")),
                Some(other) => panic!("an operation that this editor lacks: {other}"),
                None => {
                    let path = path("/textDocument/uri");
                    if change["textDocument"]["version"].as_u64() != self.buffers.get(&path).map(|at| at.version) {
                        return false;
                    }
                    self.apply_to(&path, list(&change["edits"]));
                }
            }
        }
        true
    }

    pub fn apply_to(&mut self, path: &str, edits: &[Value]) {
        let mut text = self.text(path);
        let edits: Vec<_> =
            edits.iter().map(|at| (self.bytes(&text, &at["range"]), at["newText"].as_str().unwrap())).collect();
        for (bytes, new) in edits.into_iter().rev() {
            text.replace_range(bytes.clone(), new);
            if self.buffers.contains_key(path) {
                self.edit(path, bytes, new);
            } else {
                self.sandbox.write(path, &text);
            }
        }
    }

    fn rename(&mut self, from: &str, to: &str) {
        fs::rename(self.sandbox.path(from), self.sandbox.prepare(to)).unwrap();
        if self.buffers.contains_key(from) {
            self.close(from);
        }
    }
}

fn line_starts(text: &str) -> Vec<usize> {
    let ends = text.match_indices(['\r', '\n']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
    [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect()
}

fn width(text: &str, encoding: &str) -> usize {
    match encoding {
        "utf-8" => text.len(),
        "utf-16" => text.encode_utf16().count(),
        _ => text.chars().count(),
    }
}

pub fn position(text: &str, offset: usize, encoding: &str) -> Value {
    let starts = line_starts(text);
    let line = starts.partition_point(|start| *start <= offset) - 1;
    json!({ "line": line, "character": width(&text[starts[line]..offset], encoding) })
}

pub fn offset(text: &str, position: &Value, encoding: &str) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start = line_starts(text).get(line).copied().unwrap_or(text.len());
    let mut offsets = (start..=text.len()).filter(|at| text.is_char_boundary(*at));
    offsets.find(|at| width(&text[start..*at], encoding) >= column).unwrap_or(text.len())
}
