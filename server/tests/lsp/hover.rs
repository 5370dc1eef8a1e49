//! Hovers, code lenses and inlay hints.

use serde_json::{Value, json};

use super::{REVIEW, TEAM};
use crate::common::{Editor, QUEUE, list, texts};

fn hover(editor: &mut Editor, path: &str, needle: &str) -> String {
    editor.go_to(path, needle).ask("hover", json!({}))["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

fn hints(editor: &mut Editor, path: &str) -> Vec<String> {
    editor.open_file(path);
    editor.cursor = (path.into(), 0);
    let found = editor.ask("inlayHint", json!({ "range": editor.range(path, 0..editor.text(path).len()) }));
    texts(list(&found), "/label").into_iter().map(String::from).collect()
}

/// What `roo-ls preview` says about `review`.
fn preview(editor: &Editor) -> Value {
    editor.sandbox.run(&["preview", "review", "--format", "json"]).json()
}

#[test]
fn slug_hover_lists_only_the_rules_that_load() {
    let editor =
        &mut Editor::open(&format!("{REVIEW}@@ .roo/rules-review/tone.md\nBe brief.\n@@ .roorules-review\nNo."));
    let (total, own) = (&preview(editor)["tokens"], &preview(editor)["sources"][0]["tokens"]);
    let all = editor.view("inspect", json!({ "mode": "review" }))["tokens"]["total"].as_u64().unwrap() - 6000;
    let expected = format!(
        "**Review** (`review`), from `.roomodes`\n\nGroups: read\n\n\
         Its instructions are {total} tokens (an estimate). In the order sent:\n\n\
         - `.roo/rules-review/tone.md`: about {own} tokens\n\n\
         Roo sends about 6,{all:03} tokens before the task; 33 of them come from your files.\n\n\
         Roo skips 1 file; `roo-ls inspect review` says why."
    );
    assert_eq!(hover(editor, ".roomodes", "review"), expected);
}

#[test]
fn explains_keys_groups_settings_and_lints() {
    let editor = &mut Editor::open(&format!("{TEAM}@@ .roo/roo-ls.yaml\nlints: {{secret: off}}\nagent: {{args: []}}"));
    assert!(hover(editor, ".roomodes", "name").starts_with("`name`: The name that people see"));
    assert!(hover(editor, ".roomodes", "edit").starts_with("`edit`: Create and change"));
    assert!(hover(editor, QUEUE, "suggested_mode").contains("The expert that does the task"));
    assert!(hover(editor, ".roo/roo-ls.yaml", "args").contains("Arguments for every run"));
    assert!(hover(editor, ".roo/roo-ls.yaml", "secret").ends_with("Default level: warning."));
    assert_eq!(hover(editor, ".roomodes", "You code"), "");
    assert_eq!(hover(editor, "src/pay.py", "pay"), "");
}

#[test]
fn shows_the_line_that_other_modes_see() {
    let editor = &mut Editor::open(REVIEW);
    assert!(hover(editor, ".roomodes", "Before").contains("\n  * \"Review\" mode (review) - Before a merge.\n"));
    editor.replace(".roomodes", "changes.\n    whenToUse: Before a merge.", "Node.js code.");
    assert!(hover(editor, ".roomodes", "roleDefinition").contains("(review) - You review Node\n"));
}

#[test]
fn shows_the_files_that_a_pattern_allows() {
    let modes = REVIEW.replace("[read]", r"[[edit, {fileRegex: '\.md$'}], oops]");
    let editor =
        &mut Editor::open(&format!("{modes}@@ a.md\n@@ b.rs\n@@ docs/c.md\n@@ secret.md\n@@ .rooignore\nsecret*"));
    let expected =
        "It allows 2 of the workspace's 6 files:\n\n- `a.md`\n- `docs/c.md`\n\n`.rooignore` blocks 1 other file.";
    assert!(hover(editor, ".roomodes", ".md").ends_with(expected));
    editor.sandbox.write("docs/new.md", "");
    assert!(hover(editor, ".roomodes", ".md").contains("- `docs/new.md`"));
}

#[test]
fn shows_a_tasks_state_and_events() {
    let editor = &mut Editor::open(TEAM);
    let queued = "`ROO#A`: 1 of 1 in the queue\n\nGoal for `dev`: Add \\*refunds\\*.\n\nEvents:\n\n- `NOTE` Split off.";
    assert_eq!(hover(editor, QUEUE, "ROO#A"), queued);
    let failed = "`ROO#B`: failed\n\nEvents:\n\n- `QUEUE_DISPATCH`\n- `EXPERT_REPORT` No tests.";
    assert_eq!(hover(editor, ".rooroo/tasks/ROO#A/context.md", "ROO#B"), failed);
}

#[test]
fn lenses_count_the_tokens_of_the_preview_and_follow_other_files() {
    let rule = ".roo/rules-review/tone.md";
    let editor = &mut Editor::open(&format!("{REVIEW}@@ {rule}\nBe brief.\n@@ ../home/.roo/rules/mine.md\nUse tabs."));
    let title = format!("Preview · {} tokens", preview(editor)["tokens"]);
    for (path, needle) in [(".roomodes", "slug"), (rule, "Be")] {
        let lenses = editor.go_to(path, needle).ask("codeLens", json!({}));
        assert_eq!(lenses[0]["command"]["title"], title);
        assert_eq!(editor.run_action(&lenses[0]).unwrap()["text"], preview(editor)["text"]);
    }
    editor.received.clear();
    editor.replace(rule, "brief", "very brief");
    editor.until(|editor| !editor.messages("workspace/codeLens/refresh").is_empty());
}

#[test]
fn a_skills_lens_shows_who_gets_it_and_opens_the_inspection() {
    let skill = ".roo/skills-review/pdf/SKILL.md";
    let editor = &mut Editor::open(&format!("{REVIEW}@@ {skill}\n---\nname: pdf\ndescription: Reads.\n---\n"));
    let lenses = editor.go_to(skill, "name").ask("codeLens", json!({}));
    assert_eq!(texts(list(&lenses), "/command/title"), ["Inspect · offered to review"]);
    editor.replace(skill, "pdf", "PDF");
    let lenses = editor.ask("codeLens", json!({}));
    assert_eq!(texts(list(&lenses), "/command/title"), ["Inspect · offered to no mode"]);
    assert!(editor.run_action(&lenses[0]).unwrap()["text"].as_str().unwrap().contains("`name` must be that of"));
}

#[test]
fn hints_show_what_is_sent_and_the_state_of_a_task() {
    let editor =
        &mut Editor::open(&format!("{TEAM}@@ .roo/rules/a.md\nOne.\n@@ .roo/rules-dev/b.md\nTwo.\n@@ .roorules\nNo."));
    assert!(hints(editor, ".roomodes")[0].ends_with(" tokens, 1 own rule file"));
    assert!(hints(editor, ".roo/rules/a.md")[0].ends_with(" tokens, sent to every mode"));
    assert_eq!(hints(editor, ".roorules"), ["· not sent: .roo/rules/ has a file (a.md) and takes precedence"]);
    assert_eq!(hints(editor, QUEUE), ["1 of 1 in the queue"]);
    assert_eq!(hints(editor, ".rooroo/tasks/ROO#B/context.md"), ["· failed"]);
}

#[test]
fn explains_a_requirement_and_checks_it_against_unsaved_text() {
    let (path, require) =
        (".roo/roo-ls.yaml", "require: {review: {groups: [read], cannot-edit: [src], cannot-use: [execute_command]}}");
    let editor = &mut Editor::open(&format!("{REVIEW}@@ src/a.py\n@@ {path}\n{require}"));
    assert!(hover(editor, path, "review").contains("Review"));
    assert!(hover(editor, path, "groups").contains("at most these groups"));
    assert!(hover(editor, path, "read").contains("Read, list and search"));
    assert_eq!(hover(editor, path, "src"), "It stands for 1 path.\n\n- `src/a.py`");
    assert_eq!(hover(editor, path, "execute_command"), "It can be used by 2 modes.\n\n- `code`\n- `debug`");
    editor.open_file(".roomodes");
    editor.replace(".roomodes", "[read]", "[read, edit]");
    editor.expect(path, &["requirement", "requirement"]);
    editor.replace(".roomodes", "[read, edit]", "[read]");
    editor.expect(path, &[]);
}
