//! A piece of text that is parsed as Markdown on its own: a whole file, or one field of a mode.

use crate::syntax::markdown::CodeBlock;
use crate::text::Span;

pub struct Passage<'a> {
    /// The whole file.
    pub text: &'a str,
    pub span: Span,
    /// The fenced code blocks as their author intended them, in order.
    pub fences: Vec<Span>,
}

impl<'a> Passage<'a> {
    /// The spans of `blocks` are relative to the start of `span`.
    pub fn new(text: &'a str, span: Span, blocks: &[CodeBlock]) -> Self {
        let fenced = || blocks.iter().filter(|block| block.language.is_some());
        // People nest fences. In Markdown the inner closing fence ends the outer block, which is not what they mean.
        let is_ended_early =
            |block: &CodeBlock| block.code.lines().rev().find_map(info).is_some_and(|info| !info.is_empty());
        let fences = if fenced().any(is_ended_early) {
            nested_fences(text, span)
        } else {
            fenced().map(|block| block.span.shifted(span.start)).collect()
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

/// Finds the outermost fenced blocks, assuming that a fence with a language always opens a block.
fn nested_fences(text: &str, within: Span) -> Vec<Span> {
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for line in within.text(text).lines() {
        match info(line) {
            Some("") if open.len() == 1 => found.push(Span::new(open.remove(0), Span::of(line, text).end)),
            Some("") if open.len() > 1 => open.truncate(open.len() - 1),
            Some(_) => open.push(Span::of(line, text).start),
            None => {}
        }
    }
    found.extend(open.first().map(|&start| Span::new(start, within.end)));
    found
}
