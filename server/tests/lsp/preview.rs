//! The live preview, as a file and as a virtual document.

use serde_json::{Value, json};

use super::REVIEW;
use crate::common::{Editor, Ran, list, until};

const RULE: &str = ".roo/rules-review/tone.md";
const REFRESH: &str = "workspace/textDocumentContent/refresh";

fn fixture() -> String {
    format!(
        "{REVIEW}    customInstructions: Be fair.\n@@ {RULE}\n\nBe brief.\nBe kind.\n\
         @@ ../home/.roo/rules/mine.md\nUse tabs."
    )
}

fn interactive(preview: Value) -> Editor {
    Editor::open_as(&fixture(), |params, _| {
        params["initializationOptions"] = json!({ "interactive": true, "preview": preview })
    })
}

fn content(editor: &mut Editor, uri: &Value) -> String {
    editor.request("workspace/textDocumentContent", json!({ "uri": uri }))["text"].as_str().unwrap().to_owned()
}

#[test]
fn the_file_follows_edits_and_the_disk_and_goes_with_the_server() {
    let mut editor = Editor::open(&fixture());
    let shown = editor.execute("roo-ls.preview", json!("review")).unwrap();
    let file = editor.sandbox.path_of(shown["uri"].as_str().unwrap());
    assert_eq!(editor.sandbox.read(&file), editor.sandbox.run(&["preview", "review"]).exits(0).out);
    assert!(file.starts_with("../tmp/") && editor.sandbox.path(&file).metadata().unwrap().permissions().readonly());
    editor.until(|editor| editor.messages("window/showDocument").iter().any(|params| params["uri"] == shown["uri"]));

    editor.replace(RULE, "brief", "terse");
    editor.until(|editor| editor.sandbox.read_lossy(&file).contains("Be terse."));
    editor.sandbox.write("../home/.roo/rules/mine.md", "Use spaces.");
    editor.until(|editor| editor.sandbox.read_lossy(&file).contains("Use spaces."));
    editor.request("shutdown", Value::Null);
    assert_eq!(editor.sandbox.path("../tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn a_virtual_document_is_refreshed_as_you_type() {
    let mut editor = interactive(Value::Null);
    let uri = editor.execute("roo-ls.preview", json!({ "mode": "review" })).unwrap()["uri"].clone();
    assert_eq!(uri, editor.sandbox.uri("review.md").replace("file://", "roo-preview:"));
    assert_eq!(content(&mut editor, &uri), editor.sandbox.run(&["preview", "review"]).exits(0).out);

    editor.replace(RULE, "brief", "terse");
    editor.until(|editor| editor.messages(REFRESH).iter().any(|params| params["uri"] == uri));
    assert!(content(&mut editor, &uri).contains("Be terse."));
    editor.replace(".roomodes", "[read]", "[read");
    assert!(content(&mut editor, &uri).contains("because Roo refuses .roomodes"));
    assert_eq!(editor.messages("window/showDocument"), [] as [&Value; 0]);

    let unknown = json!({ "uri": uri.as_str().unwrap().replace("review.md", "x.md") });
    let error = editor.try_request("workspace/textDocumentContent", unknown).unwrap_err();
    assert!(error.to_string().contains("there is no mode `x`"));
}

#[test]
fn each_section_leads_to_its_source() {
    let mut editor = interactive(json!({ "home": false }));
    let uri = editor.execute("roo-ls.preview", json!("review")).unwrap()["uri"].clone();
    let (text, document) = (content(&mut editor, &uri), json!({ "uri": uri }));
    let links = editor.request("textDocument/documentLink", json!({ "textDocument": document }));
    let links = list(&links)
        .iter()
        .map(|at| (text[editor.bytes(&text, &at["range"])].replace('\\', "/"), at["target"].clone()));
    let field = ("Mode-specific Instructions".into(), json!(editor.sandbox.uri(".roomodes") + "#L7"));
    assert_eq!(links.collect::<Vec<_>>(), [field, (RULE.into(), json!(editor.sandbox.uri(RULE)))]);

    for (needle, path, line) in [("tone.md", RULE, 0), ("kind", RULE, 2), ("fair", ".roomodes", 6)] {
        let position = editor.position(&text, text.find(needle).unwrap());
        let found =
            editor.request("textDocument/definition", json!({ "textDocument": document, "position": position }));
        assert_eq!(
            (&found[0]["uri"], &found[0]["range"]["start"]["line"]),
            (&json!(editor.sandbox.uri(path)), &json!(line))
        );
    }
}

#[test]
fn the_clients_options_shape_the_preview_and_not_the_diagnostics() {
    let mut editor = interactive(json!({ "language": "de", "globalInstructions": "Smile.", "home": false }));
    let text =
        |editor: &mut Editor| editor.execute("roo-ls.preview", json!({ "mode": "code" })).unwrap()["text"].clone();
    let flags = ["preview", "code", "--language", "de", "--global-instructions", "Smile.", "--no-home"];
    assert_eq!(text(&mut editor), editor.sandbox.run(&flags).exits(0).out);

    editor.sandbox.write("web/.roo/rules/a.md", "Use insert_content.");
    editor.sandbox.write("AGENTS.md", "Use browser_action.");
    let settings = json!({ "roo-ls": { "preview": { "subfolderRules": true, "agentRules": false } } });
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    assert_eq!(
        text(&mut editor),
        editor.sandbox.run(&["preview", "code", "--subfolder-rules", "--no-agent-rules"]).exits(0).out
    );
    editor.expect("AGENTS.md", &["removed-tool"]);
    // The response arrives after everything else that the same pass has published.
    let uri = editor.execute("roo-ls.preview", json!("code")).unwrap()["uri"].clone();
    assert_eq!(editor.codes("web/.roo/rules/a.md"), [] as [&str; 0]);

    editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "preview": { "home": "no" } } }));
    editor.until(|editor| !editor.messages("window/showMessage").is_empty());
    editor.settings = json!({ "preview": { "language": "ja" } });
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": null }));
    until(|| content(&mut editor, &uri).contains("日本語"));
    assert!(text(&mut editor).to_string().contains("日本語"));
}

