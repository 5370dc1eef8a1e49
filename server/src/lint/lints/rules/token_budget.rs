use std::cell::LazyCell;
use std::collections::BTreeMap;

use crate::lint::prelude::*;
use crate::prompt::Section;

declare_lint! {
    /// A mode's instructions have more tokens than `token-budget` allows.
    ///
    /// They are sent with every request, and what is in the middle of a long prompt is followed least. The finding is
    /// on the largest source, and `roo-ls preview MODE --explain` lists them all. Material that is needed only now and
    /// then is better kept in a skill, or in a file that a rule links to.
    LINT = {
        id: "token-budget", level: Warning, run: Once(check),
        bad: "@@ .roo/roo-ls.yaml\ntoken-budget: 50\n@@ .roo/rules-code/style.md\nUse tabs, and keep every line under a hundred characters.",
        good: "@@ .roo/roo-ls.yaml\ntoken-budget: 20000\n@@ .roo/rules-code/style.md\nUse tabs, and keep every line under a hundred characters.",
    }
}

fn largest<'a>(sections: impl IntoIterator<Item = &'a Section>) -> Option<&'a Section> {
    sections.into_iter().filter(|section| section.origin.is_some()).max_by_key(|section| section.tokens())
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let budget = workspace.settings().token_budget;
    let largest_shared = LazyCell::new(|| largest(workspace.shared_prompt().sections()));
    // One large file that many modes get is one problem.
    let mut by_source: BTreeMap<_, (Location, usize, Vec<_>)> = BTreeMap::new();
    for mode in &workspace.modes().all {
        let prompt = workspace.prompt(mode);
        if !prompt.exceeds(budget) {
            continue;
        }
        let Some(section) = largest(prompt.own_sections().iter().chain(*largest_shared)) else { continue };
        let Some(origin) = &section.origin else { continue };
        let first = || (Location::of_origin(workspace, origin), section.tokens(), Vec::new());
        by_source.entry((origin.path.clone(), origin.key)).or_insert_with(first).2.push((prompt.tokens(), mode));
    }

    for (location, share, modes) in by_source.into_values() {
        let Some(&(tokens, worst)) = modes.iter().rev().max_by_key(|(tokens, _)| *tokens) else { continue };
        let others = modes.iter().map(|(_, mode)| &*mode.slug).filter(|slug| *slug != &*worst.slug);
        let also = match modes.len() - 1 {
            0 => String::new(),
            1..=4 => format!(" (also over it: {})", words::list(others, "and")),
            count => format!(" (as are {count} other modes)"),
        };
        let [tokens, budget, share] = [tokens, budget, share].map(words::thousands);
        let message = format!(
            "mode `{}` is told an estimated {tokens} tokens, over the budget of {budget}{also}; this is the largest source, with {share}",
            worst.slug
        );
        findings.add(location, message);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_shared_file_is_reported_once_for_all_modes() {
        let fixture =
            format!("@@ .roo/roo-ls.yaml\ntoken-budget: 100\n@@ .roorules\n{}\n^ also over it\n", "word ".repeat(100));
        crate::testing::assert_lint(&super::LINT, &fixture);
    }
}
