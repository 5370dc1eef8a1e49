//! A dash, a colon or a space that is missing or superfluous.

use super::line::{Line, word_length};
use super::{FailureSite, Guess};
use crate::syntax::layout::char_at;
use crate::syntax::yaml::builder::Cause;
use crate::text::{Edit, Span};

pub fn missing_dash(site: &FailureSite) -> Option<Guess> {
    let Cause::MissingDash = site.failure.cause else { return None };
    let line = site.line;
    let item = line.ancestors().find(|above| above.is_item() && above.column() == line.column())?;
    let dash = Span::new(item.span.start, item.body.start).text(site.text);
    let message = "duplicate keys start here; if this is a new item, it needs a `- ` in front";
    let edits = vec![Edit::replace(line.margin(), dash)];
    Some(site.guess(line.key?, message, "Start a new item", edits).obvious())
}

/// A list item that lacks its dash: its first key is in the dash's column, and its other keys are indented correctly.
pub fn missing_first_dash(site: &FailureSite) -> Option<Guess> {
    let line = Some(site.line).filter(|line| line.has_field() && !line.is_item())?;
    let first =
        line.above().next().filter(|above| above.has_field() && !above.is_item() && above.indent() < line.indent())?;
    let is_sibling = |above: Line| above.key.is_some() && above.column() == first.column();
    let dash =
        format!("{}- ", " ".repeat(line.indent().checked_sub(2).filter(|_| !first.ancestors().any(is_sibling))?));
    let message = "this key seems to start an item, and needs a `- ` in front";
    let guess = site.guess(first.key?, message, "Start a new item", vec![Edit::replace(first.margin(), dash)]);
    // If the key is only indented too little, the item has its dash on an earlier line.
    let has_dash = first.ancestors().any(|above| {
        above.is_item()
            && above.column() == line.indent()
            && above.key.map(|key| key.text(site.text)) != first.key.map(|key| key.text(site.text))
    });
    (!has_dash).then_some(Guess { must_parse_past: line.span.end, ..guess })
}

pub fn items_after_empty_list(site: &FailureSite) -> Option<Guess> {
    let parent = site.line.above().next().filter(|above| above.value() == "[]" && site.line.is_item())?;
    let brackets = Span::new(parent.value.start, parent.value.start + "[]".len());
    let edits = vec![Edit::delete(Span::new(site.text[..brackets.start].trim_end().len(), brackets.end))];
    let message = "`[]` is a complete, empty list, but items follow it; remove the `[]`";
    Some(site.guess(brackets, message, "Remove the `[]`", edits).obvious())
}

/// Guesses for a line that almost starts with a key or a dash.
pub fn guesses(site: &FailureSite, line: Line) -> Vec<Guess> {
    let (text, body) = (site.text, line.body());
    let insert = |span: Span, what: &str, message: &str| {
        let title = format!("Add the {}", if what == " " { "space" } else { "colon" });
        site.guess(span, message, title, vec![Edit::insert(span.end, what)])
    };
    let word = Span::new(line.body.start, line.body.start + word_length(body));
    let after = &body[word.len()..];
    let mut guesses = Vec::new();
    if body.starts_with('-') && !body.starts_with("---") {
        guesses.push(insert(char_at(text, word.start), " ", "a space is missing after this `-`"));
    } else if body.starts_with("//") {
        let slashes = Span::new(word.start, word.start + 2);
        let message = "a YAML comment starts with `#`, not `//`";
        guesses.push(site.guess(slashes, message, "Use `#`", vec![Edit::replace(slashes, "#")]).obvious());
    } else if line.key.is_none() && body.starts_with(|c: char| c.is_ascii_lowercase()) && !after.starts_with("://") {
        let sign = after.trim_start();
        if after.starts_with(':') {
            guesses.push(insert(char_at(text, word.end), " ", "a space is missing after this `:`").obvious());
        } else if sign.starts_with(['=', ';']) {
            let written = Span::new(word.end, line.body.end - sign[1..].trim_start().len());
            let message = format!("a key is followed by `: `, not by `{}`", &sign[..1]);
            guesses.push(site.guess(written, message, "Use a colon", vec![Edit::replace(written, ": ")]));
        } else if (after.is_empty() || after.starts_with(' ')) && is_key(site, line, word.text(text)) {
            guesses.push(insert(word, ":", "a `:` is missing after this key"));
        }
    }
    if !line.has_key_or_dash() && line.above().all(|above| above.content() == "---") && line.below().next().is_some() {
        guesses.push(title(site, line));
    }
    guesses
}

/// Whether a word that starts a line is more likely a key than the start of a sentence.
fn is_key(site: &FailureSite, line: Line, word: &str) -> bool {
    let opens_block =
        line.body() == word && line.below().next().is_some_and(|next| next.indent() > line.column() || next.is_item());
    let is_used = |other: Line| other.key.is_some_and(|key| key.text(site.text) == word);
    let has_key_below =
        line.is_item() && line.below().next().is_some_and(|next| next.key.is_some() && next.indent() == line.column());
    opens_block || has_key_below || word.contains(char::is_uppercase) || line.above().chain(line.below()).any(is_used)
}

/// Prose above the first key.
fn title(site: &FailureSite, line: Line) -> Guess {
    let more = line.below().take_while(|below| !below.has_field());
    let prose =
        std::iter::once(line).chain(more).filter(|line| !line.content().starts_with('#') && line.content() != "---");
    let edits = prose.map(|line| Edit::insert(line.content.start, "# ")).collect();
    let message = "this text comes before the first key; remove it, or make it a comment with `#`";
    site.guess(line.content, message, "Make it a comment", edits)
}
