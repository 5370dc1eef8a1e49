//! `queue dispatch` and `queue report`, with no `roo` program.

use serde_json::{Value, json};

use crate::common::{QUEUE, Ran, Sandbox, line};

const DONE: &str = r#"Ready. {"status": "Done", "message": "It is done."}"#;

impl Sandbox {
    #[track_caller]
    fn dispatch(&self, arguments: &[&str]) -> Value {
        self.run(&[&["queue", "dispatch", "--format", "json"], arguments].concat()).exits(0).json()
    }

    fn report(&self, id: &str, answer: &str) -> Ran {
        self.write("../home/answer", answer);
        self.run(&["queue", "report", id, "--file", "../home/answer", "--cost", "0.5", "--format", "json"])
    }
}

#[test]
fn a_plan_goes_through_dispatch_verification_and_report() {
    let sandbox = Sandbox::project(&["a", "b"]);
    let step = |id| line(id, json!({"plan_id": "ROO#P", "auto_proceed_plan": true}));
    sandbox.write(QUEUE, step("ROO#a") + &step("ROO#b")).settings("verify: ls fixed");
    let task = sandbox.dispatch(&[]);
    assert_eq!((&task["taskId"], &task["mode"]), (&json!("ROO#a"), &json!("rooroo-developer")));
    assert!(task["message"].as_str().unwrap().starts_with("COMMAND: EXECUTE_TASK --task-id ROO#a "));
    sandbox.run(&["queue", "list"]).says("started");

    assert_eq!(sandbox.report("ROO#a", DONE).exits(1).json()["outcome"], "unverified");
    assert!(sandbox.dispatch(&["ROO#a"])["message"].as_str().unwrap().contains("No such file"));
    let reported = sandbox.write("fixed", "").report("ROO#a", DONE).exits(0).says("Changed: fixed").json();
    assert_eq!((&reported["outcome"], &reported["next"]), (&json!("done"), &json!("ROO#b")));
    assert_eq!((sandbox.queued(), sandbox.totals()), (vec!["ROO#b".into()], json!([["done", 2, 1.0]])));
    sandbox.report("ROO#a", DONE).exits(2).says("is dispatched");
    sandbox.assert_clean();
}

#[test]
fn a_question_waits_for_its_answer_and_a_cancelled_task_stays_queued() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.dispatch(&[]);
    sandbox.report("ROO#a", r#"{"status": "NeedsClarification", "clarification_question": "Which?"}"#).exits(3);
    sandbox.run(&["queue", "dispatch"]).exits(3).says("Which?").says("--answer");
    assert!(sandbox.dispatch(&["--answer", "This"])["message"].as_str().unwrap().contains(r#"--clarification "This""#));
    sandbox.run(&["queue", "report", "ROO#a", "--error", "The chat was cancelled."]).exits(1);
    assert_eq!((sandbox.queued().len(), sandbox.attention()), (1, vec!["ROO#a stopped".into()]));
}

#[test]
fn an_expert_that_changes_the_verify_command_is_not_verified() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.settings("verify: 'false'").dispatch(&[]);
    sandbox.settings("verify: touch ran").report("ROO#a", DONE).exits(3).says(".roo/roo-ls.yaml");
    assert!(!sandbox.path("ran").exists() && sandbox.queued().len() == 1);
}

#[test]
fn the_planners_tasks_are_checked_and_queued() {
    let sandbox = Sandbox::project(&["a"]);
    let task = sandbox.write(QUEUE, "").dispatch(&["--plan", "Add refunds"]);
    assert_eq!(task["mode"], "rooroo-planner");
    let id = task["taskId"].as_str().unwrap();
    let plan = |step| json!({"status": "Done", "queue_tasks_json_lines": line(step, json!({}))}).to_string();
    sandbox.report(id, &plan("ROO#unknown")).exits(1).says("there is no briefing");
    sandbox.dispatch(&[id]);
    sandbox.report(id, &plan("ROO#a")).exits(0);
    assert_eq!(sandbox.queued(), ["ROO#a"]);
}
