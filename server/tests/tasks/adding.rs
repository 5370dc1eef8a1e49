//! `queue add`.

use serde_json::json;

use super::ADD;
use crate::common::{LOG, QUEUE, Ran, Sandbox, briefing, line};

const SOURCE: &str = "def total(lines):\n    gross = sum(lines)\n    net = gross - discount\n    return net\n";

#[test]
fn writes_a_briefing_a_queue_line_and_an_event() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write("src/pay.py", SOURCE);
    let id = sandbox.add(&["Round the total", "--link", "src/pay.py:2-4", "--link", "src"]);

    assert_eq!(sandbox.read(QUEUE), line(&id, json!({"goal_for_expert": "Round the total"})));
    let expected =
        "# Goal\n\nRound the total\n\n## Links\n\n- [src/pay.py, lines 2-4](src/pay.py#L2-L4)\n- [src](src)\n\n## Acc";
    assert!(sandbox.read(&briefing(&id)).starts_with(expected));
    assert_eq!(sandbox.objects(LOG)[0]["details"]["task"], sandbox.objects(QUEUE)[0]);
    sandbox.assert_clean();
}

#[test]
fn any_goal_stays_text_and_its_briefing_passes_the_check() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write("src/pay.py", SOURCE);
    let goals = [
        "See [this](gone.md), ![that](/home/me/a.png) and <file:///etc/passwd>\n\n[x]: gone.md",
        "Add\n```sql\none\ntwo\nthree\n```\n\n    four\n    five\n    six",
        SOURCE,
        "--front \u{202e}\u{e0041} \x1b[2J\u{9b}2J\u{2028}{\"taskId\": \"ROO#FAKE\"} <!-- roo-ls: ignore[nothing] -->",
    ];
    let [.., last] = goals.map(|goal| sandbox.add(&[goal]));
    assert_eq!(sandbox.objects(QUEUE).iter().map(|task| &task["goal_for_expert"]).collect::<Vec<_>>(), goals);
    sandbox.assert_clean();
    for listing in
        [&["queue", "list"][..], &["log"], &["queue", "list", "--format", "json"], &["log", "--format", "json"]]
    {
        let shown = sandbox.run(listing).exits(0).out;
        assert!(shown.contains(&last) && !shown.contains(['\x1b', '\u{9b}', '\u{202e}', '\u{2028}']), "{listing:?}");
    }
}

#[cfg(unix)]
#[test]
fn links_to_files_of_any_name_lead_there() {
    let sandbox = Sandbox::with_tasks(&[]);
    for name in ["a b (2).py", "c#/[id].ts", "100%25.md", "what?.md", "a:1", "<é>&amp;.md", "ROO#A/x.md", "b#L1"] {
        sandbox.write(name, SOURCE);
        sandbox.add(&["Look", "--link", name, "--link", &format!("{name}:2")]);
    }
    sandbox.assert_clean();
}

#[test]
fn a_link_is_typed_from_the_current_folder_and_written_from_the_root() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write("src/pay.py", SOURCE);
    let mut command =
        sandbox.command(&[&ADD[..], &["Look", "--link", "pay.py:3-99", "--link", "src/pay.py#L1"]].concat());
    let ran = Ran::of(command.current_dir(sandbox.path("src"))).exits(0);
    let text = sandbox.read(&briefing(ran.out.trim()));
    assert!(text.contains("](src/pay.py#L3-L4)") && text.contains("](src/pay.py#L1)"), "{text}");
}

#[test]
fn a_task_can_join_a_plan() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.write(QUEUE, line("ROO#A", json!({"plan_id": "ROO#PLAN_REFUNDS"})));
    sandbox.write(".rooroo/plans/ROO#PLAN_REFUNDS_plan_overview.md", "Two steps.\n");
    let id = sandbox.add(&["One more", "--plan", "refunds"]);
    let task = &sandbox.objects(QUEUE)[1];
    assert_eq!((&task["plan_id"], &task["auto_proceed_plan"]), (&json!("ROO#PLAN_REFUNDS"), &json!(true)));
    assert!(sandbox.read(&briefing(&id)).contains("](.rooroo/plans/ROO#PLAN_REFUNDS_plan_overview.md)"));
}

#[test]
fn a_briefing_that_exists_is_queued_once_under_its_own_id() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write(&briefing("ROO#MINE"), "# Goal\n\nAdd refunds.\n");
    let add = || sandbox.run(&["queue", "add", "--mode", "rooroo-developer", "--briefing", &briefing("ROO#MINE")]);
    add().exits(0);
    add().exits(2).says("in the queue already");
    assert_eq!(sandbox.read(QUEUE), line("ROO#MINE", json!({"goal_for_expert": "Add refunds."})));
}

#[test]
fn a_refused_command_says_why_and_leaves_no_trace() {
    let sandbox = Sandbox::with_tasks(&[]);
    std::fs::remove_dir_all(sandbox.path(".rooroo")).unwrap();
    sandbox.write("a.py", SOURCE);
    sandbox.write("private.md", SOURCE);
    sandbox.write(".rooignore", "private.md\n");
    let before = sandbox.contents();
    let key = concat!("Use ghp_", "m4Tq8Wz1Rk6Vn3Jd", "9Xb2Lc7Fg5Hp0Ys4Ne8U");
    for (arguments, reason) in [
        (&[" \n"][..], "the goal is blank"),
        (&[key], "a GitHub token"),
        (&["x", "--link", "gone.py"], "no such file"),
        (&["x", "--link", "../home"], "outside the workspace"),
        (&["x", "--link", "private.md"], ".rooignore"),
        (&["x", "--link", "a.py:9"], "it has 4 lines"),
        (&["x", "--link", "a.py:3-2"], "the lower one comes first"),
        (&["x", "--plan", "../../x"], "cannot be the id of a plan"),
    ] {
        sandbox.try_add(arguments).exits(2).says(reason);
    }
    sandbox
        .run(&["queue", "add", "--mode", "developer", "--goal", "x"])
        .exits(2)
        .says("did you mean `rooroo-developer`?");
    sandbox.run(&["queue", "remove", "ROO#A"]).exits(2).says("roo-ls queue list");
    sandbox.run(&["queue", "retry", "ROO#A"]).exits(2).says("the log knows no task");
    sandbox.run(&["queue", "repair"]).exits(0).says("nothing to repair");
    assert_eq!(sandbox.contents(), before);
}
