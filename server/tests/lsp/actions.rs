//! Quick fixes, `source.fixAll`, and the actions that move and make files.

use serde_json::json;

use super::REVIEW;
use crate::common::{Editor, list, texts};

#[test]
fn a_safe_fix_is_preferred_and_clears_its_finding() {
    let mut editor =
        Editor::open(&REVIEW.replace('\n', "\r\n").replace("modes\r", "modes").replace("[read]", "[$0Read] # 🔍"));
    let fix = editor.actions().remove(0);
    assert_eq!((&fix["kind"], &fix["isPreferred"]), (&json!("quickfix"), &json!(true)));
    assert_eq!(fix["diagnostics"][0]["code"], "invalid-group");
    editor.run_action(&fix).unwrap();
    assert!(editor.text(".roomodes").ends_with("groups: [read] # 🔍\r\n"));
    editor.expect(".roomodes", &[]);
}

#[test]
fn fix_all_applies_the_safe_fixes_of_one_file_until_none_is_left() {
    let modes = REVIEW.replace("[read]", "[Read, read, browser]").replace("name:", "$0descripton: D\n    name:");
    let mut editor = Editor::open(&format!("{modes}@@ .rooroo/queue.jsonl\n[]\n"));
    let on_save = editor.ask("codeAction", json!({ "context": { "diagnostics": [], "only": ["source.fixAll"] } }));
    assert_eq!(texts(list(&on_save), "/kind"), ["source.fixAll"]);
    assert!(on_save[0]["edit"].is_object());

    editor.choose("Apply all safe fixes");
    assert!(editor.text(".roomodes").ends_with("groups: [read]\n"));
    editor.expect(".roomodes", &["unknown-field"]);
    assert_eq!(editor.sandbox.read(".rooroo/queue.jsonl"), "[]\n");
}

#[test]
fn a_fix_moves_a_file_in_the_editor_or_else_on_disk() {
    for operations in [json!(["create", "rename"]), json!([])] {
        let mut editor = Editor::open_as("@@ .roo/rules/1-a.md\nOne.\n@@ .roorules\nTwo.\n$0", |params, _| {
            params["capabilities"]["workspace"]["workspaceEdit"] = json!({ "resourceOperations": operations });
        });
        editor.choose("Move it");
        assert_eq!(editor.sandbox.files(), [".roo/rules/1-a.md", ".roo/rules/2-roorules.md"]);
    }
}

#[test]
fn a_file_can_become_the_folder_that_holds_it() {
    let mut editor = Editor::open("@@ .roo/rules\n$0One.\n");
    editor.choose("Move it");
    assert!(editor.sandbox.files()[0].starts_with(".roo/rules/"), "{:?}", editor.sandbox.files());
}

#[test]
fn an_encoding_is_fixed_on_disk_and_never_under_unsaved_text() {
    let (path, mut editor) = (".roo/rules/a.md", Editor::open("@@ .roo/rules/b.md\nOne."));
    editor.sandbox.write(path, b"\xff\xfeC\0a\0f\0\xe9\0.\0\n\0");
    editor.expect(path, &["rule-encoding"]);
    editor.open_text(path, "Café.\n");
    let fix = editor.go_to(path, "Caf").actions().remove(0);
    editor.replace(path, ".", "!");
    assert!(editor.run_action(&fix).unwrap_err().to_string().contains("save .roo/rules/a.md first"));
    editor.close(path);
    editor.run_action(&fix).unwrap();
    assert_eq!(editor.sandbox.read(path), "Café.\n");
}

#[test]
fn a_hidden_byte_order_mark_is_removed_on_disk() {
    let mut editor = Editor::open("@@ .roo/mcp.json\n\u{feff}{\"mcpServers\": {}}");
    let fix = editor.go_to(".roo/mcp.json", "{").actions().remove(0);
    editor.run_action(&fix).unwrap();
    assert_eq!(editor.sandbox.read(".roo/mcp.json"), "{\"mcpServers\": {}}");
    editor.expect(".roo/mcp.json", &[]);
}

#[test]
fn migrates_every_single_file_at_once() {
    let mut editor = Editor::open("@@ .roorules\n$0One.\n@@ .clinerules-code\nTwo.\n");
    editor.choose("Migrate 2 rule files");
    assert_eq!(editor.sandbox.files(), [".roo/rules/01-roorules.md", ".roo/rules-code/01-clinerules.md"]);
}

#[test]
fn a_new_rules_folder_does_not_switch_the_modes_single_file_off() {
    let mut editor = Editor::open(REVIEW);
    editor.go_to(".roomodes", "review").choose("Create the rules folder");
    assert_eq!(editor.sandbox.read(".roo/rules-review/01-rules.md"), "# Rules for review\n");

    let mut editor = Editor::open(&format!("{REVIEW}@@ .roorules-review\nBe kind.\n"));
    editor.go_to(".roomodes", "review").choose("Create the rules folder");
    assert_eq!(editor.sandbox.files(), [".roo/rules-review/01-roorules.md", ".roomodes"]);
}
