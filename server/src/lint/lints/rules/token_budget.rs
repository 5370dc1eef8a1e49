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

/// A file, and for a modes file the key of one mode's instructions in it.
type Source = (String, Option<Span>);

fn largest<'a>(sections: impl IntoIterator<Item = &'a Section>) -> Option<&'a Section> {
    sections.into_iter().filter(|section| section.source.is_some()).max_by_key(|section| section.tokens())
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let budget = workspace.settings().token_budget;
    let largest_shared = LazyCell::new(|| largest(workspace.shared_prompt().sections()));
    // One large file that many modes get is one problem.
    let mut by_source: BTreeMap<Source, (usize, Vec<_>)> = BTreeMap::new();
    for mode in &workspace.modes().all {
        let prompt = workspace.prompt(mode);
        if !prompt.exceeds(budget) {
            continue;
        }
        let Some(section) = largest(prompt.own_sections().iter().chain(*largest_shared)) else { continue };
        let source = section.source.clone().unwrap_or_default();
        let field = mode
            .site
            .as_ref()
            .filter(|site| site.path == source)
            .and_then(|site| site.node.entry("customInstructions"));
        by_source
            .entry((source, field.map(|entry| entry.key.span)))
            .or_insert((section.tokens(), Vec::new()))
            .1
            .push((prompt.tokens(), mode));
    }

    for ((source, field), (share, modes)) in by_source {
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
        findings.add(locate(workspace, &source, field), message);
    }
}

/// A source outside the workspace is marked at the link that leads to it.
fn locate(workspace: &Workspace, source: &str, field: Option<Span>) -> Location {
    let snapshot = &workspace.snapshot;
    if snapshot.is_private(source) {
        let leads_there = |link: &&str| {
            !snapshot.is_private(path::parent(link))
                && path::is_within(snapshot.real_path(source), snapshot.real_path(link))
        };
        return Location::file(workspace, snapshot.links().map(|(link, _)| link).find(leads_there).unwrap_or(source));
    }
    let in_field = field.zip(snapshot.content(source)).map(|(span, content)| Location::new(source, content, span));
    in_field.unwrap_or_else(|| Location::file(workspace, source))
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
