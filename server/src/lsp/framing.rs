//! Splits the input into messages and rejects those that tower-lsp cannot decode, because it would stop reading.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

const MAX_HEADER_BYTES: u64 = 8 << 10;
const MAX_BODY_BYTES: u64 = 256 << 20;

/// Reads the body of the next message, or `None` at the end of the input. Anything before a `Content-Length` is
/// skipped, so a bad frame does not affect later ones. A body over the size limit is read as empty.
pub fn next_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse::<u64>().ok(),
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => {}
        }
    };
    let (mut source, mut body) = (input.by_ref().take(length), Vec::new());
    let read = match length {
        ..=MAX_BODY_BYTES => source.read_to_end(&mut body)? as u64,
        _ => io::copy(&mut source, &mut io::sink())?,
    };
    Ok((read == length).then_some(body))
}

/// Parses `body` and repairs harmless deviations from the protocol. The error is the response to send.
pub fn decode(body: &[u8]) -> Result<Value, Box<Response>> {
    let text = String::from_utf8_lossy(body);
    let parsed = serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)));
    let mut message: Value = parsed.map_err(|_| Response::from_error(Id::Null, Error::parse_error()))?;
    let id = Id::deserialize(&message["id"]).unwrap_or(Id::Null);
    let invalid = || Box::new(Response::from_error(id, Error::invalid_request()));
    let Some(fields) = message.as_object_mut() else { return Err(invalid()) };

    fields.insert("jsonrpc".into(), json!("2.0"));
    let is_valid = match fields.get("method").and_then(Value::as_str) {
        Some(method) => {
            if method == "shutdown" {
                fields.remove("params");
            } else if method == "initialized" {
                fields.insert("params".into(), json!({}));
            }
            Request::deserialize(&message).is_ok()
        }
        None => {
            // Some clients leave out a null result.
            if fields.contains_key("id") && !fields.contains_key("error") && !fields.contains_key("method") {
                fields.entry("result").or_insert(Value::Null);
            }
            Response::deserialize(&message).is_ok()
        }
    };
    if is_valid { Ok(message) } else { Err(invalid()) }
}

pub fn frame(message: &impl serde::Serialize) -> Vec<u8> {
    let body = serde_json::to_string(message).unwrap_or_default();
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
}

/// Replaces each lone surrogate, which a UTF-16 editor can send, by U+FFFD. That is as wide, so positions stay valid.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut repaired, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (escape.ceil_char_boundary(2), false),
        };
        repaired.extend([before, if is_lone { "\\ufffd" } else { &escape[..length] }]);
        rest = &escape[length..];
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_next_message_after_a_bad_frame() {
        let mut input: &[u8] = b"hello\r\n\r\nContent-Length: x\r\n\r\n{}content-length: 1\n\n12\
            Content-Length: 1\r\nContent-Type: a\r\n\r\n3Content-Length: 99999999999\r\n\r\n4";
        let bodies: Vec<_> = std::iter::from_fn(|| next_body(&mut input).unwrap()).collect();
        assert_eq!(bodies, [b"1", b"3"]);
    }

    #[test]
    fn replaces_a_lone_surrogate_and_nothing_else() {
        let message = decode(br#"{"method": "m", "params": ["\ud83d \ud83d\udd0d \\ud83d \udd0d"]}"#).unwrap();
        assert_eq!(message["params"][0], "\u{fffd} 🔍 \\ud83d \u{fffd}");
    }

    #[test]
    fn answers_an_invalid_message_with_an_error() {
        let code = |body: &str| decode(body.as_bytes()).unwrap_err().error().unwrap().code.code();
        assert_eq!(["{", "[]", "{}", r#"{"id": 1, "method": 2}"#].map(code), [-32700, -32600, -32600, -32600]);
    }
}
