use serde_json::{Value, json};

use super::{REVIEW, start};
use crate::common::{LOG, QUEUE, Sandbox, briefing, column, line, list};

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
    let expected = json!([
        ["moveDown", "assign", "dependOn", "remove", "answer"],
        [],
        ["moveUp", "assign", "dependOn", "run", "remove"]
    ]);
    assert_eq!(column(&tasks["queue"], "actions"), expected);
    assert_eq!(column(&tasks["queue"], "briefing"), json!([editor.sandbox.uri(&briefing("ROO#A")), null, null]));
    assert_eq!((&tasks["waiting"]["question"], &tasks["waiting"]["actions"]), (&json!("Why?"), &json!(["answer"])));
    assert_eq!(column(&tasks["recent"], "actions"), json!([["remove"], ["retry", "remove"]]));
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

#[test]
fn consent_covers_every_key_of_agent() {
    let sandbox = Sandbox::with_tasks(&[]);
    let key = ["sk-or-", "u8Zq3LmX0pTn5RvB7cYd2KfH9sWj4AeG6iNo"].concat();
    let settings = format!("agent:\n  args: [--api-key, {key}]\n  max-cost: 2.5\n");
    sandbox.write(".roo/roo-ls.yaml", &settings);
    let mut editor = start(sandbox);
    let before = editor.view("runCommands", json!({}));
    assert_eq!((&before["maxCost"], &before["file"]), (&json!(2.5), &json!(editor.sandbox.uri(".roo/roo-ls.yaml"))));
    let shown = before["settings"].to_string();
    assert!(shown.contains("--api-key") && !shown.contains(&key) && !shown.contains("max-runtime"), "{shown}");

    editor.sandbox.write(".roo/roo-ls.yaml", format!("{settings}  allow-read: [~/.ssh]\n"));
    let after = editor.view("runCommands", json!({}));
    assert!(list(&after["settings"]).contains(&json!(r#"allow-read: ["~/.ssh"]"#)), "{after}");
    assert_ne!(after["data"], before["data"]);

    editor.sandbox.write(".roo/roo-ls.yaml", "agent: { verify: make test }}\n");
    editor.assert_refused("runCommands", json!({}), "fix .roo/roo-ls.yaml first");
}

fn depend(id: &str, on: &[&str]) -> Value {
    json!({ "action": "dependOn", "taskId": id, "dependsOn": on })
}

#[test]
fn dependencies_are_set_and_logged_and_survive_a_retry() {
    let mut editor = start(Sandbox::with_tasks(&["ROO#A", "ROO#B", "ROO#C"]));
    editor.view("changeQueue", depend("ROO#A", &["ROO#B", "ROO#C"]));
    assert_eq!(editor.sandbox.objects(LOG).last().unwrap()["event_type"], "TASK_DEPENDENCIES_SET");
    editor.view("changeQueue", json!({ "action": "remove", "taskId": "ROO#A" }));
    editor.view("changeQueue", json!({ "action": "retry", "taskId": "ROO#A" }));
    let queue = editor.view("tasks", json!({}))["queue"].take();
    assert_eq!(column(&queue, "dependsOn"), json!([null, null, ["ROO#B", "ROO#C"]]));
    assert_eq!(column(&queue, "waitsFor"), json!([[], [], ["ROO#B", "ROO#C"]]));

    editor.view("changeQueue", depend("ROO#A", &[]));
    assert_eq!(editor.sandbox.objects(QUEUE)[2]["depends_on"], json!([]));
}

#[test]
fn a_dependency_that_is_unknown_or_makes_a_cycle_is_refused() {
    let sandbox = Sandbox::with_tasks(&[]);
    let step = |id| line(id, json!({ "plan_id": "P" }));
    let after = |id, other| line(id, json!({ "depends_on": [other] }));
    sandbox.write(QUEUE, [step("ROO#A"), step("ROO#B"), after("ROO#X", "ROO#X"), after("ROO#Y", "ROO#Y")].concat());
    let (before, mut editor) = (sandbox.read(QUEUE), start(sandbox));
    editor.assert_refused("changeQueue", depend("ROO#A", &["ROO#Z"]), "`ROO#Z`, which is in neither");
    editor.assert_refused("changeQueue", depend("ROO#A", &["ROO#A"]), "cycle");
    editor.assert_refused("changeQueue", depend("ROO#A", &["ROO#B"]), "`ROO#A` → `ROO#B` → `ROO#A`");
    assert_eq!(editor.sandbox.read(QUEUE), before);

    editor.view("changeQueue", depend("ROO#X", &["ROO#A"]));
    assert_eq!(editor.sandbox.objects(QUEUE)[2]["depends_on"], json!(["ROO#A"]));
}

fn event(id: &str, kind: &str, details: Value) -> String {
    format!("{}\n", json!({ "agent_slug": "roo-ls", "task_id": id, "event_type": kind, "details": details }))
}

#[test]
fn bad_news_stays_listed_until_it_is_dismissed() {
    let sandbox = Sandbox::with_tasks(&[]);
    let mut log = event("ROO#F", "EXPERT_REPORT", json!({ "status": "Failed" }));
    let changes = json!({ "status": "Done", "forbidden_files": [".roomodes"], "changed_tests": ["a_test.go"] });
    log += &event("ROO#W", "EXPERT_REPORT", changes);
    log.extend((0..10).map(|n| event(&format!("ROO#{n}"), "EXPERT_REPORT", json!({ "status": "Done" }))));
    sandbox.write(LOG, log);
    let mut editor = start(sandbox);
    let open = editor.view("tasks", json!({ "isTrusted": true }))["open"].take();
    assert_eq!(column(&open, "taskId"), json!(["ROO#W", "ROO#F"]));
    assert_eq!(column(&open[0]["attention"], "reason"), json!(["forbidden-change", "changed-tests"]));
    assert_eq!(open[0]["attention"][0]["files"], json!([".roomodes"]));

    editor.view("changeQueue", json!({ "action": "remove", "taskId": "ROO#W" }));
    assert_eq!(column(&editor.view("tasks", json!({}))["open"], "taskId"), json!(["ROO#F"]));
}

#[test]
fn git_is_asked_about_a_branch_only_in_a_trusted_workspace() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write(LOG, event("ROO#A", "EXPERT_REPORT", json!({ "status": "Done", "branch": "roo-ls/gone" })));
    let mut editor = start(sandbox);
    assert_eq!(editor.view("tasks", json!({}))["open"][0]["attention"][0]["branch"], "roo-ls/gone");
    assert_eq!(editor.view("tasks", json!({ "isTrusted": true }))["open"], json!([]));
}

#[test]
fn a_long_question_keeps_its_end_and_a_number_picks_a_suggestion() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    let question = format!("{}\nWhich one?", "Some background. ".repeat(100));
    let details = json!({ "question": question, "suggestions": ["Euro", "Yen"] });
    sandbox.write(LOG, event("ROO#B", "USER_CLARIFICATION_REQUEST", details));
    let mut editor = start(sandbox);
    let task = editor.view("tasks", json!({}))["waiting"].take();
    assert!(task["question"].as_str().unwrap().ends_with("background. Which one?"));
    assert_eq!((&task["details"], &task["suggestions"]), (&json!(question), &json!(["Euro", "Yen"])));

    let answer = |id, text| json!({ "action": "answer", "taskId": id, "text": text });
    editor.assert_refused("changeQueue", answer("ROO#A", "Euro"), "no task `ROO#A` is waiting");
    editor.assert_refused("changeQueue", answer("ROO#B", " "), "blank");
    editor.view("changeQueue", answer("ROO#B", "2"));
    assert_eq!(editor.sandbox.objects(LOG).last().unwrap()["details"]["answer"], "Yen");
    assert_eq!(editor.sandbox.queued(), ["ROO#B", "ROO#A"]);
}

#[test]
fn a_planner_that_is_at_work_again_is_running_and_not_waiting() {
    let sandbox = Sandbox::with_tasks(&[]);
    let start_event = event("ROO#P", "PLAN_REQUEST", json!({ "in_editor": true }));
    let asked = event("ROO#P", "USER_CLARIFICATION_REQUEST", json!({ "question": "Why?" }));
    sandbox.write(
        LOG,
        [&*start_event, &asked, &event("ROO#P", "USER_DECISION", json!({ "answer": "So." })), &start_event].concat(),
    );
    let tasks = start(sandbox).view("tasks", json!({}));
    assert_eq!((&tasks["waiting"], &tasks["open"][0]["actions"]), (&Value::Null, &json!(["stop"])));
}

#[test]
fn after_a_reload_the_list_has_what_a_command_has_just_written() {
    let mut editor = start(Sandbox::with_tasks(&["ROO#A"]));
    assert_eq!(editor.view("tasks", json!({}))["queue"][0]["state"], "queued");
    editor.sandbox.write(LOG, event("ROO#A", "USER_CLARIFICATION_REQUEST", json!({ "question": "Why?" })));
    assert_eq!(editor.view("reload", json!({})), Value::Null);
    assert_eq!(editor.view("tasks", json!({}))["queue"][0]["question"], "Why?");
}
