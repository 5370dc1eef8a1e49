//! Diagnostics stay current as buffers, the disk and the workspace folders change.

use serde_json::{Value, json};

use super::REVIEW;
use crate::common::{Editor, GLOBAL_MODES, list};

const BRIEFING: &str = ".rooroo/tasks/ROO#A/context.md";
const PUBLISH: &str = "textDocument/publishDiagnostics";

#[test]
fn each_edit_is_answered_once_with_its_version() {
    let mut editor = Editor::open(REVIEW);
    for (old, new) in [("read", "raed"), ("raed", "read"), ("Review", "Audit")] {
        editor.replace(".roomodes", old, new);
    }
    editor.actions();
    let seen = editor
        .messages(PUBLISH)
        .into_iter()
        .map(|at| (at["version"].as_u64().unwrap(), list(&at["diagnostics"]).len()));
    assert_eq!(seen.collect::<Vec<_>>(), [(0, 0), (1, 1), (2, 0), (3, 0)]);
}

#[test]
fn a_finding_of_the_whole_workspace_moves_with_its_text() {
    let code = "let total = cart.sum();\nlet tax = total * rate;\ncharge(card, total + tax);\n";
    let mut editor = Editor::open(&format!("@@ src/pay.js\n{code}@@ {BRIEFING}\n$0Fix this:\n\n```js\n{code}```\n"));
    editor.expect(BRIEFING, &["embedded-file"]);
    editor.edit(BRIEFING, 0..0, "One.\n\n");
    editor.until(|editor| editor.messages(PUBLISH).iter().any(|at| at["version"] == 1));
    assert_eq!(editor.diagnostics[BRIEFING][0]["range"]["start"]["line"], 4);
}

#[test]
fn carries_related_places_and_tags() {
    let twice = format!("{}{}", REVIEW.replace("[read]", "[browser]"), REVIEW.split_once("customModes:\n").unwrap().1);
    let mut editor = Editor::open(&twice);
    editor.until(|editor| editor.codes(".roomodes").contains(&"duplicate-slug"));
    let find = |code| editor.diagnostics[".roomodes"].iter().find(|at| at["code"] == code).unwrap();
    assert_eq!(find("removed-group")["tags"], json!([2]));
    assert_eq!(find("duplicate-slug")["relatedInformation"][0]["location"]["range"]["start"]["line"], 1);
}

#[test]
fn follows_the_disk_by_events_and_by_polling() {
    for polls in [false, true] {
        let fixture = "@@ .gitignore\n.roo/\n@@ .roorules\nOld.";
        let mut editor =
            Editor::open_as(fixture, |params, _| params["initializationOptions"] = json!({ "poll": polls }));
        editor.expect(".roorules", &["legacy-rules"]);
        editor.sandbox.write(".roo/rules/deep/er/a.md", "New.");
        editor.expect(".roorules", &["shadowed-rules"]);
        // A folder that is replaced has to be watched again.
        editor.sandbox.remove(".roo");
        editor.sandbox.write(".roo/rules/deep/er/a.md", "");
        editor.expect(".roo/rules/deep/er/a.md", &["empty-rule"]);
        editor.sandbox.write(".roo/rules/deep/er/a.md", "Newer.");
        editor.expect(".roo/rules/deep/er/a.md", &[]);
    }
}

#[cfg(unix)]
#[test]
fn follows_a_workspace_that_is_removed_and_recreated() {
    let mut editor = Editor::open("@@ .roorules\nOld.");
    editor.expect(".roorules", &["legacy-rules"]);
    editor.sandbox.remove("");
    editor.expect(".roorules", &[]);
    editor.sandbox.write(".clinerules", "New.");
    editor.expect(".clinerules", &["legacy-rules"]);
}

#[test]
fn notices_a_links_target_come_and_go_even_in_an_ignored_folder() {
    let fixture = format!("@@ .gitignore\nbuild/\n@@ build/old\n@@ {BRIEFING}\n[a](src/new/a.py) [b](build/out.txt)");
    let mut editor = Editor::open(&fixture);
    editor.expect(BRIEFING, &["broken-link"; 2]);
    editor.sandbox.write("src/new/a.py", "");
    editor.expect(BRIEFING, &["broken-link"]);
    editor.sandbox.write("build/out.txt", "");
    editor.expect(BRIEFING, &[]);
    editor.sandbox.remove("src");
    editor.expect(BRIEFING, &["broken-link"]);
}

#[test]
fn a_byte_order_mark_that_the_editor_hides_is_still_reported() {
    let mut editor = Editor::open("@@ .roo/mcp.json\n\u{feff}{\"mcpServers\": {}}");
    editor.replace(".roo/mcp.json", "{}", "{ }");
    editor.until(|editor| editor.messages(PUBLISH).iter().any(|at| at["version"] == 1));
    assert_eq!(editor.codes(".roo/mcp.json"), ["mcp-syntax"]);
}

