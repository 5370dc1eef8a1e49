use rustc_hash::FxHashSet;

use crate::lint::prelude::*;
use crate::target::built_in;

declare_lint! {
    /// A custom mode has the slug of a built-in one, or of one of your global modes.
    ///
    /// It replaces that mode fully: no role, instruction or group is inherited. To add to a built-in mode, put rules
    /// in `.roo/rules-<slug>/` instead. Global modes are known in the editor, and with `--home`.
    LINT = {
        id: "overrides-built-in", level: Info, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - slug: code\n    customInstructions: Test first.",
        good: "@@ .roo/rules-code/testing.md\nTest first.",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let is_projects = workspace.options.home && !workspace.snapshot.is_in_home(&document.path);
    let hidden = is_projects.then(|| workspace.modes().hidden_global_modes()).into_iter().flatten();
    let hidden: FxHashSet<&str> = hidden.map(|mode| &*mode.slug).collect();
    for mode in document.modes().declared() {
        let (slug, kind) = match mode.slug() {
            Some(slug) if hidden.contains(slug) => (slug, "your global"),
            Some(slug) if built_in::find(slug).is_some() => (slug, "the built-in"),
            _ => continue,
        };
        let message = format!("this replaces {kind} `{slug}` mode, and inherits nothing from it");
        findings.add(document.at(mode.anchor()), message);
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
