//! All lints, reports and fixes, on a workspace in which `@@ path` starts a file.

use clap::ValueEnum;
use serde_json::Value;

use super::{assert_fits, memory};
use crate::edits::change::Change;
use crate::lint::manual::files_of;
use crate::lint::{self, Finding, Fix, Selection, fix};
use crate::report::{Format, Report, patch};
use crate::workspace::Workspace;

/// The example of each lint, by its code. Together they reach every lint, so they are the seeds.
pub fn examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    lint::all().map(|lint| (lint.id, lint.bad))
}

pub fn check(input: &[u8]) {
    let workspace = memory::workspace(files_of(&String::from_utf8_lossy(input)));
    let findings = lint::check(&workspace, &Selection::default());
    findings.iter().for_each(|finding| check_finding(&workspace, finding));
    let has_fix = |is_safe| findings.iter().flat_map(|finding| &finding.fix).any(|fix| fix.is_safe == is_safe);
    if has_fix(true) {
        assert_nothing_lost(&workspace, &converged(&workspace, |fix| fix.is_safe));
    }
    if has_fix(false) {
        converged(&workspace, |_| true);
    }
    check_reports(findings);
}

fn check_finding(workspace: &Workspace, finding: &Finding) {
    for location in [&finding.location].into_iter().chain(finding.related.iter().map(|(location, _)| location)) {
        assert_fits(location.span, &location.content.text);
    }
    for change in finding.fix.iter().flat_map(|fix| &*fix.changes) {
        if let Change::Edit { path, edits } = change {
            let content = workspace.snapshot.content(path).expect("an edited file exists");
            edits.iter().for_each(|edit| assert_fits(edit.span, &content.text));
        }
    }
}

/// The workspace after the wanted fixes, on which a second run has nothing to do.
fn converged(workspace: &Workspace, wants: fn(&Fix) -> bool) -> Workspace {
    let converge = |workspace: &Workspace| fix::converge(workspace, &Selection::default(), |_, fix| wants(fix));
    let fixed = converge(workspace);
    patch::of_plan(&fixed.plan, str::to_owned);
    let after = workspace.with_snapshot(fixed.plan.snapshot);
    if let Some(left) = fixed.remaining.iter().find(|finding| finding.fix.as_ref().is_some_and(wants)) {
        assert_eq!(converge(&after).count, 0, "the fixes do not converge: {} ({})", left.lint.id, left.message);
    }
    after
}

/// Safe fixes leave the modes that loaded, and the queued tasks, as they were.
fn assert_nothing_lost(before: &Workspace, after: &Workspace) {
    for file in before.modes().files.iter().filter(|file| file.loads()) {
        let loaded = |workspace: &Workspace| {
            let file = workspace.modes().file(&file.path).filter(|file| file.loads());
            file.map(|file| file.modes.iter().map(|mode| mode.to_json()).collect::<Vec<_>>())
        };
        assert_eq!(loaded(before), loaded(after));
    }
    assert_eq!(before.queue().tasks.len(), after.queue().tasks.len());
    for (old, new) in before.queue().tasks.iter().zip(&after.queue().tasks) {
        assert_eq!((old.id(), old.mode(), old.goal()), (new.id(), new.mode(), new.goal()));
        assert_eq!((old.briefing(), old.plan()), (new.briefing(), new.plan()));
    }
}

/// Whatever the files hold, it stays text in each format.
fn check_reports(findings: Vec<Finding>) {
    let count = findings.len();
    let mut report = Report::default();
    report.add(findings, memory::ROOT, memory::ROOT);
    for &format in Format::value_variants() {
        let text = report.render(format, false);
        match format {
            Format::Json | Format::Sarif => drop(serde_json::from_str::<Value>(&text).expect("the report is JSON")),
            Format::Concise | Format::Github => {
                let findings = text.lines().filter(|line| !line.starts_with("::notice title=roo-ls::"));
                assert_eq!(findings.count(), count, "{text}");
            }
            Format::Pretty => {}
        }
        assert!(!text.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "a terminal would obey {format:?}: {text:?}");
    }
}
