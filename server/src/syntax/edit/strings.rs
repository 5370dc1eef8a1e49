//! Writing a string, or any value on one line.

use std::fmt::Write;

use super::{collapse, fitted};
use crate::syntax::layout::{indentation, line_end};
use crate::syntax::{Node, Style, cleaning, yaml};
use crate::text::{BOM, Edit, Span};

/// Makes any node, a key included, the string `value`. A string keeps its style if that can hold the value.
pub fn set_string(text: &str, node: &Node, value: &str) -> Edit {
    let written = node.span.text(text);
    let is_string = node.as_str().is_some();
    let source = match node.style {
        Style::Block if !is_string => return collapse(text, node.span, &quoted(value)),
        Style::Block => block_scalar(text, node.span, value),
        // The key of `{key}` has no colon yet.
        Style::Plain if written.is_empty() => {
            let has_indicator = text.get(..node.span.start).is_some_and(|before| before.ends_with([':', '-']));
            Some(format!("{} {}", if has_indicator { "" } else { ":" }, quoted(value)))
        }
        // Only a value outside of brackets can have been written with one of their signs.
        Style::Plain if is_string => can_be_plain(value, written.contains(FLOW_SIGNS)).then(|| value.to_owned()),
        Style::SingleQuoted if !value.contains(needs_escape) => Some(format!("'{}'", value.replace('\'', "''"))),
        _ => None,
    };
    Edit::replace(node.span, source.unwrap_or_else(|| quoted(value)))
}

/// Makes a value that is written out the one given, on one line.
pub fn set_value(text: &str, node: &Node, value: &serde_json::Value) -> Edit {
    match (value.as_str(), node.style) {
        (Some(string), _) => set_string(text, node, string),
        (None, Style::Block) => collapse(text, node.span, &inline(value)),
        (None, _) => Edit::replace(node.span, inline(value)),
    }
}

/// `value` as one line of JSON, which is right in a file of either language.
pub fn inline(value: &serde_json::Value) -> String {
    let pair = |(key, value): (&String, _)| format!("{}: {}", quoted(key), inline(value));
    match value {
        serde_json::Value::String(string) => quoted(string),
        serde_json::Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        serde_json::Value::Object(map) => format!("{{{}}}", map.iter().map(pair).collect::<Vec<_>>().join(", ")),
        _ => value.to_string(),
    }
}

/// A double-quoted string that means `value` in JSON and in YAML, even after Roo's cleaning.
pub fn quoted(value: &str) -> String {
    let mut source = String::from('"');
    for c in value.chars() {
        match c {
            '"' | '\\' => source.extend(['\\', c]),
            '\n' => source.push_str("\\n"),
            '\r' => source.push_str("\\r"),
            '\t' => source.push_str("\\t"),
            _ if needs_escape(c) => _ = write!(source, "\\u{:04x}", u32::from(c)),
            _ => source.push(c),
        }
    }
    source + "\""
}

const FLOW_SIGNS: [char; 5] = [',', '[', ']', '{', '}'];

pub(super) fn can_be_plain(value: &str, is_in_block: bool) -> bool {
    let starts_badly = value.starts_with(|c| " -?:,[]{}#&*!|>'\"%@`".contains(c)) || value.starts_with("...");
    let ends_early = value.ends_with([' ', ':']) || value.contains(": ") || value.contains(" #");
    !(starts_badly || ends_early || value.contains(needs_escape) || yaml::is_typed(value))
        && (is_in_block || !value.contains(FLOW_SIGNS))
}

fn needs_escape(c: char) -> bool {
    c.is_control()
        || cleaning::replacement(c).is_some()
        || matches!(c, '\u{2028}' | '\u{2029}' | BOM | '\u{fffe}' | '\u{ffff}')
}

/// `value` as a block scalar in place of the one at `span`, with its indentation and the comment on its header.
fn block_scalar(text: &str, span: Span, value: &str) -> Option<String> {
    let (header, body) = span.text(text).split_at_checked(line_end(text, span.start) - span.start)?;
    let margin = indentation(body.lines().find(|line| !line.trim().is_empty())?).trim_end_matches('\t');
    let lines = value.strip_suffix('\n').unwrap_or(value);
    let fits = !lines.is_empty() && lines.trim() == lines && !lines.contains(|c| c != '\n' && needs_escape(c));
    fits.then(|| {
        let style = if header.starts_with('>') && !lines.contains('\n') { '>' } else { '|' };
        let chomping = if value.ends_with('\n') { "" } else { "-" };
        let comment = header.trim_start_matches(|c| !matches!(c, ' ' | '\t'));
        fitted(text, &format!("{style}{chomping}{comment}\n{lines}"), margin)
    })
}
