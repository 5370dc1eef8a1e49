use crate::syntax::parse_modes;
use crate::syntax::testing::assert_error;

/// Each row has lines of a mode with the error marked, a part of the message, and the lines after the repair.
#[track_caller]
fn check(rows: &[(&str, &str, Option<&str>)]) {
    let file =
        |lines: &str| format!("# Modes — ours\ncustomModes:\n  - slug: a\n{lines}\n    groups: [read]\n  - slug: b\n");
    for (marked, says, repaired) in rows {
        assert_error(|text| parse_modes(text, true), &file(marked), says, repaired.map(file).as_deref());
    }
}

#[test]
fn text_that_needs_quotes() {
    check(&[
        ("    name: Job‹:› review # why", "unquoted `: `", Some("    name: \"Job: review\" # why")),
        ("    name: One\n      Two‹:› \"it's\"", "unquoted `: `", Some("    name: 'One\n      Two: \"it''s\"'")),
        ("    name: ‹@›docs", "start with `@`", Some("    name: \"@docs\"")),
        ("    name: ‹`›make` it", "backtick", Some("    name: \"`make` it\"")),
        ("    name: ‹*›.md", "start with `*`", Some("    name: \"*.md\"")),
        ("    name: ‹[›WIP] docs", "start with `[`", Some("    name: \"[WIP] docs\"")),
        ("    name: \"A‹\"› or B", "whole text", Some("    name: '\"A\" or B'")),
        ("    name: ‹*role›", "no anchor", None),
    ]);
}

#[test]
fn quotes_and_escapes() {
    check(&[
        (r#"    name: "‹\.›md\n\d""#, "escape", Some(r#"    name: "\\.md\n\\d""#)),
        (r#"    name: "C:‹\U›sers""#, "escape", Some(r#"    name: "C:\\Users""#)),
        (r#"    name: "it‹\'›s""#, "apostrophe", Some(r#"    name: "it's""#)),
        ("    name: \"Say ‹“›why” now\"", "curly quote", Some(r#"    name: "Say \"why\" now""#)),
        ("    name: 'Don‹’›t'", "curly quote", Some("    name: 'Don''t'")),
        ("    name: ‹\"›A\n    source: x\\.\"", "never closed", Some("    name: \"A\"\n    source: x\\.\"")),
        ("    name: \"A\"‹,›", "closing quote", Some("    name: \"A\"")),
    ]);
}

#[test]
fn indentation() {
    check(&[
        ("‹\t›name: A", "tab", Some("    name: A")),
        ("‹\t›\tname: A\n\t\tsource: x", "tab", Some("    name: A\n    source: x")),
        ("     ‹name›: A", "by 5 spaces, and its neighbours by 4", Some("    name: A")),
        ("   ‹name›: A", "by 3 spaces", Some("    name: A")),
        ("    name: One.\n  ‹Then two.›", "indent it", Some("    name: One.\n      Then two.")),
        (
            "    name: |\n      One\n‹Note: two›\n- three",
            "block of text",
            Some("    name: |\n      One\n      Note: two\n      - three"),
        ),
        ("    name: |\n    ‹One two›", "block of text", Some("    name: |\n      One two")),
        ("    name: \"One\n‹two\"›", "in quotes", Some("    name: \"One\n      two\"")),
        ("    name:\n      - One two\n      ‹Three.›", "write `|`", Some("    name: |\n      - One two\n      Three.")),
    ]);
}

#[test]
fn punctuation() {
    check(&[
        ("    name‹:›A", "space is missing", Some("    name: A")),
        ("    ‹whenToUse› Now", "`:` is missing", Some("    whenToUse: Now")),
        ("    name: A\n    ‹//› why", "`#`", Some("    name: A\n    # why")),
        ("    groups: []\n    ‹slug›: c", "needs a `- `", Some("    groups: []\n  - slug: c")),
        ("    name: A\n    ‹name›: B", "duplicate key `name`", None),
        ("    name: ‹[›a, b # why", "never closed", Some("    name: [a, b] # why")),
        ("    name: [\"a‹\"› \"b\"]", "comma is missing", Some("    name: [\"a\", \"b\"]")),
        ("    name: [a]‹]›", "closes nothing", None),
    ]);
}

#[test]
fn causes_in_the_file_as_a_whole() {
    for (marked, says, repaired) in [
        ("customModes: ‹[]›\n  - slug: a\n", "items follow", Some("customModes:\n  - slug: a\n")),
        ("Here you go:\n‹```yaml›\ncustomModes: []\n```\n", "code fence", Some("customModes: []\n")),
        ("‹My modes›\ncustomModes: []\n", "before the first key", Some("# My modes\ncustomModes: []\n")),
        ("customModes: []\n‹---›\n", "second YAML document", Some("customModes: []\n")),
        ("customModes:\n‹<<<<<<< HEAD›\n  - slug: a\n=======\n  - slug: b\n>>>>>>> other\n", "merge conflict", None),
    ] {
        assert_error(|text| parse_modes(text, true), marked, says, repaired);
    }
}
