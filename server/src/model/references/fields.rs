//! The text of modes' fields, freed of quotes, escapes and margins without moving a word.

use crate::model::modes::ModesFile;
use crate::syntax::{Node, Style};
use crate::text::{Span, line_around};

const FIELDS: [&str; 4] = ["roleDefinition", "whenToUse", "description", "customInstructions"];

/// A text as long as the file's, and where the fields are in it.
pub fn bare(file: &ModesFile) -> (String, Vec<Span>) {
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
        let moved = without_margin(written);
        let is_quoted = matches!(node.style, Style::DoubleQuoted | Style::SingleQuoted);
        bared += &if is_quoted { unescaped(&moved, node.style) } else { moved };
        spans.push(span);
    }
    bared += &text[bared.len()..];
    (bared, spans)
}

/// Moves the margin of each later line to the end of the line before it.
fn without_margin(text: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let filled = text.split('\n').skip(1).filter(|line| !line.trim().is_empty());
    let margin = filled.map(indentation).min().unwrap_or(0);
    let mut lines = text.split('\n');
    let mut moved = String::with_capacity(text.len());
    moved += lines.next().unwrap_or_default();
    for line in lines {
        let (blanks, rest) = line.split_at(margin.min(indentation(line)));
        moved.extend([blanks, "\n", rest]);
    }
    moved.replace('\r', " ")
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
