//! SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::lint::{Finding, Lint, Location};
use crate::model::settings::Level;
use crate::text::words;

/// GitHub refuses a run with more results.
const MAX_RESULTS: usize = 25_000;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    invocations: Option<Value>,
    results: Results<'a>,
}

/// Serializes the results one at a time, since a tree of all of them would take many times the memory of the text.
struct Results<'a> {
    findings: Vec<&'a Finding>,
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
    let mut kept: Vec<&Finding> = findings.iter().collect();
    if kept.len() > MAX_RESULTS {
        kept.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        kept.truncate(MAX_RESULTS);
    }
    let invocations = truncation_note(findings).map(|remark| {
        json!([{ "executionSuccessful": true, "toolExecutionNotifications": [{ "message": message(&remark) }] }])
    });
    let log = Log {
        schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        version: "2.1.0",
        runs: [Run {
            tool: json!({ "driver": { "name": "roo-ls", "version": env!("CARGO_PKG_VERSION"), "rules": rules } }),
            column_kind: "unicodeCodePoints",
            invocations,
            results: Results { findings: kept, lints: &lints },
        }],
    };
    serde_json::to_string_pretty(&log).unwrap_or_default() + "\n"
}

pub fn truncation_note(findings: &[Finding]) -> Option<String> {
    let [most, all] = [MAX_RESULTS, findings.len()].map(words::thousands);
    (findings.len() > MAX_RESULTS)
        .then(|| format!("GitHub takes {most} results, so only the most severe of {all} are listed"))
}

fn rule(lint: &Lint) -> Value {
    json!({
        "id": lint.id,
        "shortDescription": { "text": without_placeholders(&lint.summary()) },
        "fullDescription": { "text": without_placeholders(&lint.explanation()) },
        "help": { "text": without_placeholders(&lint.explanation()), "markdown": without_placeholders(&lint.manual(2)) },
        "defaultConfiguration": { "level": level(lint.level) },
    })
}

fn result(finding: &Finding, lints: &[&Lint]) -> Value {
    let related = finding
        .related
        .iter()
        .enumerate()
        .map(|(id, (location, label))| json!({ "id": id, "physicalLocation": physical(location), "message": message(label) }));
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
    let text = without_placeholders(text);
    json!({ "text": if text.contains("](") { text.replace('[', r"\[").replace(']', r"\]") } else { text } })
}

/// SARIF reads `{0}` as a placeholder, and wants every other brace doubled.
fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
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

#[cfg(test)]
mod tests {
    use crate::lint::{Selection, check};
    use crate::testing::Fixture;

    #[test]
    fn past_the_limit_the_errors_stay() {
        let found = check(&Fixture::new("@@ .rooignore\n./a\n@@ .roomodes\n[").workspace(), &Selection::default());
        let findings = [vec![found[0].clone(); super::MAX_RESULTS], vec![found[1].clone()]].concat();
        let text = super::render(&findings);
        assert_eq!(text.matches("\"ruleId\"").count(), super::MAX_RESULTS);
        assert!(text.contains("\"ruleId\": \"modes-syntax\"") && text.contains("only the most severe of 25,001"));
    }
}
