//! Findings as diagnostics, and the record of what the client has been told.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString};
use rustc_hash::FxHashMap;

use super::pass::Pass;
use super::view::{Open, View};
use crate::lint::Finding;
use crate::lsp::convert;
use crate::model::settings::Level;
use crate::text::Span;

pub const SOURCE: &str = "roo-ls";

/// Text that Roo drops or never reads, which editors fade.
const WITHOUT_EFFECT: [&str; 5] =
    ["unknown-field", "ignored-file-regex", "ignored-front-matter", "shadowed-rules", "task-already-done"];
/// Names that Roo no longer has, which editors strike through.
const OUTDATED: [&str; 2] = ["removed-group", "removed-tool"];

/// What one folder has to say about each file. Files go by their paths, since one file has many spellings as a URI.
#[derive(Default)]
pub struct Published {
    /// Of the tasks' files, which often stay as they are from one pass to the next, and of the others.
    halves: [Arc<Files>; 2],
}

type Files = FxHashMap<PathBuf, FileDiagnostics>;

#[derive(Clone, Default)]
struct FileDiagnostics {
    /// As of the last full pass.
    findings: Vec<Finding>,
    diagnostics: Vec<Diagnostic>,
}

impl Published {
    /// `earlier` is of a pass with the same findings of the tasks, if there was one.
    pub fn new(view: &View, pass: &Pass, earlier: Option<&Self>) -> Self {
        let by_file = |findings: &[Finding]| {
            let mut files = Files::default();
            for of_file in findings.chunk_by(|a, b| a.location.path == b.location.path) {
                let file = files.entry(view.file(&of_file[0].location.path)).or_default();
                file.findings.extend_from_slice(of_file);
                file.diagnostics.extend(of_file.iter().map(|finding| diagnostic(view, finding)));
            }
            Arc::new(files)
        };
        let tasks = earlier.map_or_else(|| by_file(&pass.tasks.findings), |earlier| earlier.halves[0].clone());
        Self { halves: [tasks, by_file(&pass.findings)] }
    }

    /// Only the half that a later pass can reuse.
    pub fn of_tasks(&self) -> Self {
        Self { halves: [self.halves[0].clone(), Arc::default()] }
    }

    pub fn diagnostics(&self, file: &Path) -> &[Diagnostic] {
        self.halves.iter().find_map(|half| half.get(file)).map(|file| &file.diagnostics[..]).unwrap_or_default()
    }

    /// The files about which `other` says something else, in a fixed order.
    pub fn differences(&self, other: &Self) -> Vec<PathBuf> {
        let renewed = self.halves.iter().zip(&other.halves).filter(|(a, b)| !Arc::ptr_eq(a, b));
        let files = renewed.flat_map(|(a, b)| a.keys().chain(b.keys()));
        let mut files: Vec<_> =
            files.filter(|file| self.diagnostics(file) != other.diagnostics(file)).cloned().collect();
        files.sort();
        files.dedup();
        files
    }

    /// Checks one file by itself. What only a full pass can tell is kept until the next, and moves with its text.
    pub fn update(&mut self, view: &View, open: &Open) {
        let Some(content) = view.checked.snapshot.content(&open.path) else { return };
        let local = view.local_findings(&open.path);
        let half = usize::from(!self.halves[0].contains_key(&open.file));
        let file = Arc::make_mut(&mut self.halves[half]).entry(open.file.clone()).or_default();
        let kept = file.findings.iter().filter(|finding| local.is_none() || !finding.is_local());

        let mut shift = None;
        let moved = kept.map(|finding| {
            let old = &finding.location.content;
            let mut diagnostic = diagnostic(view, finding);
            if !finding.location.is_whole_file && !Arc::ptr_eq(old, content) {
                let shift = shift.get_or_insert_with(|| Shift::between(&old.text, &content.text));
                diagnostic.range = convert::range(content, shift.apply(finding.location.span), view.unit);
            }
            (finding.lint.id, diagnostic)
        });
        let fresh = local.iter().flatten().map(|finding| (finding.lint.id, diagnostic(view, finding)));
        let mut all: Vec<_> = moved.chain(fresh).collect();
        all.sort_by_key(|(code, diagnostic)| (diagnostic.range.start, diagnostic.range.end, *code));
        file.diagnostics = all.into_iter().map(|(_, diagnostic)| diagnostic).collect();
    }
}

pub fn diagnostic(view: &View, finding: &Finding) -> Diagnostic {
    let code = finding.lint.id;
    let tags = [(&WITHOUT_EFFECT[..], DiagnosticTag::UNNECESSARY), (&OUTDATED[..], DiagnosticTag::DEPRECATED)];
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

/// Two versions of a text, taken to differ in one stretch.
struct Shift {
    start: usize,
    old_end: usize,
    new_end: usize,
}

impl Shift {
    fn between(old: &str, new: &str) -> Self {
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let tail = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        Self { start, old_end: old.len() - tail, new_end: new.len() - tail }
    }

    fn apply(&self, span: Span) -> Span {
        let moved = |at: usize| match at {
            _ if at >= self.old_end => at - self.old_end + self.new_end,
            _ if at <= self.start => at,
            _ => at.min(self.new_end),
        };
        Span::new(moved(span.start), moved(span.end))
    }
}
