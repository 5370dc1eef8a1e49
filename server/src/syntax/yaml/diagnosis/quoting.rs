//! Mistakes with quotes: text that needs them, quotes within quotes, a quote left open, and bad escapes.

use granit_parser::ErrorKind;

use super::line::{Line, word_length};
use super::{FailureSite, Guess, MAX_EDITED_LEN};
use crate::syntax::SyntaxError;
use crate::syntax::layout::{char_at, line_end, rest};
use crate::syntax::yaml::builder::Cause;
use crate::syntax::yaml::dialect::escapes;
use crate::text::{Edit, Span};

pub fn bad_escapes(site: &FailureSite) -> Option<Guess> {
    let kinds = [
        ErrorKind::UnknownQuotedScalarEscape,
        ErrorKind::InvalidQuotedScalarHexEscape,
        ErrorKind::InvalidUnicodeEscape,
    ];
    let text = site.text;
    let is_valid = |at: usize| {
        let digits = |count: usize| text.get(at + 2..at + 2 + count).filter(|digits| !digits.starts_with('+'));
        let is_code = |count| {
            digits(count)
                .and_then(|digits| u32::from_str_radix(digits, 16).ok())
                .is_some_and(|code| code <= char::MAX.into())
        };
        match text.as_bytes().get(at + 1) {
            Some(b'x') => is_code(2),
            Some(b'u') => is_code(4),
            Some(b'U') => is_code(8),
            next => next.is_some_and(|byte| b"0abefnrtvN_LP \"/\\\t\r\n".contains(byte)),
        }
    };
    if !kinds.iter().any(|kind| site.is_kind(kind)) {
        return None;
    }
    let bad: Vec<usize> = escapes(text, site.failure.at).take(MAX_EDITED_LEN).filter(|&at| !is_valid(at)).collect();
    let error = SyntaxError::bad_escape(text, *bad.first()?);
    // A string that lacks its closing quote continues into later values, whose backslashes are not the cause.
    let mut later = site.line.below().take_while(|below| below.content.start < error.span.start);
    if site.flow.is_none() && later.any(|below| below.has_field() && below.indent() <= site.line.column()) {
        return None;
    }
    let fix_escape = |&at: &usize| {
        if text[at + 1..].starts_with('\'') { Edit::delete(char_at(text, at)) } else { Edit::insert(at, "\\") }
    };
    let guess = site.guess(error.span, error.message, "Fix the escapes", bad.iter().map(fix_escape).collect());
    Some(Guess { must_parse_past: error.span.end, ..guess.obvious() })
}

/// Guesses about the value that starts on `line`.
pub fn guesses(site: &FailureSite, line: Line) -> Vec<Guess> {
    let extent = if site.flow.is_some() { within_brackets(site.text, line.value) } else { line.extent() };
    match extent.text(site.text).chars().next() {
        _ if extent.len() > MAX_EDITED_LEN || !line.has_key_or_dash() || line.value().is_empty() => Vec::new(),
        Some(quote @ ('"' | '\'')) => quoted_value(site, line, extent, quote),
        _ => plain_value(site, line, extent).into_iter().collect(),
    }
}

/// The value at the start of `rest_of_line`, without later fields and without closing brackets that it did not open.
fn within_brackets(text: &str, rest_of_line: Span) -> Span {
    let all = rest_of_line.text(text);
    let is_field = |item: &str| item.starts_with(char::is_lowercase) && item[word_length(item)..].starts_with(": ");
    let next_field = all.match_indices(", ").map(|(at, _)| at).find(|at| is_field(&all[at + 2..]));
    let is_quoted = all.starts_with(['"', '\'']);
    let mut value = next_field.filter(|_| !is_quoted).map_or(all, |at| &all[..at]).trim_end_matches(',');
    for _ in value.matches(['[', '{']).count()..value.matches([']', '}']).count() {
        value = value.strip_suffix([']', '}']).map_or(value, str::trim_ascii_end);
    }
    Span::new(rest_of_line.start, rest_of_line.start + value.len())
}

