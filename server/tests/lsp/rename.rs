//! Renaming a mode, and finishing a rename that the editor has only partly applied or undone.

use serde_json::{Value, json};

use super::{REVIEW, TEAM};
use crate::common::{Editor, GLOBAL_MODES, QUEUE, Sandbox, list, texts};

const RULE: &str = ".roo/rules-dev/style.md";
const SHARED: &str = ".roo/rules/all.md";
const OWN: &str = ".roo/rules-review/own.md";

fn rename(editor: &mut Editor, new: &str) -> Result<(), String> {
    let answer = editor.try_request("textDocument/rename", editor.here(json!({ "newName": new })));
    let edit = answer.map_err(|error| error["message"].as_str().unwrap().to_owned())?;
    assert!(editor.apply(&edit));
    Ok(())
}

fn interactive(sandbox: Sandbox) -> Editor {
    Editor::start(sandbox, |params, _| params["initializationOptions"] = json!({ "interactive": true }))
}

/// Waits for the `count`th `roo-ls/didRename`, and returns it.
fn report(editor: &mut Editor, count: usize) -> Value {
    editor.until(|editor| editor.messages("roo-ls/didRename").len() >= count);
    editor.messages("roo-ls/didRename")[count - 1].clone()
}

#[test]
fn rename_takes_everything_along_that_is_named_after_the_mode() {
    let skill = "---\nname: ship\ndescription: Ships.\nmodeSlugs: [dev]\n---\nShip.";
    let more = format!(
        "@@ {RULE}\nUse tabs.\n@@ .roo/skills-dev/ship/SKILL.md\n{skill}\n\
         @@ .roorules-dev\n@@ .roo/rules-dev2/a.md\nNo."
    );
    let editor = &mut Editor::open(&format!("{TEAM}{more}"));
    assert_eq!(editor.go_to(QUEUE, "dev").ask("prepareRename", json!({}))["placeholder"], "dev");
    rename(editor, "123").unwrap();
    editor.save(QUEUE);

    let named: Vec<_> =
        editor.sandbox.files().into_iter().filter(|at| at.contains("123") || at.contains("dev")).collect();
    assert_eq!(
        named,
        [".roo/rules-123/style.md", ".roo/rules-dev2/a.md", ".roo/skills-123/ship/SKILL.md", ".roorules-123"]
    );
    assert!(editor.text(".roo/skills-123/ship/SKILL.md").contains("modeSlugs: [\"123\"]"));
    assert!(editor.text(QUEUE).contains(r#""suggested_mode":"123""#));
    assert_eq!(editor.text(".roo/roo-ls.yaml"), "experts: [\"123\"]\n");
    assert!(editor.sandbox.run(&["preview", "123"]).exits(0).out.contains("Use tabs."));
}

#[test]
fn a_renamed_default_expert_stays_an_expert() {
    for settings in ["", "@@ .roo/roo-ls.yaml\n# Ours.", "@@ .roo/roo-ls.yaml\ntoken-budget: 900\n"] {
        let editor = &mut Editor::open(&(REVIEW.replace("slug: review", "slug: $0rooroo-analyzer") + settings));
        rename(editor, "sleuth").unwrap();
        let added = editor.sandbox.run(&["queue", "add", "--mode", "sleuth", "--goal", "Look."]).exits(0).out;
        assert!(added.starts_with("ROO#"), "{}", editor.text(".roo/roo-ls.yaml"));
    }
}

#[test]
fn rename_refuses_what_would_break_or_overwrite() {
    let editor = &mut Editor::open(&format!("{REVIEW}@@ .roo/rules-review/a.md\n@@ .roo/rules-audit/a.md\n"));
    editor.go_to(".roomodes", "review");
    assert!(rename(editor, "my mode").unwrap_err().ends_with("did you mean `my-mode`?"));
    assert_eq!(rename(editor, "code").unwrap_err(), "there is a mode `code` already");
    assert!(rename(editor, "audit").unwrap_err().contains(".roo/rules-audit exists already"));
    assert_eq!(editor.go_to(".roomodes", "Before").ask("prepareRename", json!({})), Value::Null);
}

#[test]
fn a_rename_changes_the_mentions_in_prose_and_names_the_rest() {
    let rule = "Switch to review mode, or <mode_slug>review</mode_slug>.\nmode: review\nAsk for a review.\n";
    let skill = "---\nname: review\nmode: review\ndescription: For review mode.\n---\n";
    let modes = REVIEW.replace("You review changes.", r#""Hello.\nreview mode is strict.""#);
    let skill_path = ".roo/skills/review/SKILL.md";
    let editor = &mut Editor::open(&format!("{modes}@@ {SHARED}\n{rule}@@ {skill_path}\n{skill}"));
    rename(editor.go_to(".roomodes", "review"), "1").unwrap();

    assert_eq!(editor.text(SHARED), "Switch to 1 mode, or <mode_slug>1</mode_slug>.\nmode: 1\nAsk for a review.\n");
    assert_eq!(editor.text(skill_path), "---\nname: review\nmode: \"1\"\ndescription: For 1 mode.\n---\n");
    assert!(editor.text(".roomodes").contains(r"Hello.\n1 mode is strict."));
    editor.until(|editor| !editor.messages("window/showMessage").is_empty());
    let message = editor.messages("window/showMessage")[0]["message"].as_str().unwrap();
    assert!(message.contains(&format!("Left 2 mentions unchanged: {SHARED}:3, {skill_path}:2.")), "{message}");
}

#[test]
fn renaming_back_restores_every_file_also_for_a_mode_that_replaced_another() {
    for slug in ["review", "code", "mine"] {
        let modes = REVIEW.replace("review\n", &format!("{slug}\n"));
        let rules = format!("@@ .roo/rules-{slug}/a.md\nIn {slug} mode.\n@@ {SHARED}\nThe database has an audit mode.");
        let sandbox = Sandbox::new(&format!("{modes}{rules}"));
        sandbox.write(GLOBAL_MODES, "customModes: [{slug: mine, name: M, roleDefinition: M., groups: []}]");
        let (before, editor) = (sandbox.contents(), &mut interactive(sandbox));

        rename(editor.go_to(".roomodes", slug), "audit").unwrap();
        assert_eq!(report(editor, 1)["isUndo"], false);
        editor.view("finishRename", json!({ "from": slug, "to": "audit" }));
        rename(editor.go_to(".roomodes", "audit"), slug).unwrap();
        assert_eq!(report(editor, 2)["isUndo"], true);
        editor.save(".roomodes");
        assert_eq!(editor.sandbox.contents(), before, "{slug}");
    }
}

#[test]
fn an_undo_of_the_slug_alone_is_reported_and_can_be_finished() {
    let rules = format!("@@ {OWN}\nYou are in `review` mode.\n@@ {SHARED}\nRead {OWN} in review mode.\nA review.\n");
    let editor = &mut interactive(Sandbox::new(&format!("{REVIEW}{rules}")));
    let expected = editor.sandbox.contents();
    let finish = |editor: &mut Editor, from, to| editor.view("finishRename", json!({ "from": from, "to": to }));

    rename(editor.go_to(".roomodes", "review"), "audit").unwrap();
    let leftovers = report(editor, 1)["leftovers"].clone();
    assert!(texts(list(&leftovers), "/uri").contains(&&*editor.sandbox.uri(SHARED)));
    assert_eq!(
        finish(editor, "review", "audit"),
        json!({ "edit": null, "unsaved": [editor.sandbox.uri(".roomodes")] })
    );
    editor.save(".roomodes");
    assert_eq!(finish(editor, "review", "audit"), json!({ "edit": null, "unsaved": [] }));

    // This file is new since the rename, so its expected text is not known.
    editor.sandbox.write(".roo/rules/new.md", "Ask `audit` mode.\n");
    editor.replace(".roomodes", "audit", "review");
    let undo = report(editor, 2);
    assert_eq!([&undo["to"], &undo["isUndo"], &undo["isComplete"]], [&json!("review"), &json!(true), &json!(false)]);
    assert_eq!(finish(editor, "review", "audit"), Value::Null);
    let edit = finish(editor, "audit", "review")["edit"].clone();
    assert!(editor.apply(&edit));
    editor.save(".roomodes");

    assert_eq!(finish(editor, "audit", "review"), json!({ "edit": null, "unsaved": [] }));
    assert_eq!(editor.text(".roo/rules/new.md"), "Ask `review` mode.\n");
    editor.sandbox.remove(".roo/rules/new.md");
    assert_eq!(editor.sandbox.contents(), expected);
}

#[test]
fn an_editor_without_our_extension_is_warned_of_a_partial_undo() {
    let editor = &mut Editor::open(&format!("{REVIEW}@@ {OWN}\nBe brief."));
    rename(editor.go_to(".roomodes", "review"), "audit").unwrap();
    editor.until(|editor| editor.messages("window/showMessage").len() == 1);
    editor.replace(".roomodes", "audit", "review");
    let is_warning = |message: &&Value| message["message"].as_str().unwrap().contains("some files still use `audit`");
    editor.until(|editor| editor.messages("window/showMessage").iter().any(is_warning));
}
