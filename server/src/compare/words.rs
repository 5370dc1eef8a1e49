//! Marks the changed words within long lines, as `git diff --word-diff` does.

use crate::text::diff;

/// In a shorter line a reader finds the change at a glance.
const MIN_CHARS: usize = 100;
/// How many unchanged characters are kept on each side of a change.
const CONTEXT: usize = 40;

/// `hunks`, with each long line that is edited cut down to its changes: `[-old-]` in one and `{+new+}` in the other.
pub fn marked(hunks: &str) -> String {
    let mut lines: Vec<String> = hunks.lines().map(str::to_owned).collect();
    let is_same_block = |a: &String, b: &String| a.starts_with(['-', '+']) && b.starts_with(['-', '+']);
    for block in lines.chunk_by_mut(is_same_block) {
        let (removed, added) = block.split_at_mut(block.iter().take_while(|line| line.starts_with('-')).count());
        for (old, new) in removed.iter_mut().zip(added).filter(|(_, new)| new.starts_with('+')) {
            if let Some(pair) = mark_pair(&old[1..], &new[1..]) {
                [*old, *new] = pair;
            }
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// `None` if the lines are short, or have too little in common to be one line before and after.
fn mark_pair(old: &str, new: &str) -> Option<[String; 2]> {
    if old.chars().count().max(new.chars().count()) < MIN_CHARS {
        return None;
    }
    // In a script without spaces, each character counts as a word.
    let words =
        [old, new].map(|line| Vec::from_iter(line.split_inclusive(|c: char| !c.is_alphanumeric() || c >= '\u{2e80}')));
    let stretches = diff::stretches(&words[0], &words[1]);
    let common: usize = stretches.iter().filter(|stretch| stretch.is_equal).map(|stretch| stretch.old.len()).sum();
    if common < (words[0].len() + words[1].len()).div_ceil(4) {
        return None;
    }
    let mut lines = ["-".to_owned(), "+".to_owned()];
    for stretch in stretches {
        let parts = [words[0][stretch.old].concat(), words[1][stretch.new].concat()];
        for ((line, part), (open, close)) in lines.iter_mut().zip(parts).zip([("[-", "-]"), ("{+", "+}")]) {
            let changed = Some(part.trim_end()).filter(|words| !words.is_empty()).unwrap_or(&part);
            if stretch.is_equal {
                *line += &shortened(&part);
            } else if !part.is_empty() {
                *line += &format!("{open}{changed}{close}{}", &part[changed.len()..]);
            }
        }
    }
    Some(lines)
}

fn shortened(text: &str) -> String {
    let (head, tail) = (text.char_indices().nth(CONTEXT), text.char_indices().nth_back(CONTEXT));
    match head.zip(tail).filter(|((head, _), (tail, _))| head + CONTEXT < *tail) {
        Some(((head, _), (tail, _))) => format!("{}…{}", &text[..head], &text[tail..]),
        None => text.to_owned(),
    }
}
