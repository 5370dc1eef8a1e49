//! Runs one lint on a fixture.

use super::Fixture;
use crate::lint::{self, Finding, Lint, Selection, fix};
use crate::text::Unit;

fn only(lint: &Lint) -> Selection {
    Selection { select: vec![lint.id], ..Selection::default() }
}

impl Fixture {
    /// What the default lints find, as `path:line code`.
    pub fn findings(&self) -> Vec<String> {
        let found = lint::check(&self.workspace(), &Selection::default());
        found.iter().map(|f| format!("{}:{} {}", f.location.path, f.location.line(), f.lint.id)).collect()
    }

    pub fn findings_of(&self, lint: &Lint) -> Vec<Finding> {
        lint::check(&self.workspace(), &only(lint))
    }

    /// Applies all fixes of `lint` on disk, and checks that they clear their findings and break no syntax.
    pub fn fix(&self, lint: &Lint) -> &Self {
        let broken = || self.findings().iter().filter(|finding| finding.ends_with("-syntax")).count();
        let broken_before = broken();
        self.root.apply(&fix::converge(&self.workspace(), &only(lint), |_, _| true).plan).unwrap();
        let left: Vec<_> = self.findings_of(lint).into_iter().filter(|finding| finding.fix.is_some()).collect();
        assert!(
            left.is_empty(),
            "the fixes of {} do not converge: {}\n{}",
            lint.id,
            left[0].message,
            left[0].location.content.text
        );
        assert!(broken() <= broken_before, "a fix of {} breaks a file", lint.id);
        self
    }
}

/// A fixture after its fixes, and what was found before them.
pub struct Checked {
    pub fixture: Fixture,
    pub findings: Vec<Finding>,
}

/// Checks that `lint` finds exactly what the fixture marks, then applies its fixes. A finding on a whole file is
/// marked by a single `^` at the start of the file's first line.
#[track_caller]
pub fn assert_lint(lint: &Lint, text: &str) -> Checked {
    let fixture = Fixture::new(text);
    let findings = fixture.findings_of(lint);
    let describe = |finding: &Finding| {
        let location = &finding.location;
        let width =
            if location.is_whole_file { 1 } else { location.span.text(&location.content.text).chars().count().max(1) };
        (
            location.path.clone(),
            location.line(),
            location.content.position(location.span.start, Unit::Char).column,
            width,
            finding.full_message(),
        )
    };
    let mut expected = fixture.marks.clone();
    expected.sort();
    let mut found: Vec<_> = findings.iter().map(describe).collect();
    for (found, expected) in found.iter_mut().zip(&expected).filter(|(found, expected)| found.4.contains(&expected.4)) {
        found.4.clone_from(&expected.4);
    }
    assert_eq!(found, expected);
    fixture.fix(lint);
    Checked { fixture, findings }
}

impl Checked {
    /// The first finding's file has this line after the fixes, indentation aside.
    #[track_caller]
    pub fn fixes_line_to(&self, line: &str) -> &Self {
        let text = self.fixture.read(&self.findings[0].location.path);
        assert!(text.lines().any(|fixed| fixed.trim() == line), "no line `{line}` in:\n{text}");
        self
    }

    #[track_caller]
    pub fn has_safe_fixes(&self, count: usize) -> &Self {
        assert_eq!(
            self.findings.iter().filter(|finding| finding.fix.as_ref().is_some_and(|fix| fix.is_safe)).count(),
            count
        );
        self
    }
}
