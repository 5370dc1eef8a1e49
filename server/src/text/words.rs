//! The wording of messages.

use std::borrow::Cow;

/// The candidate that `typed` most likely misspells, if any is close. Letter case, `_`, `-` and spaces are ignored.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = folded(typed);
    let scored = candidates.into_iter().filter_map(|candidate| {
        let wanted = folded(candidate);
        let allowed = (wanted.len().max(typed.len()) / 4).clamp(1, 3);
        let distance = (wanted.len().abs_diff(typed.len()) <= allowed && typed.len() <= 100)
            .then(|| strsim::osa_distance(&typed, &wanted))?;
        (distance <= allowed && distance < typed.len()).then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// A name in lower case, without the separators that spellings disagree on.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// The end of a message that suggests `name`; empty if there is nothing to suggest.
pub fn did_you_mean(name: Option<&str>) -> String {
    name.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// `1 mode`, `2,048 modes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// `12,345`.
pub fn thousands(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", thousands(number / 1000), number % 1000) }
}

/// `` `a`, `b` or `c` ``, with `last` before the last name.
pub fn list(names: impl IntoIterator<Item = impl AsRef<str>>, last: &str) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match names.pop() {
        Some(end) if !names.is_empty() => format!("{} {last} {end}", names.join(", ")),
        end => end.unwrap_or_default(),
    }
}

/// A user's text on one line of at most `most` characters, for a message or a table.
pub fn excerpt(text: &str, most: usize) -> String {
    let mut chars = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(most).collect();
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// A user's text made harmless to a terminal: control characters, line ends included, and characters that reorder
/// or hide text are shown as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || is_hidden(c) || matches!(c, '\u{2028}' | '\u{2029}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// As [`printable`], for a text whose line ends and tabs are to stay.
pub fn printable_lines(text: &str) -> String {
    let harmless = |line: &str| {
        let body = line.trim_end_matches(['\r', '\n']);
        body.split('\t').map(printable).collect::<Vec<_>>().join("\t") + &line[body.len()..]
    };
    text.split_inclusive('\n').map(harmless).collect()
}

/// Bidirectional overrides and Unicode tag characters.
pub fn is_hidden(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_close_names() {
        let names = ["whenToUse", "read", "edit", "review"];
        assert_eq!(nearest("when_to_use", names), Some("whenToUse"));
        assert_eq!(nearest("reveiw", names), Some("review"));
        assert_eq!(nearest("write", names), None);
        assert_eq!(nearest("x", ["y"]), None);
    }

    #[test]
    fn words_numbers_and_lists() {
        assert_eq!(count(1, "mode"), "1 mode");
        assert_eq!(count(1_002_048, "mode"), "1,002,048 modes");
        assert_eq!(list(["a", "b", "c"], "or"), "`a`, `b` or `c`");
    }

    #[test]
    fn keeps_users_text_on_one_harmless_line() {
        assert_eq!(excerpt(" one\n two  three", 9), "one two …");
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
    }
}
