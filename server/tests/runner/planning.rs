//! `plan`.

use serde_json::json;

use super::{question, report};
use crate::common::{LOG, QUEUE, Ran, Sandbox, briefing, line};

fn plan(lines: &str) -> String {
    report("Done", json!({ "queue_tasks_json_lines": lines }))
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#S1", "ROO#S2"]);
    sandbox.write(QUEUE, line("ROO#A", json!({})));
    sandbox
}

#[test]
fn a_plan_is_queued_with_the_documented_keys_and_not_run() {
    let sandbox = sandbox();
    let loose = json!({"task_id": "ROO#S2", "suggested_mode": "rooroo-analyzer", "goal_for_expert": "Two."});
    sandbox.agent(&[&plan(&format!("{}{loose:#}", line("ROO#S1", json!({}))))]);
    sandbox.run(&["plan", "Add refunds", "--link", ".roomodes"]).exits(0).says("2. ROO#S2 (rooroo-analyzer) Two.");

    assert_eq!((sandbox.queued(), sandbox.calls()), (["ROO#A", "ROO#S1", "ROO#S2"].map(String::from).into(), 1));
    let prompt = sandbox.prompt(1);
    let id = prompt.strip_prefix("COMMAND: PLAN_TASK --task-id ").unwrap().split(' ').next().unwrap();
    assert!(id.starts_with("ROO#PLAN_") && sandbox.read(&briefing(id)).contains("Add refunds"));
    sandbox.assert_clean();
}

#[test]
fn one_bad_line_keeps_all_of_them_out() {
    let bad = [
        (line("ROO#A", json!({})), "the id `ROO#A` is taken"),
        (line("ROO#S1", json!({})), "the id `ROO#S1` is taken"),
        (line("ROO#S2", json!({"suggested_mode": "rooroo-planner"})), "mode `rooroo-planner` is not"),
        (line("ROO#S2", json!({"goal_for_expert": ""})), "task `ROO#S2` has no `goal_for_expert`"),
        (line("ROO#S2", json!({"context_file_path": "../home/turn-1"})), "the briefing `../home/turn-1` is not"),
        (line("ROO#S3", json!({})), "there is no briefing"),
        (line("ROO#BLANK", json!({})), "the briefing .rooroo/tasks/ROO#BLANK/context.md is blank"),
        (line("ROO#S2", json!({"depends_on": ["ROO#A", "ROO#S9"]})), "it depends on `ROO#S9`, which is not a task"),
        (line("ROO#S2", json!({"depends_on": ["ROO#S2"]})), "`depends_on` makes a cycle"),
        ("{\"taskId\": ".to_owned(), "this object is cut off"),
    ];
    let sandbox = sandbox();
    sandbox.write(&briefing("ROO#BLANK"), " \n").agent(&[""]);
    for (second, reason) in &bad {
        sandbox.write("../home/turn-1", plan(&(line("ROO#S1", json!({})) + second)));
        sandbox.run(&["plan", "Add refunds"]).exits(1).says(&format!("line 2: {reason}"));
    }
    sandbox.write("../home/turn-1", plan("")).run(&["plan", "Add refunds"]).exits(1).says("no tasks");
    assert_eq!(sandbox.queued(), ["ROO#A"]);
}

#[test]
fn the_planner_is_told_the_verify_command_and_what_was_wrong_with_its_plan() {
    let sandbox = sandbox();
    sandbox.agent(&[&plan(&line("ROO#A", json!({}))), &plan(&line("ROO#S1", json!({})))]);
    sandbox.write(".roo/roo-ls.yaml", "agent: {verify: make check}\n").run(&["plan", "Add refunds"]).exits(0);
    assert!(sandbox.prompt(1).contains("make check") && sandbox.prompt(1).contains("queue_tasks_json_lines"));
    assert!(sandbox.prompt(2).contains("the id `ROO#A` is taken"));
    assert_eq!(sandbox.queued(), ["ROO#A", "ROO#S1"]);
}

#[test]
fn advice_is_shown_and_queues_nothing() {
    let sandbox = sandbox();
    sandbox.agent(&[&report(
        "Advice",
        json!({"advice_details": {"suggested_mode": "rooroo-developer", "refined_goal": "Fix it."}}),
    )]);
    sandbox.run(&["plan", "A typo"]).exits(0).says("Mode: rooroo-developer\n  Goal: Fix it.");
    assert_eq!(sandbox.queued(), ["ROO#A"]);
}

#[test]
fn the_planner_can_be_answered_too() {
    let sandbox = sandbox();
    sandbox.agent(&[&question("Partial refunds?"), &plan(&line("ROO#S1", json!({})))]);
    sandbox.run(&["plan", "Add refunds"]).exits(3).says("Partial refunds?");
    sandbox.run(&["queue", "list"]).says("asks: Partial refunds?");
    sandbox.run(&["answer", "Yes"]).exits(0);
    assert!(sandbox.prompt(2).contains(r#"--clarification "Yes" --original-goal "Add refunds""#));
    assert_eq!(sandbox.queued(), ["ROO#A", "ROO#S1"]);
    sandbox.run(&["answer", "Again"]).exits(2);
}

#[test]
fn masking_changes_no_goal_and_a_plan_with_a_key_is_refused() {
    let sandbox = sandbox();
    let step = |goal| plan(&line("ROO#S1", json!({ "goal_for_expert": goal })));
    sandbox.agent(&[
        &step("Use a-key-of-the-provider"),
        &step("Use a-key-of-the-provider"),
        &step("Move to postgres 16"),
    ]);
    let secrets = [("DB_PASSWORD", "postgres"), ("SORT_KEY", "status"), ("ROO_API_KEY", "a-key-of-the-provider")];
    let run = || Ran::of(sandbox.command(&["plan", "Upgrade"]).envs(secrets));
    run().exits(1).says("line 1: it holds a key");
    run().exits(0);
    assert_eq!(sandbox.objects(QUEUE)[1]["goal_for_expert"], "Move to postgres 16");
    assert!(!sandbox.read(LOG).contains("a-key-of"));
}
