//! Enqueuing a task from a note, a diagnostic, a selection or a briefing.

use serde_json::{Value, json};

use super::{REVIEW, TEAM};
use crate::common::{Editor, QUEUE, list, texts};

const PAY: &str = "src/pay.py";

fn goals(editor: &Editor) -> Vec<String> {
    texts(&editor.sandbox.objects(QUEUE), "/goal_for_expert").into_iter().map(String::from).collect()
}

fn briefing_of(editor: &Editor, result: &Value) -> String {
    editor.sandbox.read(&editor.sandbox.path_of(result["briefing"].as_str().unwrap()))
}

/// The actions for a selection of `needle` in `PAY`.
fn for_selection(editor: &mut Editor, needle: &str) -> Vec<Value> {
    let start = editor.go_to(PAY, needle).cursor.1 - 1;
    let range = editor.range(PAY, start..start + needle.len());
    list(&editor.ask("codeAction", json!({ "range": range, "context": { "diagnostics": [] } }))).to_vec()
}

#[test]
fn a_todo_becomes_a_task_that_links_to_its_line() {
    let editor = &mut Editor::open(TEAM);
    editor.replace(PAY, "negative", "*negative* `[x](y)`");
    assert_eq!(texts(&editor.actions(), "/title"), ["Enqueue for dev: reject *negative* `[x](y)` amounts"]);
    let result = editor.choose("Enqueue");
    assert_eq!(goals(editor), ["Add *refunds*.", "reject *negative* `[x](y)` amounts"]);
    assert!(briefing_of(editor, &result).contains("(src/pay.py#L2)"));
    assert!(editor.messages("window/showMessage")[0].to_string().contains(result["taskId"].as_str().unwrap()));
    editor.sandbox.assert_clean();
}

#[test]
fn a_checklist_item_comes_after_the_fixes_once_for_each_expert() {
    let editor = &mut Editor::open("@@ .rooroo/queue.jsonl\n@@ .roo/rules/a.md\n- [ ] Write$0 the\u{202e} guide\n");
    let actions = editor.actions();
    assert_eq!(actions[0]["diagnostics"][0]["code"], "hidden-character");
    let experts = texts(&actions[actions.len() - 3..], "/command/arguments/0/mode");
    assert_eq!(experts, ["rooroo-developer", "rooroo-analyzer", "rooroo-documenter"]);
    assert!(actions.last().unwrap()["title"].as_str().unwrap().contains("(not defined here)"));
}

#[test]
fn another_servers_diagnostic_becomes_a_task() {
    let editor = &mut Editor::open(TEAM);
    let start = editor.go_to(PAY, "charge").cursor.1 - 1;
    let problem =
        json!({ "range": editor.range(PAY, start..start + 6), "message": "`charge`\nis undefined", "source": "py" });
    let actions = editor.ask("codeAction", json!({ "context": { "diagnostics": [problem, problem] } }));
    assert_eq!(list(&actions).len(), 1);
    let result = editor.run_action(&actions[0]).unwrap();
    let goal = "Fix the problem that py reports in src/pay.py, line 3: `charge` is undefined";
    assert_eq!(goals(editor)[1], goal);
    assert!(briefing_of(editor, &result).contains("(src/pay.py#L3)"));
}

#[test]
fn a_selection_opens_a_draft_that_has_its_own_action() {
    let editor = &mut Editor::open(TEAM);
    let actions = for_selection(editor, "def pay(cart):\n");
    assert_eq!(texts(&actions, "/command/command"), ["roo-ls.draft"]);
    let uri = editor.run_action(&actions[0]).unwrap()["uri"].clone();
    editor.until(|editor| editor.messages("window/showDocument").iter().any(|params| params["uri"] == uri));
    let draft = editor.sandbox.path_of(uri.as_str().unwrap());
    assert!(editor.text(&draft).contains("(src/pay.py#L1)"));

    let early = editor.go_to(&draft, "Goal").actions().remove(0);
    assert!(editor.run_action(&early).unwrap_err().to_string().contains("states no goal yet"));
    editor.replace(&draft, "# Goal\n", "# Goal\n\nRename it.\n");
    editor.save(&draft);
    let lenses = editor.ask("codeLens", json!({}));
    assert_eq!(texts(list(&lenses), "/command/title"), ["Enqueue for dev"]);
    editor.run_action(&lenses[0]).unwrap();
    assert_eq!(goals(editor)[1], "Rename it.");
    assert_eq!(editor.ask("codeLens", json!({})), json!([]));
}

