//! Compares what the modes get and may do, as one program reads the two sides.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::lines::{Diff, mark_moves};
use super::modes::{self, Pair};
use super::outcome::{Comparison, FileChange, ModeChange, ModeSummary, Permission, Rename, Status};
use super::patterns::Verdicts;
use super::permissions::permissions;
use super::texts::{self, Changes, Owner, Text};
use crate::model::modes::Mode;
use crate::prompt::{Reason, Skill, Skipped};
use crate::snapshot::{Role, layout};
use crate::text::markup::{self, code};
use crate::text::path;
use crate::workspace::Workspace;

/// Compares the modes in `only`, or all of them if that is empty. `files` are the configuration files that differ.
pub fn compare(
    [before, after]: [&Workspace; 2],
    files: &BTreeSet<&str>,
    only: &[String],
    verdicts: &Verdicts<'_>,
) -> Comparison {
    let all = modes::pairs(before, after);
    let pairs: Vec<Pair> =
        all.iter().copied().filter(|pair| only.is_empty() || only.iter().any(|slug| pair.is_called(slug))).collect();
    let changes = changed_texts([before, after], &pairs, files, only);
    let mut diffs: Vec<Diff> = changes.pairs.iter().map(Diff::of).collect();
    let mut comparison = Comparison {
        warnings: no_longer_loaded(before, after),
        moves: mark_moves(&mut diffs),
        ..Comparison::default()
    };
    let mut lost = lost_rules(after, &pairs, &changes);
    comparison.permissions.extend(lost.remove(&Owner::EveryMode).unwrap_or_default());

    let renamed: Vec<(&str, &str)> = pairs.iter().filter_map(|pair| pair.rename()).collect();
    let all_renames = changes.pairs.iter().filter_map(texts::Pair::rename).chain(renamed.iter().copied());
    comparison.new_names = all_renames.map(|(from, to)| (from.to_owned(), to.to_owned())).collect();
    // An owner is in here if any of its texts differs, even if that leaves no hunk.
    let mut hunks = BTreeMap::<Owner, String>::from_iter(changes.reordered.iter().map(|owner| (*owner, String::new())));
    for (pair, diff) in changes.pairs.iter().zip(&diffs) {
        let rename = pair.rename().filter(|(from, to)| !renamed.iter().any(|slugs| follows(from, to, *slugs)));
        comparison.renames.extend(rename.map(|(from, to)| Rename { from: from.into(), to: to.into() }));
        for (side, text) in [(before, &pair.old), (after, &pair.new)] {
            comparison.shown.extend(text.iter().filter(|it| it.field_of.is_none()).map(|it| side.probe.real(&it.name)));
        }
        match pair.owner {
            Owner::Mode(index) if pairs[index].new.is_none() => _ = hunks.entry(pair.owner).or_default(),
            Owner::Mode(_) | Owner::EveryMode => hunks.entry(pair.owner).or_default().push_str(&diff.hunks()),
            Owner::Files(kind) => comparison.files.extend(file_change(kind, pair, diff.hunks())),
        }
    }
    let is_reordered = |owner| changes.reordered.binary_search(&owner).is_ok();
    comparison
        .notes
        .extend(is_reordered(Owner::EveryMode).then(|| "the rules of all modes are sent in another order".into()));
    let [old_order, new_order] = [before, after].map(|side| {
        side.modes().slugs().filter(|slug| before.modes().get(slug).and(after.modes().get(slug)).is_some())
    });
    comparison.notes.extend(old_order.ne(new_order).then(|| "the modes are listed in another order".into()));

    // A change to the list of modes shows in the mode that made it, unless that one was not asked for.
    let listing = |mode: Option<&Mode>| mode.map(Mode::listing);
    let has_other_list = !only.is_empty() && all.iter().any(|pair| listing(pair.old) != listing(pair.new));
    let has_other_shared_text = has_other_list || hunks.contains_key(&Owner::EveryMode);
    for (index, &pair) in pairs.iter().enumerate() {
        let (Pair { old, new }, diff) = (pair, hunks.remove(&Owner::Mode(index)));
        let mut permissions = new.map(|new| permissions(old, new, verdicts)).unwrap_or_default();
        permissions.extend(lost.remove(&Owner::Mode(index)).unwrap_or_default());
        let (has_other_skills, mut notes) = skills(before, after, pair);
        notes.extend(is_reordered(Owner::Mode(index)).then(|| "its rules are sent in another order".into()));
        if diff.is_some()
            || pair.rename().is_some()
            || has_other_shared_text
            || has_other_skills
            || !permissions.is_empty()
        {
            comparison.modes.push(ModeChange {
                slug: pair.slug().to_owned(),
                status: Status::of(old, new),
                renamed_from: pair.rename().map(|(old, _)| old.to_owned()),
                before: old.map(|mode| summary(before, mode)),
                after: new.map(|mode| summary(after, mode)),
                permissions,
                notes,
                has_other_text: diff.is_some(),
                diff: diff.unwrap_or_default(),
            });
        }
    }
    Comparison { shared_diff: hunks.remove(&Owner::EveryMode).unwrap_or_default(), ..comparison }
}

