use crate::lint::prelude::*;
use crate::tasks::edit::tidy_row;
use crate::tasks::{CONFLICT, Queue};

declare_lint! {
    /// A line of the queue is not one JSON object.
    ///
    /// The Navigator reads the queue line by line, and stops at a line that it cannot parse. roo-ls still reads objects
    /// that span several lines, share a line or are inside a list, and the fix puts each on its own line. Text that is
    /// not a complete object has no fix; `roo-ls queue repair` moves it to `.rooroo/queue.rejected`.
    ///
    /// A merge conflict is reported as one error, and so is a file in UTF-16 or with NUL characters. The tasks are
    /// checked once that is fixed.
    LINT = {
        id: "queue-syntax", level: Error, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\"}\\n{\"taskId\": \"ROO#B\"}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\"}\n{\"taskId\": \"ROO#B\"}",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let queue = Queue::of(&document.content);
    if let Some(fault) = super::fatal_misencoding(&document.content) {
        let message = format!("this file {}; save it as UTF-8", fault.describe());
        let finding = findings.add(Location::file(workspace, &document.path), message);
        finding.consequence("the Navigator cannot read it").fix = Fix::transcoding(document);
        return;
    }
    if let Some((marker, _)) = queue.conflict {
        findings.add(document.at(marker), CONFLICT).consequence("the queue is not run until then");
        return;
    }
    for row in queue.flawed.iter().filter(|row| !row.is_too_large()) {
        let Some((span, message)) = row.flaw() else { continue };
        if row.unreadable.is_some() {
            let message = format!("{message}; fix it, or set it aside with `roo-ls queue repair`");
            findings.add(document.at(span), message).consequence("the Navigator halts here");
        } else {
            let title = if row.objects.is_empty() { "Remove this line" } else { "Leave one object on each line" };
            let finding = findings.add(document.at(span), message).consequence("the Navigator halts here");
            finding.safe_edit(title, [tidy_row(&document.content, row).into()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Fixture, assert_lint};

    #[test]
    fn fixes_the_layout_and_leaves_what_is_broken() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
[]
^ no list around them
{"a": 1.10}{"b": 2}
           ^^^^^^^^ several objects
{
^ spans several lines
  "c": 3
}
{"d": 4}\n
        ^^ a literal `\n`
{"e": 5, }
         ^ not valid JSON
{"f": "cut
^^^^^^^^^^ cut off
"#;
        let checked = assert_lint(&super::LINT, fixture);
        let fixed = "{\"a\": 1.10}\n{\"b\": 2}\n{\"c\": 3}\n{\"d\": 4}\n{\"e\": 5, }\n{\"f\": \"cut\n";
        assert_eq!(checked.has_safe_fixes(4).fixture.read(".rooroo/queue.jsonl"), fixed);
    }

    #[test]
    fn keeps_the_mark_and_the_line_ends() {
        let fixture = Fixture::new("@@ .rooroo/queue.jsonl\n\u{feff}[{},\r\n {}{}]\r\n");
        assert_eq!(fixture.fix(&super::LINT).read(".rooroo/queue.jsonl"), "\u{feff}{}\r\n{}\r\n{}\r\n");
    }

    #[test]
    fn nesting_past_the_limit_is_too_large_instead() {
        let deep = format!("{}1{}\n", r#"{"a":"#.repeat(300), "}".repeat(300));
        let fixture = Fixture::new(&format!("@@ .rooroo/queue.jsonl\n{deep}@@ .rooroo/logs/activity.jsonl\n{deep}"));
        assert_eq!(fixture.findings(), [".rooroo/logs/activity.jsonl:1 too-large", ".rooroo/queue.jsonl:1 too-large"]);
    }

    #[test]
    fn a_conflict_is_one_error_without_a_fix() {
        let task = "{\"taskId\": \"A\"}\\n\r\n";
        let fixture = Fixture::default();
        fixture.write(crate::tasks::QUEUE, format!("\n<<<<<<< HEAD\r\n{task}=======\r\n{task}>>>>>>> x\r\n"));
        assert_eq!(fixture.findings(), [".rooroo/queue.jsonl:2 queue-syntax"]);
        let found = fixture.findings_of(&super::LINT).remove(0);
        assert!(found.message.contains("merge conflict") && found.fix.is_none());
    }

    #[test]
    fn another_encoding_is_one_error_and_is_converted_only_if_a_mark_names_it() {
        let (fixture, lines) = (Fixture::default(), b"{\0}\0\n\0".repeat(2));
        fixture.write(crate::tasks::QUEUE, &lines).fix(&super::LINT);
        assert_eq!(fixture.findings(), [".rooroo/queue.jsonl:1 queue-syntax"]);
        fixture.write(crate::tasks::QUEUE, [b"\xff\xfe", &lines[..]].concat());
        assert_eq!(fixture.findings(), [".rooroo/queue.jsonl:1 queue-syntax"]);
        assert_eq!(fixture.fix(&super::LINT).read(crate::tasks::QUEUE), "{}\n{}\n");
    }
}
