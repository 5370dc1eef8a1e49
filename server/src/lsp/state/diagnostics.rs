//! Converts findings to diagnostics, and records which diagnostics the client has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString};
use rustc_hash::FxHashMap;

use super::pass::Pass;
use super::view::{OpenFile, View};
use crate::lint::Finding;
use crate::lsp::convert;
use crate::model::settings::Level;
use crate::text::Span;

pub const SOURCE: &str = "roo-ls";

/// These lints mark text that Roo ignores. Editors show it faded.
const UNNECESSARY_CODE_LINTS: [&str; 5] =
    ["unknown-field", "ignored-file-regex", "ignored-front-matter", "shadowed-rules", "task-already-done"];
/// These lints mark names that Roo has removed. Editors strike them through.
const DEPRECATED_NAME_LINTS: [&str; 2] = ["removed-group", "removed-tool"];

/// If a lint has more infos than this in a folder, they are sent as hints. Editors mark those in the text, and leave
/// them out of their list of problems.
const MAX_LISTED_INFOS: usize = 5;

/// The diagnostics of one folder. They are keyed by path, because one file can be written as many different URIs.
#[derive(Default)]
pub struct Published {
    /// Index 0 has the task files, whose diagnostics are often reused by the next pass. Index 1 has all other files.
    halves: [Arc<Files>; 2],
    /// The number of infos of each lint in the last full pass.
    infos: FxHashMap<&'static str, usize>,
}

type Files = FxHashMap<PathBuf, FileDiagnostics>;

#[derive(Clone, Default)]
struct FileDiagnostics {
    /// The findings of the last full pass.
    findings: Vec<Finding>,
    diagnostics: Vec<Diagnostic>,
}

impl Published {
    /// `earlier` is the result of a previous pass that had the same task findings, if there was one.
    pub fn new(view: &View, pass: &Pass, earlier: Option<&Self>) -> Self {
        let mut infos = FxHashMap::default();
        for finding in
            pass.tasks.findings.iter().chain(&pass.findings).filter(|it| it.level == Level::Info && !it.is_baselined)
        {
            *infos.entry(finding.lint.id).or_default() += 1;
        }
        let by_file = |findings: &[Finding]| {
            let mut files = Files::default();
            for of_file in findings.chunk_by(|a, b| a.location.path == b.location.path) {
                let file = files.entry(view.file(&of_file[0].location.path)).or_default();
                file.findings.extend_from_slice(of_file);
                file.diagnostics.extend(of_file.iter().map(|finding| listed(view, finding, &infos)));
            }
            Arc::new(files)
        };
        let tasks = earlier.map_or_else(|| by_file(&pass.tasks.findings), |earlier| earlier.halves[0].clone());
        Self { halves: [tasks, by_file(&pass.findings)], infos }
    }

    /// Returns only the diagnostics of the task files, which a later pass can reuse.
    pub fn of_tasks(&self) -> Self {
        Self { halves: [self.halves[0].clone(), Arc::default()], ..Self::default() }
    }

    pub fn diagnostics(&self, file: &Path) -> &[Diagnostic] {
        self.halves.iter().find_map(|half| half.get(file)).map(|file| &file.diagnostics[..]).unwrap_or_default()
    }

    /// Returns the sorted files whose diagnostics differ in `other`.
    pub fn differences(&self, other: &Self) -> Vec<PathBuf> {
        let renewed = self.halves.iter().zip(&other.halves).filter(|(a, b)| !Arc::ptr_eq(a, b));
        let files = renewed.flat_map(|(a, b)| a.keys().chain(b.keys()));
        let mut files: Vec<_> =
            files.filter(|file| self.diagnostics(file) != other.diagnostics(file)).cloned().collect();
        files.sort();
        files.dedup();
        files
    }

    /// Checks one file alone. Findings that need a full pass are kept until the next one, and move with their text.
    pub fn update(&mut self, view: &View, open: &OpenFile) {
        let Some(content) = view.checked.snapshot.content(&open.path) else { return };
        let local = view.local_findings(&open.path);
        let half = usize::from(!self.halves[0].contains_key(&open.file));
        let file = Arc::make_mut(&mut self.halves[half]).entry(open.file.clone()).or_default();
        let kept = file.findings.iter().filter(|finding| local.is_none() || !finding.is_local());

        let mut shift = None;
        let moved = kept.map(|finding| {
            let old = &finding.location.content;
            let mut diagnostic = listed(view, finding, &self.infos);
            if !finding.location.is_whole_file && !Arc::ptr_eq(old, content) {
                let shift = shift.get_or_insert_with(|| Shift::between(&old.text, &content.text));
                diagnostic.range = convert::range(content, shift.apply(finding.location.span), view.unit);
            }
            (finding.lint.id, diagnostic)
        });
        let fresh = local.iter().flatten().map(|finding| (finding.lint.id, listed(view, finding, &self.infos)));
        let mut all: Vec<_> = moved.chain(fresh).collect();
        all.sort_by_key(|(code, diagnostic)| (diagnostic.range.start, diagnostic.range.end, *code));
        file.diagnostics = all.into_iter().map(|(_, diagnostic)| diagnostic).collect();
    }
}

/// Like [`diagnostic`], but an info becomes a hint if its lint has too many `infos`.
fn listed(view: &View, finding: &Finding, infos: &FxHashMap<&str, usize>) -> Diagnostic {
    let mut diagnostic = diagnostic(view, finding);
    if finding.level == Level::Info && infos.get(finding.lint.id).is_some_and(|count| *count > MAX_LISTED_INFOS) {
        diagnostic.severity = Some(DiagnosticSeverity::HINT);
    }
    diagnostic
}

pub fn diagnostic(view: &View, finding: &Finding) -> Diagnostic {
    let code = finding.lint.id;
    let tags = [
        (&UNNECESSARY_CODE_LINTS[..], DiagnosticTag::UNNECESSARY),
        (&DEPRECATED_NAME_LINTS[..], DiagnosticTag::DEPRECATED),
    ];
    let related = finding.related.iter().map(|(location, label)| DiagnosticRelatedInformation {
        location: view.location(location),
        message: label.clone(),
    });
    Diagnostic {
        range: convert::range(&finding.location.content, finding.location.span, view.unit),
        severity: Some(match finding.level {
            _ if finding.is_baselined => DiagnosticSeverity::HINT,
            Level::Error => DiagnosticSeverity::ERROR,
            Level::Warning => DiagnosticSeverity::WARNING,
            Level::Info | Level::Off => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(code.into())),
        source: Some(SOURCE.into()),
        message: finding.full_message(),
        related_information: (!finding.related.is_empty()).then(|| related.collect()),
        tags: tags.into_iter().find(|(codes, _)| codes.contains(&code)).map(|(_, tag)| vec![tag]),
        ..Diagnostic::default()
    }
}

/// Maps offsets from one version of a text to the next, assuming that they differ in one contiguous range.
struct Shift {
    old_end: usize,
    new_end: usize,
}

impl Shift {
    fn between(old: &str, new: &str) -> Self {
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let tail = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        Self { old_end: old.len() - tail, new_end: new.len() - tail }
    }

    fn apply(&self, span: Span) -> Span {
        let moved =
            |at: usize| if at >= self.old_end { at - self.old_end + self.new_end } else { at.min(self.new_end) };
        Span::new(moved(span.start), moved(span.end))
    }
}
