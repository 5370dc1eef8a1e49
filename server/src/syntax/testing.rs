//! Helpers for the parsers' tests.

use super::{Node, Parsed, Style};
use crate::text::{Span, apply_edits};

/// The value of a text that must be accepted.
#[track_caller]
pub fn accepted(parsed: Parsed) -> serde_json::Value {
    assert!(parsed.errors.is_empty(), "{:?}", parsed.errors);
    parsed.root.map_or(serde_json::Value::Null, |root| root.to_json())
}

/// Checks that a text has one error, on what `‹` and `›` enclose, whose message has `says` in it, and that its repair
/// gives `repaired`. Both LF and CRLF are tried.
#[track_caller]
pub fn assert_error(parse: fn(&str) -> Parsed, marked: &str, says: &str, repaired: Option<&str>) {
    for line_end in ["\n", "\r\n"] {
        let marked = marked.replace('\n', line_end);
        let text = marked.replace(['‹', '›'], "");
        let errors = parse(&text).errors;
        let [error] = &errors[..] else { panic!("{text:?} gives {errors:#?}") };
        let found = format!("{}‹{}›{}", &text[..error.span.start], error.span.text(&text), &text[error.span.end..]);
        assert_eq!(found, marked, "{}", error.message);
        assert!(error.message.contains(says), "{text:?}: {}", error.message);
        let result = error.repair.as_ref().map(|repair| apply_edits(&text, &repair.edits));
        assert_eq!(result, repaired.map(|text| text.replace('\n', line_end)));
        if let Some(text) = result {
            accepted(parse(&text));
        }
    }
}

/// Checks that every span lies on characters of the text, and that a node covers its children.
#[track_caller]
pub fn assert_spans(text: &str, parsed: &Parsed) {
    let edits = parsed.errors.iter().flat_map(|error| &error.repair).flat_map(|repair| &repair.edits);
    let mut spans: Vec<Span> =
        edits.map(|edit| edit.span).chain(parsed.errors.iter().map(|error| error.span)).collect();
    let mut nodes: Vec<&Node> = parsed.root.iter().collect();
    while let Some(node) = nodes.pop() {
        spans.push(node.span);
        let children = node.items().iter().chain(node.entries().iter().flat_map(|entry| [&entry.key, &entry.value]));
        for child in children.filter(|_| node.style != Style::Alias) {
            assert!(node.span.covers(child.span) || !parsed.errors.is_empty(), "{child:?} in {text:?}");
            nodes.push(child);
        }
    }
    for span in spans.iter().chain(&parsed.unsure) {
        assert!(text.get(span.range()).is_some(), "{span:?} in {text:?}");
    }
}

/// Valid modes files in every style.
pub fn seeds() -> Vec<String> {
    let block = include_str!("../../tests/differential/seeds/block.yaml");
    let flow = include_str!("../../tests/differential/seeds/flow.yaml");
    let anchors = include_str!("../../tests/differential/seeds/anchors.yaml");
    let json = include_str!("../../tests/differential/seeds/modes.json");
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        block.into(),
        flow.into(),
        anchors.into(),
        json.into(),
        windows(block),
        windows(flow),
        json.replace("  ", "\t"),
    ]
}

/// `text` with one character added, replaced, dropped or swapped with the next, or else cut off.
pub fn with_random_typo(text: &str, random: &mut fastrand::Rng) -> String {
    const TYPED: &str = "   \n\n\t\t::--\"\"''##,,[]{}\\|>&*!?%@`.~/=+0ax\u{a0}\u{200b}“’—é\r\x1b";
    let typed = TYPED.chars().nth(random.usize(..TYPED.chars().count())).unwrap();
    let mut chars: Vec<char> = text.chars().collect();
    chars.resize(chars.len().max(2), ' ');
    let at = random.usize(..chars.len() - 1);
    match random.u8(..10) {
        0..4 => chars.insert(at, typed),
        4..6 => chars[at] = typed,
        6..8 => {
            chars.remove(at);
        }
        8 => chars.swap(at, at + 1),
        _ => chars.truncate(at),
    }
    chars.into_iter().collect()
}
