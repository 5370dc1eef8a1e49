//! Definition, references, links, symbols and rename.

use serde_json::{Value, json};

use super::{REVIEW, TEAM};
use crate::common::{Editor, LOG, QUEUE, list, texts};

const A: &str = ".rooroo/tasks/ROO#A/context.md";
const B: &str = ".rooroo/tasks/ROO#B/context.md";
const RULE: &str = ".roo/rules-dev/style.md";

/// Each place as `path:line`, with lines counted from 1.
fn places(editor: &mut Editor, feature: &str, path: &str, needle: &str) -> Vec<String> {
    let found = editor.go_to(path, needle).ask(feature, json!({ "context": { "includeDeclaration": true } }));
    let line = |at: &Value| at["range"]["start"]["line"].as_u64().unwrap() + 1;
    list(&found)
        .iter()
        .map(|at| format!("{}:{}", editor.sandbox.path_of(at["uri"].as_str().unwrap()), line(at)))
        .collect()
}

fn rename(editor: &mut Editor, new: &str) -> Result<(), String> {
    let answer = editor.try_request("textDocument/rename", editor.here(json!({ "newName": new })));
    let edit = answer.map_err(|error| error["message"].as_str().unwrap().to_owned())?;
    assert!(editor.apply(&edit));
    Ok(())
}

#[test]
fn definition_leads_between_modes_rules_tasks_briefings_and_the_log() {
    let editor = &mut Editor::open(&format!("{TEAM}@@ {RULE}\nUse tabs."));
    for (path, needle, target, line) in [
        (".roomodes", "dev", RULE, 1),
        (RULE, "tabs", ".roomodes", 2),
        (QUEUE, "dev", ".roomodes", 2),
        (".roo/roo-ls.yaml", "dev", ".roomodes", 2),
        (QUEUE, "ROO#A", A, 1),
        (A, "Add", QUEUE, 1),
        (A, "pay]", "src/pay.py", 2),
        (A, "ROO#B", B, 1),
        (B, "Round", LOG, 3),
        (LOG, "ROO#B", B, 1),
    ] {
        assert_eq!(places(editor, "definition", path, needle), [format!("{target}:{line}")], "{needle} in {path}");
    }
}

#[test]
fn references_gather_all_that_names_a_mode_or_a_task() {
    let editor =
        &mut Editor::open(&format!("{TEAM}@@ {RULE}\nUse tabs.\n@@ .roo/commands/go.md\n---\nmode: dev\n---\nGo."));
    let of_mode =
        [".roo/commands/go.md:2", ".roo/roo-ls.yaml:1", ".roomodes:2", ".rooroo/queue.jsonl:1", &format!("{RULE}:1")];
    assert_eq!(places(editor, "references", ".roomodes", "dev"), of_mode);
    let of_task = [format!("{A}:1"), format!("{B}:1"), format!("{LOG}:1"), format!("{LOG}:3")];
    assert_eq!(places(editor, "references", B, "Round"), of_task);
}

#[test]
fn a_briefings_links_open_at_their_line() {
    let editor = &mut Editor::open(TEAM);
    let links = editor.go_to(A, "Add").ask("documentLink", json!({}));
    assert_eq!(texts(list(&links), "/target"), [editor.sandbox.uri("src/pay.py") + "#L2", editor.sandbox.uri(B)]);
    assert_eq!(&editor.text(A)[editor.bytes(&editor.text(A), &links[0]["range"])], "src/pay.py#L2-L3");
}

#[test]
fn symbols_are_the_modes_and_the_tasks() {
    let editor = &mut Editor::open(TEAM);
    let outline = editor.go_to(".roomodes", "dev").ask("documentSymbol", json!({}));
    assert_eq!(texts(list(&outline), "/name"), ["dev"]);
    assert_eq!(
        texts(list(&outline[0]["children"]), "/name"),
        ["slug", "name", "roleDefinition", "whenToUse", "groups"]
    );
    for (query, names) in [("", &["dev", "ROO#A"][..]), ("REFUND", &["ROO#A"]), ("zzz", &[])] {
        assert_eq!(texts(list(&editor.request("workspace/symbol", json!({ "query": query }))), "/name"), names);
    }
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
