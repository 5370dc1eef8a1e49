//! No credential and no control character reaches text that an editor shows, and exact data stays exact.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::{Editor, LOG, QUEUE, Sandbox};

/// The key is split so that no secret scanner reports this file.
const KEY: &str = concat!("ghp_m4Tq8Wz1", "Rk6Vn3Jd9Xb2Lc7Fg5Hp0Ys4Ne8U");
/// A right-to-left override, which is escaped like a control character and is allowed in a file name on every system.
const HIDDEN: char = '\u{202e}';

/// A workspace with a key and a hidden character in every kind of text, and in the name of a file.
fn workspace() -> Sandbox {
    let (text, name) = (format!("Use {KEY} \u{1b}[2J{HIDDEN}"), format!("{KEY} {HIDDEN}.md"));
    let mode = json!({
        "slug": "dev", "name": text, "roleDefinition": text, "whenToUse": text,
        "groups": ["read", ["edit", { "fileRegex": KEY }]], &text: 1,
    });
    let sandbox = Sandbox::new("@@ .roo/rules-dev/a.md\nSee `docs/`.\nUse the `dev` mode.");
    sandbox.write(".roomodes", json!({ "customModes": [mode] }).to_string());
    sandbox.write(".roo/roo-ls.yaml", json!({ "experts": ["dev"], "agent": { "verify": text } }).to_string());
    sandbox.write(&format!(".roo/rules/{name}"), format!("{text}\n[a](<../../docs/{name}>)\n"));
    sandbox.write(&format!(".roo/commands/{name}"), format!("---\ndescription: {}\n---\nGo.\n", json!(text)));
    sandbox.write(&format!("docs/{name}"), format!("# TODO: {text}\n"));
    let task = json!({ "taskId": "ROO#A", "suggested_mode": text, "goal_for_expert": text });
    sandbox.write(QUEUE, format!("{task}\n"));
    sandbox.write(LOG, format!("{}\n", json!({ "task_id": "ROO#A", "event_type": "NOTE", "message": text })));
    sandbox
}

/// Collects the path of each string in `value` that has the key or a harmful character. Paths leave out list indexes.
fn find_unmasked(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    match value {
        Value::String(text) if text.contains(KEY) || text.contains(['\u{1b}', HIDDEN]) => {
            found.insert(path.to_owned());
        }
        Value::Array(items) => items.iter().for_each(|item| find_unmasked(item, path, found)),
        Value::Object(fields) => {
            for (key, value) in fields {
                find_unmasked(value, &format!("{path}.{key}"), found);
            }
        }
        _ => {}
    }
}

#[test]
fn only_what_the_client_writes_opens_or_sends_back_is_unmasked() {
    let editor = &mut Editor::start(workspace(), |params, _| {
        params["initializationOptions"] = json!({ "interactive": true });
    });
    editor.until(|editor| editor.diagnostics.keys().any(|path| path.contains("ghp_")));
    let mut unmasked = BTreeSet::new();
    for path in editor.sandbox.files() {
        editor.open_file(&path);
        let text = editor.text(&path);
        let everything = editor.range(&path, 0..text.len());
        let needles = ["dev", "ROO#A", "whenToUse", "fileRegex", "description", "TODO", "`.", "docs/"];
        for offset in needles.iter().filter_map(|needle| text.find(needle)).chain([0]) {
            editor.cursor = (path.clone(), offset);
            for feature in
                "hover completion definition references codeAction codeLens inlayHint documentLink documentSymbol"
                    .split(' ')
            {
                let context = json!({ "diagnostics": [], "includeDeclaration": true, "triggerKind": 1 });
                let reply = editor.ask(feature, json!({ "context": context, "range": everything }));
                find_unmasked(&reply, feature, &mut unmasked);
            }
        }
    }
    find_unmasked(&editor.request("workspace/symbol", json!({ "query": "" })), "symbol", &mut unmasked);
    for name in ["folders", "modes", "sources", "inspect", "tasks", "experts", "runCommands"] {
        find_unmasked(&editor.view(name, json!({ "mode": "dev" })), name, &mut unmasked);
    }
    for command in ["roo-ls.preview", "roo-ls.export"] {
        find_unmasked(&editor.execute(command, json!("dev")).unwrap(), command, &mut unmasked);
        let error = editor.execute(command, json!(format!("{KEY} {HIDDEN}"))).unwrap_err();
        find_unmasked(&error, "error", &mut unmasked);
    }
    find_unmasked(&editor.try_request(&format!("roo-ls/{KEY}"), json!({})).unwrap_err(), "error", &mut unmasked);
    for message in editor.received.iter().filter(|message| message["method"].is_string()) {
        find_unmasked(&message["params"], message["method"].as_str().unwrap(), &mut unmasked);
    }

    let expected = [
        "codeAction.command.arguments.goal",
        "codeAction.command.arguments.links.uri",
        "codeAction.command.arguments.uri",
        "codeAction.edit.documentChanges.textDocument.uri",
        "completion.items.textEdit.newText",
        "definition.uri",
        "documentLink.target",
        "references.uri",
        "roo-ls.export.text",
        "roo-ls.preview.text",
        "runCommands.data",
        "sources.sources.location.uri",
        "symbol.location.uri",
        "textDocument/publishDiagnostics.uri",
    ];
    assert_eq!(Vec::from_iter(unmasked), expected);
}
