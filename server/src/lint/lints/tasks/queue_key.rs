use crate::lint::prelude::*;
use crate::tasks::{Key, edit as queue_edit};

declare_lint! {
    /// A task spells a documented key in another way, or does not name its briefing.
    ///
    /// roo-ls reads `context_file`, `contextFilePath`, `parent_task_id` and the like, and assumes
    /// `.rooroo/tasks/<id>/context.md` if there is no path. The Navigator is left to guess that. Another spelling is
    /// only an info, and keys that are not documented at all are fine.
    LINT = {
        id: "queue-key", level: Warning, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"context_file\": \".rooroo/tasks/ROO#A/context.md\"}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"context_file_path\": \".rooroo/tasks/ROO#A/context.md\"}",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    for task in &super::queue_of(document).tasks {
        // An object can repeat a key any number of times, so limit the findings.
        for (entry, key) in task.misspelled().take(Key::ALL.len()) {
            let (written, name) = (words::excerpt(&entry.name, 40), key.name());
            let location = document.at(entry.key.span);
            if task.reads(key, entry) {
                let finding = findings.add(location, format!("`{written}` is another spelling of `{name}`")).info();
                finding.safe_edit(format!("Rename it to `{name}`"), [queue_edit::rename_key(entry, key)]);
                continue;
            }
            let finding = findings.add(location, format!("`{written}` repeats `{name}`, and is not read"));
            let index =
                task.node.entries().iter().position(|other| other.key.span == entry.key.span).unwrap_or_default();
            let removal = edit::remove_entry(document.text(), &task.node, index);
            if task.value(key).is_some_and(|read| read.to_json() == entry.value.to_json()) {
                finding.safe_edit("Remove the duplicate", removal);
            } else {
                finding.message += "; they differ, so keep the right one";
            }
        }
        if let Some(path) = task.implied_briefing() {
            let name = Key::Briefing.name();
            let finding = findings
                .add(document.at(task.anchor()), format!("{} has no `{name}`", task.title()))
                .consequence("the Navigator has to guess");
            finding.safe_edit(format!("Add `{name}`"), [queue_edit::set_key(task, Key::Briefing, &path)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_lint;

    #[test]
    fn renames_and_adds_and_leaves_unknown_keys() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"task_id": "A", "priority": 1}
 ^^^^^^^^^ another spelling of `taskId`
            ^^^ has no `context_file_path`
"#;
        let line = r#"{"taskId": "A", "priority": 1, "context_file_path": ".rooroo/tasks/A/context.md"}"#;
        let checked = assert_lint(&super::LINT, fixture);
        let levels = checked.has_safe_fixes(2).fixes_line_to(line).findings.iter().map(|found| found.level.name());
        assert_eq!(levels.collect::<Vec<_>>(), ["info", "warning"]);
    }

    #[test]
    fn a_repeat_goes_only_if_it_says_the_same() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"contextPath": "a", "context_file": "b", "context_file_path": "a"}
 ^^^^^^^^^^^^^ repeats `context_file_path`
                     ^^^^^^^^^^^^^^ repeats `context_file_path`
"#;
        assert_lint(&super::LINT, fixture)
            .has_safe_fixes(1)
            .fixes_line_to(r#"{"context_file": "b", "context_file_path": "a"}"#);
    }
}
