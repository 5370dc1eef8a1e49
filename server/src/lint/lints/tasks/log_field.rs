use crate::lint::prelude::*;
use crate::tasks::log::{Fault, Severity};

declare_lint! {
    /// An event of the activity log has an invalid timestamp or severity.
    ///
    /// A timestamp is in ISO 8601, and a severity is `INFO`, `WARN`, `ERROR` or `CRITICAL`. Any field may be absent, and
    /// `event_type` may be anything.
    LINT = {
        id: "log-field", level: Warning, run: Once(check),
        bad: "@@ .rooroo/logs/activity.jsonl\n{\"timestamp\": \"{now}\", \"severity\": \"LOUD\"}",
        good: "@@ .rooroo/logs/activity.jsonl\n{\"timestamp\": \"2026-01-05T09:00:00Z\", \"severity\": \"WARN\"}",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    super::report_log(workspace, findings, |fault, written| match fault {
        Fault::Timestamp => {
            Some(format!("timestamp `{written}` is not an ISO 8601 time, such as `2026-01-05T09:00:00Z`"))
        }
        Fault::Severity => {
            let known = words::list(Severity::ALL.map(Severity::name), "or");
            let hint = words::did_you_mean(Severity::parse(written).map(Severity::name));
            Some(format!("severity `{written}` is not {known}{hint}"))
        }
        Fault::Syntax(_) | Fault::TooLarge(_) => None,
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_the_value() {
        let fixture = r#"
@@ .rooroo/logs/activity.jsonl
{"details": "é", "timestamp": "2026-13-05T09:00:00Z", "severity": 3}
                              ^^^^^^^^^^^^^^^^^^^^^^ not an ISO 8601 time
                                                                  ^ severity `3`
{"event": "ANYTHING", "severity": "warning"}
                                  ^^^^^^^^^ did you mean `WARN`?
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
