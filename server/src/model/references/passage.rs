//! A text that is read by itself: a file, or one field of a mode.

use crate::syntax::markdown::CodeBlock;
use crate::text::Span;

pub struct Passage<'a> {
    /// The whole file.
    pub text: &'a str,
    pub span: Span,
    /// The fenced code as its author sees it, in order.
    pub fences: Vec<Span>,
}

impl<'a> Passage<'a> {
    /// The spans of `blocks` count from the start of `span`.
    pub fn new(text: &'a str, span: Span, blocks: &[CodeBlock]) -> Self {
        let fenced = || blocks.iter().filter(|block| block.language.is_some());
        // People put fences within a fence. To Markdown, the end of the inner one closes the outer.
        let is_ended_early =
            |block: &CodeBlock| block.code.lines().rev().find_map(info).is_some_and(|at| !at.is_empty());
        let fences = match fenced().any(is_ended_early) {
            true => nested_fences(text, span),
            false => fenced().map(|block| block.span.shifted(span.start)).collect(),
        };
        Self { text, span, fences }
    }

    pub fn is_fenced(&self, at: usize) -> bool {
        self.fences.get(self.fences.partition_point(|fence| fence.end <= at)).is_some_and(|fence| fence.start <= at)
    }
}

/// What follows the backticks, if `line` is a fence.
fn info(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix("```")?.trim_start_matches('`')).filter(|info| !info.contains('`'))
}

/// The outermost fences, where one that names a language always opens.
fn nested_fences(text: &str, within: Span) -> Vec<Span> {
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for line in within.text(text).lines() {
        match info(line) {
            Some("") if let Some(start) = open.pop() => {
                found.extend(open.is_empty().then(|| Span::new(start, Span::of(line, text).end)));
            }
            Some(_) => open.push(Span::of(line, text).start),
            None => {}
        }
    }
    found.extend(open.first().map(|&start| Span::new(start, within.end)));
    found
}