/// The owners come in their own order.
fn changed_texts<'a>(
    sides: [&'a Workspace; 2],
    pairs: &[Pair<'a>],
    files: &BTreeSet<&str>,
    only: &[String],
) -> Changes<'a> {
    let (mut changes, [before, after]) = (Changes::default(), sides);
    for (index, pair) in pairs.iter().enumerate() {
        changes.add(Owner::Mode(index), texts::of_mode(before, pair.old), texts::of_mode(after, pair.new));
    }
    changes.add(Owner::EveryMode, texts::of_every_mode(before), texts::of_every_mode(after));
    let is_asked_for = |slug: &str| only.is_empty() || pairs.iter().any(|pair| pair.is_called(slug));
    // The files beside a skill or a tool count too, since it may read or run them.
    for (kind, role) in [("skill", Role::Skill), ("command", Role::Command), ("tool", Role::Tool)] {
        let is_wanted = |file: &&str| {
            layout::Base::Root.matching_places(file).any(|it| it.place.role == role && it.mode.is_none_or(is_asked_for))
        };
        let [old, new] = sides.map(|side| texts::of_files(side, files.iter().copied().filter(is_wanted)));
        changes.add(Owner::Files(kind), old, new);
    }
    changes
}

/// The rule files that no longer reach a mode which is still there, unless all their lines reach it in another way.
fn lost_rules(after: &Workspace, pairs: &[Pair<'_>], changes: &Changes<'_>) -> BTreeMap<Owner, Vec<Permission>> {
    let lines_of = |texts: &[Text<'_>]| BTreeSet::from_iter(texts.iter().flat_map(Text::lines).map(str::to_owned));
    let shared = LazyCell::new(|| lines_of(&texts::of_every_mode(after)));
    let own: Vec<_> = pairs.iter().map(|pair| LazyCell::new(|| lines_of(&texts::of_mode(after, pair.new)))).collect();
    let mut lost = BTreeMap::<Owner, Vec<Permission>>::new();
    for pair in changes.pairs.iter().filter(|pair| pair.new.as_ref().is_none_or(|new| new.lines().next().is_none())) {
        let Some(old) = pair.old.as_ref().filter(|old| old.field_of.is_none() && old.name != layout::ROOIGNORE) else {
            continue;
        };
        let (modes, message) = match pair.owner {
            Owner::Mode(index) => (index..index + 1, format!("no longer gets the rule {}", code(&old.name))),
            Owner::EveryMode => {
                (0..pairs.len(), format!("the rule {} is no longer sent to every mode", code(&old.name)))
            }
            Owner::Files(_) => continue,
        };
        let misses = |index: usize| old.lines().any(|line| !shared.contains(line) && !own[index].contains(line));
        if modes.filter(|index| pairs[*index].new.is_some()).any(misses) {
            lost.entry(pair.owner).or_default().push(Permission::wider(message));
        }
    }
    lost
}

/// Whether a file's new name is only that of its renamed mode.
fn follows(from: &str, to: &str, (old, new): (&str, &str)) -> bool {
    let differing = from.split('/').zip(to.split('/')).filter(|(a, b)| a != b);
    let is_slug = |(a, b): (&str, &str)| a.strip_suffix(old).is_some_and(|stem| b.strip_suffix(new) == Some(stem));
    path::folders(from).count() == path::folders(to).count() && { differing }.all(is_slug)
}

/// `None` for a file that is only renamed.
fn file_change(kind: &'static str, pair: &texts::Pair<'_>, diff: String) -> Option<FileChange> {
    let status = Status::of(pair.old.as_ref(), pair.new.as_ref());
    let is_renamed = status == Status::Changed && pair.old.as_ref().is_some_and(|old| old.body == pair.latest().body);
    (!is_renamed).then(|| FileChange { kind, path: pair.latest().name.clone(), status, diff })
}

/// Whether a mode's list of skills differs, and what of that is not plain from a skill for all modes that came or went.
fn skills(before: &Workspace, after: &Workspace, pair: Pair<'_>) -> (bool, Vec<String>) {
    let (Some(old), Some(new)) = (pair.old, pair.new) else { return (false, Vec::new()) };
    let (old, new) = (&before.skills().offer(&old.slug).skills, &after.skills().offer(&new.slug).skills);
    let entry = |skill: &'_ Skill| (skill.name.clone(), skill.description.clone(), skill.location.clone());
    if old.iter().map(|skill| entry(skill)).eq(new.iter().map(|skill| entry(skill))) {
        return (false, Vec::new());
    }
    let notes =
        [(new, old, before, "now"), (old, new, after, "no longer")].into_iter().flat_map(|(own, other, side, word)| {
            let offered: BTreeSet<&str> = other.iter().map(|skill| &*skill.name).collect();
            let known: BTreeSet<&str> = side.skills().all.iter().map(|skill| &*skill.name).collect();
            let told = own
                .iter()
                .filter(move |it| !offered.contains(&*it.name) && (!it.modes.is_empty() || known.contains(&*it.name)));
            told.map(move |skill| format!("is {word} offered the skill `{}`", skill.name))
        });
    (true, notes.collect())
}

fn summary(workspace: &Workspace, mode: &Mode) -> ModeSummary {
    let request = workspace.request(mode);
    ModeSummary {
        tokens: request.instructions.tokens(),
        yours: request.user_tokens(),
        groups: mode.group_names().map(str::to_owned).collect(),
        file_regex: mode.edit_pattern().map(str::to_owned),
    }
}

/// The files that the program skips now, and did not before.
fn no_longer_loaded(before: &Workspace, after: &Workspace) -> Vec<String> {
    let known: BTreeSet<String> = skipped(before).into_iter().map(|skipped| skipped.path).collect();
    let lost = skipped(after).into_iter().filter(|skipped| !known.contains(&skipped.path));
    lost.map(|it| format!("Roo does not load {}: {}", code(&it.path), markup::sentence(&it.reason.to_string())))
        .collect()
}

/// What its author means to be loaded, and is not.
fn skipped(workspace: &Workspace) -> Vec<Skipped> {
    let mut all = Vec::new();
    for (slug, set) in workspace.rules().sets() {
        all.extend(
            set.skipped.iter().filter(|it| matches!(it.reason, Reason::Shadowed { .. } | Reason::BrokenLink)).cloned(),
        );
        let orphans = slug.filter(|slug| !workspace.knows_mode(slug)).zip(set.files.first());
        all.extend(orphans.map(|(slug, file)| Skipped::new(&file.found_at, Reason::NoSuchMode(slug.into()))));
    }
    let others = workspace.skills().skipped.iter().chain(&workspace.commands().skipped);
    all.extend(others.filter(|skipped| skipped.reason != Reason::Outside).cloned());
    all
}
