use std::collections::HashSet;

use super::Refusals;
use crate::lint::prelude::*;
use crate::model::modes::{Declared, Fault};

declare_lint! {
    /// Two modes of one file have the same slug.
    ///
    /// Roo does not pick one of them: it drops every mode of the file.
    LINT = {
        id: "duplicate-slug", level: Error, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - slug: review\n  - slug: review",
        good: "@@ .roomodes\ncustomModes:\n  - slug: review\n  - slug: security-review",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let mut taken: Option<HashSet<String>> = None;
    let mut number = 1;
    Refusals::each(document, findings, |fault, refusals| {
        let Fault::DuplicateSlug { first, repeat } = fault else { return };
        let (first, repeat) = (Declared { node: first }, Declared { node: repeat });
        let (Some(node), Some(slug)) = (repeat.node.get("slug"), repeat.slug()) else { return };
        let taken = taken.get_or_insert_with(|| refusals.file.mentioned_slugs().map(str::to_owned).collect());
        let free = loop {
            number += 1;
            match format!("{slug}-{number}") {
                name if taken.contains(&name) || workspace.modes().get(&name).is_some() => {}
                name => break name,
            }
        };
        let earlier = document.at(first.anchor());
        let is_alias = repeat.node.style == crate::syntax::Style::Alias;
        let message = format!("{} is already defined on line {}", repeat.title(), earlier.line());
        let finding = refusals.add(if is_alias { repeat.node.span } else { node.span }, message);
        finding.related(earlier, "first defined here");
        if !is_alias {
            let title = format!("Rename this one to `{}`", words::excerpt(&free, 80));
            finding.unsafe_edit(title, [edit::set_string(document.text(), node, &free)]);
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_repeat_gets_a_slug_that_is_free() {
        let fixture = "
@@ .roomodes
customModes:
  - slug: a
  - slug: a-2
  - slug: a
          ^ already defined on line 2
";
        crate::testing::assert_lint(&super::LINT, fixture).has_safe_fixes(0).fixes_line_to("- slug: a-3");
    }
}