fn plain_value(site: &FailureSite, line: Line, extent: Span) -> Option<Guess> {
    let text = site.text;
    // A field that is indented too far parses as a continuation line, but is not part of the text.
    let lines = line.below().take_while(|below| below.content.end <= extent.end && !below.has_field());
    let extent = Span::new(extent.start, lines.last().map_or(line.value.end.min(extent.end), |last| last.content.end));
    let (start, value) = (extent.start, extent.text(text));
    // Only a `#` on the last line is kept as a comment. On earlier lines it becomes part of the text.
    let last_line = value.rfind('\n').unwrap_or(0);
    let value = value[last_line..].find(" #").map_or(value, |at| value[..last_line + at].trim_end());
    let extent = Span::new(start, start + value.len());

    let is_header = value.starts_with(['|', '>']) && line.value().len() <= "|2-".len();
    let is_unknown_alias = matches!(site.failure.cause, Cause::UnknownAlias) && site.failure.at == start;
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let first = char_at(text, start);
    let is_collection = value.starts_with(['[', '{'])
        && !value.starts_with("{{")
        && (value.ends_with([']', '}']) || !value.contains("] ") && !value.contains("} "));
    let (span, cause) = if is_header
        || is_collection
        || (value.starts_with('*') && is_name(&value[1..]) && is_unknown_alias)
    {
        return None;
    } else if value.starts_with(|c| "@`%*!|>,[]{}".contains(c)) || value.starts_with("- ") || value.starts_with("? ") {
        (first, format!("unquoted text cannot start with {}", shown(first.text(text))))
    } else {
        let is_colon = |(at, _): &(usize, &str)| value[at + 1..].chars().next().is_none_or(char::is_whitespace);
        let (at, _) = value.match_indices(':').find(is_colon)?;
        (char_at(text, start + at), "an unquoted `: ` starts a new key, even within text".to_owned())
    };
    let guess =
        site.guess(span, format!("{cause}; put the text in quotes"), "Quote the text", add_quotes(text, extent));
    Some(Guess { is_obvious: site.flow.is_none() && extent.touches(site.failure.at), ..guess })
}

/// A character as inline code.
fn shown(character: &str) -> String {
    if character == "`" { "a backtick".to_owned() } else { format!("`{character}`") }
}

/// Puts `span` in the kind of quotes that needs no escapes, if there is one.
pub fn add_quotes(text: &str, span: Span) -> Vec<Edit> {
    let value = span.text(text);
    let quote = if value.contains(['"', '\\']) { "'" } else { "\"" };
    let doubled = value.match_indices(quote).map(|(at, _)| Edit::replace(char_at(text, span.start + at), "''"));
    std::iter::once(Edit::insert(span.start, quote)).chain(doubled).chain([Edit::insert(span.end, quote)]).collect()
}

fn quoted_value(site: &FailureSite, line: Line, extent: Span, quote: char) -> Vec<Guess> {
    let text = site.text;
    let quotes = closing_quotes(text, extent, quote);
    let Some((&last, inner)) = quotes.split_last() else {
        let message = format!("this quote is never closed; add `{quote}` at the end of the text");
        let edits = vec![Edit::insert(extent.end, quote)];
        let guess = site.guess(char_at(text, extent.start), message, "Close the quote", edits).obvious();
        // A file that ends within the quotes was cut off, and closing them does not bring back the rest.
        let is_cut_off = extent.end == text.len();
        return vec![if is_cut_off { guess.without_repair() } else { guess }];
    };
    let after = Span::new(last.end, extent.end).text(text);
    if after.is_empty() || after.starts_with([' ', '\r', '\n']) && after.trim_start().starts_with('#') {
        return inner_quotes(site, inner, quote).into_iter().collect();
    }
    if after.starts_with(['\r', '\n']) || after.starts_with(':') && line.key.is_none() {
        return Vec::new();
    }
    let trailing = Span::new(last.end, line_end(text, last.end));
    if site.flow.is_none() && inner.is_empty() && matches!(trailing.text(text).trim_end(), "," | ";") {
        let message =
            "nothing may follow the closing quote; YAML separates keys with line breaks, not with punctuation";
        return vec![site.guess(trailing, message, "Remove it", vec![Edit::delete(trailing)]).obvious()];
    }
    let message = "this quote ends the string, and more text follows; put the whole text in one pair of quotes";
    let guess = site.guess(quotes[0], message, "Quote the whole text", add_quotes(text, extent));
    vec![Guess { is_obvious: site.flow.is_none(), ..guess }]
}

/// The quotes after the first in `extent` that are not escaped, and so would end the string.
fn closing_quotes(text: &str, extent: Span, quote: char) -> Vec<Span> {
    let escape = if quote == '"' { "\\" } else { "''" };
    let (mut at, mut found) = (extent.start + 1, Vec::new());
    while at < extent.end {
        let next = char_at(text, at);
        at = if rest(text, at).starts_with(escape) {
            char_at(text, next.end).end
        } else {
            if next.text(text).starts_with(quote) {
                found.push(next);
            }
            next.end
        };
    }
    found
}

/// Escapes quotes that were meant as text.
pub fn inner_quotes(site: &FailureSite, quotes: &[Span], quote: char) -> Option<Guess> {
    let first = *quotes.first()?;
    let escaped = if quote == '"' { "\\\"" } else { "''" };
    let cause = if site.written(first).is_ascii() {
        "this quote ends the string too early"
    } else {
        "Roo makes this curly quote a straight one, which ends the string too early"
    };
    let edits = quotes.iter().map(|&span| Edit::replace(span, escaped)).collect();
    Some(site.guess(first, format!("{cause}; write `{escaped}` instead"), "Escape the inner quotes", edits).obvious())
}
