//! `preview` and `modes`, and the commands that lay out files.

use serde_json::json;

use crate::common::{GLOBAL_MODES, Ran, Sandbox, column};

#[test]
fn a_preview_says_what_is_sent_and_what_is_not() {
    let sandbox = Sandbox::sample("legacy");
    sandbox.write(".roo/rules/.gitkeep", "");
    sandbox.write(".roo/rules/notes.bak", "Old.");
    sandbox.write("web/.roo/rules/a.md", "Web.");
    let preview = sandbox.run(&["preview", "translate", "--format", "json"]).json();
    assert_eq!(preview["text"], sandbox.run(&["preview", "translate"]).out);
    assert_eq!(column(&preview["sources"], "path"), json!([".clinerules-translate", ".roo/rules/.gitkeep"]));
    assert_eq!(column(&preview["skipped"], "path"), json!([".roo/rules/notes.bak", ".roorules"]));
    sandbox
        .run(&["preview", "translate", "--explain"])
        .says("has a file (.gitkeep)")
        .says("subfolder rules are switched off");
}

#[test]
fn an_unknown_mode_is_named_with_the_cause() {
    Sandbox::sample("clean").run(&["preview", "reveiw"]).exits(2).says("`docs`; did you mean `review`?");
    Sandbox::sample("mistakes").run(&["preview", "review"]).exits(2).says("because Roo refuses .roomodes");
}

#[test]
fn project_modes_go_before_global_ones() {
    let sandbox = Sandbox::sample("clean");
    let mode = |slug| json!({"slug": slug, "name": "Mine", "roleDefinition": "You know Node.js.", "groups": []});
    sandbox.write(GLOBAL_MODES, json!({"customModes": [mode("ask"), mode("docs"), mode("mine")]}).to_string());
    let listing = |arguments: &[&str]| sandbox.run(&[&["modes", "--format", "json"], arguments].concat()).json();
    let modes = &listing(&[])["modes"];
    assert_eq!(
        column(modes, "slug"),
        json!(["architect", "code", "ask", "debug", "orchestrator", "review", "docs", "mine"])
    );
    assert_eq!(
        [&modes[2]["source"], &modes[6]["source"], &modes[6]["line"]],
        [&json!("global"), &json!("project"), &json!(12)]
    );
    assert_eq!(modes[7]["listing"], "  * \"Mine\" mode (mine) - You know Node");
    assert_eq!(listing(&["--no-home"])["modes"].as_array().unwrap().len(), 7);
}

#[test]
fn can_edit_names_what_stops_a_mode() {
    let sandbox = Sandbox::sample("clean");
    let listing = sandbox.run(&["-C", "src", "modes", "--can-edit", "../README.md", "--format", "json"]).json();
    assert_eq!(column(&listing["modes"], "slug"), json!(["architect", "code", "debug", "docs"]));
    sandbox.run(&["modes", "--can-edit", "src/a.py"]).exits(0).says(r"its fileRegex `\.md$` does not match");
    sandbox.run(&["modes", "--can-edit", "Exports/a.md"]).says("No mode may edit").says("`exports/` (.rooignore:2)");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::empty();
    sandbox.write(".roorules", "A long rule.\n".repeat(100_000));
    let mut child = sandbox.command(&["preview", "code"]).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(Ran::wait_for(child).exits(0).err, "");
}

#[test]
fn init_makes_a_clean_workspace_and_hides_no_rule() {
    let sandbox = Sandbox::empty();
    sandbox.run(&["init"]).exits(0).says("Created .roo/rules/01-project.md");
    sandbox.assert_clean();
    sandbox.run(&["init"]).exits(0).says("nothing to do");

    let legacy = Sandbox::sample("legacy");
    legacy.run(&["init"]).exits(0).says("`roo-ls migrate`");
    legacy.run(&["preview", "code"]).says("recipe app");
}

#[test]
fn migrate_does_not_switch_on_what_the_home_folder_hides() {
    let sandbox = Sandbox::sample("legacy");
    sandbox.write("../home/.roo/rules/mine.md", "Mine.");
    sandbox.run(&["migrate"]).exits(0).says("left .roorules, which Roo does not send");
    sandbox.run(&["migrate", "--no-home"]).exits(0).says("Moved .roorules to");
}

#[test]
fn migrate_leaves_no_findings() {
    let sandbox = Sandbox::sample("legacy");
    let before = sandbox.contents();
    sandbox.run(&["migrate", "--dry-run"]).exits(0).says("Would move .roorules-code to .roo/rules-code/01-roorules.md");
    assert_eq!(sandbox.contents(), before);
    sandbox.run(&["migrate", "--yaml"]).exits(0);
    sandbox.run(&["check", "--fix"]).exits(0);
    sandbox.run(&["migrate", "--modes"]).exits(0);
    sandbox.assert_clean();
    assert_eq!(sandbox.read(".roo/modes"), sandbox.read(".roomodes"));
}
