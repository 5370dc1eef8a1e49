//! `queue remove`, `retry`, `move`, `assign` and `repair`.

use serde_json::json;

use crate::common::{LOG, QUEUE, Sandbox, line};

#[test]
fn a_unique_part_of_an_id_will_do() {
    let sandbox = Sandbox::with_tasks(&["ROO#S1", "ROO#S10", "ROO#LAST"]);
    sandbox.run(&["queue", "move", "last", "1"]).exits(0).says("Moved ROO#LAST");
    sandbox.run(&["queue", "assign", "s10", "rooroo-analyzer"]).exits(0);
    sandbox.run(&["queue", "remove", "s1"]).exits(2).says("`ROO#S1` and `ROO#S10`");
    sandbox.run(&["queue", "remove", "ROO#S1"]).exits(0);
    sandbox.run(&["queue", "remove", "ROO#S1"]).exits(2);
    sandbox.run(&["queue", "move", "last", "3"]).exits(2).says("from 1 to 2");
    assert_eq!(
        sandbox.read(QUEUE),
        line("ROO#LAST", json!({})) + &line("ROO#S10", json!({"suggested_mode": "rooroo-analyzer"}))
    );
    sandbox.run(&["queue", "retry", "s1"]).exits(0);
    sandbox.run(&["queue", "retry", "ROO#S1"]).exits(2).says("in the queue already");
    assert_eq!(sandbox.queued(), ["ROO#LAST", "ROO#S10", "ROO#S1"]);
    sandbox.assert_clean();
}

#[test]
fn a_task_that_the_navigator_overwrites_is_pointed_out_and_restored() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let stale = sandbox.read(QUEUE);
    let (wanted, unwanted) = (sandbox.add(&["Wanted"]), sandbox.add(&["Unwanted"]));
    sandbox.run(&["queue", "assign", &wanted, "rooroo-analyzer"]).exits(0);
    let expected = sandbox.objects(QUEUE)[..2].to_vec();
    sandbox.write(QUEUE, stale);

    sandbox.run(&["queue", "list"]).exits(0).says(&format!("{wanted}  rooroo-analyzer   lost")).says("queue retry");
    sandbox.run(&["--check"]).exits(0).says("lost-task");
    sandbox.run(&["queue", "retry", &wanted]).exits(0);
    sandbox.run(&["queue", "remove", &unwanted]).exits(0);
    assert_eq!(sandbox.objects(QUEUE), expected);
    sandbox.assert_clean();
}

#[test]
fn bytes_that_are_not_utf8_stay_as_they_are() {
    let sandbox = Sandbox::with_tasks(&[]);
    let (latin, broken) =
        (&b"{\"taskId\": \"ROO#L\", \"goal_for_expert\": \"caf\xe9\"}\r\n"[..], &b"\xfe\xfd cut\r\n"[..]);
    sandbox.write(QUEUE, [b"\xef\xbb\xbf{\"taskId\": \"ROO#A\"}\r\n", broken, latin].concat());
    sandbox.run(&["queue", "move", "ROO#L", "1"]).exits(0).says("queue.jsonl:3");
    sandbox.run(&["queue", "remove", "ROO#A"]).exits(0);
    assert_eq!(std::fs::read(sandbox.path(QUEUE)).unwrap(), [b"\xef\xbb\xbf", latin, broken].concat());
    sandbox.run(&["queue", "repair"]).exits(0);
    assert_eq!(std::fs::read(sandbox.path(".rooroo/queue.rejected")).unwrap(), b"\xfe\xfd cut\n");
}

#[test]
fn repair_keeps_every_task_and_every_scrap() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B", "ROO#C"]);
    let [a, b, c] = <[_; 3]>::try_from(sandbox.objects(QUEUE)).unwrap();
    sandbox.write(QUEUE, format!("```json\n[\n{a:#},\n{b}\\n{c} oops\n]"));
    sandbox.write(".rooroo/queue.rejected", "earlier");
    sandbox.run(&["queue", "repair"]).exits(0).says("queue.jsonl:1");
    assert_eq!(sandbox.objects(QUEUE), [a, b, c]);
    assert_eq!(sandbox.read(".rooroo/queue.rejected"), "earlier\n```json\noops\n");
    assert_eq!(sandbox.objects(LOG).len(), 1);
    sandbox.assert_clean();
}
