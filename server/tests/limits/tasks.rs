//! Hostile queues and logs.

use crate::*;

heavy! {
    fn the_longest_queue() {
        let workspace = Sandbox::with(QUEUE, filled_by(|n| task(&format!("ROO#{n}"))));
        workspace.write(BRIEFING, "# Goal\n").finds(&["unknown-expert"]);
        for command in ["queue list", "queue move ROO#9 1", "queue add --mode rooroo-developer --goal Go"] {
            workspace.exits(command, &[0]);
        }
    }

    fn faulty_tasks_on_one_line() {
        let text = numbered(100_000, |n| format!(r#"{{"task_id": "T{}", "suggestedMode": "m{n}", "goal": 1}}"#, n / 2));
        Sandbox::with(QUEUE, text).finds(&["queue-syntax", "queue-key", "duplicate-task"]).is_reported_and_fixed();
    }

    fn one_task_with_the_most_keys() {
        let text = format!(r#"{{{} "a": 1}}"#, filled(r#""task_id": "A", "#));
        Sandbox::with(QUEUE, text).finds(&["queue-key"]).is_reported_and_fixed();
    }

    fn scraps() {
        for unit in ["x\n", "{}", "{\n", "{\"a\":\n", " {\n", "[", "\\n", "{\"a\":[\n ", "\r"] {
            let workspace = Sandbox::with(QUEUE, filled(unit));
            workspace.write(LOG, filled(unit)).finds(&[]).exits("queue repair", &[0, 1, 2]);
        }
    }

    fn a_log_of_many_tasks() {
        let report = r#""event_type": "EXPERT_REPORT", "details": {"status": "Done"}"#;
        let event = |n| format!(r#"{{"task_id": "ROO#{n}", {report}}}"#);
        let workspace = Sandbox::with(LOG, numbered(500_000, |n| event(n) + "\n"));
        workspace.write(QUEUE, task("ROO#7")).finds(&["task-already-done"]).exits("log --task ROO#7", &[0]);
    }
}
