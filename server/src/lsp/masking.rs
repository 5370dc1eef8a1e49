//! Makes every text of an outgoing message safe to show, unless its key is known to hold data.

use serde_json::Value;

use crate::text::safe;

/// What a client writes into a file, shows as the exact preview, opens, or sends back.
#[rustfmt::skip]
const EXACT: [&str; 22] = [
    "edit", "changes", "documentChanges", "textEdit", "filterText", "placeholder", "text", "arguments", "data", "uri",
    "target", "location", "preview", "briefing", "file", "open", "folder", "path", "written", "taskId", "slug", "mode",
];

pub fn mask(value: &mut Value) {
    match value {
        Value::String(text) => *text = safe::lines(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(mask),
        Value::Object(fields) => {
            let shown = fields.iter_mut().filter(|(key, _)| !EXACT.contains(&key.as_str()));
            shown.for_each(|(_, value)| mask(value));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_new_field_is_masked_and_an_edit_is_not() {
        let text = concat!("\x1b[2J token=m4Tq8Wz1", "Rk6Vn3Jd9Xb2");
        let mut message = json!([{ "anything": [text], "edit": { "newText": text } }]);
        super::mask(&mut message);
        assert_eq!(
            message,
            json!([{ "anything": [r"\u{1b}[2J token=********************"], "edit": { "newText": text } }])
        );
    }
}
