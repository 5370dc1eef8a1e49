use super::*;
use crate::syntax::parse_modes;
use crate::syntax::testing::accepted;
use crate::text::apply_edits;

/// Edits the value of the key `a`, with LF and with CRLF line ends, and checks that the result parses.
#[track_caller]
fn check(before: &str, edit: impl Fn(&str, &Node) -> Vec<Edit>, after: &str) {
    for line_end in ["\n", "\r\n"].into_iter().take(if before.contains('\n') { 2 } else { 1 }) {
        let text = before.replace('\n', line_end);
        let root = parse_modes(&text, true).root.unwrap();
        let edited = apply_edits(&text, &edit(&text, root.get("a").unwrap()));
        assert_eq!(edited, after.replace('\n', line_end));
        accepted(parse_modes(&edited, true));
    }
}

#[test]
fn removes_items() {
    for (before, index, after) in [
        ("a:\n  - x\n  - y\nb: 1", 0, "a:\n  - y\nb: 1"),
        ("a:\n- x\n- - y\n  - z", 1, "a:\n- x"),
        ("a:\n  - x # why\n  - &y y\n", 0, "a:\n  # why\n  - &y y\n"),
        ("a:\n  – x\n  – &y y\n", 1, "a:\n  – x\n"),
        ("a:\n- x\nb: 1", 0, "a: []\nb: 1"),
        ("a: # why\n- x\n", 0, "a: # why\n  []\n"),
        ("a: [x, y, z]", 1, "a: [x, z]"),
        ("a: [x, y]", 1, "a: [x]"),
        ("a: [ x ]", 0, "a: []"),
        ("a: [\n  x, # why\n  y\n]", 1, "a: [\n  x # why\n]"),
        ("{\"a\": [\n  1,\n  2\n]}", 0, "{\"a\": [\n  2\n]}"),
        ("{\"a\": [\n  1,\n  2\n]}", 1, "{\"a\": [\n  1\n]}"),
        ("b: &b [x]\na: *b", 0, "b: &b [x]\na: *b"),
    ] {
        check(before, |text, list| remove_item(text, list, index), after);
    }
}

#[test]
fn removes_entries() {
    for (before, index, after) in [
        ("a:\n  - x: 1\n    y: 2\n", 0, "a:\n  - y: 2\n"),
        ("a:\n  - x: 1 # why\n    y: 2\n", 0, "a:\n  - # why\n    y: 2\n"),
        ("a:\n  - x: 1\n    y: |\n      text\n\n    z:\n", 1, "a:\n  - x: 1\n\n    z:\n"),
        ("a:\n  - x: 1\n    z:\n", 1, "a:\n  - x: 1\n"),
        ("a:\n  - x: 1\n", 0, "a:\n  - {}\n"),
        ("a: [{x: 1, y: }]", 1, "a: [{x: 1 }]"),
        ("a: [x: 1]", 0, "a: [{}]"),
    ] {
        check(before, |text, list| remove_entry(text, &list.items()[0], index), after);
    }
}

#[test]
fn inserts_entries() {
    for (before, after) in [
        ("a:\n  - x: 1 # why\n    y: 2", "a:\n  - x: 1 # why\n    k: 0\n    y: 2"),
        ("a:\n- x: >\n    text\n", "a:\n- x: >\n    text\n  k: 0\n"),
        ("a: [{x: 1}]", "a: [{x: 1, k: 0}]"),
        ("a: [x: 1]", "a: [{x: 1, k: 0}]"),
        ("a: [{}]", "a: [{\"k\": 0}]"),
        ("a: [{\n  x: 1 # why\n }]", "a: [{\n  x: 1, # why\n  k: 0\n }]"),
        ("{\"a\": [{\n\t\"x\": 1,\n\t\"y\": 2\n}]}", "{\"a\": [{\n\t\"x\": 1,\n\t\"k\": 0,\n\t\"y\": 2\n}]}"),
    ] {
        check(before, |text, list| insert_entry(text, &list.items()[0], 0, "k", "0"), after);
    }
}

#[test]
fn appends_and_replaces_items() {
    let (block, json) = ("k: |\n  one\n\n  two\n", "{\n  \"k\": 0\n}");
    for (before, source, after) in [
        ("a:\n  - x # why\nb: 1", block, "a:\n  - x # why\n  - k: |\n      one\n\n      two\nb: 1"),
        ("a: [x]", "\"y\"", "a: [x, \"y\"]"),
        ("a: [x]\n", json, "a: [x, {\n    \"k\": 0\n  }]\n"),
        ("a: []\n", json, "a: [\n  {\n    \"k\": 0\n  }\n]\n"),
        ("{\"a\": [\n  1\n]}", json, "{\"a\": [\n  1,\n  {\n    \"k\": 0\n  }\n]}"),
    ] {
        check(before, |text, list| append_item(text, list, source), after);
    }
    check("a:\n-\n  x: 1\n- y\n", |text, list| replace_item(text, list, 0, "k: 0\nl: 1"), "a:\n- k: 0\n  l: 1\n- y\n");
    check(
        "a: [\n  1,\n  2\n]",
        |text, list| replace_item(text, list, 0, json),
        "a: [\n  {\n    \"k\": 0\n  },\n  2\n]",
    );
}

#[test]
fn keeps_the_style_of_a_string_where_it_can() {
    for (before, value, after) in [
        ("a: x # why", "y z", "a: y z # why"),
        ("a: x", "12", "a: \"12\""),
        ("a: 'x'", "it's", "a: 'it''s'"),
        ("a: 'x'", "it’s", "a: \"it\\u2019s\""),
        ("a: 12", "x", "a: \"x\""),
        ("a: # why", "x", "a: \"x\" # why"),
        ("a:\n- x\n- y\n", "x\ny", "a: \"x\\ny\"\n"),
        ("a: >- # why\n   x\nb: 1", "y\nz\n", "a: | # why\n   y\n   z\nb: 1"),
    ] {
        check(before, |text, node| vec![set_string(text, node, value)], after);
    }
}

#[test]
fn any_string_can_be_written_over_any_node() {
    let alphabet: Vec<char> = "ab1 .\n\t\r\0\"'\\:#-,[}*&~\u{a0}\u{85}\u{200d}—“🦘\u{feff}".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let value: String = (0..random.usize(..6)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        assert_eq!(serde_json::from_str::<String>(&quoted(&value)).unwrap(), value);
        for text in ["a: x\nb: 1", "{a: x, b: 1}", "{a, b: 1}", "a: 'x'\nb: 1", "a: |\n  x\n\nb: 1", "a:\n- x\nb: 1"] {
            let root = parse_modes(text, false).root.unwrap();
            let edited = apply_edits(text, [&set_string(text, root.get("a").unwrap(), &value)]);
            assert_eq!(accepted(parse_modes(&edited, false)), serde_json::json!({"a": value, "b": 1}), "{edited:?}");
        }
    }
}
