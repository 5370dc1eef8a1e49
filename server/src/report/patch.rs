//! Changes as a unified diff.

use crate::edits::change::Plan;
use crate::text::{diff, safe};

/// Formats everything that `plan` would do. `shown` converts a workspace path to the path that is displayed.
pub fn of_plan(plan: &Plan, shown: impl Fn(&str) -> String) -> String {
    let shown = |path: &str| safe::line(&shown(path)).into_owned();
    let moves = plan.moves.iter().map(|(from, to)| format!("rename from {}\nrename to {}\n", shown(from), shown(to)));
    let files = plan.files.iter().map(|(path, written)| {
        let (name, before) = (shown(path), written.before.as_ref().map(|content| content.text.as_str()));
        let old_name = if before.is_some() { format!("a/{name}") } else { "/dev/null".into() };
        format!("--- {old_name}\n+++ b/{name}\n{}", hunks(before.unwrap_or_default(), &written.after.text))
    });
    moves.chain(files).collect()
}

/// The hunks that turn `before` into `after`, with credentials masked and control characters escaped.
fn hunks(before: &str, after: &str) -> String {
    // Mask before diffing, since a hunk may lack the context that identifies a credential.
    diff::unified(&safe::lines(before), &safe::lines(after))
}
