//! Dependencies, plans, `run ID` and `--keep-going`.

use serde_json::json;

use super::{answer, done, question, report};
use crate::common::{QUEUE, Sandbox, line};

const ADD: [&str; 6] = ["queue", "add", "--mode", "rooroo-developer", "--goal", "More"];

#[test]
fn a_task_waits_for_what_it_names_and_hears_its_report() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.run(&[&ADD[..], &["--after", "nobody"]].concat()).exits(2).says("knows a task `nobody`");
    let id = sandbox.run(&[&ADD[..], &["--after", "#a", "--front"]].concat()).exits(0).out.trim().to_owned();
    sandbox.run(&["queue", "list"]).says("waits for ROO#A").says("ROO#A (queued)");
    assert_eq!(sandbox.run(&["queue", "list", "--format", "json"]).json()["waitsFor"], json!({ &id: ["ROO#A"] }));
    sandbox.agent(&[&report("Done", json!({"output_artifact_paths": ["notes.md"]}))]);
    sandbox.run(&["run", "--all"]).exits(0);
    assert_eq!(sandbox.dispatched(), ["ROO#A", &id]);
    assert!(sandbox.prompt(2).contains("- ROO#A: \"It is Done.\"\n  Files: notes.md\n"));
}

#[test]
fn a_run_with_nothing_ready_says_why_and_an_id_overrides_that() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B", "ROO#C"]);
    let after = |id, other| line(id, json!({ "depends_on": [other] }));
    sandbox.write(QUEUE, after("ROO#A", "ROO#B") + &after("ROO#B", "ROO#A") + &after("ROO#C", "ROO#X"));
    sandbox.agent(&[&done()]);
    sandbox.run(&["run"]).exits(3).says("ROO#A  for ROO#B (queued)").says("ROO#C  for ROO#X (unknown)");
    sandbox.run(&["run", "ROO#Z"]).exits(2).says("no task `ROO#Z` is in the queue");
    sandbox.run(&["run", "#b"]).exits(0);
    sandbox.run(&["run", "--all"]).exits(3);
    assert_eq!(sandbox.dispatched(), ["ROO#B", "ROO#A"]);
}

#[test]
fn a_failed_step_holds_up_the_later_ones_until_it_is_dismissed() {
    let ids = ["ROO#A", "ROO#B", "ROO#C"];
    let sandbox = Sandbox::with_tasks(&ids);
    sandbox.write(QUEUE, ids.map(|id| line(id, json!({"plan_id": "ROO#P"}))).concat());
    sandbox.agent(&[&report("Failed", json!({})), &done()]);
    sandbox.run(&["run", "ROO#B"]).exits(1);
    sandbox.run(&["run", "--all"]).exits(3).says("ROO#C  for ROO#B (failed)");
    sandbox.run(&["queue", "remove", "ROO#B"]).exits(0).says("Dismissed ROO#B");
    sandbox.run(&["run"]).exits(0);
    assert_eq!(sandbox.dispatched(), ["ROO#B", "ROO#A", "ROO#C"]);
    assert!(sandbox.prompt(3).contains("- ROO#A: \"It is Done.\""));

    sandbox.run(&[&ADD[..], &["--plan", "ROO#Q"]].concat()).exits(0).says("knows the plan `ROO#Q`");
    for known in ["ROO#P", "ROO#Q"] {
        assert!(!sandbox.run(&[&ADD[..], &["--plan", known]].concat()).exits(0).err.contains("warning"));
    }
}

#[test]
fn a_plan_waits_at_its_checkpoint_for_the_next_command() {
    for arguments in [&["run"][..], &["run", "--all", "--keep-going"], &["run", "--jobs", "2"]] {
        let sandbox = Sandbox::project(&["a", "b"]);
        let step = |id, goes_on| line(id, json!({"plan_id": "ROO#P", "auto_proceed_plan": goes_on}));
        sandbox.write(QUEUE, step("ROO#a", false) + &step("ROO#b", true)).agents("");
        sandbox.run(arguments).exits(3).says("ROO#a is a checkpoint");
        assert_eq!((sandbox.calls(), sandbox.attention()), (1, vec!["ROO#a checkpoint".into()]));
        sandbox.run(arguments).exits(0);
        assert_eq!((sandbox.calls(), sandbox.attention()), (2, vec![]));
    }
}

#[test]
fn a_task_hears_of_the_files_of_every_attempt_at_what_it_depends_on() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    sandbox.write(QUEUE, line("ROO#A", json!({})) + &line("ROO#B", json!({"depends_on": ["ROO#A"]})));
    let writes = |file| format!("touch {file}; {}", report("Done", json!({ "output_artifact_paths": [file] })));
    sandbox.agent(&[&writes("first"), &writes("second"), &done()]);
    sandbox.run(&["run", "--all", "--verify", "ls second"]).exits(0);
    assert!(sandbox.prompt(3).contains("Files: second, first\n"), "{}", sandbox.prompt(3));
}

#[test]
fn keeping_going_passes_over_questions_and_each_can_be_answered() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B", "ROO#C", "ROO#D"]);
    sandbox.write(
        QUEUE,
        sandbox.read(QUEUE).replace(&line("ROO#C", json!({})), &line("ROO#C", json!({"depends_on": ["ROO#A"]}))),
    );
    sandbox.agent(&[&question("Which?"), &question("When?"), &done()]);
    let ran = sandbox
        .run(&["run", "--all", "--keep-going"])
        .exits(3)
        .says("Summary: 1 done without verification, 3 waiting; 3 turns");
    ran.says("waiting   ROO#B  for an answer: When?").says("waiting   ROO#C  for ROO#A (waiting)");
    sandbox.run(&["run", "--all"]).exits(3);
    sandbox.run(&["queue", "list"]).says("asks: Which?").says("asks: When?");
    sandbox.run(&["answer", "--task", "ROO#C", "No"]).exits(2);
    sandbox.run(&["answer", "--task", "#A", "This", "--all", "--keep-going"]).exits(3);
    assert_eq!(sandbox.dispatched(), ["ROO#A", "ROO#B", "ROO#D", "ROO#A", "ROO#C"]);
}

#[test]
fn keeping_going_ends_when_no_task_would_fare_better() {
    for (turn, calls) in [(answer("Hm."), 2), ("error '\"402\"'; exit 1".into(), 1)] {
        let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B", "ROO#C"]);
        sandbox.write(".roo/roo-ls.yaml", "agent: {max-consecutive-failures: 2}\n").agent(&[&turn]);
        sandbox.run(&["run", "--all", "--keep-going"]).exits(1);
        assert_eq!((sandbox.calls(), sandbox.queued().len()), (calls, 3));
    }
}

#[test]
fn keeping_going_passes_over_a_task_that_cannot_start() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    sandbox.remove(".rooroo/tasks/ROO#A");
    sandbox.agent(&[&done()]);
    sandbox.run(&["run", "--all", "--keep-going"]).exits(2).says("has no briefing").says("stopped   ROO#A");
    assert_eq!(sandbox.queued(), ["ROO#A"]);
}
