//! `queue list` and `log`.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::common::{LOG, QUEUE, Ran, Sandbox, line};

/// Each shape that public logs have, with their literal `\n` and their missing last line end.
const MODELS_LOG: &str = r#"{"timestamp":"2026-01-05T10:00:00+01:00","agent_slug":"rooroo-navigator","severity":"INFO","event_type":"TASK_DEQUEUED","details":{"taskId":"ROO#A","message":"Sent."}}\n
{"timestamp":"2026-01-05T09:01:00Z","task_id":"ROO#B","event_type":"EXPERT_REPORT_RECEIVED","details":"Status: Done","output_references":["a.md"]}\n
Dispatched the next one.
{"timestamp":"2026-01-05T09:02:00.000Z","event":"TASK_CREATED","task_id":"ROO#A","description":"Slow.","severity":"ERROR"}"#;

fn listed(ran: &Ran, key: &str) -> Vec<Value> {
    ran.json()[key].as_array().unwrap().clone()
}

#[test]
fn the_list_shows_where_each_task_stands() {
    let sandbox = Sandbox::with_tasks(&[]);
    let waiting = line("ROO#A", json!({"status": "NeedsClarificationInQueue"}));
    sandbox.write(QUEUE, format!("{waiting}{{\"taskId\": \"cut\n{{\n  \"task_id\": \"ROO#BB\"\n}}"));
    sandbox.write(
        LOG,
        r#"{"task_id": "ROO#A", "event_type": "USER_CLARIFICATION_REQUEST", "details": {"question": "Which?"}}"#,
    );
    let expected = "\
#  TASK    EXPERT            STATE    GOAL
1  ROO#A   rooroo-developer  waiting  Do ROO#A.
2  ROO#BB  -                 queued   -

ROO#A asks: Which?
Reply with `roo-ls answer TEXT`.
";
    assert_eq!(sandbox.run(&["queue", "list"]).exits(0).says("queue.jsonl:2: this object is cut off").out, expected);
    assert_eq!(listed(&sandbox.run(&["queue", "list", "--format", "json"]), "tasks")[1], json!({"task_id": "ROO#BB"}));
}

#[test]
fn the_log_is_read_as_models_write_it() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write(LOG, MODELS_LOG);
    let shown = sandbox.run(&["log"]).exits(0).says("activity.jsonl:3: this text is not a JSON object").out;
    let words: Vec<String> = shown.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let expected = [
        "2026-01-05T09:00:00Z INFO TASK_DEQUEUED ROO#A Sent.",
        "2026-01-05T09:01:00Z - EXPERT_REPORT_RECEIVED ROO#B Status: Done [a.md]",
        "2026-01-05T09:02:00Z ERROR TASK_CREATED ROO#A Slow.",
    ];
    assert_eq!(words, expected);
    let count =
        |filter: &[&str]| listed(&sandbox.run(&[&["log", "--format", "json"], filter].concat()), "events").len();
    assert_eq!([&[][..], &["--task", "#a"], &["--severity", "warn"], &["--task", "ROO#NONE"]].map(count), [3, 2, 1, 0]);
}

#[test]
fn a_line_past_the_limit_is_named_and_the_rest_is_shown() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write(LOG, format!("{{\"details\": \"{}\"}}\n{{\"event\": \"AFTER\"}}\n", "x".repeat(1 << 20)));
    sandbox.run(&["log"]).exits(2).says("activity.jsonl:1: this line is longer than the limit of 1 MiB").says("AFTER");
    sandbox.add(&["The queue still works"]);
}

#[test]
fn following_shows_each_event_once_however_it_arrives() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write(LOG, "{\"n\":1}\\n\n{\"n\":");
    let mut child = sandbox.command(&["log", "--follow", "--format", "json"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut shown = Vec::new();
    for more in ["2}\\", "n\n{\"n\":3}\n{\n  \"n\": 4", "\n}", ""] {
        shown.extend(lines.next());
        std::fs::File::options().append(true).open(sandbox.path(LOG)).unwrap().write_all(more.as_bytes()).unwrap();
    }
    child.kill().unwrap();
    assert_eq!(shown, [r#"{"n":1}"#, r#"{"n":2}"#, r#"{"n":3}"#, r#"{"n": 4}"#]);
    assert_eq!(Ran::wait_for(child).err, "");
}

#[test]
fn the_example_workspace_is_clean_and_in_the_middle_of_a_plan() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../test-workspaces/team");
    let sandbox = Sandbox::with_tasks(&[]);
    let check = sandbox.run(&["-C", example, "--check", "--format", "json"]).exits(0);
    assert_eq!(listed(&check, "diagnostics"), Vec::<Value>::new());
    assert_eq!(listed(&sandbox.run(&["-C", example, "queue", "list", "--format", "json"]), "tasks").len(), 3);
    let stored = Sandbox::sample("team");
    let rules: Vec<_> = sandbox.files().into_iter().filter(|path| path.contains("rules-rooroo")).collect();
    assert!(!rules.is_empty());
    for path in rules.iter().map(String::as_str).chain([".roomodes"]) {
        assert!(
            stored.read(path) == sandbox.read(path),
            "test-workspaces/team/{path} is not what `init --team` writes"
        );
    }
}
