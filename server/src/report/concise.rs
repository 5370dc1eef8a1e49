//! One line for each finding, as compilers write them.

use crate::lint::Finding;
use crate::text::Page;

pub fn render(findings: &[Finding]) -> Page {
    let line = |finding: &Finding| {
        let [line, column, ..] = finding.location.extent();
        let (path, level, code) = (&finding.location.path, finding.level.name(), finding.lint.id);
        format!("{path}:{line}:{column}: {level}[{code}] {}", finding.full_message())
    };
    findings.iter().map(line).collect()
}
