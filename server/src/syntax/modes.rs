//! A modes file, read as Roo reads it: cleaned and parsed as YAML, and failing that, as it stands as JSON.

use super::{Parsed, cleaning, debris, json, yaml};
use crate::text::lines;

/// Parses a modes file. Roo has the JSON fallback for `.roomodes` only.
pub fn parse_modes(text: &str, json_fallback: bool) -> Parsed {
    let cleaned = cleaning::clean(text);
    let attempt = yaml::Attempt::new(&cleaned);
    // To Roo's parser UTF-16 is often one long string. No mode loads either way, and the encoding is the cause.
    if attempt.is_accepted() && !debris::is_utf16(text) {
        return attempt.recover(text);
    }
    if is_written_as_json(text) {
        // Roo's cleaning breaks a string with curly quotes in it, and then nothing but strict JSON will do.
        let needs_fallback = json_fallback && text.contains(['“', '”']);
        let faults = (!needs_fallback).then(|| json::parse_as(text, json::Dialect::ReadAsYaml));
        if let Some(faults) = faults.filter(|parsed| !parsed.errors.is_empty()) {
            return faults;
        }
        if json_fallback {
            return json::parse(text);
        }
    }
    attempt.recover(text)
}

/// Whether the content opens with a bracket and goes on with a quoted key, unlike YAML in flow style.
fn is_written_as_json(text: &str) -> bool {
    let is_preamble = |line: &str| line.is_empty() || line.starts_with(['#', '/', '*', '`', '~', '<']);
    let Some((first, _)) = lines(text).find(|(_, line)| !is_preamble(line.trim_start())) else { return false };
    let content = text[first.start..].trim_start();
    let inside = content.trim_start_matches(|c: char| c.is_whitespace() || c == '{' || c == '[');
    content.starts_with(['{', '[']) && inside.starts_with(['"', '“', '/'])
}
