use super::Refusals;
use crate::lint::prelude::*;
use crate::model::modes::{Declared, Fault};

declare_lint! {
    /// A mode has no `slug`, `name`, `roleDefinition` or `groups`.
    ///
    /// All four are required, and one incomplete mode makes Roo drop every mode of the file. A mode without tools
    /// needs `groups: []`.
    LINT = {
        id: "missing-field", level: Error, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - slug: review\n    name: Review",
        good: "@@ .roomodes\ncustomModes:\n  - slug: review\n    name: Review\n    roleDefinition: You review changes.\n    groups: [read]",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    Refusals::each(document, findings, |fault, refusals| {
        let Fault::MissingFields { mode, fields } = fault else { return };
        let first_line = match mode.entries().first() {
            Some(entry) if document.content.line_at(mode.span.start).covers(entry.key.span) => entry.span(),
            _ => mode.span,
        };
        let message = format!("{} has no {}", Declared { node: mode }.title(), words::list(fields, "or"));
        refusals.add(super::first_line_of(document.text(), first_line), message);
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_every_missing_field_and_the_consequence() {
        let fixture = "
@@ .roomodes
customModes:
  - { slug: ship, name: Ship, roleDefinition: You release., groups: [] }
  - slug: audit
    ^^^^^^^^^^^ mode `audit` has no `roleDefinition` or `groups` (Roo will load none of the 2 modes in this file)
    name: Audit
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