#[test]
fn without_an_argument_it_shows_the_mode_last_worked_on() {
    let mut editor = Editor::open(&format!(
        "{}  - {{ slug: docs, name: Docs, roleDefinition: R, groups: [] }}\n@@ {RULE}\nA.",
        REVIEW
    ));
    let name = |editor: &mut Editor| {
        let shown = editor.execute("roo-ls.preview", Value::Null).unwrap();
        shown["uri"].as_str().unwrap().rsplit('/').next().unwrap().to_owned()
    };
    assert_eq!(name(&mut editor), "code.md");
    editor.open_file(RULE);
    assert_eq!(name(&mut editor), "review.md");
    editor.replace(".roomodes", "Docs", "Writer");
    assert_eq!(name(&mut editor), "docs.md");
}

#[test]
fn the_whole_prompt_and_the_inspection_are_live_previews_too() {
    let mut editor = interactive(json!({}));
    let whole = editor.execute("roo-ls.preview", json!({ "mode": "review", "whole": true })).unwrap();
    assert_eq!(whole["text"], editor.sandbox.run(&["preview", "review", "--whole"]).out);
    let all = editor.execute("roo-ls.inspect", Value::Null).unwrap();
    assert_eq!(all["text"], Ran::of(editor.sandbox.command(&["inspect"]).env("COLUMNS", "80")).out);

    let one = editor.execute("roo-ls.inspect", json!("review")).unwrap();
    editor.sandbox.write(".roo/commands/ship.md", "Ship.");
    editor.until(|editor| editor.messages(REFRESH).iter().any(|params| params["uri"] == one["uri"]));
    assert!(content(&mut editor, &one["uri"]).contains("/ship"));

    let printed = editor.sandbox.run(&["inspect", "review", "--format", "json"]).out;
    assert_eq!(editor.view("inspect", json!({ "mode": "review" })), serde_json::from_str::<Value>(&printed).unwrap());
    assert!(
        editor.view("inspect", json!({ "html": true }))["html"].as_str().unwrap().contains("data-path=\".roomodes\"")
    );
}
