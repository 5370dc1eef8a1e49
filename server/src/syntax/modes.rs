//! Parses a modes file as Roo does: as YAML after [`cleaning`], and if that fails, the original text as JSON.

use super::{Parsed, cleaning, json, yaml};
use crate::text::lines;

/// Parses a modes file. Roo has the JSON fallback for `.roomodes` only.
pub fn parse_modes(text: &str, json_fallback: bool) -> Parsed {
    let attempt = yaml::Attempt::new(cleaning::clean(text));
    if attempt.is_accepted() || attempt.is_too_large() {
        return attempt.recover(text);
    }
    let strict = json_fallback.then(|| json::parse(text));
    if let Some(strict) = strict.as_ref().filter(|strict| strict.errors.is_empty()) {
        return strict.clone();
    }
    if is_written_as_json(text) {
        // Cleaning breaks a string that contains curly quotes, so such a file loads only if it is strict JSON.
        let needs_fallback = json_fallback && text.contains(['“', '”']);
        if !needs_fallback {
            let lenient = json::parse_as(text, json::Dialect::ReadAsYaml);
            if !lenient.errors.is_empty() {
                return lenient;
            }
        }
        if let Some(strict) = strict {
            return strict;
        }
    }
    attempt.recover(text)
}

/// Whether the content starts with a bracket and a quoted key, which tells JSON from flow-style YAML.
fn is_written_as_json(text: &str) -> bool {
    let is_preamble = |line: &str| line.is_empty() || line.starts_with(['#', '/', '*', '`', '~', '<']);
    let Some((first, _)) = lines(text).find(|(_, line)| !is_preamble(line.trim_start())) else { return false };
    let content = text[first.start..].trim_start();
    let inside = content.trim_start_matches(|c: char| c.is_whitespace() || c == '{' || c == '[');
    content.starts_with(['{', '[']) && inside.starts_with(['"', '“', '/'])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::syntax::testing::{accepted, assert_error, assert_spans, seeds, with_random_typo};
    use crate::syntax::{Node, json};

    #[test]
    fn cleans_values_and_keeps_their_places() {
        let text = "\u{feff}a:\n\u{a0} – “x\u{200d}y”\n\u{a0} - \"\\u2014\"";
        let root = parse_modes(text, true).root.unwrap();
        assert_eq!(root.to_json(), json!({"a": ["xy", "—"]}));
        assert_eq!(root.get("a").unwrap().items()[0].span.text(text), "“x\u{200d}y”");
    }

    #[test]
    fn falls_back_to_the_uncleaned_text_as_json() {
        let text = r#"{"a": 1, "a": "say “no”"}"#;
        assert_eq!(accepted(parse_modes(text, true)), json!({"a": "say “no”"}));
        assert_eq!(accepted(parse_modes(r#"{"": 1, "": 2}"#, true)), json!({"": 2}));
        assert_eq!(accepted(parse_modes(r#"[1, {"a": 1, "a": 2}]"#, true)), json!([1, {"a": 2}]));
        assert_eq!(parse_modes(text, false).errors.len(), 2);
    }

    #[test]
    fn reports_in_json_only_what_makes_roo_refuse_it() {
        let parse = |text: &str| parse_modes(text, true);
        assert_error(parse, "{\"a\": \"x‹\"›\n\"b\": [1,]}", "comma is missing", Some("{\"a\": \"x\",\n\"b\": [1,]}"));
        assert_error(parse, "{\"a\": \"say “no”\"‹,›}", "trailing comma", Some("{\"a\": \"say “no”\"}"));
    }

    #[test]
    fn reports_every_independent_error_and_keeps_every_mode() {
        let lines = [
            "\tname: A",
            "    name: a: b",
            "    name: \"\\.\"",
            "    when",
            "   name: A",
            "    name: [a",
            "    slug: x",
        ];
        let modes =
            lines.iter().enumerate().map(|(number, line)| format!("  - slug: m{number}\n    source: x\n{line}\n"));
        let text = format!("customModes:\n{}  - slug: last\n", modes.collect::<String>());
        let parsed = parse_modes(&text, true);
        let found: Vec<_> =
            parsed.errors.iter().map(|error| crate::text::line_around(&text, error.span.start).text(&text)).collect();
        assert_eq!(found, lines);
        let root = parsed.root.as_ref().unwrap();
        let modes: &[Node] = root.get("customModes").unwrap().items();
        assert_eq!(modes.iter().filter_map(|mode| mode.text("slug")).count(), lines.len() + 1);
        assert!(!parsed.is_unsure(modes[lines.len()].span));
    }

    #[test]
    fn random_typos_leave_valid_spans() {
        let mut random = fastrand::Rng::with_seed(2);
        for seed in seeds() {
            for typos in (1..6).cycle().take(100) {
                let text = (0..typos).fold(seed.clone(), |text, _| with_random_typo(&text, &mut random));
                assert_spans(&text, &parse_modes(&text, typos % 2 == 0));
                assert_spans(&text, &json::parse(&text));
            }
        }
    }
}
