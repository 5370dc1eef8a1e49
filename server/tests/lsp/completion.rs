//! Completion, judged by the text that accepting an item leaves.

use serde_json::{Value, json};

use super::TEAM;
use crate::common::{EMPTY, Editor, QUEUE, list, texts};

/// The items that are offered once `path` has the unsaved text `marked`.
fn typing(editor: &mut Editor, path: &str, marked: &str) -> Vec<Value> {
    editor.open_text(path, &marked.replace("$0", ""));
    editor.cursor = (path.into(), marked.find("$0").unwrap());
    list(&editor.ask("completion", json!({}))["items"]).to_vec()
}

fn labels(editor: &mut Editor, path: &str, marked: &str) -> String {
    texts(&typing(editor, path, marked), "/label").join(" ")
}

#[track_caller]
fn accept(editor: &mut Editor, path: &str, marked: &str, label: &str) -> String {
    let items = typing(editor, path, marked);
    let item = items.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("no {label} in {items:?}"));
    editor.apply_to(path, &[item["textEdit"].clone()]);
    editor.text(path)
}

#[test]
fn offers_the_keys_and_groups_that_are_missing() {
    let editor = &mut Editor::open("@@ .roo/mcp.json\n{\"mcpServers\": {\"db\": {\"command\": \"db\"}}}");
    let rest = "roleDefinition whenToUse description customInstructions groups source allowedMcpServers";
    for (marked, expected) in [
        ("customModes:\n  - slug: a\n    wh$0\n    name: A\n  - groups: []", rest),
        ("{\"customModes\": [{\n  \"slug\": \"a\",\n  \"$0\n  \"name\": \"A\"}]}", rest),
        ("customModes:\n  - groups: [read, [edit, {}], $0", "command mcp modes"),
        ("customModes:\n- groups:\n  - - edit\n    - fileRegex: a\n  - m$0\n  - read", "command mcp modes"),
        ("customModes:\n  - groups:\n    - - edit\n      - fileRegex: a\n        $0", "description"),
        ("customModes:\n  - allowedMcpServers: [$0]", "db"),
        ("customModes:\n  - roleDefinition: |\n      groups: [$0", ""),
        ("customModes:\n  - name: wh$0", ""),
    ] {
        assert_eq!(labels(editor, ".roomodes", marked), expected, "{marked:?}");
    }
}

