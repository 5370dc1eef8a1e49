use serde_json::{Value, json};

use super::{REVIEW, start};
use crate::common::{Sandbox, briefing, column};

fn with_rules() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write(".roomodes", REVIEW);
    for path in [".roo/rules-review/tone.md", ".roo/rules/style.md", ".roorules-review", "../home/.roo/rules/mine.md"] {
        sandbox.write(path, format!("The text of {path}.\n"));
    }
    sandbox
}

#[test]
fn the_projects_own_modes_come_first() {
    let mut editor = start(with_rules());
    let modes = &editor.view("modes", json!({}))["modes"];
    assert_eq!(column(modes, "slug"), json!(["review", "architect", "code", "ask", "debug", "orchestrator"]));
    assert_eq!((&modes[0]["groups"], &modes[0]["fileRegex"]), (&json!(["read", "edit"]), &json!("md$")));
    assert_eq!(modes[0]["location"]["range"]["start"], json!({ "line": 1, "character": 10 }));
    assert_eq!((&modes[1]["origin"], &modes[1]["location"]), (&json!("built-in"), &Value::Null));
}

#[test]
fn sources_are_those_of_the_command_line() {
    let sandbox = with_rules();
    let printed = sandbox.run(&["preview", "review", "--format=json"]).json();
    let answer = start(sandbox).view("sources", json!({ "mode": "review" }));
    assert!(printed["sources"][0]["tokens"].is_u64() && printed["skipped"][0]["reason"].is_string(), "{printed}");
    assert_eq!(column(&answer["sources"], "tokens"), column(&printed["sources"], "tokens"));
    assert_eq!(column(&answer["skipped"], "reason"), column(&printed["skipped"], "reason"));
    assert_eq!(column(&answer["sources"], "name"), json!(["customInstructions", "tone.md", "mine.md", "style.md"]));
    assert_eq!(answer["sources"][0]["location"]["range"]["start"]["line"], 5);
    assert_eq!(answer["sources"][2]["path"], "~/.roo/rules/mine.md");
}

#[test]
fn unsaved_errors_take_a_files_modes_away() {
    let mut editor = start(with_rules());
    editor.open_text(".roomodes", &REVIEW.replace("[read", "[red"));
    let answer = editor.view("modes", json!({}));
    assert_eq!(column(&answer["refused"], "reason"), json!(["Roo will not load the mode in this file"]));
    assert_eq!(answer["modes"][0]["slug"], "architect");
    editor.assert_refused("sources", json!({ "mode": "review" }), "Roo refuses .roomodes");
}

#[test]
fn a_file_belongs_to_the_mode_that_reads_it() {
    let mut editor = start(Sandbox::with_tasks(&["ROO#A"]));
    let mut mode_at = |path: &str, line: u32| {
        editor.view("modeAt", json!({ "uri": editor.sandbox.uri(path), "position": { "line": line, "character": 0 } }))
    };
    assert_eq!(mode_at(".roomodes", 0)["mode"], "rooroo-navigator");
    assert_eq!(mode_at(".roomodes", 9999)["mode"], "rooroo-idea-sparker");
    assert_eq!(mode_at(".roo/rules-rooroo-planner/01-planning.md", 0)["mode"], "rooroo-planner");
    let shared = mode_at(".roo/rules/01-project.md", 0);
    assert!(shared["mode"].is_null() && shared["tokens"].as_u64() > Some(0));
    assert_eq!([mode_at("main.py", 0), mode_at("../home/notes.md", 0)], [Value::Null, Value::Null]);

    let expert = mode_at(&briefing("ROO#A"), 0);
    assert_eq!(expert["mode"], "rooroo-developer");
    assert_eq!(editor.view("modeAt", json!({ "uri": expert["preview"] })), expert);
}

#[test]
fn a_bad_request_says_what_is_wrong() {
    let mut editor = start(with_rules());
    editor.assert_refused("modes", json!({ "uri": editor.sandbox.uri("../home") }), "not in an open folder");
    editor.assert_refused("modes", json!({ "uri": 7 }), "bad parameters");
    editor.assert_refused("sources", json!({}), "missing field `mode`");
    editor.assert_refused("sources", json!({ "mode": "reveiw" }), "there is no mode `reveiw`");
    editor.assert_refused("nothing", json!({}), "Method not found");
}

#[test]
fn a_file_that_is_gone_when_it_is_opened_is_new_unless_the_client_opens_only_stored_files() {
    for (opens_stored, expected) in [(false, json!(["a.md", "b.md"])), (true, json!(["a.md"]))] {
        let mut editor = crate::common::Editor::open_as("@@ .roo/rules/a.md\nA.", |params, _| {
            params["initializationOptions"] = json!({ "opensStoredFiles": opens_stored });
        });
        editor.open_text(".roo/rules/b.md", "B.\n");
        assert_eq!(column(&editor.view("sources", json!({ "mode": "code" }))["sources"], "name"), expected);
    }
}

#[test]
fn a_saved_file_counts_if_it_is_there_however_late_the_server_hears_of_the_save() {
    let mut editor = crate::common::Editor::open("@@ .roo/rules/a.md\nA.");
    editor.open_text(".roo/rules/gone.md", "Saved, and deleted at once.\n");
    editor
        .notify("textDocument/didSave", json!({ "textDocument": { "uri": editor.sandbox.uri(".roo/rules/gone.md") } }));
    editor.open_text(".roo/rules/new.md", "Saved.\n");
    editor.save(".roo/rules/new.md");
    assert_eq!(
        column(&editor.view("sources", json!({ "mode": "code" }))["sources"], "name"),
        json!(["a.md", "new.md"])
    );
}

#[test]
fn a_deleted_file_counts_only_while_its_buffer_has_unsaved_text() {
    let sandbox = Sandbox::empty();
    sandbox.write(".roo/rules/kept.md", "A.\n");
    sandbox.write(".roo/rules/gone.md", "B.\r\n");
    let mut editor = start(sandbox);
    editor.open_text(".roo/rules/gone.md", "B.\n");
    editor.open_file(".roo/rules/kept.md");
    editor.replace(".roo/rules/kept.md", "A", "Typed");
    let names = |editor: &mut crate::common::Editor| {
        editor.execute("roo-ls.preview", json!("code")).unwrap();
        column(&editor.view("sources", json!({ "mode": "code" }))["sources"], "name")
    };
    assert_eq!(names(&mut editor), json!(["gone.md", "kept.md"]));
    [".roo/rules/kept.md", ".roo/rules/gone.md"].iter().for_each(|path| editor.sandbox.remove(path));
    assert_eq!(names(&mut editor), json!(["kept.md"]));
    editor.replace(".roo/rules/gone.md", "B", "Back");
    assert_eq!(names(&mut editor), json!(["gone.md", "kept.md"]));
}
