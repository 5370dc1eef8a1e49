//! Masks credentials and escapes control characters in the messages that the server sends.
//!
//! Every string is masked, unless its type says that the client needs it unchanged. Our own message types say so by
//! wrapping a field in [`Exact`]. The types of `lsp_types` cannot, so [`standard`] lists their exact fields.

pub mod standard;

use std::borrow::Cow;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use crate::text::safe;

/// [`Exact`] is serialized as an object with this one key, which [`mask`] replaces by its value.
const EXACT_MARKER: &str = "\0exact";

/// Data that the client needs unchanged, because it writes it to a file, opens it, or sends it back.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Exact<T>(pub T);

impl<T: Serialize> Serialize for Exact<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(Some(1))?;
        object.serialize_entry(EXACT_MARKER, &self.0)?;
        object.end()
    }
}

/// Converts `value` to JSON in which every string outside an [`Exact`] is masked.
pub fn masked_json(value: &impl Serialize) -> Value {
    let mut json = json!(value);
    mask(&mut json);
    json
}

/// Masks every string in `value` that was not serialized by an [`Exact`], and removes the markers of the others.
fn mask(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = safe::lines(text) {
                *text = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(mask),
        Value::Object(fields) => match fields.get_mut(EXACT_MARKER) {
            Some(exact) => *value = exact.take(),
            None => fields.values_mut().for_each(mask),
        },
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_of_a_field_decides_and_its_name_does_not() {
        #[derive(Serialize)]
        struct Reply {
            text: Vec<&'static str>,
            message: Option<Exact<&'static str>>,
        }
        let text = concat!("\x1b[2J token=m4Tq8Wz1", "Rk6Vn3Jd9Xb2");
        assert_eq!(
            masked_json(&Reply { text: vec![text], message: Some(Exact(text)) }),
            json!({ "text": [r"\u{1b}[2J token=********************"], "message": text })
        );
    }
}
