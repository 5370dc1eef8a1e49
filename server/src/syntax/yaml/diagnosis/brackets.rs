//! Mistakes within `[ ]` and `{ }`.

use granit_parser::ErrorKind;

use super::line::Line;
use super::{FailureSite, Guess, MAX_EDITED_LEN, quoting};
use crate::syntax::layout::{char_at, rest};
use crate::text::{Edit, Span};

pub fn guesses(site: &FailureSite) -> Vec<Guess> {
    let mut guesses = Vec::from_iter(curly_quotes(site));
    let unclosed = unbalanced(site);
    // The fields after an unclosed bracket are not its items, so no comma is missing between them.
    let is_past = unclosed.as_ref().is_some_and(|guess| guess.is_obvious && guess.unsure.end < site.failure.at);
    guesses.extend(unclosed);
    guesses.extend(commas(site).filter(|_| !is_past));
    guesses
}

/// Curly quotes inside a string that is delimited by straight quotes.
fn curly_quotes(site: &FailureSite) -> Option<Guess> {
    let kinds =
        [(ErrorKind::InvalidTrailingDoubleQuotedScalar, '"'), (ErrorKind::InvalidTrailingSingleQuotedScalar, '\'')];
    let (_, quote) = kinds.into_iter().find(|(kind, _)| site.is_kind(kind))?;
    let first = site.text[..site.failure.at].rfind(quote)?;
    let later = Span::new(first, site.line.span.end.max(first)).text(site.text).match_indices(quote);
    let quotes = later.map(|(at, _)| char_at(site.text, first + at));
    let curly: Vec<Span> = quotes.take_while(|&span| !site.written(span).is_ascii()).collect();
    quoting::inner_quotes(site, &curly, quote)
}

/// Brackets that are still open where the indentation says that the value ends.
fn unbalanced(site: &FailureSite) -> Option<Guess> {
    let (text, start) = (site.text, site.flow?);
    let parent = if site.first_line.has_key_or_dash() { Some(site.first_line) } else { site.first_line.above().next() };
    let is_inside = |line: &Line| {
        line.content().starts_with([']', '}', '#'])
            || parent.is_none_or(|parent| line.indent() > parent.parent_column())
    };
    let last = site.first_line.below().take_while(is_inside).last().unwrap_or(site.first_line);
    let end = last.content.end;
    let (open, end) =
        open_brackets(text, Some(Span::new(start, end.max(start))).filter(|span| span.len() <= MAX_EDITED_LEN)?);
    let opener = char_at(text, *open.last()?);
    let closer = |at: &usize| if rest(text, *at).starts_with('[') { ']' } else { '}' };
    let message =
        format!("this `{}` is never closed; add `{}` after its last item", opener.text(text), closer(&opener.start));
    let edits = vec![Edit::insert(end, open.iter().rev().map(closer).collect::<String>())];
    let guess = site.guess(opener, message, "Close the bracket", edits);
    let guess = Guess { is_obvious: last.below().next().is_none_or(|next| next.has_key_or_dash()), ..guess };
    // There is no telling where an inner bracket should have been closed.
    let is_clear = open.len() == 1 && !Span::new(opener.end, end).text(text).contains(['[', '{']);
    Some(if is_clear { guess } else { guess.without_repair() })
}

/// The brackets that `span` leaves open, and the end of its last token.
fn open_brackets(text: &str, span: Span) -> (Vec<usize>, usize) {
    let (mut open, mut end) = (Vec::new(), span.start);
    let mut bytes = span.text(text).bytes().zip(span.start..);
    while let Some((byte, mut at)) = bytes.next() {
        let starts_token = text[..text.floor_char_boundary(at)].ends_with([' ', '\t', '\n', '[', '{', ',', ':']);
        match byte {
            b'[' | b'{' => open.push(at),
            b']' | b'}' => {
                // In ASCII, `]` and `}` are two positions after `[` and `{`.
                open.pop_if(|opener| text.as_bytes()[*opener] + 2 == byte);
            }
            b'"' | b'\'' if starts_token => {
                let mut is_escaped = false;
                let mut is_end = |next: u8| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && next == b'\\' && byte == b'"';
                    !was_escaped && next == byte
                };
                at = bytes.find(|&(next, _)| is_end(next)).map_or(span.end - 1, |(_, at)| at);
            }
            b'#' if starts_token => {
                bytes.find(|&(next, _)| next == b'\n');
                continue;
            }
            _ if byte.is_ascii_whitespace() => continue,
            _ => {}
        }
        end = at + 1;
    }
    (open, end)
}

fn commas(site: &FailureSite) -> Option<Guess> {
    let (text, at) = (site.text, site.failure.at);
    let before = text[..at].trim_ascii_end();
    let found = char_at(text, at);
    if found.text(text) == "," && before.ends_with([',', '[', '{']) {
        return Some(site.guess(
            found,
            "no item comes before this comma; remove it",
            "Remove the comma",
            vec![Edit::delete(found)],
        ));
    }
    // A plain scalar continues into the next key, so the parser fails only at that key's colon.
    let before = match found.text(text) {
        ":" => before.trim_end_matches(char::is_alphanumeric).trim_ascii_end(),
        _ => before,
    };
    let last = char_at(text, text.floor_char_boundary(before.len().checked_sub(1)?));
    if site.flow? >= last.start {
        return None;
    }
    let is_apart = text[last.end..].starts_with([' ', '\t', '\r', '\n']) && !before.ends_with([',', ':', '[', '{']);
    let message = "a comma is missing after this value; if the text goes on, put it in quotes";
    let guess = site.guess(last, message, "Add the comma", vec![Edit::insert(last.end, ",")]);
    // On a single line, `a: b c: d` could equally be text that contains a colon.
    let is_clear = found.text(text) != ":" || last.end < site.line.span.start;
    is_apart.then(|| if is_clear { guess } else { guess.without_repair() })
}
