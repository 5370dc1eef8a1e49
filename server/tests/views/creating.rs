use serde_json::{Value, json};

use super::{REVIEW, start};
use crate::common::{Editor, Sandbox, column};

/// The text that a proposal's last change inserts.
fn inserted(proposal: &Value) -> &str {
    proposal["edit"]["documentChanges"].as_array().unwrap().last().unwrap()["edits"][0]["newText"].as_str().unwrap()
}

#[test]
fn a_first_mode_makes_a_clean_file_and_writes_nothing_itself() {
    let sandbox = Sandbox::empty();
    let (before, mut editor) = (sandbox.contents(), start(sandbox));
    let wanted = json!({ "name": " 🔒 Security Review", "roleDefinition": "You: audit # all", "whenToUse": "Always." });
    let proposal = editor.view("newMode", wanted);
    assert_eq!(editor.sandbox.contents(), before);
    assert_eq!(proposal["edit"]["documentChanges"][0]["kind"], "create");

    editor.sandbox.write(".roomodes", inserted(&proposal));
    editor.sandbox.assert_clean();
    editor.sandbox.run(&["modes", "--format=json"]).says("\"security-review\"").says("\"You: audit # all\"");
}

#[test]
fn a_new_mode_fits_the_unsaved_text() {
    let mut editor = start(Sandbox::new("@@ .roomodes\ncustomModes: []\n"));
    editor.open_text(".roomodes", &REVIEW.replace('\n', "\r\n"));
    let proposal = editor.view("newMode", json!({ "name": "Docs" }));
    assert!(inserted(&proposal).starts_with("\r\n  - slug: docs\r\n"));
    assert_eq!(proposal["location"]["range"]["start"], json!({ "line": 7, "character": 14 }));

    editor.assert_refused("newMode", json!({ "name": "review" }), "`review` already");
    editor.assert_refused("newMode", json!({ "name": "Code" }), "`code` already");
    editor.assert_refused("newMode", json!({ "name": "?!" }), "needs a letter");
    assert_eq!(editor.view("newMode", json!({ "name": "Sécurité" }))["slug"], "securite");
    editor.assert_refused("newMode", json!({ "name": "A", "groups": ["write"] }), "no group `write`");
    editor.assert_refused("newMode", json!({ "name": "A", "groups": ["read", "read"] }), "`read` is listed twice");
    editor.open_text(".roomodes", "customModes: [");
    editor.assert_refused("newMode", json!({ "name": "Docs" }), "fix its errors first");
}

#[test]
fn a_new_rule_loads_last_and_stays_in_its_folder() {
    let mut editor = start(Sandbox::new("@@ .roo/rules/07-style.md\nBe brief.\n"));
    let proposal = editor.view("newRule", json!({ "title": "../Größe &\nmehr" }));
    assert_eq!(proposal["path"], ".roo/rules/08-größe-mehr.md");
    assert_eq!(inserted(&proposal), "# ../Größe & mehr\n\n");
    assert_eq!(
        editor.view("newRule", json!({ "title": "Tests", "mode": "code" }))["path"],
        ".roo/rules-code/01-tests.md"
    );
    editor.assert_refused("newRule", json!({ "title": "..." }), "needs a letter");
    editor.assert_refused("newRule", json!({ "title": "A", "mode": "../x" }), "there is no mode");
}

#[test]
fn a_new_rule_never_switches_a_single_file_off() {
    let mut editor = start(Sandbox::new("@@ .roorules-code\nBe brief.\n"));
    editor.assert_refused("newRule", json!({ "title": "Tests", "mode": "code" }), "would switch .roorules-code off");
    assert_eq!(editor.view("newRule", json!({ "title": "Tests" }))["path"], ".roo/rules/01-tests.md");
}

#[test]
fn init_shows_in_the_next_answer() {
    let mut editor = start(Sandbox::empty());
    let state =
        |editor: &mut Editor| ["isConfigured", "hasTeam"].map(|key| column(&editor.view("folders", json!({})), key));
    assert_eq!(state(&mut editor), [json!([false]), json!([false])]);
    assert_eq!(editor.view("init", json!({}))["open"], editor.sandbox.uri(".roo/rules/01-project.md"));
    assert_eq!(state(&mut editor), [json!([true]), json!([false])]);
    assert_eq!(editor.view("init", json!({ "team": true }))["open"], editor.sandbox.uri(".roomodes"));
    assert_eq!(state(&mut editor), [json!([true]), json!([true])]);
    assert_eq!(editor.view("init", json!({ "team": true }))["written"], json!([]));
    editor.sandbox.assert_clean();
}

#[test]
fn init_does_not_write_under_unsaved_text() {
    let sandbox = Sandbox::empty();
    sandbox.write(".roomodes", REVIEW);
    let (before, mut editor) = (sandbox.contents(), start(sandbox));
    editor.open_text(".roomodes", &REVIEW.replace("kind", "fair"));
    editor.assert_refused("init", json!({ "team": true }), ".roomodes has unsaved changes");
    assert_eq!(editor.sandbox.contents(), before);
}

#[test]
fn a_new_skill_or_command_loads_whatever_its_description_holds() {
    let mut editor = start(Sandbox::with_tasks(&[]));
    for (index, description) in ["Use: it # now", "2024-01-01", "!x", "yes", "1_000", "a\n---\nb"].iter().enumerate() {
        for (command, list) in [("roo-ls.newSkill", "skills"), ("roo-ls.newCommand", "commands")] {
            let wanted = json!({ "name": format!("No. {index}"), "description": description, "mode": "code" });
            editor.execute(command, wanted.clone()).unwrap();
            let inspection = editor.view("inspect", json!({ "mode": "code" }));
            assert_eq!(inspection[list][index]["description"], description.replace('\n', " "));
            assert!(editor.execute(command, wanted).unwrap_err().to_string().contains("already"));
        }
    }
    for bad in [json!("…"), json!("x".repeat(65)), json!({ "name": "a", "mode": "../b" }), json!(null)] {
        editor.execute("roo-ls.newSkill", bad).unwrap_err();
    }
}

#[test]
fn a_mode_is_exported_and_imported_and_a_conflict_needs_force() {
    let mut from = start(Sandbox::new(&format!("@@ .roomodes\n{REVIEW}@@ .roo/rules-review/a.md\nBe fair.\n")));
    let exported = from.execute("roo-ls.export", json!({ "mode": "review" })).unwrap();
    let mut to = start(Sandbox::new("@@ .roo/rules-review/a.md\nBe blunt.\n"));
    to.sandbox.write("review.yaml", exported["text"].as_str().unwrap());

    let refusal = to.execute("roo-ls.import", json!({ "file": "review.yaml" })).unwrap_err();
    assert!(refusal["data"]["obstacles"].to_string().contains(".roo/rules-review/a.md"), "{refusal}");
    assert_eq!(to.sandbox.files(), [".roo/rules-review/a.md", "review.yaml"]);
    to.execute("roo-ls.import", json!({ "file": "review.yaml", "force": true })).unwrap();
    to.sandbox.run(&["preview", "review"]).exits(0).says("Be fair.");
}
