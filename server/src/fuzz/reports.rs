//! An agent's final answer, and the report in it.

use serde_json::json;

use crate::runner::ExpertReport;
use crate::tasks::log::Status;
use crate::text::words;

pub fn check(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let status = |answer: &str| ExpertReport::find(answer).map(|report| report.status);
    if status(text) == Some(Status::Done) {
        assert!(words::folded(text).contains("done") || text.contains("\\u"), "Done is made up");
    }

    // Whatever a report quotes, it keeps its status.
    let failed = json!({ "status": "Failed", "message": text, "error_details": { "log": text } }).to_string();
    assert_eq!(status(&failed), Some(Status::Failed));
    let done = ExpertReport::find(&json!({ "status": "Done", "message": text }).to_string());
    assert!(done.is_some_and(|report| report.status == Status::Done && report.message.trim() == text.trim()));

    // Whatever text surrounds a report of failure, the task is not done.
    let failed = r#"{"status": "Failed", "message": "No."}"#;
    for answer in [format!("{failed}\n{text}"), format!("{text}\n{failed}")] {
        assert_ne!(status(&answer), Some(Status::Done), "{answer}");
    }
}
