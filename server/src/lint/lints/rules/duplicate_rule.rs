use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::lint::prelude::*;
use crate::prompt::RuleFile;
use crate::text::{js_trim, lines};

declare_lint! {
    /// The same text reaches one mode twice.
    ///
    /// Roo removes no duplicates, so the text costs its tokens twice in every request, and the copies drift apart. A
    /// typical cause is `AGENTS.md` copied or linked into `.roo/rules/`.
    LINT = {
        id: "duplicate-rule", level: Warning, run: Once(check),
        bad: "@@ AGENTS.md\nRun the tests before every commit.\n@@ .roo/rules/agents.md\nRun the tests before every commit.",
        good: "@@ AGENTS.md\nRun the tests before every commit.",
    }
}

/// A text shorter than this is a placeholder or a slogan, and repeating it costs nothing.
const SHORTEST: usize = 20;

/// A hash of a text's lines, white space around them aside. `None` for a text that is too short to matter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Digest(Option<u64>);

impl Digest {
    fn of(text: &str) -> Self {
        let (text, mut hasher) = (js_trim(text), FxHasher::default());
        lines(text)
            .map(|(_, line)| line.trim_ascii())
            .filter(|line| !line.is_empty())
            .for_each(|line| line.hash(&mut hasher));
        Self((text.len() >= SHORTEST).then(|| hasher.finish()))
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let rules = workspace.rules();
    let digest = |file: &RuleFile| *file.content.memo(Digest::of);
    let mut reported = FxHashSet::default();
    let mut report = |later: &RuleFile, earlier: &str, mode: Option<&str>| {
        if digest(later).0.is_none() || !reported.insert(later.found_at.clone()) {
            return;
        }
        let who = mode.map_or("every mode".into(), |slug| format!("mode `{slug}`"));
        let origin = if earlier == later.found_at { "this file, through a link".into() } else { earlier.to_owned() };
        findings.add(
            Location::file(workspace, &later.found_at),
            format!("{who} gets this text twice: it is also in {origin}"),
        );
    };

    let mut shared: FxHashMap<Digest, &RuleFile> = FxHashMap::default();
    for file in rules.agents.files.iter().chain(&rules.general.files) {
        match shared.entry(digest(file)) {
            Entry::Occupied(first) => report(file, &first.get().found_at, None),
            Entry::Vacant(place) => drop(place.insert(file)),
        }
    }
    for mode in &workspace.modes().all {
        let files = rules.by_mode.get(&*mode.slug).map(|set| &set.files[..]).unwrap_or_default();
        let field = mode.custom_instructions.as_deref().filter(|_| !files.is_empty() || !shared.is_empty());
        let mut own: Vec<(Digest, &str)> =
            field.map(|text| (Digest::of(text), "its `customInstructions`")).into_iter().collect();
        own.extend(files.iter().map(|file| (digest(file), file.found_at.as_str())));
        let mut seen = FxHashMap::default();
        for (index, &(key, name)) in own.iter().enumerate() {
            match (seen.get(&key), shared.get(&key)) {
                (Some(&first), _) => report(&files[index + files.len() - own.len()], first, Some(&mode.slug)),
                (None, Some(later)) => report(later, name, Some(&mode.slug)),
                (None, None) => {}
            }
            seen.entry(key).or_insert(name);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_later_file_is_marked_once() {
        let fixture = "
@@ .roomodes
customModes: [{slug: a, name: A, roleDefinition: R, customInstructions: Be kind to every author., groups: []}]
@@ .roo/rules-a/kind.md
Be kind to every author.
^ it is also in its `customInstructions`
@@ .roo/rules-code/a.md
One rule of some length.\r
Two.
@@ .roo/rules-debug/a.md
One rule of some length.
Two.
@@ .roo/rules/a.md
One rule of some length.
^ mode `code` gets this text twice: it is also in .roo/rules-code/a.md
Two.
@@ .roo/rules/x.md
TODO
@@ .roo/rules/y.md
TODO
@@ .roo/rules/empty.md
@@ .roo/rules/.gitkeep
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
