//! Makes text fit to be shown: without credentials, and without characters that steer a terminal or hide from a reader.
//!
//! The ways out of the program apply this to all that passes, so the code that words a message need not.

use std::borrow::Cow;

use super::{Span, secrets};

/// Text as one line. Its line ends and tabs are spelt out too.
pub fn line(text: &str) -> Cow<'_, str> {
    masked_then(text, escaped)
}

/// Text whose line ends and tabs stay.
pub fn lines(text: &str) -> Cow<'_, str> {
    masked_then(text, escaped_lines)
}

/// The same JSON with each of its strings masked, and [`defused`].
pub fn json(json: &str) -> String {
    let (mut masked, mut done) = (String::with_capacity(json.len()), 0);
    for span in string_literals(json) {
        let Ok(value) = serde_json::from_str::<String>(span.text(json)) else { continue };
        if let Cow::Owned(value) = secrets::mask(&value) {
            masked.extend([&json[done..span.start], &serde_json::Value::from(value).to_string()]);
            done = span.end;
        }
    }
    defused(&(masked + &json[done..]))
}

/// The same JSON with every character escaped that may stand bare in a string and is harmful there.
pub fn defused(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if c >= '\u{7f}' && is_harmful(c) {
            safe.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// Spells out harmful characters, and masks nothing.
pub fn escaped(text: &str) -> Cow<'_, str> {
    escaped_where(text, |_, c| is_harmful(c))
}

/// As [`escaped`], with line ends and tabs left alone.
pub fn escaped_lines(text: &str) -> Cow<'_, str> {
    escaped_where(text, |at, c| is_harmful(c) && !matches!(c, '\n' | '\t') && !text[at..].starts_with("\r\n"))
}

/// Bidirectional overrides and Unicode tag characters.
pub fn is_hidden(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

pub fn is_harmful(c: char) -> bool {
    c.is_control() || is_hidden(c) || matches!(c, '\u{2028}' | '\u{2029}')
}

fn masked_then(text: &str, escape: fn(&str) -> Cow<'_, str>) -> Cow<'_, str> {
    match secrets::mask(text) {
        Cow::Borrowed(text) => escape(text),
        Cow::Owned(text) => escape(&text).into_owned().into(),
    }
}

fn escaped_where(text: &str, must_escape: impl Fn(usize, char) -> bool) -> Cow<'_, str> {
    let (mut escaped, mut done) = (String::new(), 0);
    for (at, c) in text.char_indices().filter(|&(at, c)| must_escape(at, c)) {
        escaped.push_str(&text[done..at]);
        escaped.extend(c.escape_default());
        done = at + c.len_utf8();
    }
    if done == 0 { text.into() } else { (escaped + &text[done..]).into() }
}

fn string_literals(json: &str) -> impl Iterator<Item = Span> {
    let mut escaped_at = None;
    let mut quotes = memchr::memchr2_iter(b'"', b'\\', json.as_bytes()).filter(move |&at| {
        let is_active = escaped_at != Some(at);
        if is_active && json.as_bytes()[at] == b'\\' {
            escaped_at = Some(at + 1);
            return false;
        }
        is_active
    });
    std::iter::from_fn(move || Some(Span::new(quotes.next()?, quotes.next()? + 1)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn nothing_steers_a_terminal() {
        assert_eq!(super::line("a\x1b[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
        assert_eq!(super::lines("a\tb\r\nc\rd\n"), "a\tb\r\nc\\rd\n");
    }

    #[test]
    fn json_stays_json_without_its_keys() {
        let with = |key: &str| json!({ "a\\": ["\"", format!("say\n\"API_KEY\": \"{key}\" \u{202e}")] });
        let safe = super::json(&with(concat!("m4Tq8Wz1", "Rk6Vn3Jd")).to_string());
        assert!(safe.is_ascii());
        assert_eq!(serde_json::from_str::<serde_json::Value>(&safe).unwrap(), with("****************"));
    }
}
