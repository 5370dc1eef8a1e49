use crate::lint::prelude::*;
use crate::tasks::log::Fault;

declare_lint! {
    /// A line of the activity log is not one JSON object.
    ///
    /// Programs that read the log line by line lose that event. A literal `\n` after the object is so usual that it is
    /// not reported. At most 20 problems of the log are shown, then a count. There is no fix, because the log is never
    /// rewritten.
    LINT = {
        id: "log-syntax", level: Warning, run: Once(check),
        bad: "@@ .rooroo/logs/activity.jsonl\nDispatched ROO#A.",
        good: "@@ .rooroo/logs/activity.jsonl\n{\"task_id\": \"ROO#A\", \"event_type\": \"QUEUE_DISPATCH\"}",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    super::report_log(workspace, findings, |fault, _| match fault {
        Fault::Syntax(reason) => Some(reason.clone()),
        _ => None,
    });
}

#[cfg(test)]
mod tests {
    use crate::testing::{Fixture, assert_lint};

    #[test]
    fn marks_the_fault_on_its_line() {
        let fixture = r#"
@@ .rooroo/logs/activity.jsonl
{"event_type": "A"}\n

{"event_type": é}
               ^ not valid JSON
{}{}
  ^^ several objects
"#;
        assert_lint(&super::LINT, fixture);
    }

    #[test]
    fn counts_what_follows_the_twentieth() {
        let found =
            Fixture::new(&format!("@@ .rooroo/logs/activity.jsonl\n{}", "no\n".repeat(1500))).findings_of(&super::LINT);
        assert_eq!((found.len(), found[20].message.as_str()), (21, "the log has 1,480 more problems from here on"));
    }

    #[test]
    fn names_another_encoding_once() {
        for (mark, cause) in [(&b"\xff\xfe"[..], "is saved as UTF-16"), (b"{}\n", "holds NUL")] {
            let fixture = Fixture::default();
            fixture.write(crate::tasks::LOG, [mark, &b"{\0}\0\r\0\n\0".repeat(30)].concat());
            let [found] = &fixture.findings_of(&super::LINT)[..] else { panic!("not one finding") };
            assert!(found.message.contains(cause), "{}", found.message);
        }
    }
}
