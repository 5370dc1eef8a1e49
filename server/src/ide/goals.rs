//! Finds work that someone has noted in a file: a `TODO` or `FIXME` comment, or an unchecked Markdown item.

use crate::text::{Span, line_around, lines};

const KEYWORDS: [&str; 2] = ["TODO", "FIXME"];
/// The comment markers that may precede a keyword. Longer ones come first.
const COMMENT_MARKERS: [&str; 14] =
    ["<!--", "\"\"\"", "'''", "REM", "//!", "//", "/*", "(*", "{-", "--", "#", "*", ";", "%"];
const COMMENT_ENDS: [&str; 8] = ["-->", "*/", "*)", "-}", "#}", "%>", "\"\"\"", "'''"];
/// A note spans at most this many lines.
const MAX_LINES: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The text of the note, which is empty for a bare `TODO`.
    pub goal: String,
    /// The lines of the note.
    pub span: Span,
}

/// Finds the first note on the lines that `span` touches.
pub fn note_at(text: &str, span: Span) -> Option<Note> {
    let touched = line_around(text, span.start).to(line_around(text, span.end));
    let earlier = std::iter::successors(Some(touched.start), |&start| {
        let above = text[..start].strip_suffix("\r\n").or(text[..start].strip_suffix(['\r', '\n']))?;
        Some(line_around(text, above.len()).start)
    });
    let from = earlier.take(MAX_LINES).last()?;
    let starts = lines(Span::new(from, touched.end).text(text)).map(|(_, line)| Span::of(line, text).start);
    starts.filter_map(|start| note_from(text, start)).find(|note| note.span.intersects(touched))
}

fn note_from(text: &str, start: usize) -> Option<Note> {
    let mut following = lines(&text[start..]).map(|(_, line)| line).take(MAX_LINES);
    let first = following.next()?;
    let (prefix, words) = checklist_item(first).or_else(|| comment(first))?;
    let (mut parts, mut span) = (vec![words], Span::of(first, text));
    for line in following {
        let last = parts[parts.len() - 1];
        let Some(more) = continuation(prefix, last, line) else { break };
        parts.push(more);
        span = span.to(Span::of(line, text));
    }
    let goal = parts.join(" ");
    let end = COMMENT_ENDS.iter().filter_map(|end| goal.find(end)).min().unwrap_or(goal.len());
    Some(Note { goal: goal[..end].trim().to_owned(), span })
}

/// Parses `- [ ] words` into its indentation and its words.
fn checklist_item(line: &str) -> Option<(&str, &str)> {
    let item = line.trim_start_matches([' ', '\t', '>']);
    let after_number = item.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if after_number.len() < item.len() { &['.', ')'] } else { &['-', '*', '+'] };
    let words = after_number.strip_prefix(marks)?.strip_prefix(' ')?.trim_start().strip_prefix("[ ] ")?;
    Some((&line[..line.len() - item.len()], words.trim()))
}

/// Splits a `TODO` or `FIXME` comment into the text before the keyword and the words after it.
fn comment(line: &str) -> Option<(&str, &str)> {
    let mut found = KEYWORDS.iter().flat_map(|keyword| line.match_indices(keyword).take(8));
    found.find_map(|(at, keyword)| {
        let (prefix, rest) = (&line[..at], &line[at + keyword.len()..]);
        let marker = prefix.trim_end_matches('@').trim_end();
        let has_colon = rest.starts_with([':', '(']);
        // With a colon, the keyword also counts in the middle of a comment, and at the start of a line of text.
        let is_comment = COMMENT_MARKERS.iter().any(|known| marker.ends_with(known))
            || (has_colon && matches!(marker.trim_start(), "" | "-" | "\"" | "'"))
            || (has_colon
                && prefix.ends_with(' ')
                && ["//", "# ", "/*", "<!--"].iter().any(|known| marker.contains(known)));
        let is_whole_word = !rest.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.'));
        let words = rest.strip_prefix('(').and_then(|owner| owner.split_once(')')).map_or(rest, |(_, words)| words);
        let words = words.trim_start_matches([':', '!', '*', ' ', '\t']);
        (is_comment && is_whole_word).then(|| (prefix, words.strip_prefix("- ").unwrap_or(words).trim()))
    })
}

/// Returns the words of `line` if it continues the sentence that began after `prefix` and currently ends in `last`. A
/// goal must not include commented-out code, so anything that looks like code ends it.
fn continuation<'a>(prefix: &str, last: &str, line: &'a str) -> Option<&'a str> {
    let is_prose = prefix.trim().is_empty();
    let prefix = if is_prose { prefix.to_owned() } else { prefix.trim_end().replace("/**", " *").replace("/*", " *") };
    let rest = line.strip_prefix(&prefix).filter(|rest| rest.starts_with([' ', '\t']))?;
    let words = rest.trim();
    let is_finished = last.ends_with(['.', '?', '!']) || COMMENT_ENDS.iter().any(|end| last.contains(end));
    let is_indented = rest.len() - rest.trim_start().len() > 1;
    let continues = words.starts_with(char::is_lowercase) || (is_indented && words.starts_with(char::is_alphabetic));
    let is_code = words.ends_with([';', '{', '}', ')', ':']) || words.contains(" = ");
    (continues && !is_finished && !is_code && comment(line).is_none()).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn goal(marked: &str) -> Option<String> {
        note_at(&marked.replace('|', ""), Span::at(marked.find('|').unwrap())).map(|note| note.goal)
    }

    #[test]
    fn reads_notes_in_any_language() {
        for marked in [
            "|x = 1  # TODO: check the sum",
            "\u{feff}// FIXME(ana) - check the sum|\r\n// total = 1",
            "a\n/* TODO check the sum */ b()|",
            "<!-- @TODO: check| the sum -->\n",
            "-- TODO: check\n-- the |sum\n-- Then more.",
            "  /* TODO: check the|\n   * sum */",
            "// This is slow. TODO: check the sum|\n// charge(cart);",
            "**TODO**: check the sum|",
            "- [x] done\n- [ ] check\n  the sum|\n  - [ ] more",
            "12. [ ] check the sum|",
        ] {
            assert_eq!(goal(marked).as_deref(), Some("check the sum"), "{marked:?}");
        }
        assert_eq!(goal("# TODO|").as_deref(), Some(""));
    }

    #[test]
    fn takes_nothing_else_for_a_note() {
        for marked in
            ["let TODO_LIST = 1;|", "if s == Status.TODO {|", "# TODO.md|", "- [x] done|", "# TODO: a\nb()|", "|"]
        {
            assert_eq!(goal(marked), None, "{marked:?}");
        }
    }
}
