//! The format for scripts.

use crate::lint::{Finding, Location};
use crate::model::settings::Level;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Place<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    severity: Level,
    code: &'a str,
    message: String,
    fix: Option<Fix<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Related<'a>>,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safe: bool,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    message: &'a str,
}

#[derive(Serialize)]
struct Output<'a> {
    diagnostics: Vec<Diagnostic<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    statistics: Option<serde_json::Value>,
    summary: serde_json::Value,
}

pub fn render(findings: &[Finding], statistics: Option<serde_json::Value>, summary: serde_json::Value) -> String {
    let output = Output { diagnostics: findings.iter().map(diagnostic).collect(), statistics, summary };
    serde_json::to_string_pretty(&output).unwrap_or_default() + "\n"
}

fn diagnostic(finding: &Finding) -> Diagnostic<'_> {
    Diagnostic {
        place: place(&finding.location),
        severity: finding.level,
        code: finding.lint.id,
        message: finding.full_message(),
        fix: finding.fix.as_ref().map(|fix| Fix { title: &fix.title, safe: fix.is_safe }),
        related: finding
            .related
            .iter()
            .map(|(location, message)| Related { place: place(location), message })
            .collect(),
    }
}

fn place(location: &Location) -> Place<'_> {
    let [line, column, end_line, end_column] = location.extent();
    Place { path: &location.path, line, column, end_line, end_column }
}