#[test]
fn serves_folders_as_they_are_added_and_removed() {
    let mut editor = Editor::open("@@ .roorules\nOne.\n@@ ../other/.roorules\nTwo.");
    let other = json!([{ "uri": editor.sandbox.uri("../other"), "name": "other" }]);
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": other, "removed": [] } }));
    editor.expect("../other/.roorules", &["legacy-rules"]);
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": [], "removed": other } }));
    editor.expect("../other/.roorules", &[]);
    editor.expect(".roorules", &["legacy-rules"]);
}

#[test]
fn finds_the_workspace_from_a_root_path_from_a_package_or_from_the_open_file() {
    for key in ["rootPath", "rootUri", "nothing"] {
        let mut editor = Editor::open_as("@@ .roorules\nOne.\n@@ web/a.ts\n$0", |params, sandbox| {
            params["workspaceFolders"] = Value::Null;
            params[key] = if key == "rootPath" { json!(sandbox.path("web")) } else { json!(sandbox.uri("web")) };
        });
        editor.expect(".roorules", &["legacy-rules"]);
    }
}

#[test]
fn a_project_inside_the_workspace_is_checked_while_its_file_is_open() {
    let mut editor = Editor::open("@@ .roorules\nOne.\n@@ web/.roomodes\n$0- a");
    editor.expect("web/.roomodes", &["modes-shape"]);
    editor.close("web/.roomodes");
    editor.expect("web/.roomodes", &[]);
}

#[test]
fn the_users_own_files_are_checked_only_while_open() {
    let mut editor = Editor::open(&format!("@@ .roorules\nOne.\n@@ ../home/.roo/rules/a.md\n@@ {GLOBAL_MODES}\n- a"));
    editor.expect(".roorules", &["legacy-rules"]);
    assert_eq!(editor.diagnostics.len(), 1);
    editor.open_file(GLOBAL_MODES);
    editor.expect(GLOBAL_MODES, &["modes-shape"]);
    editor.close(GLOBAL_MODES);
    editor.expect(GLOBAL_MODES, &[]);
}

#[cfg(unix)]
#[test]
fn publishes_under_the_name_that_the_client_uses() {
    let fixture = "@@ ../link -> workspace\n@@ .roo/rules -> ../team\n@@ team/a.md\n";
    let mut editor = Editor::open_as(fixture, |params, sandbox| {
        params["workspaceFolders"][0]["uri"] = json!(sandbox.uri("../link"))
    });
    editor.expect("../link/.roo/rules/a.md", &["empty-rule"]);
    editor.open_text("team/a.md", "Use insert_content.");
    editor.expect("team/a.md", &["removed-tool"]);
    editor.expect("../link/.roo/rules/a.md", &[]);
    editor.close("team/a.md");
    editor.sandbox.write("team/b.md", "Use browser_action.");
    editor.expect("../link/.roo/rules/b.md", &["removed-tool"]);
}

#[test]
fn a_file_is_one_file_however_its_uri_is_spelled() {
    let path = ".roo/rules/a+b.md";
    let mut editor = Editor::open(&format!("@@ {path}\nUse insert_content.\n@@ .roorules\nOld."));
    editor.expect(path, &["removed-tool"]);
    let uri = editor.sandbox.uri(path).replace('+', "%2B");
    let document = json!({ "uri": uri, "languageId": "", "version": 0, "text": editor.text(path) });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    editor.sandbox.remove(".roorules");
    editor.expect(".roorules", &[]);
    editor.request("shutdown", Value::Null);
    assert_eq!(editor.codes(path), ["removed-tool"]);
}

#[test]
fn a_file_past_the_limit_stays_so_when_it_is_opened() {
    let mut editor = Editor::open("@@ .roorules\nOld.");
    editor.sandbox.write(".roomodes", "#".repeat(17 << 20));
    editor.expect(".roomodes", &["too-large"]);
    editor.open_file(".roomodes");
    editor.replace(".roorules", "Old.", "Use insert_content.");
    editor.sandbox.write(".roo/rules/a.md", "New.");
    editor.until(|editor| editor.codes(".roorules").contains(&"shadowed-rules"));
    assert_eq!(editor.codes(".roomodes"), ["too-large"]);
}

#[test]
fn notifies_a_client_of_each_change_if_it_asks() {
    let mut editor =
        Editor::open_as(REVIEW, |params, _| params["initializationOptions"] = json!({ "notifyChanges": true }));
    editor.until(|editor| !editor.messages("roo-ls/didChange").is_empty());
    assert_eq!(editor.messages("roo-ls/didChange")[0]["folder"], editor.sandbox.uri(""));
    editor.received.clear();
    editor.replace(".roomodes", "Review", "Audit");
    editor.until(|editor| !editor.messages("roo-ls/didChange").is_empty());
}
