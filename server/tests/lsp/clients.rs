//! Clients that can do less than the usual editors.

use serde_json::json;

use crate::common::*;

const MODES: &str = "@@ .roomodes
customModes:
  - { slug: a, name: A, $0roleDefinition: R., whenToUse: W., groups: [Read, browser] }
  - { slug: a, name: B, roleDefinition: R., whenToUse: V., groups: [] }
";

#[test]
fn a_client_gets_nothing_that_it_has_not_declared() {
    let mut editor = Editor::open_as(MODES, |params, _| params["capabilities"] = json!({}));
    editor.until(|editor| editor.codes(".roomodes").contains(&"duplicate-slug"));
    let hover = editor.ask("hover", json!({}))["contents"].clone();
    assert!(hover["kind"] == "plaintext" && !hover["value"].as_str().unwrap().contains("**"), "{hover}");

    editor.go_to(".roomodes", "Read");
    let actions = editor.actions();
    assert!(actions.iter().all(|action| action["command"].is_string()), "{actions:?}");
    editor.execute(actions[0]["command"].as_str().unwrap(), actions[0]["arguments"][0].clone()).unwrap();
    assert!(editor.sandbox.read(".roomodes").contains("[read, browser]"));

    let sent = json!(editor.received).to_string();
    for key in ["relatedInformation", "tags", "prepareProvider", "codeActionKinds", "workspace/configuration"] {
        assert!(!sent.contains(&format!("\"{key}\"")), "{key}");
    }
}

#[test]
fn the_settings_are_asked_for_at_the_start() {
    let mut editor = Editor::open(EMPTY);
    editor.settings = json!({ "preview": { "language": "ja" } });
    until(|| editor.execute("roo-ls.preview", json!("code")).unwrap()["text"].as_str().unwrap().contains("日本語"));
}

#[test]
fn an_editor_that_opens_no_documents_is_shown_the_path() {
    let mut editor = Editor::open(EMPTY);
    editor.shows_documents = false;
    let uri = editor.execute("roo-ls.preview", json!("code")).unwrap()["uri"].as_str().unwrap().to_owned();
    editor.until(|editor| !editor.messages("window/showMessage").is_empty());
    let message = editor.messages("window/showMessage")[0]["message"].as_str().unwrap();
    assert!(message.ends_with(uri.rsplit('/').next().unwrap()), "{message}");
}

#[test]
fn the_server_ends_with_its_input_although_nobody_reads() {
    use std::io::Write;
    use std::process::Stdio;

    let sandbox = Sandbox::new(&format!("@@ .roorules\n{}", "A rule.\n".repeat(50_000)));
    let mut server = sandbox.command(&["--stdio"]).stdin(Stdio::piped()).spawn().unwrap();
    let preview = json!({ "command": "roo-ls.preview", "arguments": ["code"] });
    let mut input = server.stdin.take().unwrap();
    for message in [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": initialize_params(&sandbox) }),
        json!({ "jsonrpc": "2.0", "method": "initialized", "params": {} }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "workspace/executeCommand", "params": preview }),
    ] {
        write!(input, "Content-Length: {}\r\n\r\n{message}", message.to_string().len()).unwrap();
    }
    drop(input);
    until(|| server.try_wait().unwrap().is_some());
    assert!(server.wait().unwrap().success());
}
