//! SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::lint::{Finding, Lint, Location};
use crate::model::settings::Level;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    column_kind: &'a str,
    results: Results<'a>,
}

/// Written one by one, since a tree of them all takes many times the memory of the text.
struct Results<'a> {
    findings: &'a [Finding],
    lints: &'a [&'a Lint],
}

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.findings.iter().map(|finding| result(finding, self.lints)))
    }
}

pub fn render(findings: &[Finding]) -> String {
    let mut lints: Vec<&Lint> = findings.iter().map(|finding| finding.lint).collect();
    lints.sort_by_key(|lint| lint.id);
    lints.dedup_by_key(|lint| lint.id);
    let rules: Vec<Value> = lints.iter().map(|lint| rule(lint)).collect();
    let log = Log {
        schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        version: "2.1.0",
        runs: [Run {
            tool: json!({ "driver": { "name": "roo-ls", "version": env!("CARGO_PKG_VERSION"), "rules": rules } }),
            column_kind: "unicodeCodePoints",
            results: Results { findings, lints: &lints },
        }],
    };
    serde_json::to_string_pretty(&log).unwrap_or_default() + "\n"
}

fn rule(lint: &Lint) -> Value {
    json!({
        "id": lint.id,
        "shortDescription": { "text": lint.summary() },
        "fullDescription": { "text": lint.explanation() },
        "help": { "text": lint.explanation(), "markdown": lint.manual(2) },
        "defaultConfiguration": { "level": level(lint.level) },
    })
}

fn result(finding: &Finding, lints: &[&Lint]) -> Value {
    let related = finding
        .related
        .iter()
        .enumerate()
        .map(|(id, (at, label))| json!({ "id": id, "physicalLocation": physical(at), "message": message(label) }));
    json!({
        "ruleId": finding.lint.id,
        "ruleIndex": lints.iter().position(|lint| lint.id == finding.lint.id),
        "level": level(finding.level),
        "message": message(&finding.full_message()),
        "locations": [{ "physicalLocation": physical(&finding.location) }],
        "relatedLocations": related.collect::<Vec<_>>(),
    })
}

/// SARIF reads `[text](target)` in a plain message as a link, which a user's text must not become.
fn message(text: &str) -> Value {
    json!({ "text": if text.contains("](") { text.replace('[', r"\[").replace(']', r"\]") } else { text.into() } })
}

fn physical(location: &Location) -> Value {
    let [line, column, end_line, end_column] = location.extent();
    json!({
        "artifactLocation": { "uri": utf8_percent_encode(&location.path, ESCAPED).to_string() },
        "region": { "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column },
    })
}

fn level(level: Level) -> &'static str {
    match level {
        Level::Off => "none",
        Level::Info => "note",
        Level::Warning | Level::Error => level.name(),
    }
}
