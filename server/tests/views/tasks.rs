use serde_json::{Value, json};

use super::{REVIEW, start};
use crate::common::{LOG, QUEUE, Sandbox, briefing, column, line};

#[test]
fn each_task_lists_what_can_be_done_with_it() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let waiting = line("ROO#A", json!({ "status": "NeedsClarificationInQueue" }));
    sandbox
        .write(QUEUE, format!("{waiting}{{\"goal_for_expert\": \"No id\"}}\n{}not JSON\n", line("ROO#B", json!({}))));
    let failure = |id: &str, task: Value| json!({ "task_id": id, "event_type": "EXPERT_REPORT", "details": { "status": "Failed", "task": task } });
    let question =
        json!({ "task_id": "ROO#A", "event_type": "USER_CLARIFICATION_REQUEST", "details": { "question": "Why?" } });
    let events = [failure("ROO#C", json!({ "taskId": "ROO#C" })), failure("ROO#D", Value::Null), question];
    sandbox.write(LOG, events.map(|event| format!("{event}\n")).concat());

    let mut editor = start(sandbox);
    let tasks = editor.view("tasks", json!({}));
    let expected = json!([["moveDown", "assign", "remove", "answer"], [], ["moveUp", "assign", "remove"]]);
    assert_eq!(column(&tasks["queue"], "actions"), expected);
    assert_eq!(column(&tasks["queue"], "briefing"), json!([editor.sandbox.uri(&briefing("ROO#A")), null, null]));
    assert_eq!((&tasks["waiting"]["question"], &tasks["waiting"]["actions"]), (&json!("Why?"), &json!(["answer"])));
    assert_eq!(column(&tasks["recent"], "actions"), json!([[], ["retry"]]));
    assert_eq!(tasks["recent"][0]["location"]["uri"], editor.sandbox.uri(LOG));
    assert_eq!(tasks["unreadable"][0]["location"]["range"]["start"]["line"], 3);
}

#[test]
fn a_change_is_on_disk_and_in_the_next_answer() {
    let mut editor = start(Sandbox::with_tasks(&["ROO#A", "ROO#B"]));
    let steps = [
        (json!({ "action": "move", "taskId": "ROO#B", "position": 1 }), json!(["ROO#B", "ROO#A"])),
        (json!({ "action": "assign", "taskId": "ROO#B", "mode": "rooroo-analyzer" }), json!(["ROO#B", "ROO#A"])),
        (json!({ "action": "remove", "taskId": "ROO#B" }), json!(["ROO#A"])),
        (json!({ "action": "retry", "taskId": "ROO#B" }), json!(["ROO#A", "ROO#B"])),
    ];
    for (change, ids) in steps {
        editor.view("changeQueue", change);
        let tasks = editor.view("tasks", json!({}));
        assert_eq!((column(&tasks["queue"], "taskId"), json!(editor.sandbox.queued())), (ids.clone(), ids));
        assert_eq!(tasks["lost"], json!([]));
    }
    assert_eq!(editor.sandbox.objects(QUEUE)[1]["suggested_mode"], "rooroo-analyzer");
}

#[test]
fn a_change_that_cannot_be_made_leaves_the_queue_alone() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let (before, mut editor) = (sandbox.read(QUEUE), start(sandbox));
    editor.assert_refused(
        "changeQueue",
        json!({ "action": "move", "taskId": "ROO#A", "position": 2 }),
        "no position 2",
    );
    editor.assert_refused("changeQueue", json!({ "action": "assign", "taskId": "ROO#A", "mode": "code" }), "`code`");
    editor.assert_refused("changeQueue", json!({ "action": "remove", "taskId": "ROO#Z" }), "no task `ROO#Z`");
    editor.assert_refused("changeQueue", json!({ "action": "burn" }), "unknown variant `burn`");
    assert_eq!(editor.sandbox.read(QUEUE), before);
}

#[test]
fn a_key_in_a_goal_is_not_shown() {
    let sandbox = Sandbox::with_tasks(&[]);
    let key = ["ghp", "_", "u8Zq3LmX0pTn5RvB7cYd2KfH9sWj4AeG6iNo"].concat();
    sandbox.write(QUEUE, line("ROO#A", json!({ "goal_for_expert": format!("Push with {key}") })));
    let tasks = start(sandbox).view("tasks", json!({})).to_string();
    assert!(tasks.contains("Push with") && !tasks.contains(&key), "{tasks}");
}

#[test]
fn experts_are_those_of_the_settings_that_are_defined() {
    let sandbox = Sandbox::empty();
    sandbox.write(".roomodes", REVIEW);
    sandbox.write(".roo/roo-ls.yaml", "experts: [review, gone, elsewhere]\nknown-modes: [elsewhere]\n");
    let expected =
        json!([{ "slug": "review", "whenToUse": "Before a merge." }, { "slug": "elsewhere", "whenToUse": null }]);
    assert_eq!(start(sandbox).view("experts", json!({})), expected);
}

#[test]
fn the_commands_to_agree_to_are_those_on_disk() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write(".roo/roo-ls.yaml", "agent:\n  verify: { a: make test, b: '' }\n  setup: make\n");
    let mut editor = start(sandbox);
    editor.open_text(".roo/roo-ls.yaml", "agent:\n  verify: harmless\n");
    let before = editor.view("runCommands", json!({}));
    let expected = json!([{ "name": "verify for a", "command": "make test" }, { "name": "setup", "command": "make" }]);
    assert_eq!(before["commands"], expected);
    editor.sandbox.write(".roo/roo-ls.yaml", "agent:\n  verify: { a: make test }\n  setup: make all\n");
    assert_ne!(editor.view("runCommands", json!({}))["data"], before["data"]);
}
