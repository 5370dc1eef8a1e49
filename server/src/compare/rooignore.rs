//! What `.rooignore` blocked, and does not block now.

use std::collections::BTreeMap;

use super::automata::explore;
use super::outcome::Permission;
use crate::model::rooignore::{self, RooIgnore};
use crate::snapshot::layout::ROOIGNORE;
use crate::target::IgnoreDialect;
use crate::text::markup::code;

const MAX_EXAMPLES: usize = 20;
const MAX_SEARCHES: usize = 2_000;
/// The patterns that tell the two kinds of path apart.
const FILE: &str = "(?:[^/]+/)*[^/]+";
const FOLDER: &str = "(?:[^/]+/)+";

struct Line<'a> {
    /// `None` for the line by which the file blocks itself.
    number: Option<usize>,
    text: &'a str,
    /// `None` if roo-ls cannot match it as Roo does.
    regex: Option<String>,
}

impl Line<'_> {
    fn is_exception(&self) -> bool {
        self.text.starts_with('!')
    }

    fn identity(&self) -> (bool, Result<&String, &str>) {
        (self.is_exception(), self.regex.as_ref().ok_or(self.text))
    }
}

/// Compares two texts of the file.
pub fn unblocked(before: &str, after: &str, dialect: IgnoreDialect) -> Vec<Permission> {
    let [old, new] = [before, after].map(|text| {
        let all = rooignore::patterns(text, dialect);
        all.map(|(number, text)| Line { number, text, regex: rooignore::to_regex(text, dialect) }).collect::<Vec<_>>()
    });
    let (matcher, mut searches) = (RooIgnore::parse(after, dialect), 0..MAX_SEARCHES);
    // An automaton for all lines would be huge, so a new line joins the search only once it has blocked a path.
    let mut find_example = |index: usize| {
        let mut blocking = Vec::new();
        loop {
            searches.next()?;
            let Some(path) = search(&old[index..], &new, &blocking)? else { return Some(None) };
            match matcher.blocks(&path, false) {
                None => return Some(Some(path)),
                Some(block) if blocking.contains(&block.line) => return None,
                Some(block) => blocking.push(block.line),
            }
        }
    };
    let mut messages = BTreeMap::new();
    for index in at_risk(&old, &new) {
        let line = old[index].text.trim();
        let (example, message) = match find_example(index) {
            Some(None) => continue,
            Some(Some(path)) if path == line => (path, format!("`{ROOIGNORE}` no longer blocks {}", code(line))),
            Some(Some(path)) => {
                (path.clone(), format!("`{ROOIGNORE}` no longer blocks {}, which {} did", code(&path), code(line)))
            }
            None => (line.to_owned(), format!("roo-ls cannot tell whether `{ROOIGNORE}` still blocks {}", code(line))),
        };
        messages.entry(example).or_insert(message);
        if messages.len() == MAX_EXAMPLES {
            break;
        }
    }
    messages.into_values().map(Permission::wider).collect()
}

/// The old blocking lines that are gone, or that a `!` line has newly come behind. Any other still blocks all it did.
fn at_risk(old: &[Line<'_>], new: &[Line<'_>]) -> Vec<usize> {
    let old_index: BTreeMap<_, usize> = old.iter().map(Line::identity).zip(0..).collect();
    // For each new blocking line, the earliest old place of the `!` lines behind it.
    let (mut earliest, mut behind) = (usize::MAX, BTreeMap::new());
    for line in new.iter().rev() {
        if line.is_exception() {
            earliest = earliest.min(old_index.get(&line.identity()).copied().unwrap_or(0));
        } else {
            behind.entry(line.identity()).or_insert(earliest);
        }
    }
    let is_safe = |index: usize| behind.get(&old[index].identity()).is_some_and(|earliest| *earliest > index);
    (0..old.len()).filter(|index| !old[*index].is_exception() && !is_safe(*index)).collect()
}

/// A file that the first line of `old` blocks, and that `new` does not block by the lines with the numbers in
/// `blocking`. The outer `None` means that this cannot be decided.
fn search(old: &[Line<'_>], new: &[Line<'_>], blocking: &[Option<usize>]) -> Option<Option<String>> {
    let mut lines = vec![&old[0]];
    lines.extend(old.iter().filter(|line| line.is_exception() && line.regex.is_some()));
    let first_new = lines.len();
    lines.extend(new.iter().filter(|line| line.is_exception() || blocking.contains(&line.number)));
    let mut patterns: Vec<String> = lines.iter().map(|line| line.regex.clone()).collect::<Option<_>>()?;
    let (file, folder) = (patterns.len(), patterns.len() + 1);
    patterns.extend([FILE.into(), FOLDER.into()]);

    let mut example = None;
    let outcome = explore(&patterns, |path, matched, is_in_blocked_folder: bool| {
        // The last line that matches decides.
        let blocks = |range: std::ops::Range<usize>| {
            matched.iter().filter(|at| range.contains(at)).max().is_some_and(|at| !lines[*at].is_exception())
        };
        let (was_blocked, is_blocked) = (is_in_blocked_folder || blocks(0..first_new), blocks(first_new..file));
        if example.is_some() || !matched.contains(&file) {
            return (example.is_none() && matched.contains(&folder) && !is_blocked).then_some(was_blocked);
        }
        example = (was_blocked && !is_blocked).then(|| path.to_owned());
        Some(is_in_blocked_folder)
    });
    (example.is_some() || outcome.is_some()).then_some(example)
}
