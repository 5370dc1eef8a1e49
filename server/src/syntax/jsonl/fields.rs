//! Reads the top-level fields of a JSON object without building a tree, for very large files.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

/// The keys of one JSON object, each with its value as written.
#[derive(Debug, Default)]
pub struct Fields<'a>(Vec<(Text<'a>, &'a RawValue)>);

#[derive(Debug, Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Fields<'a> {
    /// Reads the fields of `json`. A value that is not an object has none.
    pub fn of(json: &'a str) -> Self {
        if json.starts_with('{') { serde_json::from_str(json).unwrap_or_default() } else { Self::default() }
    }

    /// The value of `name` as written, a slice of the object's text. `null` counts as absent.
    pub fn raw(&self, name: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(key, _)| key.0 == name).map(|(_, value)| value.get()).filter(|raw| *raw != "null")
    }

    /// The value of `name`, if it is a string.
    pub fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        let raw = self.raw(name)?;
        let inner = raw.strip_prefix('"')?.strip_suffix('"')?;
        if !inner.contains('\\') {
            return Some(inner.into());
        }
        // A lone surrogate is valid JSON but cannot be in a Rust string, so such a string is returned as written.
        Some(serde_json::from_str::<String>(raw).map_or(inner.into(), Cow::Owned))
    }

    /// The value of the first of `names` that is a non-blank string.
    pub fn first_text(&self, names: &[&str]) -> Option<Cow<'a, str>> {
        names.iter().find_map(|name| self.text(name).filter(|text| !text.trim().is_empty()))
    }

    /// The value of `name`, if it is a `T`.
    pub fn parsed<T: Deserialize<'a>>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.raw(name)?).ok()
    }

    /// The fields of the object under `name`.
    pub fn object(&self, name: &str) -> Self {
        self.raw(name).map(Self::of).unwrap_or_default()
    }
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::with_capacity(8)))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_of_a_key_counts_and_null_is_absent() {
        let fields = Fields::of(r#"{"a": 1, "\u0061": "x\ty", "b": null, "c": {"d": "\ud83d"}}"#);
        assert_eq!(fields.text("a").unwrap(), "x\ty");
        assert_eq!(fields.raw("b"), None);
        assert_eq!(fields.object("c").text("d").unwrap(), r"\ud83d");
    }
}
