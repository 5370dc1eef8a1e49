//! `verify`: a task is done only once a command agrees.

use serde_json::json;

use super::{done, signal};
use crate::common::{LOG, Ran, Sandbox, until};

fn with_settings(agent: &str) -> Sandbox {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.write(".roo/roo-ls.yaml", format!("agent: {{{agent}}}\n"));
    sandbox
}

#[test]
fn a_failed_verification_goes_to_a_fresh_agent_and_each_turn_is_counted_once() {
    let sandbox =
        with_settings("verify: {rooroo-developer: 'test -e fixed || { echo see @/.env /init >&2; exit 4; }'}");
    sandbox.agent(&[&format!("cost 0.1; {}", done()), &format!("cost 0.2; touch fixed; {}", done())]);
    sandbox.run(&["run"]).exits(0).says("Attempt 2 of 3").says("1 done and verified; 2 turns").says("$0.30");
    assert!(sandbox.prompt(2).contains("exit status: 4.\n    see @\\/.env \\/init\n"));
    let started = "PROOF_STARTED INFO";
    assert_eq!(sandbox.events(), ["QUEUE_DISPATCH INFO", started, "PROOF_FAILED WARN", started, "EXPERT_REPORT INFO"]);
    assert_eq!(sandbox.totals(), json!([["done", 2, 0.3]]));
}

#[test]
fn a_retry_is_told_why_verification_failed() {
    let sandbox = with_settings("verify: 'echo $((6 * 7)) tests fail; false', verify-attempts: 2");
    sandbox.agent(&[&done()]);
    sandbox.run(&["run"]).exits(1).says("Failed: ROO#A").says("42 tests fail");
    assert_eq!((sandbox.calls(), sandbox.totals()), (2, json!([["failed", 2, null]])));
    sandbox.run(&["queue", "retry", "ROO#A"]).exits(0);
    sandbox.run(&["run", "--dry-run"]).says("42 tests fail");
}

#[test]
fn verification_is_skipped_only_on_purpose() {
    let sandbox = with_settings("verify: {rooroo-developer: 'false', rooroo-documentor: 'false'}");
    sandbox.agent(&[&done()]);
    sandbox.run(&["run", "--verify", ""]).exits(2).says("--no-verify");
    sandbox.run(&["run", "--dry-run"]).says("which is not a mode; did you mean `rooroo-documenter`?");
    sandbox.run(&["run", "--no-verify"]).exits(0).says("1 done without verification");
}

#[test]
fn a_command_that_hangs_floods_or_leaves_children_is_ended_with_them() {
    let child = "sleep 120 & echo $! >>$HOME/call-1/pids";
    for (rest, status, told) in
        [("trap '' TERM; wait", 1, "within 1 s"), ("yes", 1, "within 1 s"), ("cat", 0, "Verified by")]
    {
        let sandbox = with_settings("verify-timeout: 1, verify-attempts: 1");
        sandbox.agent(&[&done()]);
        let ran = sandbox.run(&["run", "--verify", &format!("{child}; {rest}")]).exits(status).says(told);
        assert!(ran.out.len() + sandbox.read(LOG).len() < 10_000);
        sandbox.assert_no_survivor();
    }
}

#[test]
fn an_end_during_verification_leaves_the_task_queued_and_its_cost_known() {
    for number in [libc::SIGKILL, libc::SIGTERM] {
        let sandbox = with_settings("verify: 'echo $$ >>$HOME/call-1/pids; touch verifying; sleep 120'");
        sandbox.agent(&[&format!("cost 1.5; {}", done())]);
        let runner = sandbox.command(&["run"]).spawn().unwrap();
        until(|| sandbox.path("verifying").exists());
        signal(&runner, number);
        Ran::wait_for(runner);
        sandbox.assert_no_survivor();
        assert_eq!((sandbox.queued().len(), sandbox.totals()), (1, json!([["stopped", 1, 1.5]])));
        sandbox.run(&["run", "--no-verify"]).exits(0);
        assert_eq!(sandbox.totals(), json!([["done", 2, 3.0]]));
    }
}
