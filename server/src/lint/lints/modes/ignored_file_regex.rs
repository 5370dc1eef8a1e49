use crate::lint::prelude::*;
use crate::target::fields;

declare_lint! {
    /// A group other than `edit` has a `fileRegex`.
    ///
    /// Roo applies the pattern to edits only. To keep every mode from reading a file, list it in `.rooignore`.
    LINT = {
        id: "ignored-file-regex", level: Warning, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - groups: [[read, { fileRegex: \\.md$ }], edit]",
        good: "@@ .roomodes\ncustomModes:\n  - groups: [read, [edit, { fileRegex: \\.md$ }]]",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    for group in document.modes().declared().flat_map(|mode| mode.groups()) {
        let name = group.name().filter(|name| *name != "edit" && fields::find(&fields::GROUPS, name).is_some());
        let entry = group.options().and_then(|options| options.entry("fileRegex"));
        // A pattern that matches everything was not meant as a restriction.
        let restricts = |pattern: &str| !["", ".*", ".+", "^.*$", ".*$"].contains(&pattern);
        if let Some((name, entry)) = name.zip(entry).filter(|(_, entry)| entry.value.as_str().is_some_and(restricts)) {
            let message = format!("`fileRegex` works only on `edit`, so `{name}` is not restricted");
            findings.add(document.at(entry.key.span), message);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_that_allows_everything_promises_nothing() {
        let fixture = "
@@ .roomodes
customModes:
  - groups: [[read, {fileRegex: md}], [edit, {fileRegex: md}], [command, {fileRegex: .*}]]
                     ^^^^^^^^^ so `read` is not restricted
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
