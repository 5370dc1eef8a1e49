use std::cell::LazyCell;
use std::collections::BTreeMap;

use crate::lint::prelude::*;
use crate::prompt::Part;

declare_lint! {
    /// The workspace's files put more tokens into a mode's prompt than `token-budget` allows, or `token-budgets` for
    /// that mode.
    ///
    /// The role, the list of modes, the list of skills and the instructions count. They are sent with every request,
    /// and a model attends least to the middle of a long prompt. The finding is on the largest source, and
    /// `roo-ls inspect MODE` lists them all. Material that is needed only now and then is better kept in a skill, or
    /// in a file that a rule links to.
    LINT = {
        id: "token-budget", level: Warning, run: Once(check),
        bad: "@@ .roo/roo-ls.yaml\ntoken-budgets: {code: 20}\n@@ .roo/rules-code/style.md\nUse tabs, and keep every line under a hundred characters.",
        good: "@@ .roo/roo-ls.yaml\ntoken-budget: 20000\n@@ .roo/rules-code/style.md\nUse tabs, and keep every line under a hundred characters.",
    }
}

fn largest<'a>(parts: impl IntoIterator<Item = Part<'a>>) -> Option<Part<'a>> {
    parts.into_iter().filter(|part| part.path.is_some()).max_by_key(|part| part.tokens)
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let shared = LazyCell::new(|| largest(workspace.shared_prompt().sections().iter().filter_map(Part::of_section)));
    // One large file that many modes get is one problem.
    let mut by_source: BTreeMap<_, (Location, usize, Vec<_>)> = BTreeMap::new();
    for mode in &workspace.modes().all {
        let (request, budget) = (workspace.request(mode), workspace.settings().budget_of(&mode.slug));
        if !request.exceeds(budget) {
            continue;
        }
        let own = request.instructions.own_sections().iter().filter_map(Part::of_section);
        let others = request.listings().chain(request.skills.largest().map(Part::of_skill)).chain(shared.clone());
        let Some(part) = largest(own.chain([request.role()]).chain(others)) else { continue };
        let (path, key) = (part.path.unwrap_or_default(), part.field.map(|(_, key)| key));
        let first = || (Location::of_source(workspace, path, key), part.tokens, Vec::new());
        by_source.entry((path.to_owned(), key)).or_insert_with(first).2.push((request.user_tokens(), budget, mode));
    }

    for (location, share, modes) in by_source.into_values() {
        let worst = modes.iter().rev().max_by_key(|(tokens, budget, _)| tokens - budget);
        let Some(&(size, budget, worst)) = worst else { continue };
        let others = modes.iter().map(|(.., mode)| &*mode.slug).filter(|slug| *slug != &*worst.slug);
        let also = match modes.len() - 1 {
            0 => String::new(),
            1..=4 => format!(" (also over it: {})", words::list(others, "and")),
            count => format!(" (as are {count} other modes)"),
        };
        let [tokens, budget, share] = [size, budget, share].map(words::thousands);
        let message = format!(
            "mode `{}` gets an estimated {tokens} tokens, over the budget of {budget}{also}; this is the largest source, with {share}",
            worst.slug
        );
        findings.add(location, message).cause(Cause::Size(size));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_lint;

    #[test]
    fn a_shared_file_is_reported_once_for_all_modes() {
        let fixture =
            format!("@@ .roo/roo-ls.yaml\ntoken-budget: 100\n@@ .roorules\n{}\n^ also over it\n", "word ".repeat(100));
        assert_lint(&super::LINT, &fixture);
    }

    #[test]
    fn a_role_counts_against_the_budget_of_its_mode() {
        let fixture = format!(
            "
@@ .roo/roo-ls.yaml
token-budgets: {{a: 100}}
@@ .roomodes
customModes:
- roleDefinition: {role}
  ^^^^^^^^^^^^^^ over the budget of 100;
  slug: a
  name: A
  groups: []
- {{roleDefinition: {role}, slug: b, name: B, groups: []}}
",
            role = "Check it. ".repeat(50)
        );
        assert_lint(&super::LINT, &fixture);
    }
}
