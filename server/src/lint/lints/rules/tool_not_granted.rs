use std::collections::BTreeMap;

use super::{and_elsewhere, instructions, tool_mentions};
use crate::lint::prelude::*;
use crate::target::tools::{self, TOOLS};
use crate::text::last_bytes;

declare_lint! {
    /// A mode's own instructions or rules name a tool that its groups do not give it.
    ///
    /// The model is told to use something that it does not have. A sentence that forbids the tool is not reported.
    LINT = {
        id: "tool-not-granted", level: Info, run: Each(&[Role::Rule, Role::Modes], check),
        bad: "@@ .roo/rules-ask/tests.md\nRun the tests with execute_command.",
        good: "@@ .roo/rules-code/tests.md\nRun the tests with execute_command.",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    let file = (document.role == Role::Modes).then(|| document.modes());
    let mut lacking: BTreeMap<(String, &str), (Span, usize)> = BTreeMap::new();
    for (span, slug) in instructions(document) {
        let Some(slug) = slug else { continue };
        let Some(mode) = file.as_ref().map_or_else(|| workspace.modes().get(&slug), |file| file.mode(&slug)) else {
            continue;
        };
        if TOOLS.iter().all(|tool| mode.has(tool)) {
            continue;
        }
        for (mention, word) in tool_mentions(document, span) {
            let group = tools::group_of(word);
            if let Some(group) =
                group.filter(|group| mode.group(group).is_none() && !is_forbidding(&text[span.start..mention.start]))
            {
                lacking.entry((slug.clone(), group)).or_insert((mention, 0)).1 += 1;
            }
        }
    }
    for ((slug, group), (span, count)) in lacking {
        let message = format!(
            "mode `{slug}` cannot use `{}` without the `{group}` group{}",
            span.text(text),
            and_elsewhere(count)
        );
        findings.add(document.at(span), message);
    }
}

/// Whether the sentence that ends with `before` says not to do something.
fn is_forbidding(before: &str) -> bool {
    let near = last_bytes(before, 160).to_lowercase();
    let sentence = near.rsplit(['\n', ';']).next().unwrap_or_default().rsplit(". ").next().unwrap_or_default();
    let mut words = sentence.rsplit("\\n").next().unwrap_or_default().split(|c: char| !c.is_alphabetic() && c != '\'');
    words.any(|word| {
        ["not", "never", "no", "cannot", "avoid", "without", "forbidden"].contains(&word) || word.ends_with("n't")
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_quoted_text_and_ignores_prohibitions() {
        let fixture = r#"
@@ .roomodes
{"customModes": [{"slug": "a", "name": "A", "roleDefinition": "Never use apply_diff.", "groups": ["read"],
  "customInstructions": "Use read_file.\nexecute_command runs tests."}]}
                                         ^^^^^^^^^^^^^^^ without the `command` group
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
