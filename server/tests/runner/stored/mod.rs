//! What an earlier release stored opens whole: the queue, the log, briefings, transcripts, settings and the baseline.

use serde_json::json;

use super::done;
use crate::common::{LOG, QUEUE, Sandbox};

const DONE: &str = "ROO#TASK_20261231154646_386D96B9";
const FAILED: &str = "ROO#TASK_20261231154646_C00B4608";
const ASKING: &str = "ROO#TASK_20261231154646_031BDAE3";
const WAITING: &str = "ROO#TASK_20261231154646_57AE85E9";

fn stored() -> Sandbox {
    let sandbox = Sandbox::new(include_str!("a83791d.txt"));
    sandbox.run(&["init", "--team"]).exits(0);
    sandbox
}

#[test]
fn the_history_is_shown_whole() {
    let sandbox = stored();
    assert_eq!(sandbox.run(&["queue", "list", "--format", "json"]).json()["tasks"], json!(sandbox.objects(QUEUE)));
    assert_eq!(sandbox.run(&["log", "--format", "json"]).json()["events"], json!(sandbox.objects(LOG)));
    let totals = json!([["done", 1, 0.25], ["failed", 1, null], ["waiting", 1, null], ["queued", 0, null]]);
    assert_eq!(sandbox.totals(), totals);
    let transcript = sandbox.run(&["log", "--task", DONE, "--transcript"]).exits(0);
    transcript.says("cat cart.txt").says("The price is written.").says("`test -e price.txt` passes");
    sandbox.run(&["status"]).exits(3).says("There is no tax table.").says("Round up or down?");
}

#[test]
fn the_settings_and_the_baseline_still_apply() {
    let sandbox = stored();
    sandbox.run(&["--check", "--deny-warnings"]).exits(0).says("The baseline covers 1 finding");
    sandbox.run(&["--check", "--deny-warnings", "--no-baseline"]).exits(1).says("warning[removed-tool]");
}

#[test]
fn the_tasks_go_on_and_the_log_only_grows() {
    let sandbox = stored();
    let log = sandbox.read(LOG);
    sandbox.agent(&[&done()]);
    sandbox.run(&["answer", "Down."]).exits(0).says("Verified by: test -e price.txt");
    assert!(["Round up or down?", "Down."].iter().all(|text| sandbox.prompt(1).contains(text)));
    sandbox.run(&["queue", "retry", FAILED]).exits(0);
    sandbox.run(&["run", "--all"]).exits(0);
    assert_eq!(sandbox.dispatched(), [ASKING, FAILED, WAITING]);
    assert!(sandbox.queued().is_empty() && sandbox.read(LOG).starts_with(&log));
}
