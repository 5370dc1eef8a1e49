//! What `.rooignore` blocked, and may not block now. The order of its lines matters.

use std::collections::BTreeMap;

use crate::model::rooignore::{self, is_pattern};
use crate::snapshot::layout::ROOIGNORE;
use crate::text::BOM;
use crate::text::markup::code;
use crate::workspace::Workspace;

const MOST: usize = 20;

/// Each pattern with the number of its last line.
fn patterns(workspace: &Workspace) -> BTreeMap<&str, usize> {
    let text = workspace.snapshot.content(ROOIGNORE).map_or("", |content| content.text.trim_start_matches(BOM));
    let lines = rooignore::lines(text).take(rooignore::MAX_LINES).filter(|(.., line)| is_pattern(line));
    lines.map(|(number, _, line)| (line.trim_end(), number)).collect()
}

/// Nothing is let through as long as every blocking line stays, and no `!` line has newly come behind one.
pub fn unblocked(before: &Workspace, after: &Workspace) -> Vec<String> {
    let (old, new) = (patterns(before), patterns(after));
    let is_covered = |line: &str| {
        let is_name = !line.contains(['*', '?', '[', '\\', '/']);
        let blocks = |path: &str| after.rooignore().is_some_and(|now| now.blocks(path, false).is_some());
        is_name && blocks(line) && blocks(&format!("any/{line}"))
    };
    let gone =
        old.keys().copied().filter(|line| !line.starts_with('!') && !new.contains_key(line) && !is_covered(line));

    let mut in_order: Vec<(&str, usize)> = new.iter().map(|(line, number)| (*line, *number)).collect();
    in_order.sort_by_key(|(_, number)| *number);
    // The latest old place of the blocking lines that have come so far.
    let mut latest = None;
    let overriding = in_order.into_iter().filter_map(|(line, _)| {
        let was_at = old.get(line).copied();
        let Some(excepted) = line.strip_prefix('!') else {
            latest = latest.max(was_at);
            return None;
        };
        (latest > was_at).then_some(excepted)
    });
    gone.chain(overriding).take(MOST).map(|line| format!("`{ROOIGNORE}` no longer blocks {}", code(line))).collect()
}
