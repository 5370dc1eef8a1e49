//! Writing a string, or any value on one line.

use super::{collapse, reindented};
use crate::syntax::layout::{indentation, line_end};
use crate::syntax::{Node, Style, cleaning, yaml};
use crate::text::{BOM, Edit, Span};

/// Replaces any node, including a key, with the string `value`. A string keeps its quoting style where possible.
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
        // If the old value contains a bracket or a comma, it is not in a flow collection, so the new one may too.
        Style::Plain if is_string => can_be_plain(value, written.contains(FLOW_INDICATORS)).then(|| value.to_owned()),
        Style::SingleQuoted if !value.contains(needs_escape) => Some(format!("'{}'", value.replace('\'', "''"))),
        _ => None,
    };
    Edit::replace(node.span, source.unwrap_or_else(|| quoted(value)))
}

/// Replaces a value that is present in the source with `value`, written on one line.
pub fn set_value(text: &str, node: &Node, value: &serde_json::Value) -> Edit {
    match (value.as_str(), node.style) {
        (Some(string), _) => set_string(text, node, string),
        (None, Style::Block) => collapse(text, node.span, &inline(value)),
        (None, _) => Edit::replace(node.span, inline(value)),
    }
}

/// Formats `value` as one line of JSON, which is also valid YAML.
pub fn inline(value: &serde_json::Value) -> String {
    let pair = |(key, value): (&String, _)| format!("{}: {}", quoted(key), inline(value));
    match value {
        serde_json::Value::String(string) => quoted(string),
        serde_json::Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        serde_json::Value::Object(map) => format!("{{{}}}", map.iter().map(pair).collect::<Vec<_>>().join(", ")),
        _ => value.to_string(),
    }
}

/// A double-quoted string that parses as `value` in both JSON and YAML, even after Roo's character replacement.
pub fn quoted(value: &str) -> String {
    let mut source = String::from('"');
    for c in value.chars() {
        match c {
            '"' | '\\' => source.extend(['\\', c]),
            '\n' => source.push_str("\\n"),
            '\r' => source.push_str("\\r"),
            '\t' => source.push_str("\\t"),
            _ if needs_escape(c) => source.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => source.push(c),
        }
    }
    source + "\""
}

const FLOW_INDICATORS: [char; 5] = [',', '[', ']', '{', '}'];

pub(super) fn can_be_plain(value: &str, is_in_block: bool) -> bool {
    let starts_badly = value.starts_with(|c| " -?:,[]{}#&*!|>'\"%@`".contains(c)) || value.starts_with("...");
    let ends_early = value.ends_with([' ', ':']) || value.contains(": ") || value.contains(" #");
    !(starts_badly || ends_early || value.contains(needs_escape) || yaml::is_typed(value))
        && (is_in_block || !value.contains(FLOW_INDICATORS))
}

fn needs_escape(c: char) -> bool {
    c.is_control()
        || cleaning::replacement(c).is_some()
        || matches!(c, '\u{2028}' | '\u{2029}' | BOM | '\u{fffe}' | '\u{ffff}')
}

/// Formats `value` to replace the block scalar at `span`, keeping its indentation and any comment on its header.
fn block_scalar(text: &str, span: Span, value: &str) -> Option<String> {
    let (header, body) = span.text(text).split_at_checked(line_end(text, span.start) - span.start)?;
    let margin = indentation(body.lines().find(|line| !line.trim().is_empty())?).trim_end_matches('\t');
    let lines = value.strip_suffix('\n').unwrap_or(value);
    let fits = !lines.is_empty() && lines.trim() == lines && !lines.contains(|c| c != '\n' && needs_escape(c));
    fits.then(|| {
        let style = if header.starts_with('>') && !lines.contains('\n') { '>' } else { '|' };
        let chomping = if value.ends_with('\n') { "" } else { "-" };
        let comment = header.trim_start_matches(|c| !matches!(c, ' ' | '\t'));
        reindented(text, &format!("{style}{chomping}{comment}\n{lines}"), margin)
    })
}
