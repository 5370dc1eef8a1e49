//! The wording of messages.

use super::secrets;

/// The candidate that `typed` most likely misspells, if any is close. Letter case, `_`, `-` and spaces are ignored.
/// No name is a misspelling of its opposite.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = folded(typed);
    let scored = candidates.into_iter().filter_map(|candidate| {
        let wanted = folded(candidate);
        let allowed = (wanted.len().max(typed.len()) / 4).clamp(1, 3);
        let distance = (wanted.len().abs_diff(typed.len()) <= allowed && typed.len() <= 100)
            .then(|| strsim::osa_distance(&typed, &wanted))?;
        let is_opposite = || negates(&typed, &wanted, distance) || negates(&wanted, &typed, distance);
        (distance <= allowed && distance < typed.len() && !is_opposite()).then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// Whether a negation in `name` is what puts it at this `distance` from `other`.
fn negates(name: &str, other: &str, distance: usize) -> bool {
    const OPPOSITES: [(&str, &str); 8] =
        [("not", ""), ("non", ""), ("no", ""), ("un", ""), ("dis", ""), ("dis", "en"), ("ex", "in"), ("ex", "im")];
    let explains = |(negative, positive): &(&str, &str)| {
        let turned = |(at, _)| [&name[..at], positive, &name[at + negative.len()..]].concat();
        name.match_indices(negative).map(turned).any(|turned| strsim::osa_distance(&turned, other) + 2 <= distance)
    };
    distance >= 2 && OPPOSITES.iter().any(explains)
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
    // A credential that is cut short could not be recognised later.
    let text = text.trim_start();
    let text = secrets::mask(&text[..text.ceil_char_boundary(8 * most + 4096)]);
    let mut chars = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(most).collect();
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// As [`excerpt`], keeping the end of the text.
pub fn ending(text: &str, most: usize) -> String {
    let line = excerpt(text, text.len());
    let start = line.char_indices().nth_back(most - 1).map_or(0, |(at, _)| at);
    if start == 0 {
        line
    } else {
        format!("…{}", line[start..].split_once(' ').map_or(&line[start..], |(_, rest)| rest))
    }
}

/// A text of about `most` bytes at most. A long one keeps its start, and more of its end, where an output says why.
pub fn abridged(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(most / 4), text.ceil_char_boundary(text.len() - most * 3 / 4));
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
    fn words_numbers_and_lists() {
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
