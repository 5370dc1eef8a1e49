//! The text of modes' fields, freed of quotes, escapes and margins without moving a word.

use std::sync::Arc;

use crate::model::modes::ModesFile;
use crate::syntax::{Node, Style};
use crate::text::{Span, line_around};

const FIELDS: [&str; 4] = ["roleDefinition", "whenToUse", "description", "customInstructions"];

#[derive(Debug)]
pub struct Bared {
    /// As long as the file's.
    pub text: String,
    pub fields: Vec<Span>,
}

impl Bared {
    pub fn of(file: &ModesFile) -> Arc<Self> {
        file.content.memo(|_| bare(file))
    }
}

fn bare(file: &ModesFile) -> Bared {
    let text = file.text();
    let nodes = file.declared().flat_map(|mode| FIELDS.map(|key| mode.node.get(key))).flatten();
    let mut nodes: Vec<&Node> = nodes.filter(|node| node.as_str().is_some() && node.style != Style::Alias).collect();
    // An alias of a whole mode repeats the spans of its anchor.
    nodes.sort_by_key(|node| node.span);
    nodes.dedup_by_key(|node| node.span);

    let (mut bared, mut spans) = (String::with_capacity(text.len()), Vec::new());
    for node in nodes {
        let Span { start, end } = node.span;
        let span = match node.style {
            Style::Block => Span::new(line_around(text, start).end, end),
            Style::DoubleQuoted | Style::SingleQuoted => Span::new(start + 1, end.saturating_sub(1)),
            _ => node.span,
        };
        let (Some(gap), Some(written)) = (text.get(bared.len()..span.start), text.get(span.range())) else { continue };
        bared += gap;
        if matches!(node.style, Style::DoubleQuoted | Style::SingleQuoted) {
            let mut moved = String::with_capacity(written.len());
            add_without_margin(written, &mut moved);
            bared += &unescaped(&moved, node.style);
        } else {
            add_without_margin(written, &mut bared);
        }
        spans.push(span);
    }
    bared += &text[bared.len()..];
    Bared { text: bared, fields: spans }
}

/// Moves the margin of each later line to the end of the line before it.
fn add_without_margin(text: &str, moved: &mut String) {
    let text = if text.contains('\r') { &text.replace('\r', " ") } else { text };
    let mut ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    let mut end = ends.next().unwrap_or_default();
    *moved += &text[..end];
    // Each later line, and its indentation.
    let later = ends.map(|next| {
        let line = &text[std::mem::replace(&mut end, next) + 1..next];
        (line, line.bytes().take_while(|byte| *byte == b' ').count())
    });
    let later: Vec<_> = later.collect();
    let filled = later.iter().filter(|(line, indentation)| !line[*indentation..].trim_start().is_empty());
    let margin = filled.map(|(_, indentation)| *indentation).min().unwrap_or(0);
    for (line, indentation) in later {
        let (blanks, rest) = line.split_at(margin.min(indentation));
        moved.extend([blanks, "\n", rest]);
    }
}

/// Pads what each escape stands for to its length. A quote stays next to the word that it encloses.
fn unescaped(text: &str, style: Style) -> String {
    let (mark, escapable) = if style == Style::DoubleQuoted { ('\\', "nrt\"\\ ") } else { ('\'', "'") };
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once(mark) {
        plain += before;
        let escaped = after.chars().next().filter(|next| escapable.contains(*next));
        match escaped {
            Some('n') => plain += " \n",
            Some('\\') => plain += r"\\",
            Some(quote @ ('"' | '\'')) if plain.ends_with(char::is_alphanumeric) => plain.extend([quote, ' ']),
            Some(quote @ ('"' | '\'')) => plain.extend([' ', quote]),
            Some(_) => plain += "  ",
            None => plain.push(mark),
        }
        rest = &after[usize::from(escaped.is_some())..];
    }
    plain + rest
}
