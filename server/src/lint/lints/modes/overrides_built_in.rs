use crate::lint::prelude::*;
use crate::target::built_in;

declare_lint! {
    /// A custom mode has the slug of a built-in one.
    ///
    /// It replaces that mode fully: no role, instruction or group is inherited. To add to a built-in mode, put rules
    /// in `.roo/rules-<slug>/` instead.
    LINT = {
        id: "overrides-built-in", level: Info, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - slug: code\n    customInstructions: Test first.",
        good: "@@ .roo/rules-code/testing.md\nTest first.",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    for mode in document.modes().declared() {
        if let Some(slug) = mode.slug().filter(|slug| built_in::find(slug).is_some()) {
            findings.add(
                document.at(mode.anchor()),
                format!("this replaces the built-in `{slug}` mode, and inherits nothing from it"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn letter_case_counts() {
        let fixture = "
@@ .roomodes
customModes:
  - slug: ask
          ^^^ replaces the built-in `ask` mode
  - slug: Code
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
