use serde_json::json;

use super::parse;
use crate::syntax::MAX_DEPTH;
use crate::syntax::testing::{accepted, assert_error};

#[test]
fn reads_values_as_json_parse_does() {
    let text = r#" {"a": 1, "a": [-0.5e1, true, null, "\ud83d\udd0d\ud83d\/\n"], "b: ": "c"} "#;
    assert_eq!(accepted(parse(text)), json!({"a": [-5, true, null, "🔍\u{fffd}/\n"], "b: ": "c"}));
    assert_eq!(parse(text).root.unwrap().entries().len(), 3);
}

#[test]
fn rejects_what_json_parse_rejects() {
    for text in
        ["", " ", "01", "1.", ".5", "+1", "-", "1e", "NaN", "nul", "\"\\u+123\"", "\"\t\"", "{} {}", "[1 2]", "\u{a0}1"]
    {
        assert_eq!(parse(text).errors.len(), 1, "{text:?}");
    }
}

#[test]
fn names_and_repairs_the_usual_causes() {
    for (marked, says, repaired) in [
        ("‹\u{feff}›{}", "byte order mark", Some("{}")),
        ("{\n  ‹// why›\n}", "comments", Some("{\n}")),
        ("[1 ‹/* why */›]", "comments", Some("[1]")),
        ("[1‹,›\n]", "trailing comma", Some("[1\n]")),
        ("[\"a‹\"›\n\"b\"]", "comma is missing", Some("[\"a\",\n\"b\"]")),
        ("{‹'a'›: 'it\\'s'}", "single quotes", Some(r#"{"a": "it's"}"#)),
        ("{‹“a”›: 1}", "curly quotes", Some(r#"{"a": 1}"#)),
        ("{‹a›: 1, b: 2}", "keys need double quotes", Some(r#"{"a": 1, "b": 2}"#)),
        ("[‹True›]", "`true`", Some("[true]")),
        (r#"["C:‹\U›sers\me"]"#, "escape", Some(r#"["C:\\Users\\me"]"#)),
        ("[\"one‹\n›two\"]", "line break", Some(r#"["one\ntwo"]"#)),
        (r#"["say ‹"›no", ok"]"#, "too early", Some(r#"["say \"no\", ok"]"#)),
        ("[‹\"a,›\n\"b\"]", "no closing quote", Some("[\"a\",\n\"b\"]")),
        (r#"{‹"a›: "b"}"#, "no closing quote", Some(r#"{"a": "b"}"#)),
        ("‹```json›\n{}\n```\n", "code fence", Some("{}\n")),
        ("[\n‹<<<<<<< HEAD›\n1\n=======\n2\n>>>>>>> other\n]", "merge conflict", None),
        ("{\"a\": [1‹}›", "`]` is missing", None),
        ("{\"a\": ‹[›1,", "ends before", None),
    ] {
        assert_error(parse, marked, says, repaired);
    }
}

#[test]
fn reports_independent_errors_and_keeps_the_tree() {
    let parsed = parse("{\n// why\n\"a\": \"\\.\"\n\"b\": [1,],\n\"c\": 2}");
    assert_eq!(parsed.errors.len(), 4);
    assert_eq!(parsed.root.unwrap().to_json(), json!({"a": "\\.", "b": [1], "c": 2}));
}

#[test]
fn limits_depth() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    accepted(parse(&nested(MAX_DEPTH)));
    for depth in [MAX_DEPTH + 1, 200_000] {
        let errors = parse(&nested(depth)).errors;
        assert!(errors.len() == 1 && errors[0].message.contains("limit of 256"), "{errors:?}");
    }
}
