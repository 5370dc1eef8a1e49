//! Turns the text fields of a modes file into plain text that can be parsed as Markdown. Escapes and indentation are
//! removed in a way that keeps every word at its original offset.

use crate::model::modes::ModesFile;
use crate::syntax::{Node, Style};
use crate::text::{Span, line_around};

const FIELDS: [&str; 4] = ["roleDefinition", "whenToUse", "description", "customInstructions"];

#[derive(Debug)]
pub struct PlainFields {
    /// The converted text of the whole file, which has the same length as the original.
    pub text: String,
    pub fields: Vec<Span>,
}

pub fn to_plain_text(file: &ModesFile) -> PlainFields {
    let text = file.text();
    let nodes = file.declared().flat_map(|mode| FIELDS.map(|key| mode.node.get(key))).flatten();
    let mut nodes: Vec<&Node> = nodes.filter(|node| node.as_str().is_some() && node.style != Style::Alias).collect();
    // An alias of a whole mode repeats the spans of its anchor.
    nodes.sort_by_key(|node| node.span);
    nodes.dedup_by_key(|node| node.span);

    let (mut plain, mut spans) = (String::with_capacity(text.len()), Vec::new());
    for node in nodes {
        let Span { start, end } = node.span;
        let span = match node.style {
            Style::Block => Span::new(line_around(text, start).end, end),
            Style::DoubleQuoted | Style::SingleQuoted => Span::new(start + 1, end.saturating_sub(1)),
            _ => node.span,
        };
        let (Some(gap), Some(written)) = (text.get(plain.len()..span.start), text.get(span.range())) else { continue };
        plain += gap;
        let moved = without_margin(written);
        let is_quoted = matches!(node.style, Style::DoubleQuoted | Style::SingleQuoted);
        plain += &if is_quoted { unescaped(&moved, node.style) } else { moved };
        spans.push(span);
    }
    plain += &text[plain.len()..];
    PlainFields { text: plain, fields: spans }
}

/// Moves the common indentation of each line after the first to the end of the line before it.
fn without_margin(text: &str) -> String {
    let text = text.replace('\r', " ");
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let non_blank = text.split('\n').skip(1).filter(|line| !line.trim().is_empty());
    let margin = non_blank.map(indentation).min().unwrap_or(0);
    let mut lines = text.split('\n');
    let mut moved = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        let (blanks, rest) = line.split_at(margin.min(indentation(line)));
        moved.extend([blanks, "\n", rest]);
    }
    moved
}

/// Resolves escapes, and pads each with spaces to its original length. A quote stays next to the word it encloses.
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
