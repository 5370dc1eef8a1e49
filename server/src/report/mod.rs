//! Formats findings for output. Each format has its own file.

mod concise;
mod github;
mod json;
pub mod patch;
mod pretty;
mod sarif;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use crate::lint::Finding;
use crate::model::settings::Level;
use crate::text::{path, safe, words};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// With excerpts of the files
    #[default]
    Pretty,
    /// One line for each finding
    Concise,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// The outcome of a check of one or more workspaces.
#[derive(Default)]
pub struct Report {
    /// The findings, with paths relative to the current folder.
    findings: Vec<Finding>,
    pub files: usize,
    /// Briefings of finished tasks, which get only a few checks.
    pub finished_briefings: usize,
    pub fixed: usize,
    /// Files and folders that could not be read.
    pub unread: usize,
    /// Files that were named, and that no workspace reads.
    pub unchecked: usize,
    /// Findings that the baseline covers.
    pub baselined: usize,
    /// Baseline entries that no longer match a finding.
    pub outdated: usize,
    /// Whether the counts by code were asked for.
    pub has_statistics: bool,
}

/// The findings of one lint at one level.
#[derive(Serialize)]
pub struct Statistic {
    pub code: &'static str,
    pub severity: Level,
    pub count: usize,
    pub fixable: usize,
}

impl Report {
    /// Adds the findings of the workspace at `root`, to be shown from the folder `current`. Both are absolute.
    pub fn add(&mut self, mut findings: Vec<Finding>, root: &str, current: &str) {
        for finding in findings.iter_mut().filter(|_| root != current) {
            for location in
                [&mut finding.location].into_iter().chain(finding.related.iter_mut().map(|(related, _)| related))
            {
                location.path = shown(&location.path, root, current);
            }
        }
        self.findings.extend(findings);
        self.findings.sort_by(|a, b| a.location.path.cmp(&b.location.path));
    }

    pub fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }

    fn fixable(&self, is_safe: bool) -> usize {
        self.findings.iter().filter(|finding| finding.fix.as_ref().is_some_and(|fix| fix.is_safe == is_safe)).count()
    }

    /// The number of findings for each lint and level, most frequent first.
    pub fn statistics(&self) -> Vec<Statistic> {
        let mut rows = BTreeMap::new();
        for Finding { lint, level, fix, .. } in &self.findings {
            let row = Statistic { code: lint.id, severity: *level, count: 0, fixable: 0 };
            let row = rows.entry((Reverse(*level), lint.id)).or_insert(row);
            row.count += 1;
            row.fixable += usize::from(fix.is_some());
        }
        let mut rows: Vec<Statistic> = rows.into_values().collect();
        rows.sort_by_key(|row| Reverse(row.count));
        rows
    }

    /// Whether there was nothing to look at.
    pub fn is_blank(&self) -> bool {
        self.files + self.findings.len() + self.baselined + self.unread == 0
    }

    /// Text that is safe to print as it is. `has_colour` matters only to the formats that people read.
    pub fn render(&self, format: Format, has_colour: bool) -> String {
        match format {
            Format::Pretty => pretty::render(&self.findings, has_colour),
            Format::Concise => concise::render(&self.findings).render(false),
            Format::Json => {
                let statistics = self.has_statistics.then(|| json!(self.statistics()));
                safe::json(&json::render(&self.findings, statistics, self.counts()))
            }
            Format::Sarif => safe::json(&sarif::render(&self.findings)),
            Format::Github => github::render(&self.findings).render(false),
        }
    }

    /// A note that the consumer of `format` will not show all findings, if that is the case.
    pub fn truncation_note(&self, format: Format) -> Option<String> {
        match format {
            Format::Sarif => sarif::truncation_note(&self.findings),
            Format::Github => github::truncation_note(&self.findings),
            _ => None,
        }
    }

    fn counts(&self) -> serde_json::Value {
        json!({
            "files": self.files,
            "errors": self.count(Level::Error),
            "warnings": self.count(Level::Warning),
            "infos": self.count(Level::Info),
            "fixed": self.fixed,
            "unread": self.unread,
            "unchecked": self.unchecked,
            "baselined": self.baselined,
            "finishedBriefings": self.finished_briefings,
        })
    }

    /// The summary that is printed after the findings.
    pub fn summary(&self) -> String {
        if self.is_blank() {
            return "Nothing was checked.".into();
        }
        let counts = [(Level::Error, "error"), (Level::Warning, "warning"), (Level::Info, "info")];
        let found = counts.iter().filter(|(level, _)| self.count(*level) > 0);
        let found = found.map(|(level, noun)| words::count(self.count(*level), noun));
        let unread = (self.unread > 0).then(|| format!("{} could not be read", words::count(self.unread, "path")));
        let found: Vec<String> = found.chain(unread).collect();
        let all_clear = if self.baselined > 0 { "nothing new" } else { "no problems" };
        let found = if found.is_empty() { all_clear.into() } else { found.join(", ") };
        let mut summary = format!("Checked {}: {found}.", words::count(self.files, "file"));
        if self.fixed > 0 {
            summary += &format!(" Fixed {}.", words::count(self.fixed, "problem"));
        }
        if self.unchecked > 0 {
            summary += &format!(" Skipped {}.", words::count(self.unchecked, "named path"));
        }
        if self.baselined > 0 {
            let old = words::count(self.baselined, "finding");
            summary += &format!("\nThe baseline covers {old}; `--no-baseline` shows all.");
        }
        if self.outdated > 0 {
            let gone = words::count(self.outdated, "finding");
            summary +=
                &format!("\nThe baseline lists {gone} that can no longer be found; `--write-baseline` updates it.");
        }
        if self.finished_briefings > 0 {
            let briefings = words::count(self.finished_briefings, "briefing");
            summary += &format!("\n{briefings} of finished tasks: checked only for secrets and hidden characters.");
        }
        summary += &match (self.fixable(true), self.fixable(false)) {
            (0, 0) => String::new(),
            (safe, 0) => format!("\n{safe} fixable with `--fix`."),
            (0, other) => format!("\n{other} fixable with `--fix --unsafe-fixes`; preview with `--diff`."),
            (safe, other) => {
                format!("\n{safe} fixable with `--fix`, and {other} more with `--unsafe-fixes`; preview with `--diff`.")
            }
        };
        summary
    }
}

/// A path of the workspace at `root` as seen from the folder `current`.
pub fn shown(path: &str, root: &str, current: &str) -> String {
    path::from_folder(&path::absolute(path, root), current)
}
