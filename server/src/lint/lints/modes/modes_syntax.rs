use super::Refusals;
use crate::lint::prelude::*;

declare_lint! {
    /// Roo cannot parse a modes file as YAML or JSON.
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
    if file.parsed.errors.is_empty() || (!file.is_garbled && refusals.add_if_markdown()) {
        return;
    }
    for error in &file.parsed.errors {
        let finding = refusals.add(error.span, &error.message).repair(error);
        if file.is_garbled {
            finding.fix = Fix::transcoding(document);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_the_cause_and_the_consequence() {
        let fixture = "
@@ .roomodes
customModes:
  - slug: a
    roleDefinition: Your job: review.
                            ^ Roo will not load the mode in this file
";
        crate::testing::assert_lint(&super::LINT, fixture).fixes_line_to(r#"roleDefinition: "Your job: review.""#);
    }

    #[test]
    fn utf16_is_one_error_that_hides_its_consequences() {
        let fixture = crate::testing::Fixture::new("@@ .roo/rules-a/a.md\nA.\n");
        let text = "customModes:\r\n  - {slug: a, name: Да, roleDefinition: R., whenToUse: W., groups: []}\r\n";
        for mark in ["", "\u{feff}"] {
            let bytes: Vec<u8> = [mark, text].concat().encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(fixture.write(".roomodes", bytes).findings(), [".roomodes:1 modes-syntax"]);
        }
        assert_eq!(fixture.fix(&super::LINT).read(".roomodes"), text);
    }

    #[test]
    fn a_markdown_page_is_one_error_that_says_where_rules_belong() {
        for text in ["# Shop\n\n## About\nA shop\n\n- Build: `make`\n- Test: `make test`\n", "# Rules\n\n- Be brief.\n"]
        {
            let fixture = crate::testing::Fixture::default();
            let found = crate::lint::check(&fixture.write(".roomodes", text).workspace(), &Default::default());
            assert!(
                found.len() == 1 && found[0].message.contains("this is Markdown") && found[0].fix.is_none(),
                "{text}"
            );
        }
    }
}
