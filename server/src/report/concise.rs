//! One line for each finding, as compilers write them.

use super::extent;
use crate::lint::Finding;
use crate::text::words::printable;

pub fn render(findings: &[Finding]) -> String {
    let line = |finding: &Finding| {
        let [line, column, ..] = extent(&finding.location);
        let (path, level, code) = (&finding.location.path, finding.level.name(), finding.lint.id);
        format!("{}\n", printable(&format!("{path}:{line}:{column}: {level}[{code}] {}", finding.full_message())))
    };
    findings.iter().map(line).collect()
}
