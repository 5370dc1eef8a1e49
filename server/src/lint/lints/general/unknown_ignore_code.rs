use crate::lint::prelude::*;
use crate::lint::suppress::Comments;
use crate::lint::{all, find};

declare_lint! {
    /// An ignore comment names a lint that does not exist.
    ///
    /// Such a comment silences nothing.
    LINT = {
        id: "unknown-ignore-code", level: Warning, run: Each(super::COMMENTED, check),
        bad: "@@ .roo/rules/tools.md\nNever use insert_content. <!-- roo-ls: ignore[removed-tools] -->",
        good: "@@ .roo/rules/tools.md\nNever use insert_content. <!-- roo-ls: ignore[removed-tool] -->",
    }
}

/// The maximum number of codes reported in one file, since each needs a search for the nearest real code.
const MAX_PER_FILE: usize = 20;

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    // Text that explains the comment to a reader uses the word "code".
    let is_unknown = |code: &str| !code.eq_ignore_ascii_case("code") && all().all(|lint| lint.id != code);
    let comments = Comments::of(&document.content);
    let codes = comments.0.iter().flat_map(|comment| &comment.codes).map(|&span| (span, span.text(document.text())));
    let mut unknown = codes.filter(|(_, code)| is_unknown(code));
    for (span, code) in unknown.by_ref().take(MAX_PER_FILE) {
        let finding = findings.add(document.at(span), find(code).err().unwrap_or_default());
        if let Some(meant) = words::nearest(code, all().map(|lint| lint.id)) {
            finding.unsafe_edit(format!("Change it to `{meant}`"), [Edit::replace(span, meant)]);
        }
    }
    if let Some((span, _)) = unknown.next() {
        let count = words::count(1 + unknown.count(), "more unknown code");
        findings.add(document.at(span), format!("the ignore comments have {count} from here on"));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn codes_past_the_limit_are_only_counted() {
        let fixture = crate::testing::Fixture::default();
        let found =
            fixture.write(".roorules", "<!-- roo-ls: ignore[nope] -->\n".repeat(10_000)).findings_of(&super::LINT);
        assert_eq!(
            (found.len(), &*found[20].message),
            (21, "the ignore comments have 9,980 more unknown codes from here on")
        );
    }
    #[test]
    fn suggests_the_nearest_code_and_ignores_an_explanation() {
        let fixture = "
@@ .roorules
<!-- roo-ls: ignore[secret, empty-rules] -->
                            ^^^^^^^^^^^ did you mean `empty-rule`?
Write <!-- roo-ls: ignore[code] --> to silence a lint.
";
        crate::testing::assert_lint(&super::LINT, fixture).fixes_line_to("<!-- roo-ls: ignore[secret, empty-rule] -->");
    }
}
