use rustc_hash::FxHashMap;

use crate::lint::prelude::*;

declare_lint! {
    /// Two modes have the same `whenToUse`.
    ///
    /// A mode that delegates work sees only this text and the name, so it cannot choose between the two.
    LINT = {
        id: "duplicate-when-to-use", level: Warning, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - slug: review\n    whenToUse: Before a merge.\n  - slug: audit\n    whenToUse: Before a merge.",
        good: "@@ .roomodes\ncustomModes:\n  - slug: review\n    whenToUse: Before a merge.\n  - slug: audit\n    whenToUse: Before a release, to look for security holes.",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let own = document.modes();
    let files = &workspace.modes().files;
    let earlier = files
        .iter()
        .take_while(|file| file.path != document.path)
        .filter(|_| workspace.modes().file(&document.path).is_some());
    let mut seen = FxHashMap::default();
    for file in earlier.chain([&own]) {
        let is_own = file.path == own.path;
        // A mode that this file overrides is not a duplicate.
        for mode in file.declared().filter(|mode| is_own || mode.slug().is_none_or(|slug| own.mode(slug).is_none())) {
            let Some((node, text)) = mode.node.get("whenToUse").zip(mode.node.text("whenToUse")) else { continue };
            let normalized = super::normalized_text(text);
            let location_of =
                |node: &Node| Location::new(&file.path, &file.content, super::first_line_of(file.text(), node.span));
            match seen.get(&normalized) {
                _ if normalized.is_empty() => {}
                None => {
                    seen.insert(normalized, (mode, location_of(node)));
                }
                Some((first, place)) if is_own && first.slug() != mode.slug() => {
                    let message = format!(
                        "{} has the same `whenToUse`, so other modes cannot choose between them",
                        first.title()
                    );
                    findings.add(location_of(node), message).related(place.clone(), "the same text");
                }
                Some(_) => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn case_spacing_and_the_final_stop_make_no_difference() {
        let fixture = r#"
@@ .roomodes
customModes:
  - { slug: a, whenToUse: Before a merge. }
  - { slug: b, whenToUse: before  a merge }
                          ^^^^^^^^^^^^^^^ mode `a` has the same
  - { slug: c, whenToUse: "" }
  - { slug: d, whenToUse: "" }
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
