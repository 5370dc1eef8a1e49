use crate::syntax::parse_modes;
use crate::syntax::testing::assert_error;
use crate::text::{Span, apply_edits};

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
fn a_text_within_brackets_ends_before_what_belongs_to_them() {
    let file = |last: &str| format!("customModes:\n  - {{ slug: a,\n    {last}\n  - {{ slug: b }}\n");
    for (marked, says, repaired) in [
        ("name: Job‹:› review}", "unquoted `: `", r#"name: "Job: review"}"#),
        ("name: Job‹:› read, [then] fix }", "unquoted `: `", r#"name: "Job: read, [then] fix" }"#),
        ("name: Job‹:› review, groups: [read] }", "unquoted `: `", r#"name: "Job: review", groups: [read] }"#),
        ("name: Job‹:› review,\n    groups: [] }", "unquoted `: `", "name: \"Job: review\",\n    groups: [] }"),
        (r#"name: ‹"›A, then: B }"#, "never closed", r#"name: "A, then: B" }"#),
        (r#"name: ‹"›A }"#, "never closed", r#"name: "A" }"#),
    ] {
        assert_error(|text| parse_modes(text, true), &file(marked), says, Some(&file(repaired)));
    }
}

#[test]
fn no_comma_is_missing_outside_the_brackets() {
    for text in [
        "customModes:\n  - { slug: a,\n    name: Job: review\n  - { slug: b }\n",
        "customModes:\n- groups: [\n    [edit],\n  name: \"A\"\n    B\n- { slug: b }\n",
    ] {
        let errors = parse_modes(text, true).errors;
        assert!(errors[0].message.contains("never closed"), "{errors:#?}");
        assert!(errors.iter().all(|error| !error.message.contains("comma is missing")), "{errors:#?}");
    }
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

/// `text` after all repairs that do not touch an earlier one, as in a round of `--fix`. `None` if it has none.
fn repaired(text: &str) -> Option<String> {
    let (mut edits, mut taken) = (Vec::new(), Vec::<Span>::new());
    for repair in parse_modes(text, true).errors.into_iter().filter_map(|error| error.repair) {
        let extent = repair.edits.iter().map(|edit| edit.span).reduce(Span::to).unwrap();
        if !taken.iter().any(|span| span.intersects(extent)) {
            taken.push(extent);
            edits.extend(repair.edits);
        }
    }
    (!edits.is_empty()).then(|| apply_edits(text, &edits))
}

#[test]
fn repairs_come_to_an_end() {
    let pieces = "a|b: |c: d|, |,| |{ | }|[|]|\"|'|\\|@| # |\t|\n|\n |\n    |\n      |\n  - |\n  - { e: f,\n    ";
    let (pieces, mut random) = (Vec::from_iter(pieces.split('|')), fastrand::Rng::with_seed(9));
    let drawn = (0..2_000).map(|_| (0..random.usize(..16)).map(|_| *random.choice(&pieces).unwrap()).collect());
    // In these, the text that a guess would quote holds the closing bracket.
    let known = ["{ e: f,\n    b:  },\n  - \na, ", "{ e: f,\n    c: db: @ # @{ \n  - "].map(String::from);
    for body in known.into_iter().chain(drawn) {
        let text = format!("customModes:\n  - {body}\n");
        assert_eq!(std::iter::successors(Some(text), |text| repaired(text)).nth(30), None, "{body:?}");
    }
}
