//! Compares the parsers with those of Roo, the npm package `yaml` and `JSON.parse`, on files with one typo each.
//! It is compiled as part of `syntax`, whose functions are not public. `docs/parsing.md` has the command.

use serde_json::Value;

use super::testing::{seeds, with_random_typo};
use super::{Parsed, json, parse_modes};
use crate::testing::ask_node;

const SLIPS_PER_SEED: usize = 3000;
const LEAST_YAML_AGREEMENT: f64 = 0.999;

#[test]
#[ignore = "needs Node.js, and `npm ci` in tests/differential"]
fn agrees_with_roos_parsers() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cases = Vec::new();
    for seed in seeds() {
        cases.extend((0..SLIPS_PER_SEED).map(|_| (seed.clone(), with_random_typo(&seed, &mut random))));
    }
    let outcomes = ask_node("reference.js", &cases.iter().map(|(_, text)| text.as_str()).collect());
    let outcomes = outcomes.as_array().unwrap();
    assert_eq!(outcomes.len(), cases.len());

    let agreement = |language: &str, parse: fn(&str) -> Parsed| {
        let (mut agreed, mut accepted) = (0, 0);
        for ((seed, text), outcome) in cases.iter().zip(outcomes) {
            let (ours, theirs) = (value(parse(text)), outcome[language].get("value"));
            accepted += usize::from(theirs.is_some());
            if ours.as_ref() == theirs {
                agreed += 1;
            } else {
                let verdict = outcome[language].get("error").and_then(Value::as_str).unwrap_or("accepts");
                let ours = if ours.is_some() { "accept" } else { "reject" };
                println!("{language}: Roo {verdict}, we {ours}: {:?}", context(seed, text));
            }
        }
        println!("{language}: {agreed} of {} agree; Roo accepts {accepted}", cases.len());
        agreed as f64 / cases.len() as f64
    };
    let (yaml, json) = (agreement("yaml", |text| parse_modes(text, false)), agreement("json", json::parse));
    assert!(yaml >= LEAST_YAML_AGREEMENT, "YAML agrees in {yaml}");
    assert_eq!(json, 1.0);
}

fn value(parsed: Parsed) -> Option<Value> {
    parsed.errors.is_empty().then(|| parsed.root.map_or(Value::Null, |root| root.to_json()))
}

/// The text around the typo.
fn context<'a>(seed: &str, text: &'a str) -> &'a str {
    let at = seed.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
    &text[text.floor_char_boundary(at.saturating_sub(30))..text.ceil_char_boundary(at + 20)]
}
