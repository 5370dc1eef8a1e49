//! Reduces a text to the lines that are compared when looking for copies.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::text::{Span, lines};

/// A line that is not blank.
#[derive(Debug)]
pub struct Line {
    /// The line without its indentation, leading `>` or trailing whitespace.
    pub span: Span,
    /// Counted from 1.
    pub number: usize,
    pub hash: u64,
    /// Whether the line is specific enough to indicate a copy, unlike a closing brace or a heading.
    pub is_significant: bool,
}

#[derive(Debug)]
pub struct Lines(pub Vec<Line>);

impl Lines {
    pub fn of(text: &str) -> Self {
        let line = |(index, (_, line)): (usize, (Span, &str))| {
            let line = line.trim_ascii_end().trim_start_matches([' ', '\t', '>', '\u{a0}']);
            let (span, hash) = (Span::of(line, text), FxBuildHasher.hash_one(line));
            (!line.is_empty()).then(|| Line { span, number: index + 1, hash, is_significant: is_significant(line) })
        };
        Self(lines(text).enumerate().filter_map(line).collect())
    }

    /// Each pair of consecutive significant lines, as the index of the first and a hash of both.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, u32)> {
        let significant = || self.0.iter().enumerate().filter(|(_, line)| line.is_significant);
        significant()
            .zip(significant().skip(1))
            .map(|((at, a), (_, b))| (at, FxBuildHasher.hash_one((a.hash, b.hash)) as u32))
    }
}

/// The hashes of all pairs of consecutive significant lines in `text`.
pub fn fingerprint(text: &str) -> Vec<u32> {
    Lines::of(text).pairs().map(|(_, hash)| hash).collect()
}

fn is_significant(line: &str) -> bool {
    const KEYWORDS: [&str; 13] = [
        "end", "else", "try", "finally", "pass", "break", "continue", "return", "done", "esac", "then", "begin",
        "endif",
    ];
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let is_markup = ["```", "~~~", "</"].iter().any(|start| line.starts_with(start));
    let core = line.trim_matches(|c: char| !c.is_alphanumeric());
    !is_heading && !is_markup && core.len() >= 3 && !KEYWORDS.contains(&core)
}
