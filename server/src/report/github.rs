//! Workflow commands, which GitHub Actions turns into annotations.

use crate::lint::Finding;
use crate::model::settings::Level;
use crate::text::{Page, words};

/// GitHub shows this many annotations of each level for one step. The others are only in the step's log.
const MAX_PER_LEVEL: usize = 10;

pub fn render(findings: &[Finding]) -> Page {
    // The notice comes first, so that it is not one of the annotations that GitHub leaves out.
    let notice = truncation_note(findings).map(|remark| format!("::notice title=roo-ls::{remark}"));
    notice.into_iter().chain(findings.iter().map(annotation)).collect()
}

pub fn truncation_note(findings: &[Finding]) -> Option<String> {
    let count = |level| findings.iter().filter(|finding| finding.level == level).count();
    [Level::Error, Level::Warning, Level::Info].into_iter().any(|level| count(level) > MAX_PER_LEVEL).then(|| {
        let all = words::thousands(findings.len());
        format!(
            "GitHub shows only {MAX_PER_LEVEL} annotations of each level for a step; its log has all {all} findings"
        )
    })
}

fn annotation(finding: &Finding) -> String {
    let command = if finding.level == Level::Info { "notice" } else { finding.level.name() };
    let [line, column, end_line, end_column] = finding.location.extent();
    // GitHub takes columns only within one line.
    let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
    let (file, code) = (property(&finding.location.path), finding.lint.id);
    let message = data(&finding.full_message());
    format!("::{command} file={file},line={line},endLine={end_line}{columns},title=roo-ls ({code})::{message}")
}

/// Escapes what would end a command, or start another in either of the runner's two syntaxes.
fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", "## [")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_name_cannot_end_the_command() {
        assert_eq!(super::property("a,b::c\n::error::100%"), "a%2Cb%3A%3Ac%0A%3A%3Aerror%3A%3A100%25");
    }
}
