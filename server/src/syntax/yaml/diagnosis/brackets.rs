//! Mistakes within `[ ]` and `{ }`.

use granit_parser::ErrorKind;

use super::line::Line;
use super::{Guess, LONGEST, Scene, quoting};
use crate::syntax::layout::{char_at, rest};
use crate::text::{Edit, Span};

pub fn guesses(scene: &Scene) -> Vec<Guess> {
    let mut guesses = Vec::from_iter(curly_quotes(scene));
    let unclosed = unbalanced(scene);
    // The fields after a bracket that was left open are not its items.
    let is_past = unclosed.as_ref().is_some_and(|guess| guess.is_evident && guess.unsure.end < scene.failure.at);
    guesses.extend(unclosed);
    guesses.extend(commas(scene).filter(|_| !is_past));
    guesses
}

/// Curly quotes within a string in straight ones.
fn curly_quotes(scene: &Scene) -> Option<Guess> {
    let kinds =
        [(ErrorKind::InvalidTrailingDoubleQuotedScalar, '"'), (ErrorKind::InvalidTrailingSingleQuotedScalar, '\'')];
    let (_, quote) = kinds.into_iter().find(|(kind, _)| scene.is_kind(kind))?;
    let first = scene.text[..scene.failure.at].rfind(quote)?;
    let later = Span::new(first, scene.line.span.end.max(first)).text(scene.text).match_indices(quote);
    let quotes = later.map(|(at, _)| char_at(scene.text, first + at));
    let curly: Vec<Span> = quotes.take_while(|&span| !scene.written(span).is_ascii()).collect();
    quoting::inner_quotes(scene, &curly, quote)
}

/// Brackets that are still open where the indentation says that the value ends.
fn unbalanced(scene: &Scene) -> Option<Guess> {
    let (text, start) = (scene.text, scene.flow?);
    let owner = if scene.first_line.has_owner() { Some(scene.first_line) } else { scene.first_line.above().next() };
    let is_inside = |line: &Line| {
        line.content().starts_with([']', '}', '#']) || owner.is_none_or(|owner| line.indent() > owner.owner_column())
    };
    let last = scene.first_line.below().take_while(is_inside).last().unwrap_or(scene.first_line);
    let end = last.content.end;
    let (open, end) = open_brackets(text, Some(Span::new(start, end.max(start))).filter(|span| span.len() <= LONGEST)?);
    let opener = char_at(text, *open.last()?);
    let closer = |at: &usize| if rest(text, *at).starts_with('[') { ']' } else { '}' };
    let message =
        format!("this `{}` is never closed; add `{}` after its last item", opener.text(text), closer(&opener.start));
    let edits = vec![Edit::insert(end, open.iter().rev().map(closer).collect::<String>())];
    let guess = scene.guess(opener, message, "Close the bracket", edits);
    let guess = Guess { is_evident: last.below().next().is_none_or(|next| next.has_owner()), ..guess };
    // Where an inner bracket should have closed is anyone's guess.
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
                // In ASCII, each closing bracket comes two after its opening one.
                open.pop_if(|opener| text.as_bytes()[*opener] + 2 == byte);
            }
            b'"' | b'\'' if starts_token => {
                let mut is_escaped = false;
                let mut is_end = |next: u8| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = next == b'\\' && byte == b'"';
                        next == byte
                    }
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

fn commas(scene: &Scene) -> Option<Guess> {
    let (text, at) = (scene.text, scene.failure.at);
    let before = text[..at].trim_ascii_end();
    let found = char_at(text, at);
    if found.text(text) == "," && before.ends_with([',', '[', '{']) {
        return Some(scene.guess(
            found,
            "no item comes before this comma; remove it",
            "Remove the comma",
            vec![Edit::delete(found)],
        ));
    }
    // Unquoted text runs on into the next key, and the parser stumbles only at that key's colon.
    let before = match found.text(text) {
        ":" => before.trim_end_matches(char::is_alphanumeric).trim_ascii_end(),
        _ => before,
    };
    let last = char_at(text, text.floor_char_boundary(before.len().checked_sub(1)?));
    scene.flow.filter(|&opener| opener < last.start)?;
    let is_apart = text[last.end..].starts_with([' ', '\t', '\r', '\n']) && !before.ends_with([',', ':', '[', '{']);
    let message = "a comma is missing after this value; if the text goes on, put it in quotes";
    let guess = scene.guess(last, message, "Add the comma", vec![Edit::insert(last.end, ",")]);
    // Within one line, `a: b c: d` may as well be text with a colon in it.
    let is_clear = found.text(text) != ":" || last.end < scene.line.span.start;
    is_apart.then(|| if is_clear { guess } else { guess.without_repair() })
}
