//! The values of scalars under the YAML 1.2 core schema.

use std::sync::Arc;

use granit_parser::Tag;

use crate::syntax::{Node, Value};

/// The value of a scalar. A tag that is unknown, or that does not fit the text, leaves a string.
pub fn resolve(text: &str, is_plain: bool, tag: Option<&Tag>) -> Value {
    let value = match tag.map(Tag::core_suffix) {
        None if is_plain => typed(text),
        Some(Some("null")) => null(text),
        Some(Some("bool")) => boolean(text),
        Some(Some("int")) => integer(text),
        Some(Some("float")) if integer(text).is_none() => float(text),
        _ => None,
    };
    value.unwrap_or_else(|| Value::String(text.into()))
}

/// The value of an unquoted scalar, unless it is a string.
pub fn typed(text: &str) -> Option<Value> {
    match text.as_bytes().first() {
        Some(b'0'..=b'9' | b'-' | b'+' | b'.') => integer(text).or_else(|| float(text)),
        _ => null(text).or_else(|| boolean(text)),
    }
}

/// The property name that JavaScript makes of a key.
pub fn property_name(key: &Node) -> Arc<str> {
    match &key.value {
        Value::String(text) => text.clone(),
        Value::Null => "".into(),
        Value::Bool(value) => value.to_string().into(),
        Value::Number(number) => (number + 0.0).to_string().replace("inf", "Infinity").into(),
        // Roo spells such a key out in flow style. No field has a name like that, so the brackets are enough.
        Value::List(_) => "[…]".into(),
        Value::Map(_) => "{…}".into(),
    }
}

fn null(text: &str) -> Option<Value> {
    matches!(text, "" | "~" | "null" | "Null" | "NULL").then_some(Value::Null)
}

fn boolean(text: &str) -> Option<Value> {
    match text {
        "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "false" | "False" | "FALSE" => Some(Value::Bool(false)),
        _ => None,
    }
}

fn integer(text: &str) -> Option<Value> {
    let in_radix = |digits: &str, radix: u32| {
        let add = |sum: f64, c: char| Some(sum * f64::from(radix) + f64::from(c.to_digit(radix)?));
        digits.chars().try_fold(0.0, add).filter(|_| !digits.is_empty())
    };
    let number = match text.split_at_checked(2) {
        Some(("0x", digits)) => in_radix(digits, 16),
        Some(("0o", digits)) => in_radix(digits, 8),
        _ if unsigned(text).bytes().all(|byte| byte.is_ascii_digit()) => text.parse().ok(),
        _ => None,
    };
    number.map(Value::Number)
}

fn float(text: &str) -> Option<Value> {
    let number = match unsigned(text) {
        ".inf" | ".Inf" | ".INF" => f64::INFINITY.copysign(if text.starts_with('-') { -1.0 } else { 1.0 }),
        ".nan" | ".NaN" | ".NAN" if text.starts_with('.') => f64::NAN,
        // Apart from words such as `inf` and `nan`, Rust's float syntax is the same as the schema's.
        digits if digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => text.parse().ok()?,
        _ => return None,
    };
    Some(Value::Number(number))
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}
