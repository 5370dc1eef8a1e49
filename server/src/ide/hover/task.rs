//! The hover of a task, which shows its state and its latest events.

use crate::ide::vocabulary::task_state;
use crate::tasks::log::EventSummary;
use crate::tasks::order;
use crate::text::markup::{self, code, plain};
use crate::workspace::Workspace;

pub fn describe(workspace: &Workspace, id: &str) -> Vec<String> {
    let status = workspace.tasks().status_of(id);
    let mut paragraphs = vec![format!("{}: {}", code(id), task_state(workspace, id))];

    if let Some(task) = status.task() {
        let expert = task.mode().map(|mode| format!(" for {}", code(mode))).unwrap_or_default();
        paragraphs.extend(task.goal().map(|goal| format!("Goal{expert}: {}", plain(goal))));
        let unmet = workspace.tasks().unmet_dependencies(&task);
        if !unmet.is_empty() {
            paragraphs.push(format!("Waits for {}", plain(&order::describe_blockers(&unmet))));
        }
    }
    let Some(history) = status.history else { return paragraphs };
    paragraphs.extend(status.question().map(|question| format!("It asks: {}", plain(question))));

    let usage = history.usage();
    if usage.cost.is_some() {
        paragraphs.push(plain(&usage.describe()));
    }

    let shown = history.recent.len();
    let heading = match history.event_count {
        all if all > shown => format!("The last {shown} of {all} events:"),
        _ => "Events:".into(),
    };
    paragraphs.extend([heading, markup::list(history.recent.iter().map(event), shown)]);
    paragraphs
}

fn event(event: &EventSummary) -> String {
    let parts = [(&event.timestamp, code as fn(&str) -> String), (&event.kind, code), (&event.message, plain)];
    let shown = parts.into_iter().filter(|(text, _)| !text.trim().is_empty()).map(|(text, show)| show(text));
    shown.collect::<Vec<_>>().join(" ")
}
