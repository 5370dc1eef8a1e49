use super::Refusals;
use crate::lint::prelude::*;

declare_lint! {
    /// A modes file is neither YAML nor JSON to Roo.
    ///
    /// Roo then loads none of its modes. The usual causes are a tab, a `: ` in unquoted text, a backslash in double
    /// quotes, a key that is written twice, a code fence, merge markers and UTF-16. Roo also replaces curly quotes by
    /// straight ones before it parses, so one of them inside a quoted text can end that text.
    LINT = {
        id: "modes-syntax", level: Error, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - roleDefinition: Your job: review changes.",
        good: "@@ .roomodes\ncustomModes:\n  - roleDefinition: \"Your job: review changes.\"",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let file = document.modes();
    let mut refusals = Refusals::new(document, &file, findings);
    for error in &file.parsed.errors {
        let finding = refusals.add(error.span, &error.message).repair(error);
        if file.is_garbled {
            finding.fix = Fix::transcoding(document);
        }
    }
}