#[test]
fn an_interactive_client_is_left_to_ask_for_the_goal() {
    let editor =
        &mut Editor::open_as(TEAM, |params, _| params["initializationOptions"] = json!({ "interactive": true }));
    let command = for_selection(editor, "charge").remove(0)["command"].clone();
    assert_eq!(command["command"], "roo-ls.askAndEnqueue");
    assert_eq!(command["arguments"][0]["experts"], json!([{ "slug": "dev", "whenToUse": "To write code." }]));
    let task = json!({ "mode": "dev", "goal": "Retry.", "links": command["arguments"][0]["links"], "front": true });
    editor.execute("roo-ls.enqueue", task).unwrap();
    assert_eq!(goals(editor)[0], "Retry.");
}

#[test]
fn nothing_is_offered_without_experts_or_in_a_file_that_they_cannot_read() {
    for fixture in [format!("{REVIEW}@@ {PAY}\n# TODO: x"), format!("{TEAM}@@ .rooignore\nsrc/")] {
        assert_eq!(Editor::open(&fixture).go_to(PAY, "TODO").actions(), [] as [Value; 0]);
    }
}

#[test]
fn a_bad_argument_writes_nothing() {
    let editor = &mut Editor::open(&format!("{TEAM}@@ ../home/a.txt"));
    let (before, link) = (editor.sandbox.contents(), |path| json!([{ "uri": editor.sandbox.uri(path) }]));
    for argument in [
        json!({ "mode": "code", "goal": "G." }),
        json!({ "mode": "dev", "goal": " " }),
        json!({ "mode": "dev", "goal": "G.", "links": link("gone.py") }),
        json!({ "mode": "dev", "goal": "G.", "links": link("../home/a.txt") }),
        json!({ "mode": "dev", "goal": "G.", "links": [{ "uri": "untitled:1" }] }),
        json!(7),
        Value::Null,
    ] {
        assert!(editor.execute("roo-ls.enqueue", argument.clone()).is_err(), "{argument}");
    }
    assert_eq!(editor.sandbox.contents(), before);
}

#[test]
fn unsaved_changes_to_the_queue_and_the_new_tasks_all_survive() {
    for applies_edits in [true, false] {
        let editor = &mut Editor::open(TEAM);
        editor.applies_edits = applies_edits;
        editor.replace(QUEUE, "Add *refunds*.\"}\n", "Mine.\"}");
        let task = |goal| json!({ "command": "roo-ls.enqueue", "arguments": [{ "mode": "dev", "goal": goal }] });
        let both = ["One.", "Two."].map(|goal| editor.begin("workspace/executeCommand", task(goal)));
        both.into_iter().for_each(|id| drop(editor.finish(id).unwrap()));
        assert_eq!(goals(editor), ["Add *refunds*.", "One.", "Two."]);
        editor.save(QUEUE);
        // On Windows the queue cannot be read in the moment that it is replaced.
        editor.until(|editor| editor.sandbox.read_lossy(QUEUE).contains("Two."));
        assert_eq!(goals(editor), ["Mine.", "One.", "Two."]);
    }
}

#[test]
fn an_open_queue_without_changes_is_left_for_the_editor_to_reload() {
    let editor = &mut Editor::open(TEAM);
    editor.open_file(QUEUE);
    editor.go_to(PAY, "TODO").choose("Enqueue");
    assert_eq!(editor.messages("workspace/applyEdit"), [] as [&Value; 0]);
    assert_eq!(goals(editor).len(), 2);
}
