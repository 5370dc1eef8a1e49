//! Costs, the budget, and the folder in which roo leaves its key.

use serde_json::json;

use super::{answer, done, question, report};
use crate::common::Sandbox;

#[test]
fn a_cost_is_logged_whatever_the_outcome_and_an_unknown_one_is_no_zero() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B", "ROO#C", "ROO#D"]);
    let locked = "mkdir -p $TMPDIR/cache/deep; chmod a-w $TMPDIR/cache";
    sandbox.agent(&[
        &format!("cost 0.1; {locked}; {}", report("Failed", json!({}))),
        &format!("cost 0.2; {}", question("Which?")),
        &format!("cost 0.4; {}", answer("Hm.")),
        &format!("cost '0.'; {}", done()),
    ]);
    sandbox
        .run(&["run", "--all", "--keep-going", "--max-cost", "9"])
        .exits(1)
        .says("at least $0.70")
        .says("cannot count it");
    assert_eq!(
        sandbox.totals(),
        json!([["failed", 1, 0.1], ["waiting", 1, 0.2], ["stopped", 1, 0.4], ["done", 1, null]])
    );
    assert_eq!(sandbox.run(&["log", "--summary", "--format", "json"]).json()["cost"], 0.7);
    assert_eq!(sandbox.run(&["log", "--summary", "--task", "#D", "--format", "json"]).json()["cost"], json!(null));
    sandbox.run(&["log", "--summary"]).says("unknown").says("at least $0.70");
    assert_eq!(sandbox.leftovers(), 0);
}

#[test]
fn a_cost_that_cannot_be_counted_ends_a_run_with_a_budget() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    sandbox.agent(&[&done()]);
    sandbox.run(&["run", "--all", "--max-cost", "5"]).exits(1).says("the budget cannot be kept");
    assert_eq!(sandbox.queued(), ["ROO#B"]);
}

#[test]
fn the_budget_is_for_the_whole_command_and_ends_even_one_that_keeps_going() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B", "ROO#C"]);
    sandbox.agent(&[&format!("cost 0.75; {}", done()), "cost 0.5; hang"]);
    sandbox.run(&["run", "--max-cost", "-1"]).exits(2);
    sandbox
        .run(&["run", "--all", "--keep-going", "--max-cost", "1"])
        .exits(1)
        .says("$1.00 is exceeded: $1.25 is spent");
    assert_eq!((sandbox.queued(), sandbox.calls()), (vec!["ROO#B".into(), "ROO#C".into()], 2));
    assert_eq!((sandbox.totals(), sandbox.leftovers()), (json!([["done", 1, 0.75], ["stopped", 1, 0.5]]), 0));
    sandbox.assert_no_survivor();
}
