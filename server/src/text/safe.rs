//! Makes text safe to display: masks credentials, and escapes terminal control codes and invisible characters.
//!
//! Every output channel applies this to all that it writes, so code that builds a message does not have to.

use std::borrow::Cow;

use super::{Span, secrets};

/// Masks and escapes `text` for display on one line. Line endings and tabs are escaped too.
pub fn line(text: &str) -> Cow<'_, str> {
    masked_then(text, escaped)
}

/// Masks and escapes `text`, but keeps its line endings and tabs.
pub fn lines(text: &str) -> Cow<'_, str> {
    masked_then(text, escaped_lines)
}

/// Masks the credentials in every string of `json`, and then applies [`escape_json_strings`].
pub fn json(json: &str) -> String {
    let (mut masked, mut done) = (String::with_capacity(json.len()), 0);
    for span in string_literals(json) {
        let Ok(value) = serde_json::from_str::<String>(span.text(json)) else { continue };
        if let Cow::Owned(value) = secrets::mask(&value) {
            masked.extend([&json[done..span.start], &serde_json::Value::from(value).to_string()]);
            done = span.end;
        }
    }
    escape_json_strings(&(masked + &json[done..]))
}

/// Replaces the harmful characters that JSON allows inside strings with `\u` escapes. The value stays the same.
pub fn escape_json_strings(json: &str) -> String {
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

/// Escapes harmful characters without masking credentials.
pub fn escaped(text: &str) -> Cow<'_, str> {
    escaped_where(text, |_, c| is_harmful(c))
}

/// Like [`escaped`], but keeps line endings and tabs.
pub fn escaped_lines(text: &str) -> Cow<'_, str> {
    escaped_where(text, |at, c| is_harmful(c) && !matches!(c, '\n' | '\t') && !text[at..].starts_with("\r\n"))
}

/// Whether `c` is a bidirectional override or a Unicode tag character, which a reader cannot see.
pub fn is_hidden(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// Whether `c` can control a terminal, break a line or hide text.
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
    fn escapes_terminal_control_codes() {
        assert_eq!(super::line("a\x1b[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
        assert_eq!(super::lines("a\tb\r\nc\rd\n"), "a\tb\r\nc\\rd\n");
    }

    #[test]
    fn masked_json_is_still_json() {
        let with = |key: &str| json!({ "a\\": ["\"", format!("say\n\"API_KEY\": \"{key}\" \u{202e}")] });
        let safe = super::json(&with(concat!("m4Tq8Wz1", "Rk6Vn3Jd")).to_string());
        assert!(safe.is_ascii());
        assert_eq!(serde_json::from_str::<serde_json::Value>(&safe).unwrap(), with("****************"));
    }
}
