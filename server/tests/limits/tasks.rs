//! Hostile queues and logs.

use crate::*;

/// What is wrong with `{"task_id": "A"}`.
const BARE_TASK: &[&str] = &["missing-context", "queue-field", "queue-key", "task-id"];

heavy! {
    fn the_longest_queue() {
        let workspace = Sandbox::with(QUEUE, filled_by(|n| task(&format!("ROO#{n}"))));
        workspace.write(BRIEFING, "# Goal\n").finds(&["unknown-expert"]);
        for command in ["queue list", "queue move ROO#9 1", "queue add --mode rooroo-developer --goal Go"] {
            workspace.exits(command, 0);
        }
    }

    fn faulty_tasks_on_one_line() {
        let text = numbered(100_000, |n| format!(r#"{{"task_id": "T{}", "suggestedMode": "m{n}", "goal": 1}}"#, n / 2));
        let codes = [BARE_TASK, &["duplicate-task", "invalid-expert", "queue-syntax"]].concat();
        Sandbox::with(QUEUE, text).is_reported_and_fixed(&codes, &codes);
    }

    fn one_task_with_the_most_keys() {
        let text = format!(r#"{{{} "a": 1}}"#, filled(r#""task_id": "A", "#));
        Sandbox::with(QUEUE, text).is_reported_and_fixed(BARE_TASK, BARE_TASK);
    }

    fn fragments() {
        let assert_scraps = |unit: &str, codes: &[&str], status| {
            Sandbox::with(QUEUE, filled(unit)).write(LOG, filled(unit)).finds(codes).exits("queue repair", status);
        };
        for unit in ["x\n", "{\n", "{\"a\":\n", " {\n", "{\"a\":[\n "] {
            assert_scraps(unit, &["log-syntax", "queue-syntax", "too-large"], 2);
        }
        assert_scraps("{}", &["too-large"], 2);
        assert_scraps("[", &["too-large"], 2);
        assert_scraps("\\n", &["queue-syntax", "too-large"], 0);
        assert_scraps("\r", &[], 0);
    }

    fn a_log_of_many_tasks() {
        let report = r#""event_type": "EXPERT_REPORT", "details": {"status": "Done"}"#;
        let event = |n| format!(r#"{{"task_id": "ROO#{n}", {report}}}"#);
        let workspace = Sandbox::with(LOG, numbered(500_000, |n| event(n) + "\n"));
        workspace.write(QUEUE, task("ROO#7")).finds(&["missing-context", "task-already-done", "unknown-expert"]);
        workspace.exits("log --task ROO#7", 0);
    }
}
