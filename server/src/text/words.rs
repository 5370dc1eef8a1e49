//! Helpers for wording messages: spelling suggestions, counts, lists and excerpts.

use super::secrets;

/// The candidate that `typed` is most likely a typo of, if one is close enough. Letter case, `_`, `-` and spaces are
/// ignored. An opposite, such as `disabledTools` for `enabledTools`, is never suggested.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = folded(typed);
    let scored = candidates.into_iter().filter_map(|candidate| {
        let wanted = folded(candidate);
        let allowed = (wanted.len().max(typed.len()) / 4).clamp(1, 3);
        if wanted.len().abs_diff(typed.len()) > allowed || typed.len() > 100 {
            return None;
        }
        let distance = strsim::osa_distance(&typed, &wanted);
        let is_opposite = || negates(&typed, &wanted, distance) || negates(&wanted, &typed, distance);
        (distance <= allowed && distance < typed.len() && !is_opposite()).then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// Whether the edit `distance` from `name` to `other` comes from a negation in `name`, such as `un` or `dis`.
fn negates(name: &str, other: &str, distance: usize) -> bool {
    const OPPOSITES: [(&str, &str); 8] =
        [("not", ""), ("non", ""), ("no", ""), ("un", ""), ("dis", ""), ("dis", "en"), ("ex", "in"), ("ex", "im")];
    let explains = |(negative, positive): &(&str, &str)| {
        let without_negation = |(at, _)| [&name[..at], positive, &name[at + negative.len()..]].concat();
        name.match_indices(negative)
            .map(without_negation)
            .any(|without_negation| strsim::osa_distance(&without_negation, other) + 2 <= distance)
    };
    distance >= 2 && OPPOSITES.iter().any(explains)
}

/// Lowercases `name` and removes `_`, `-` and spaces, so that different spellings of it compare equal.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// Whether `c` is a letter of Chinese, Japanese or Korean, which stands for a whole syllable or word.
pub fn is_wide(c: char) -> bool {
    c >= '\u{2e80}' && c.is_alphabetic()
}

/// The end of a message that suggests `name`; empty if there is nothing to suggest.
pub fn did_you_mean(name: Option<&str>) -> String {
    name.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// A number with its noun: `1 mode`, `2,048 modes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// A number with thousands separators: `12,345`.
pub fn thousands(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", thousands(number / 1000), number % 1000) }
}

/// Lists names in backticks, with the word `conjunction` before the last: `` `a`, `b` or `c` ``.
pub fn list(names: impl IntoIterator<Item = impl AsRef<str>>, conjunction: &str) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match names.pop() {
        Some(end) if !names.is_empty() => format!("{} {conjunction} {end}", names.join(", ")),
        end => end.unwrap_or_default(),
    }
}

/// Shortens user text to one line of at most `max` characters, for a message or a table.
pub fn excerpt(text: &str, max: usize) -> String {
    // Mask first, because a truncated credential could not be recognised later.
    let text = text.trim_start();
    let text = secrets::mask(&text[..text.ceil_char_boundary(8 * max + 4096)]);
    let mut chars = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(max).collect();
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// Like [`excerpt`], but keeps the end of the text.
pub fn ending(text: &str, max: usize) -> String {
    let line = excerpt(text, text.len());
    let start = line.char_indices().nth_back(max - 1).map_or(0, |(at, _)| at);
    if start == 0 {
        line
    } else {
        format!("…{}", line[start..].split_once(' ').map_or(&line[start..], |(_, rest)| rest))
    }
}

/// Shortens `text` to about `max` bytes by cutting out its middle. Most of what is kept is from the end, where a
/// command's output usually gives the error.
pub fn abridged(text: &str, max: usize) -> String {
    if text.len() <= max {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(max / 4), text.ceil_char_boundary(text.len() - max * 3 / 4));
    format!("{}\n…\n{}", &text[..head], &text[tail..])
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
    fn never_suggests_the_opposite() {
        for (one, other) in [
            ("enabledTools", "disabledTools"),
            ("whenNotToUse", "whenToUse"),
            ("disallowedMcpServers", "allowedMcpServer"),
            ("unsafe-edits", "safe-edits"),
            ("no-reviewer", "reviewer"),
            ("include_tools", "excludeTools"),
        ] {
            assert_eq!((nearest(one, [other]), nearest(other, [one])), (None, None), "{one}");
        }
        assert_eq!(nearest("disbledTool", ["disabledTools"]), Some("disabledTools"));
    }

    #[test]
    fn formats_numbers_and_lists() {
        assert_eq!(count(1, "mode"), "1 mode");
        assert_eq!(count(1_002_048, "mode"), "1,002,048 modes");
        assert_eq!(list(["a", "b", "c"], "or"), "`a`, `b` or `c`");
    }

    #[test]
    fn an_excerpt_is_one_line_without_half_a_key() {
        assert_eq!(excerpt(" one\n two  three", 9), "one two …");
        assert_eq!(excerpt(concat!("token=m4Tq8Wz1", "Rk6Vn3Jd"), 12), "token=*****…");
    }
}
