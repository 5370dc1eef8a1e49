//! Compares the parsers with those of Roo, the npm package `yaml` and `JSON.parse`, on files with one slip each.
//! It is compiled as part of `syntax`, whose functions are not public. `docs/parsing.md` has the command.

#![allow(clippy::disallowed_methods)]

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::testing::{seeds, slip};
use super::{Parsed, json, parse_modes};

const SLIPS_PER_SEED: usize = 3000;
const LEAST_YAML_AGREEMENT: f64 = 0.999;

#[test]
#[ignore = "needs Node.js, and `npm ci` in tests/differential"]
fn agrees_with_roos_parsers() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cases = Vec::new();
    for seed in seeds() {
        cases.extend((0..SLIPS_PER_SEED).map(|_| (seed.clone(), slip(&seed, &mut random))));
    }
    let outcomes = reference(cases.iter().map(|(_, text)| text.as_str()).collect());
    assert_eq!(outcomes.len(), cases.len());

    let agreement = |language: &str, parse: fn(&str) -> Parsed| {
        let (mut agreed, mut accepted) = (0, 0);
        for ((seed, text), outcome) in cases.iter().zip(&outcomes) {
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

/// The text around the slip.
fn context<'a>(seed: &str, text: &'a str) -> &'a str {
    let at = seed.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
    &text[text.floor_char_boundary(at.saturating_sub(30))..text.ceil_char_boundary(at + 20)]
}

fn reference(texts: Vec<&str>) -> Vec<Value> {
    let mut node = Command::new("node")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/differential/reference.js"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Node.js is installed");
    // A script that fails to start closes the pipe. The status below says more about that.
    let _ = node.stdin.take().unwrap().write_all(&serde_json::to_vec(&texts).unwrap());
    let output = node.wait_with_output().unwrap();
    assert!(output.status.success(), "the reference failed; run `npm ci --prefix server/tests/differential` first");
    serde_json::from_slice(&output.stdout).unwrap()
}
