//! How js-yaml 3, which Roo uses for front matter, differs from the parser for modes files. In addition to what is
//! here, js-yaml accepts any indentation on the continuation lines of a quoted string or a flow collection.

use std::sync::LazyLock;

use granit_parser::Tag;

use super::builder::Failure;
use super::{dialect, scalars};
use crate::syntax::layout::{line_end, skip_trivia};
use crate::syntax::{Style, Value};
use crate::text::{Edit, Span, line_around, lines};

/// The key that merges other mappings in. It may occur more than once.
pub const MERGE: &str = "<<";

/// Patterns for the integers, floats and timestamps of YAML 1.1, as far as js-yaml accepts them.
const NOT_TEXT: [&str; 4] = [
    r"[-+]?(0|0b[01_]*[01]|0x[\da-fA-F_]*[\da-fA-F]|0[0-7_]*[0-7]|[1-9]([\d_]*\d)?|[1-9][\d_]*(:[0-5]?\d)+)",
    r"([-+]?(0|[1-9][\d_]*)(\.[\d_]*)?|\.[\d_]+)([eE][-+]?\d+)?(?<!_)|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*(?<!_)",
    r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    r"\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?",
];

/// The value of a plain scalar. Roo only checks whether it is a string, so every number and date becomes NaN here.
pub fn resolve(text: &str) -> Value {
    static PATTERN: LazyLock<regress::Regex> =
        LazyLock::new(|| regress::Regex::new(&format!("^({})$", NOT_TEXT.join("|"))).expect("the pattern is valid"));
    let may_be_number = text.len() < 100 && text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    match scalars::typed(text) {
        _ if may_be_number && PATTERN.find(text).is_some() => Value::Number(f64::NAN),
        None | Some(Value::Number(_)) => Value::String(text.into()),
        Some(other) => other,
    }
}

pub fn knows(tag: &Tag) -> bool {
    let beyond_core = ["timestamp", "merge", "binary", "omap", "pairs", "set"];
    tag.is_yaml_core_schema()
        || tag.original() == "!"
        || tag.suffix_in_namespace("tag:yaml.org,2002:").is_some_and(|name| beyond_core.contains(&&*name))
}

/// Whether a scalar's source, which may contain substitutes, has a character that js-yaml rejects in that style.
pub fn has_control(written: &str, style: Style) -> bool {
    let is_quoted = matches!(style, Style::SingleQuoted | Style::DoubleQuoted);
    dialect::restore(written).chars().any(|c| match c {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        ..' ' => true,
        _ => !is_quoted && (c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}')),
    })
}

/// Like [`dialect::workaround`]. js-yaml also allows a tab in indentation, and counts only the spaces before it.
pub fn workaround(text: &str, failure: &Failure) -> Option<Vec<Edit>> {
    let start = line_around(text, failure.at.min(failure.read_to)).start;
    // granit may stop at the end of the line before.
    let end = line_end(text, skip_trivia(text, line_end(text, failure.at)));
    let first_tabs = |from: usize| {
        lines(&text[from..end]).find_map(|(_, line)| {
            let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
            Some(Span::of(&indentation[indentation.find('\t')?..], text))
        })
    };
    // A tab in an earlier line may be part of a block of text.
    let tabs = first_tabs(line_around(text, failure.at).start).or_else(|| first_tabs(start));
    tabs.map(|tabs| vec![Edit::delete(tabs)]).or_else(|| dialect::workaround(text, failure))
}
