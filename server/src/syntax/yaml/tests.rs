use serde_json::json;

use super::parse;
use crate::syntax::testing::accepted;
use crate::syntax::{MAX_DEPTH, Style};

#[test]
fn scalars_follow_the_core_schema() {
    let text = "[yes, 2024-01-01, 1_000, 012, 1e3, 0x1F, 0o17, -.5, 1., +inf, TRUE, ~, !!str 1, !!int '2', !x 3, <<]";
    let value = json!(["yes", "2024-01-01", "1_000", 12, 1000, 31, 15, -0.5, 1, "+inf", true, null, "1", 2, "3", "<<"]);
    assert_eq!(accepted(parse(text)), value);
}

#[test]
fn spans_cover_the_value_as_written() {
    let text = "\u{feff}a: &x 'é' # c\nb: >- # c\n  t\n\nc:\n- 1\n-\n# c\nd: # c\ne: *x\nf: [ g: 1 ]\n";
    let root = parse(text).root.unwrap();
    let found: Vec<_> = root.entries().iter().map(|entry| (entry.value.span.text(text), entry.value.style)).collect();
    let expected = [
        ("'é'", Style::SingleQuoted),
        (">- # c\n  t", Style::Block),
        ("- 1\n-", Style::Block),
        ("", Style::Plain),
        ("*x", Style::Alias),
        ("[ g: 1 ]", Style::Flow),
    ];
    assert_eq!(found, expected);
    assert_eq!(root.entry("d").unwrap().span().text(text), "d:");
}

#[test]
fn accepts_what_roo_accepts() {
    for (text, value) in [
        ("# Nothing.\n", json!(null)),
        ("a: [\n  x\n]\n", json!({"a": ["x"]})),
        ("a: [\n  x\n\t]", json!({"a": ["x"]})),
        ("{a:[x], b:{}}", json!({"a": ["x"], "b": {}})),
        ("a:\tx\n\t\nb:\n  \ty", json!({"a": "x", "b": "y"})),
        ("a: x\x1b\0\r\u{feff}y", json!({"a": "x\x1b\0\r\u{feff}y"})),
        (r#""\ud83d \ud83d\udd0d \udd0d""#, json!("\u{fffd} 🔍 \u{fffd}")),
        ("1: a\n'1': b", json!({"1": "b"})),
    ] {
        assert_eq!(accepted(parse(text)), value, "{text:?}");
    }
}

#[test]
fn rejects_what_roo_rejects() {
    for text in [
        "\ta: 1",
        "-\ta: 1",
        "a: |\n  x\n\t\nb: 1",
        "a: [[\n  x\n]]",
        ": - a",
        "a: 1\rb: 2",
        "a: &x[]",
        "a\n...\n...\n",
    ] {
        assert_eq!(parse(text).errors.len(), 1, "{text:?}");
    }
}

#[test]
fn finds_duplicate_keys_in_mappings_of_any_size() {
    for size in [2, 100] {
        let text: String = (0..size).chain([1]).map(|number| format!("k{number}: 0\n")).collect();
        let spans: Vec<_> = parse(&text).errors.iter().map(|error| error.span.start).collect();
        assert_eq!(spans, [text.rfind("k1").unwrap()]);
    }
}

#[test]
fn limits_aliases_as_roo_does() {
    let errors = |head: &str, aliases: usize| parse(&format!("{head}\nlist: [{}]", "*a, ".repeat(aliases))).errors;
    for (head, most) in [("a: &a x", 99), ("b: &b x\na: &a [*b, *b, *b]", 24)] {
        assert!(errors(head, most).is_empty());
        assert!(errors(head, most + 1)[0].message.contains("limit of 100"));
    }
}

#[test]
fn limits_depth() {
    let flow = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    let block = |depth: usize| "- ".repeat(depth) + "x";
    let mixed = |depth: usize| "- ".repeat(100) + &flow(depth - 100);
    let aliased = |depth: usize| format!("- &a {}\n- {}*a", flow(100), "- ".repeat(depth - 101));
    for nested in [&flow as &dyn Fn(usize) -> String, &block, &mixed, &aliased] {
        accepted(parse(&nested(MAX_DEPTH)));
        for depth in [MAX_DEPTH + 1, 20_000] {
            let errors = parse(&nested(depth)).errors;
            assert!(errors.len() == 1 && errors[0].message.contains("limit of 256"), "{errors:?}");
        }
    }
}
