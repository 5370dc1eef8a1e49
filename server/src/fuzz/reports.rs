//! An agent's final answer, and the report in it.

use serde_json::json;

use crate::runner::{Redactor, Report, Unredacted};
use crate::tasks::log::ReportStatus;
use crate::text::words;

fn find(answer: &str) -> Option<Report> {
    Report::find(&Unredacted::new(answer), &Redactor::default())
}

pub fn check(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let status = |answer: &str| find(answer).map(|report| report.status);
    if status(text) == Some(ReportStatus::Done) {
        assert!(words::folded(text).contains("done") || text.contains("\\u"), "Done is made up");
    }

    // Whatever a report quotes, it keeps its status.
    let failed = json!({ "status": "Failed", "message": text, "error_details": { "log": text } }).to_string();
    assert_eq!(status(&failed), Some(ReportStatus::Failed));
    let done = find(&json!({ "status": "Done", "message": text }).to_string());
    assert!(
        done.is_some_and(|report| report.status == ReportStatus::Done
            && report.message.trim() == Redactor::default().hide(text).trim())
    );

    // Whatever text surrounds a report of failure, the task is not done.
    let failed = r#"{"status": "Failed", "message": "No."}"#;
    for answer in [format!("{failed}\n{text}"), format!("{text}\n{failed}")] {
        assert_ne!(status(&answer), Some(ReportStatus::Done), "{answer}");
    }
}
