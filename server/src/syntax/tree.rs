//! The tree that YAML and JSON are both read into.

use std::sync::Arc;

use super::{MAX_DEPTH, MAX_VALUES};
use crate::text::words::thousands;
use crate::text::{Edit, Span};

/// A value and its position in the source.
#[derive(Clone, Debug)]
pub struct Node {
    /// The value as written: with its quotes, brackets or block header, without comments or the line end after it.
    /// Empty, and just after the `:` or `-`, for a value that is left out.
    pub span: Span,
    pub value: Value,
    pub style: Style,
}

/// A value as JavaScript sees it. An alias shares its anchor's value, so cloning never copies a subtree.
#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    String(Arc<str>),
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
}

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// A `|` or `>` scalar, or a collection laid out by indentation.
    Block,
    /// A collection in brackets, as every JSON collection is.
    Flow,
    /// An alias, `*name`. The spans of its children point into the anchored value.
    Alias,
}

/// One key of a mapping.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The key as a JavaScript property name.
    pub name: Arc<str>,
    pub key: Node,
    pub value: Node,
}

impl Entry {
    pub fn span(&self) -> Span {
        self.key.span.to(self.value.span)
    }
}

impl Node {
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// Whether this is null, or an empty string, list or mapping.
    pub fn is_empty(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::Bool(_) | Value::Number(_) => false,
            Value::String(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(entries) => entries.is_empty(),
        }
    }

    /// The items of a list; none for any other value.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    /// The entries of a mapping; none for any other value.
    pub fn entries(&self) -> &[Entry] {
        self.as_map().unwrap_or_default()
    }

    /// The entry for `name`. If the key occurs twice, which JSON allows, this is the last one.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries().iter().rfind(|entry| &*entry.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.entry(name).map(|entry| &entry.value)
    }

    /// The value of `name`, if it is a string.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// The kind of value as a message names it, such as "a list".
    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "empty",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "text",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        }
    }

    /// The value as `JSON.stringify` would write it: whole numbers have no fraction, and infinities are null.
    pub fn to_json(&self) -> serde_json::Value {
        const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(value) => (*value).into(),
            Value::Number(number) if number.fract() == 0.0 && number.abs() <= EXACT_INTEGERS => (*number as i64).into(),
            Value::Number(number) => (*number).into(),
            Value::String(text) => (**text).into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => entries.iter().map(|entry| (&*entry.name, entry.value.to_json())).collect(),
        }
    }
}

/// The result of parsing a text.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    /// `None` if the text holds no value. With errors, as much as could be recovered.
    pub root: Option<Node>,
    /// Empty if and only if Roo's parser accepts the text.
    pub errors: Vec<SyntaxError>,
    /// The spans in which error recovery had to guess what the author meant. Lints skip values that touch them.
    pub unsure: Vec<Span>,
}

impl Parsed {
    /// Whether `span` overlaps or is adjacent to one of [`Self::unsure`].
    pub fn is_unsure(&self, span: Span) -> bool {
        self.unsure.iter().any(|unsure| unsure.intersects(span))
    }
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    /// What is wrong and how to fix it, in lower case and without a final period.
    pub message: String,
    pub repair: Option<Repair>,
    /// Whether the text exceeds a limit of roo-ls. Roo may still accept it.
    pub is_own_limit: bool,
}

impl SyntaxError {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), repair: None, is_own_limit: false }
    }

    pub fn with_repair(self, title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { repair: Some(Repair { title: title.into(), edits: edits.into_iter().collect() }), ..self }
    }

    /// An unknown escape in a double-quoted string, given the offset of its backslash.
    pub(super) fn bad_escape(text: &str, at: usize) -> Self {
        let escaped = text[at + 1..].chars().next().filter(|c| c.is_ascii_graphic() || c.is_alphanumeric());
        let span = Span::new(at, at + 1 + escaped.map_or(0, char::len_utf8));
        let advice =
            if escaped == Some('\'') { "an apostrophe needs no backslash" } else { r"write `\\` for a backslash" };
        Self::new(span, format!("`{}` is not a valid escape in double quotes; {advice}", span.text(text)))
    }

    pub(super) fn too_many_values(span: Span) -> Self {
        let message = format!("the file holds more than the limit of {} keys and values", thousands(MAX_VALUES));
        Self { is_own_limit: true, ..Self::new(span, message) }
    }

    pub(super) fn too_deep(span: Span) -> Self {
        let message = format!("lists and mappings are nested deeper than the limit of {MAX_DEPTH} levels");
        Self { is_own_limit: true, ..Self::new(span, message) }
    }
}

/// Edits that probably fix a syntax error.
#[derive(Clone, Debug)]
pub struct Repair {
    pub title: String,
    pub edits: Vec<Edit>,
}
