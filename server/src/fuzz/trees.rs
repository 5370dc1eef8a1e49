//! YAML and JSON: the trees, and the mapping of spans from the cleaned or repaired text back to the original.

use super::assert_fits;
use crate::syntax::{self, MAX_DEPTH, Node, Parsed, Style, json, yaml};

pub fn check(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let strict = json::parse(text);
    for parsed in [&syntax::parse_modes(text, true), &yaml::parse(text), &strict] {
        check_spans(parsed, text);
    }
    // serde_json refuses a few texts that JavaScript takes, such as half a surrogate pair, but takes no others.
    if serde_json::from_str::<serde_json::Value>(text).is_ok() {
        assert!(strict.errors.is_empty(), "valid JSON is refused: {:?}", strict.errors);
    } else if strict.errors.is_empty() {
        assert!(serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok(), "invalid JSON is accepted");
    }
}

pub(super) fn check_spans(parsed: &Parsed, text: &str) {
    let edits = parsed.errors.iter().flat_map(|error| &error.repair).flat_map(|repair| &repair.edits);
    let spans = edits.map(|edit| edit.span).chain(parsed.errors.iter().map(|error| error.span));
    spans.chain(parsed.unsure.iter().copied()).for_each(|span| assert_fits(span, text));
    if let Some(root) = &parsed.root {
        check_node(root, text, parsed.errors.is_empty(), 0);
    }
}

fn check_node(node: &Node, text: &str, is_accepted: bool, depth: usize) {
    assert!(depth <= MAX_DEPTH, "the tree is too deep");
    assert_fits(node.span, text);
    if node.style == Style::Alias {
        return;
    }
    let written = node.span.text(text);
    if is_accepted && node.style == Style::Plain && written.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        assert!(node.as_str().is_none_or(|value| value == written), "{node:?} is written as {written:?}");
    }
    for child in node.items().iter().chain(node.entries().iter().flat_map(|entry| [&entry.key, &entry.value])) {
        assert!(!is_accepted || node.span.covers(child.span), "{child:?} lies outside {:?}", node.span);
        check_node(child, text, is_accepted, depth + 1);
    }
}
