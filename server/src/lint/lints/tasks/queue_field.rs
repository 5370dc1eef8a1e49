use crate::lint::prelude::*;
use crate::syntax::{Entry, Value, jsonl};
use crate::tasks::{self, Key, Queue, Task, edit as queue_edit};
use crate::workspace::PathKind;

declare_lint! {
    /// A task lacks a field that it needs, has one of the wrong type, or names a briefing outside the workspace.
    ///
    /// `taskId`, `suggested_mode` and `goal_for_expert` make up the message that starts an expert, and the briefing's
    /// path is read from the workspace root.
    LINT = {
        id: "queue-field", level: Error, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"suggested_mode\": \"rooroo-developer\", \"goal\": \"Add refunds.\"}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"suggested_mode\": \"rooroo-developer\", \"goal_for_expert\": \"Add refunds.\"}",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    for task in &super::queue_of(document).tasks {
        for fault in task.faults() {
            let key = fault.key();
            let misnamed_entry = if task.value(key).is_none() { misnamed_entry(task, key) } else { None };
            let hint =
                misnamed_entry.map(|entry| format!("; is `{}` meant to be it?", words::excerpt(&entry.name, 40)));
            let finding = findings.add(document.at(fault.span(task)), fault.describe(task) + &hint.unwrap_or_default());
            let fix = match misnamed_entry {
                Some(entry) => Some((format!("Rename it to `{}`", key.name()), queue_edit::rename_key(entry, key))),
                None => fix_value(workspace, document.text(), task, key)
                    .map(|edit| (format!("Write {}", words::excerpt(edit.text.trim_start_matches(", "), 80)), edit)),
            };
            if let Some((title, edit)) = fix.filter(|(_, edit)| causes_no_error(workspace, document, task, key, edit)) {
                finding.unsafe_edit(title, [edit]);
            }
        }
    }
}

/// Whether the value that `edit` gives `key` causes no error from another lint.
fn causes_no_error(workspace: &Workspace, document: &Document, task: &Task, key: Key, edit: &Edit) -> bool {
    let line = queue_edit::line_of(&document.content, task, [edit.clone()]);
    let Some(fixed) = Queue::parse(&String::from_utf8_lossy(&line)).tasks.pop() else { return false };
    let is_file = |path: String| workspace.kind_of(&path) == Some(PathKind::File);
    let keeps_briefing = fixed.briefing() == task.briefing() || fixed.briefing().is_some_and(is_file);
    keeps_briefing
        && match key {
            Key::Id => fixed.id().is_some_and(|id| workspace.queue().task(id).is_none()),
            Key::Mode => {
                fixed.mode().is_some_and(|mode| tasks::check_expert(&workspace.settings().experts, mode).is_ok())
            }
            _ => true,
        }
}

/// The entry under an unknown key that probably holds the value of `key`.
fn misnamed_entry(task: &Task, key: Key) -> Option<&Entry> {
    let usual: &[&str] = match key {
        Key::Id => &["id"],
        Key::Mode => &["mode", "expert", "suggested_expert"],
        Key::Goal => &["goal", "task_goal", "description", "user_request"],
        _ => return None,
    };
    let is_like = |name: &str| usual.contains(&name) || words::nearest(name, [key.name()]).is_some();
    let mut texts = task.node.entries().iter().filter(|entry| entry.value.as_str().is_some());
    texts.find(|entry| Key::spelled(&entry.name).is_none() && is_like(&entry.name))
}

/// An edit that gives `key` the value that was probably meant.
fn fix_value(workspace: &Workspace, text: &str, task: &Task, key: Key) -> Option<Edit> {
    let set = |value: &str| Some(queue_edit::set_key(task, key, value));
    let Some(node) = task.value(key) else {
        return set(tasks::task_of_briefing(&task.briefing()?).filter(|_| key == Key::Id)?);
    };
    let write = |json: String| Some(Edit::replace(node.span, json));
    match (key, &node.value) {
        (Key::AutoProceed, Value::String(word)) => write(word.to_lowercase().parse::<bool>().ok()?.to_string()),
        (Key::Sequence, Value::String(digits)) => write(digits.parse::<u32>().ok()?.to_string()),
        (Key::ExpertOptions, Value::String(modes)) => {
            write(jsonl::to_line(&modes.split(',').map(str::trim).collect::<Vec<_>>()))
        }
        (Key::AutoProceed | Key::Sequence | Key::ExpertOptions, _) => None,
        (Key::Briefing, Value::String(written)) => {
            let from_root =
                path::below(written, workspace.probe.root()).or(written.strip_prefix('/')).map(str::to_owned);
            let candidates = from_root.into_iter().chain(task.id().map(tasks::briefing_path));
            set(&candidates
                .filter_map(|path| tasks::workspace_path(&path))
                .find(|path| workspace.kind_of(path).is_some())?)
        }
        (_, Value::Number(_)) => set(node.span.text(text)),
        (_, Value::List(items)) if items.len() == 1 => set(items[0].as_str()?),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_lint;

    #[test]
    fn names_each_missing_field_and_the_key_that_was_probably_meant() {
        let fixture = r#"
@@ .roo/roo-ls.yaml
experts: [m]
@@ .rooroo/queue.jsonl
{"taskId": "A", "mode": "m", "goal_for_expert": " ", "plan_id": null}
           ^^^ no `suggested_mode`, so the Navigator deletes it; is `mode` meant
                                                ^^^ no `goal_for_expert`
{"suggested_mode": "m", "goal_for_expert": "G", "context_file": ".rooroo/tasks/B/context.md"}
^ this task has no `taskId`
"#;
        let checked = assert_lint(&super::LINT, fixture);
        checked
            .has_safe_fixes(0)
            .fixes_line_to(r#"{"taskId": "A", "suggested_mode": "m", "goal_for_expert": " ", "plan_id": null}"#);
        assert!(checked.fixture.read(".rooroo/queue.jsonl").contains(r#"context.md", "taskId": "B"}"#));
    }

    #[test]
    fn fixes_types_and_paths_where_the_meaning_shows() {
        let fixture = r#"
@@ .roo/roo-ls.yaml
experts: [m]
@@ .rooroo/queue.jsonl
{"taskId": 7, "suggested_mode": ["m"], "goal_for_expert": "G", "auto_proceed_plan": "True", "context_path": "/a.md"}
           ^ must be text, and is a number
                                ^^^^^ must be text, and is a list
                                                                                    ^^^^^^ `true` or `false`
                                                                                                            ^^^^^^^ not a path inside
{"taskId": "../../..", "suggested_mode": "m", "goal_for_expert": "G"}
           ^^^^^^^^^^ not a path inside
@@ a.md
"#;
        let line = r#"{"taskId": "7", "suggested_mode": "m", "goal_for_expert": "G", "auto_proceed_plan": true, "context_path": "a.md"}"#;
        assert_lint(&super::LINT, fixture).fixes_line_to(line);
    }

    #[test]
    fn offers_no_fix_that_brings_another_error() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"taskId": "A", "mode": "nobody", "goal_for_expert": "G"}
           ^^^ is `mode` meant
{"id": "A", "suggested_mode": "m", "goal_for_expert": "G", "context_file": "a.md"}
^ is `id` meant
{"id": "B", "suggested_mode": "m", "goal_for_expert": "G"}
^ is `id` meant
"#;
        assert!(assert_lint(&super::LINT, fixture).findings.iter().all(|finding| finding.fix.is_none()));
    }
}
