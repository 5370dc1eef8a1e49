//! Compares the matching of `.rooignore` with the npm package `ignore`, in Roo's version and in Zoo's, on random
//! patterns and paths. It is compiled as part of `model::rooignore`. `docs/parsing.md` has the command.

use serde_json::json;

use super::{RooIgnore, unsupported_syntax};
use crate::target::IgnoreDialect;
use crate::testing::ask_node;

const PIECES: [&str; 30] = [
    "a", "a", "B", "é", "É", ".", "/", "/", "/", "*", "*", "**", "**/", "/**", "?", "[a-b]", "[!a]", "[b-a]", "[É]",
    "[", "]", "\\", "\\", " ", "\t", "!", "#", "-", "^", "😀",
];
/// Syntax that only the newer version gives a meaning.
const GIT_PIECES: [&str; 12] = [
    "[^a]",
    "[!/]",
    "[]a]",
    "[a-]",
    "[\\]]",
    "[*-a]",
    "[[:alpha:]]",
    "[![:punct:]]",
    "[[:upper:]-]",
    "[:",
    "***",
    "\\?",
];
const NAMES: [&str; 19] =
    ["a", "a", "b", "A", "ab", "a.b", "é", "a ", "*", "[a]", "!", "#a", "-", "😀", "a\t", "]", "?", "^", "a\\"];

#[test]
#[ignore = "needs Node.js, and `npm ci` in tests/differential"]
fn agrees_with_roos_matcher() {
    compare("ignore", IgnoreDialect::Regex, &PIECES);
}

#[test]
#[ignore = "needs Node.js, and `npm ci` in tests/differential"]
fn agrees_with_zoos_matcher() {
    compare("ignore-zoo", IgnoreDialect::Git, &[&PIECES[..], &GIT_PIECES].concat());
}

fn compare(package: &str, dialect: IgnoreDialect, pieces: &[&'static str]) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut some = |from: &[&'static str], most: usize| -> Vec<&str> {
        (0..random.usize(1..=most)).map(|_| from[random.usize(..from.len())]).collect()
    };
    let paths: Vec<String> = (0..150).map(|_| some(&NAMES, 3).join("/")).collect();
    let lines =
        std::iter::repeat_with(|| some(pieces, 5).concat()).filter(|line| unsupported_syntax(line, dialect).is_none());
    let files: Vec<String> = lines
        .take(40_000)
        .enumerate()
        .map(|(n, line)| if n % 3 == 0 { format!("a*\n!{line}") } else { line })
        .collect();
    let files: Vec<&String> =
        files.iter().filter(|file| file.lines().all(|line| unsupported_syntax(line, dialect).is_none())).collect();

    let verdicts: Vec<String> =
        serde_json::from_value(ask_node("ignore.js", &json!({ "package": package, "files": files, "paths": paths })))
            .unwrap();
    assert_eq!(verdicts.len(), files.len());
    let differing = files.iter().zip(verdicts).filter_map(|(file, theirs)| {
        let ours = RooIgnore::parse(file, dialect);
        let path = paths
            .iter()
            .zip(theirs.chars())
            .find(|(path, theirs)| *theirs != if ours.blocks(path, false).is_some() { '1' } else { '0' })?;
        Some(format!("{file:?} on {path:?}"))
    });
    assert_eq!(differing.take(25).collect::<Vec<_>>(), [""; 0]);
}
