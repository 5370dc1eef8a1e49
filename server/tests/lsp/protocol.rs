//! The connection: how it starts, what it survives, and how it ends.

use serde_json::{Value, json};

use super::{REVIEW, TEAM};
use crate::common::{EMPTY, Editor, Sandbox, initialize_params};

#[test]
fn bad_messages_leave_it_running() {
    let mut editor = Editor::open(REVIEW);
    editor.send_bytes(b"hello\r\n\r\nContent-Length: many\r\n\r\n");
    for body in ["{", "[1]", "", r#"{"id": 900, "method": 5}"#, r#"{"jsonrpc": "2.0", "id": 901, "result": 1}"#] {
        editor.send_body(body);
    }
    editor.notify("textDocument/didChange", json!({ "textDocument": 3 }));
    assert_eq!(editor.finish(900).unwrap_err()["code"], -32600);
    editor.notify("$/nothing", json!({}));
    let unknown = ["nothing", "roo-ls/nothing", "$/nothing"].map(|method| (method, -32601));
    for (method, code) in unknown.into_iter().chain([("textDocument/hover", -32602)]) {
        assert_eq!(editor.try_request(method, json!({})).unwrap_err()["code"], code, "{method}");
    }
    editor.replace(".roomodes", "read", "raed");
    editor.expect(".roomodes", &["invalid-group"]);
}

#[test]
fn half_an_emoji_keeps_later_edits_in_place() {
    let mut editor = Editor::open("@@ .roo/rules/a.md\n$0");
    let uri = editor.sandbox.uri(".roo/rules/a.md");
    let at = json!({ "line": 0, "character": 2 });
    let changes = json!([{ "text": "aHALFc" }, { "range": { "start": at, "end": at }, "text": "b" }]);
    let params = json!({ "textDocument": { "uri": uri, "version": 1 }, "contentChanges": changes });
    editor.send_body(
        &json!({ "method": "textDocument/didChange", "params": params }).to_string().replace("HALF", r"\ud83d"),
    );
    assert!(editor.execute("roo-ls.preview", json!({})).unwrap()["text"].as_str().unwrap().contains("a\u{fffd}bc"));
}

#[test]
fn a_client_need_not_wait_for_its_answers() {
    let mut editor = Editor::spawn(Sandbox::new(REVIEW));
    editor.begin("initialize", initialize_params(&editor.sandbox));
    editor.notify("initialized", Value::Null);
    editor.go_to(".roomodes", "review");
    let hover = editor.begin("textDocument/hover", editor.here(json!({})));
    let shutdown = editor.begin("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert!(editor.finish(hover).unwrap().is_object());
    assert_eq!(editor.finish(shutdown), Ok(Value::Null));
    assert_eq!(editor.process.wait().unwrap().code(), Some(0));
}

#[test]
fn exit_without_shutdown_is_a_failure() {
    let mut editor = Editor::open(EMPTY);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.process.wait().unwrap().code(), Some(1));
}

#[test]
fn it_ends_with_its_input_even_while_it_waits_for_the_client() {
    let mut editor = Editor::open(EMPTY);
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": null }));
    drop(editor.process.stdin.take());
    assert_eq!(editor.process.wait().unwrap().code(), Some(0));
}

#[test]
fn a_slow_request_holds_nothing_up_and_can_be_cancelled() {
    let slow = REVIEW.replace("[read]", "[[edit, {fileRegex: '$0(a+)+$'}]]");
    let mut editor = Editor::open(&format!("{slow}@@ {}.md", "a".repeat(60)));
    let [cancelled, patient] = [(); 2].map(|()| editor.begin("textDocument/hover", editor.here(json!({}))));
    editor.notify("$/cancelRequest", json!({ "id": cancelled }));
    editor.replace(".roomodes", "review", "re view");
    assert_eq!(editor.finish(cancelled).unwrap_err()["code"], -32800);
    editor.until(|editor| editor.codes(".roomodes").contains(&"invalid-slug"));
    assert!(!editor.received.iter().any(|message| message["id"] == patient && message["method"].is_null()));
    assert!(editor.finish(patient).unwrap().to_string().contains("matching takes too long"));
}

#[test]
fn no_position_in_any_file_fails_a_request() {
    let mut editor = Editor::open(&format!("{}@@ .roo/rules-dev/é.md\n\u{feff}- [ ] 🔍\r\n\r[a](", TEAM));
    let before = editor.sandbox.contents();
    let mut random = fastrand::Rng::with_seed(1);
    for path in editor.sandbox.files().into_iter().chain(["gone.md".into()]) {
        editor.open_file(&path);
        editor.cursor = (path, 0);
        for _ in 0..6 {
            let at = json!({ "line": random.usize(..4), "character": random.usize(..90) });
            let context = json!({ "diagnostics": [], "includeDeclaration": true, "triggerKind": 1 });
            let range = json!({ "start": at, "end": { "line": 1, "character": 0 } });
            let more = json!({ "position": at, "range": range, "context": context });
            for feature in [
                "hover",
                "completion",
                "definition",
                "references",
                "codeAction",
                "inlayHint",
                "codeLens",
                "documentLink",
            ] {
                editor.ask(feature, more.clone());
            }
        }
    }
    assert_eq!(editor.sandbox.contents(), before, "nothing is written unless that is asked for");
}
