use std::collections::BTreeSet;

use super::moves;
use crate::lint::prelude::*;
use crate::target::fields::is_valid_slug;

declare_lint! {
    /// A rules folder, a rules file or a skills folder is named after a mode that does not exist.
    ///
    /// Roo never reads it. If the mode is a global one, which a check does not see without `--home`, list its slug
    /// under `known-modes`. Nothing is reported for a slug that an invalid or misplaced modes file declares. If the
    /// workspace defines no mode at all, four or more such names are reported as one finding.
    LINT = {
        id: "unknown-mode-rules", level: Warning, run: Once(check),
        bad: "@@ .roo/rules-architekt/01-diagrams.md\nDraw it first.",
        good: "@@ .roo/rules-architect/01-diagrams.md\nDraw it first.",
    }
}

/// The maximum number of comparisons between unknown slugs and modes, made for suggestions.
const MAX_COMPARISONS: usize = 1_000_000;

/// With this many unknown slugs, the modes are probably defined elsewhere.
const MANY: usize = 4;

fn check(workspace: &Workspace, findings: &mut Findings) {
    let snapshot = &workspace.snapshot;
    // A file with a dot in its slug is a backup, or is reported by `misplaced-file`.
    let is_meant = |entry: &str, slug: &str, shape| match shape {
        layout::Shape::File => snapshot.is_file(entry) && !slug.contains('.'),
        _ => snapshot.is_folder(entry) && !snapshot.is_in_home(entry),
    };
    let named = snapshot.named_for_modes().filter(|(entry, slug, place)| is_meant(entry, slug, place.shape));
    let unknown: Vec<_> =
        named.map(|(entry, slug, _)| (entry, slug)).filter(|(_, slug)| !workspace.knows_mode(slug)).collect();

    let can_suggest = unknown.len() * workspace.modes().intended_slugs().count() <= MAX_COMPARISONS;
    let place = |(entry, slug)| {
        let meant = if can_suggest { nearest_mode(workspace, slug) } else { None };
        Some((entry, slug, meant, Location::first_file(workspace, entry)?))
    };
    let mut unknown: Vec<_> = unknown.into_iter().filter_map(place).collect();
    let is_elsewhere = |(_, slug, meant, _): &(&str, &str, Option<&str>, _)| meant.is_none() && is_valid_slug(slug);
    let slugs: BTreeSet<&str> = unknown.iter().filter(|found| is_elsewhere(found)).map(|(_, slug, ..)| *slug).collect();
    let defines_none = workspace.modes().files.iter().all(|file| file.items().is_empty());
    if slugs.len() >= MANY && defines_none {
        let all: Vec<_> = unknown.extract_if(.., |found| is_elsewhere(found)).collect();
        let message = format!(
            "the workspace defines no mode, so Roo never reads what is here for {} ({}{}); add them to .roomodes, or list global ones under `known-modes`",
            words::count(slugs.len(), "mode"),
            slugs.iter().take(20).map(|slug| format!("`{slug}`")).collect::<Vec<_>>().join(", "),
            if slugs.len() > 20 { ", …" } else { "" },
        );
        findings.add(all[0].3.clone(), message);
    }
    for (entry, slug, meant, location) in unknown {
        let hint = match meant {
            None if is_valid_slug(slug) => "; if it is a global mode, list it under `known-modes`".into(),
            None => "; a slug has only letters, digits and `-`".into(),
            meant => words::did_you_mean(meant),
        };
        let slash = if snapshot.is_folder(entry) { "/" } else { "" };
        let finding =
            findings.add(location, format!("there is no mode `{slug}`, so Roo never reads {entry}{slash}{hint}"));
        finding.fix = meant.and_then(|meant| {
            renaming(workspace, entry, &format!("{}{meant}", &entry[..entry.len() - slug.len()]), meant)
        });
    }
}

fn renaming(workspace: &Workspace, from: &str, to: &str, mode: &str) -> Option<Fix> {
    let has_rules = workspace.rules().of(Some(mode)).is_some_and(|set| !set.files.is_empty());
    match workspace.snapshot.is_folder(from) {
        true if path::name(from).starts_with("skills") => {
            Some(moves::merge(workspace, from, to, moves::skill_tokens(workspace, from)))
        }
        true => moves::into_folder(workspace, from, to, Some(mode)),
        // If it were only renamed, the file would shadow the mode's existing rules, or be shadowed by them.
        false if has_rules => moves::into_rules(workspace, from, Some(mode)),
        false => Some(moves::merge(workspace, from, to, moves::rule_tokens(workspace, from)?)),
    }
}

fn nearest_mode<'a>(workspace: &'a Workspace, slug: &str) -> Option<&'a str> {
    let slugs = || workspace.modes().intended_slugs();
    let without_suffix =
        || slugs().find(|known| slug.strip_suffix("-mode") == Some(known) || known.strip_suffix("-mode") == Some(slug));
    // `junior-dev` is not a typo of `senior-dev` if that mode has rules of its own.
    let is_likely = |known: &&str| {
        !workspace.rules().by_mode.contains_key(*known)
            || strsim::osa_distance(&words::folded(slug), &words::folded(known)) <= 1
    };
    words::nearest(slug, slugs()).filter(is_likely).or_else(without_suffix)
}

#[cfg(test)]
mod tests {
    #[test]
    fn modes_that_are_all_defined_elsewhere_are_one_cause() {
        let rules = ["docs", "qa", "sql", "web", "cdoe"].map(|slug| format!("@@ .roo/rules-{slug}/a.md\nA.\n"));
        let fixture = crate::testing::Fixture::new(&rules.concat());
        let found = fixture.findings_of(&super::LINT);
        assert!(found.len() == 2 && found[1].message.contains("4 modes (`docs`, `qa`, `sql`, `web`)"));
        assert_eq!(fixture.write(".roomodes", "customModes: [{slug: a}]").findings_of(&super::LINT).len(), 5);
    }

    #[test]
    fn a_move_hides_no_other_rules() {
        let fixture = crate::testing::Fixture::new(
            "@@ .roo/rules-debgu/a.md\nA.\n@@ .roorules-debug\nB.\n@@ .roorules-cdoe\nC.\n@@ .roo/rules-code/d.md\nD.\n",
        );
        assert_eq!(fixture.fix(&super::LINT).findings(), [""; 0]);
        assert_eq!(fixture.workspace().rules().by_mode.values().map(|set| set.files.len()).collect::<Vec<_>>(), [2, 2]);
    }

    #[test]
    fn joins_a_misspelt_folder_with_the_right_one() {
        let fixture = "
@@ .roo/rules-code/a.md
Right.
@@ .roo/rules-Code/a.md
Wrong.
^ did you mean `code`?
@@ .roo/skills-mine/x/SKILL.md
Mine.
^ list it under `known-modes`
@@ .roorules-debug.bak
Old.
";
        if cfg!(target_os = "linux") {
            assert_eq!(
                crate::testing::assert_lint(&super::LINT, fixture).fixture.read(".roo/rules-code/a-2.md"),
                "Wrong.\n"
            );
        }
    }
}
