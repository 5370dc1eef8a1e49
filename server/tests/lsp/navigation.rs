//! Definition, references, links and symbols.

use serde_json::{Value, json};

use super::TEAM;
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
