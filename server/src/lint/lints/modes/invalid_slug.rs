use std::collections::HashSet;

use super::{Refusals, first_line_of};
use crate::edits::slug::slug_from_name;
use crate::lint::prelude::*;
use crate::model::modes::Fault;

declare_lint! {
    /// A slug holds something other than ASCII letters, digits and `-`.
    ///
    /// Roo then drops every mode of the file.
    LINT = {
        id: "invalid-slug", level: Error, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - slug: code_review",
        good: "@@ .roomodes\ncustomModes:\n  - slug: code-review",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let mut taken: Option<HashSet<String>> = None;
    Refusals::each(document, findings, |fault, refusals| {
        let Fault::InvalidSlug { slug } = fault else { return };
        let meant =
            Some(slug_from_name(slug.as_str().unwrap_or_default())).filter(|meant| (1..=80).contains(&meant.len()));
        let taken = taken.get_or_insert_with(|| refusals.file.mentioned_slugs().map(str::to_owned).collect());
        // `.roo/modes` and `.roomodes` are meant to have the same slugs.
        let is_built_in = |slug: &str| workspace.modes().get(slug).is_some_and(|mode| mode.built_in().is_some());
        let meant = meant.filter(|meant| !is_built_in(meant) && taken.insert(meant.clone()));
        let message = format!("a slug may hold only letters, digits and `-`{}", words::did_you_mean(meant.as_deref()));
        let finding = refusals.add(first_line_of(document.text(), slug.span), message);
        if let Some(meant) = meant {
            finding.unsafe_edit(format!("Change it to `{meant}`"), [edit::set_string(document.text(), slug, &meant)]);
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn offers_no_slug_that_is_taken() {
        let text = "customModes: [{slug: a_b}, {slug: a b}, {slug: c_d}, {slug: c-d}, {slug: ask!}]";
        let fixed = crate::testing::Fixture::default().write(".roomodes", text).fix(&super::LINT).read(".roomodes");
        assert_eq!(fixed, text.replace("a_b", "a-b"));
    }

    #[test]
    fn offers_the_closest_slug_if_there_is_one() {
        let fixture = "
@@ .roomodes
customModes:
  - slug: code_review v2
          ^^^^^^^^^^^^^^ did you mean `code-review-v2`?
  - slug: 审查
          ^^ did you mean `shen-cha`?
  - slug: '?'
          ^^^ only letters, digits and `-`
";
        crate::testing::assert_lint(&super::LINT, fixture)
            .has_safe_fixes(0)
            .fixes_line_to("- slug: code-review-v2")
            .fixes_line_to("- slug: shen-cha");
    }
}