#[test]
fn writes_in_the_style_of_the_file() {
    let editor = &mut Editor::open(EMPTY);
    for (marked, label, expected) in [
        ("customModes:\n  - when$0: x", "whenToUse", "customModes:\n  - whenToUse: x"),
        ("customModes:\n  - groups:\n      $0", "read", "customModes:\n  - groups:\n      - read"),
        (r#"{"customModes": [{"na$0"}]}"#, "name", r#"{"customModes": [{"name": ""}]}"#),
        (r#"{"customModes": [{"groups": [$0]}]}"#, "mcp", r#"{"customModes": [{"groups": ["mcp"]}]}"#),
    ] {
        assert_eq!(accept(editor, ".roomodes", marked, label), expected);
    }
}

#[test]
fn each_snippet_gives_a_file_that_roo_loads() {
    let editor = &mut Editor::open(EMPTY);
    let mode = "customModes:\n  - slug: my-mode\n    name: A\n    roleDefinition: R\n    groups:";
    let json = r#"{"customModes": [{"slug": "my-mode", "name": "A", "roleDefinition": "R", "groups": [$0]}]}"#;
    for (marked, label) in [
        ("cu$0", "customModes"),
        ("customModes:\r\n  $0", "new mode"),
        ("customModes:\n  - $0", "new mode"),
        ("customModes:\n- {slug: a, name: A, roleDefinition: R, groups: []}\n$0", "new mode"),
        ("{\n  \"customModes\": [\n    $0\n  ]\n}", "new mode"),
        (&format!("{mode}\n      - $0"), "edit, some files only"),
        (&format!("{mode}\n      $0"), "edit, some files only"),
        (&format!("{mode} [$0]"), "edit, some files only"),
        (json, "edit, some files only"),
    ] {
        let text = accept(editor, ".roomodes", marked, label);
        editor.save(".roomodes");
        let loaded = editor.sandbox.run(&["modes", "--format", "json"]).json();
        let mode =
            list(&loaded["modes"]).iter().find(|mode| mode["slug"] == "my-mode").unwrap_or_else(|| panic!("{text}"));
        assert!(!label.starts_with("edit") || mode["groups"][0][1]["fileRegex"] == r"\.md$", "{text}");
    }
}

#[test]
fn snippets_have_tab_stops_where_the_editor_knows_them() {
    let editor = &mut Editor::open_as(EMPTY, |params, _| {
        params["capabilities"]["textDocument"]["completion"] = json!({ "completionItem": { "snippetSupport": true } });
    });
    let item = typing(editor, ".roomodes", "customModes:\n  - $0").remove(0);
    assert_eq!(item["insertTextFormat"], 2);
    assert!(item["textEdit"]["newText"].as_str().unwrap().starts_with("slug: ${1:my-mode}\n  name: "));
}

#[test]
fn offers_experts_ids_and_briefings_in_the_queue() {
    let editor = &mut Editor::open(TEAM);
    let first = editor.sandbox.read(QUEUE);
    for (line, expected) in [
        (r#"{"suggested_mode":"$0"#, "dev"),
        (r#"{"taskId": "ROO#$0", "x": 1}"#, "ROO#B"),
        (r#"{"parent_task_id": $0}"#, "ROO#A ROO#B"),
        (r#"{"context_file_path": ".roo$0"}"#, ".rooroo/tasks/ROO#A/context.md .rooroo/tasks/ROO#B/context.md"),
    ] {
        assert_eq!(labels(editor, QUEUE, &format!("{first}{line}")), expected, "{line}");
    }
    accept(editor, QUEUE, &format!("{first}$0"), "ROO#B");
    editor.save(QUEUE);
    editor.sandbox.run(&["queue", "list"]).exits(0).says("Round the total.");
}

#[test]
fn offers_the_paths_that_an_expert_can_read_in_a_link() {
    let editor = &mut Editor::open(&format!("{TEAM}@@ src/my app/pay.ts\n@@ src/pay.key\n@@ .rooignore\n*.key"));
    let path = ".rooroo/tasks/ROO#B/context.md";
    assert_eq!(labels(editor, path, "[a](src/$0)"), "src/my app/ src/pay.py src/my app/pay.ts");
    assert_eq!(labels(editor, path, "[a](../ROO#A/$0"), "../ROO#A/context.md");
    assert_eq!(labels(editor, path, "[a](src) $0"), "");
    assert_eq!(accept(editor, path, "[a](pay$0)", "src/my app/pay.ts"), "[a](src/my%20app/pay.ts)");
}

#[test]
fn offers_settings_lints_and_levels() {
    let (editor, path) = (&mut Editor::open(EMPTY), ".roo/roo-ls.yaml");
    assert_eq!(accept(editor, path, "agent:\n  idle$0", "idle-timeout"), "agent:\n  idle-timeout: ");
    assert_eq!(accept(editor, path, "lints: { sec$0 }", "secret"), "lints: { secret:  }");
    assert_eq!(labels(editor, path, "lints:\n  secret: $0"), "off info warning error");
}

#[test]
fn offers_the_modes_keys_and_values_of_a_requirement() {
    let (editor, path) = (&mut Editor::open("@@ .roo/rules/a.md\nA.\n@@ src/b.py"), ".roo/roo-ls.yaml");
    assert_eq!(labels(editor, path, "require:\n  ask: {}\n  $0"), "architect code debug orchestrator *");
    assert_eq!(accept(editor, path, "require:\n  $0", "*"), "require:\n  \"*\": ");
    assert_eq!(labels(editor, path, "require:\n  '*':\n    $0"), "groups can-edit cannot-edit cannot-use gets");
    assert_eq!(labels(editor, path, "require:\n  ask: {groups: [read, $0]}"), "edit command mcp modes");
    assert_eq!(labels(editor, path, "require:\n  ask:\n    gets:\n      - $0"), ".roo/rules/a.md");
    assert!(labels(editor, path, "require: {ask: {cannot-use: [$0]}}").contains("execute_command"));
    assert_eq!(
        accept(editor, path, "require: {ask: {can-edit: [$0]}}", "src/**"),
        "require: {ask: {can-edit: [\"src/**\"]}}"
    );
}
