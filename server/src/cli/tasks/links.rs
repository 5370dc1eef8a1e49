//! The `--link` option.

use std::path::Path;

use crate::cli::{CommandResult, context};
use crate::io::Root;
use crate::tasks::briefing::LinkTarget;
use crate::text::words;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Links {
    /// A file or folder for the briefing to link to, with or without lines; may be repeated
    #[arg(long = "link", id = "link", value_name = "PATH[:FROM-TO]")]
    typed: Vec<String>,
}

impl Links {
    pub fn resolve(&self, root: &Root, workspace: &Workspace) -> CommandResult<Vec<LinkTarget>> {
        self.typed.iter().map(|typed| resolve(root, workspace, typed)).collect()
    }
}

fn resolve(root: &Root, workspace: &Workspace, typed: &str) -> CommandResult<LinkTarget> {
    let (name, lines) = split_lines(typed)
        .filter(|_| !Path::new(typed).exists())
        .map_or((typed, None), |(name, lines)| (name, Some(lines)));
    let path = locate(root, name)?;
    let count = lines.and_then(|_| workspace.probe.source(&path)).map(|text| crate::text::lines(&text).count());
    match lines.zip(count) {
        Some(((from, _), count)) if from > count.max(1) => {
            Err(format!("cannot link to line {from} of {path}: it has {}", words::count(count, "line")).into())
        }
        Some(((from, to), count)) => Ok(LinkTarget { path, lines: Some((from, to.min(count.max(1)))) }),
        None => Ok(LinkTarget { path, lines }),
    }
}

/// A path from the current folder, or else from the root, as it would stand in a briefing.
pub fn locate(root: &Root, typed: &str) -> CommandResult<String> {
    let from_root = root.path().join(typed);
    let is_from_root = !typed.is_empty() && !Path::new(typed).exists() && from_root.exists();
    context::locate(root, if is_from_root { &from_root } else { Path::new(typed) })
}

/// Splits off `:2-4`, `:2` or `#L2-L4`.
fn split_lines(typed: &str) -> Option<(&str, (usize, usize))> {
    let (name, lines) = typed.rsplit_once([':', '#'])?;
    let (from, to) = lines.split_once('-').unwrap_or((lines, lines));
    let number = |digits: &str| digits.trim_start_matches('L').parse().ok();
    Some((name, (number(from)?, number(to)?)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn splits_off_lines_and_nothing_else() {
        let split = ["a.py:2-4", "a.py:7", "ROO#A/a.py#L2-L4", "ROO#A/a.py", r"C:\a.py"].map(super::split_lines);
        assert_eq!(split, [Some(("a.py", (2, 4))), Some(("a.py", (7, 7))), Some(("ROO#A/a.py", (2, 4))), None, None]);
    }
}
