//! Compares the reading of front matter with Roo's, the npm package `gray-matter`, on random lines of the kinds that
//! people write. It is compiled as part of `model::front_matter`. `docs/parsing.md` has the command.

use serde_json::{Value, json};

use super::FrontMatter;
use crate::testing::ask_node;

const VALUES: &str = "Reads PDFs|yes|No|~|true|42|4_2|007|08|0o7|0x1F|0b1|1:30|1:75|1.5|1.|.5|-.5|1e3|+1|.inf|1_|v1|\
    2024-01-02|2024-1-2|2024-01-02 10:00:00|Use when: asked|a:b|C# work # not|!important x|!!str 42|! x|@a|`a`|%a|*a|&a b|\
    'it''s'|'a\nb'|\"a\nb\"|\"a\n\n  b\"|\"a\n\tb\"|\"a\\qb\"|\"a\" b|[a]|[a,\nb]|[a] b|{a: b}|a\n  b|a\nb|a\n\tb|a\n \tb|\
    >\n  a\n  b|>-\n  a\n\n  b|>\na|>\n  a\n  \tb|a\u{1}b|\"a\u{1}b\"|a\u{7f}b|\"a\u{7f}b\"|a\u{a0}b|a\tb|- a|é 日本|";
const LINES: &str = "name: a|name: b|# note||metadata:\n  a: b|metadata:\n\ta: b|metadata:\n  a: b\n\tc: d|\
    modeSlugs:\n- a|modeSlugs:\n\t- a|modeSlugs: [a,\nb]|<<: {description: merged}|\
    <<: [{a: b}, {description: second}]|text|\t| x: y";

const LANGUAGES: [&str; 8] = [" ", "yaml", " YML", "json", "JSON", "toml", " # note", " name: a"];

#[test]
#[ignore = "needs Node.js, and `npm ci` in tests/differential"]
fn agrees_with_roos_front_matter() {
    let mut random = fastrand::Rng::with_seed(1);
    let [values, others] = [VALUES, LINES].map(|list| list.split('|').collect::<Vec<_>>());
    let mut file = || {
        let mut lines: Vec<String> =
            (0..random.usize(..3)).map(|_| random.choice(&others).unwrap().to_string()).collect();
        lines.extend((random.u8(..10) > 0).then(|| format!("description: {}", random.choice(&values).unwrap())));
        random.shuffle(&mut lines);
        let language = if random.u8(..8) == 0 { random.choice(LANGUAGES).unwrap() } else { "" };
        if language.eq_ignore_ascii_case("json") && random.bool() {
            lines = vec![r#"{"description": "In JSON"}"#.into()];
        }
        let text =
            format!("---{language}\n{}\n{}", lines.join("\n"), random.choice(["---\nBody.\n", "---", ""]).unwrap());
        if random.u8(..4) == 0 { text.replace('\n', "\r\n") } else { text }
    };
    let files: Vec<String> = (0..20_000).map(|_| file()).collect();

    let theirs: Vec<Value> = serde_json::from_value(ask_node("front-matter.js", &json!(files))).unwrap();
    assert_eq!(theirs.len(), files.len());
    let mut differing: Vec<String> = (files.iter().zip(theirs))
        .filter_map(|(file, theirs)| {
            let matter = FrontMatter::parse(file)?;
            let ours = matter.get("description").and_then(|node| node.as_str());
            let ours = ours.filter(|_| matter.fault(file).is_none()).map(str::trim);
            // Roo skips the skill alike whether its front matter throws or lacks the text.
            (ours != theirs.as_str().map(str::trim)).then(|| format!("{file:?}: {ours:?}, not {theirs}"))
        })
        .collect();
    differing.sort_by_key(String::len);
    assert!(differing.is_empty(), "{} differ:\n{}", differing.len(), differing[..differing.len().min(25)].join("\n"));
}
