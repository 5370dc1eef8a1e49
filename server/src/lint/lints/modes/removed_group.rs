use crate::lint::prelude::*;

declare_lint! {
    /// A mode lists the group `browser`.
    ///
    /// Roo 3.48.0 removed its browser tool, and drops the group while loading. An MCP server can drive a browser.
    LINT = {
        id: "removed-group", level: Info, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - groups: [read, browser]",
        good: "@@ .roomodes\ncustomModes:\n  - groups: [read]",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    for group in document.modes().declared().flat_map(|mode| mode.groups()).filter(|group| group.is_removed()) {
        let removal = edit::remove_item(document.text(), group.list, group.index);
        let message = "group `browser` gives nothing since Roo 3.48.0";
        findings.add(document.at(group.name_node().span), message).safe_edit("Remove it", removal);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn drops_it_in_either_form() {
        let fixture = "
@@ .roomodes
customModes:
  - groups: [browser, read]
             ^^^^^^^ gives nothing
  - groups: [edit, [browser, {}]]
                    ^^^^^^^ gives nothing
";
        crate::testing::assert_lint(&super::LINT, fixture)
            .has_safe_fixes(2)
            .fixes_line_to("- groups: [read]")
            .fixes_line_to("- groups: [edit]");
    }
}
