//! Puts a [`Comparison`] together.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::{Diff, mark_moves};
use super::modes::{self, Pair};
use super::outcome::{Comparison, FileChange, ModeChange, ModeSummary, Permission, Rename, Status};
use super::permissions::permissions;
use super::texts::{self, Changes, Owner};
use super::{patterns, rooignore, setup};
use crate::model::modes::Mode;
use crate::prompt::{Reason, Skill, Skipped};
use crate::text::markup::{self, code};
use crate::text::path;
use crate::workspace::Workspace;

/// Compares the modes in `only`, or all of them if that is empty.
pub fn compare(before: &Workspace, after: &Workspace, only: &[String]) -> Comparison {
    let all = modes::pairs(before, after);
    let pairs: Vec<Pair> =
        all.iter().copied().filter(|pair| only.is_empty() || only.iter().any(|slug| pair.is_called(slug))).collect();
    let changes = changed_texts(before, after, &pairs, only.is_empty());
    let mut diffs: Vec<Diff> = changes.pairs.iter().map(Diff::of).collect();

    let unblocked = rooignore::unblocked(before, after);
    let mut comparison = Comparison {
        target: after.target(),
        warnings: [no_longer_loaded(before, after), unblocked.clone()].concat(),
        permissions: unblocked.into_iter().map(Permission::wider).chain(setup::permissions(before, after)).collect(),
        moves: mark_moves(&mut diffs),
        not_compared: after.snapshot.links_out().map(str::to_owned).collect(),
        ..Comparison::default()
    };
    comparison.not_compared.extend(changes.opaque.iter().cloned());
    let renamed: Vec<(&str, &str)> = pairs.iter().filter_map(|pair| pair.rename()).collect();
    // An owner is in here if any of its texts differs, even if that leaves no hunk.
    let mut hunks = BTreeMap::<Owner, String>::from_iter(changes.reordered.iter().map(|owner| (*owner, String::new())));
    for (pair, diff) in changes.pairs.iter().zip(&diffs) {
        let rename = pair.rename().filter(|(from, to)| !renamed.iter().any(|slugs| follows(from, to, *slugs)));
        comparison.renames.extend(rename.map(|(from, to)| Rename { from: from.into(), to: to.into() }));
        match pair.owner {
            Owner::Mode(_) | Owner::EveryMode => hunks.entry(pair.owner).or_default().push_str(&diff.hunks()),
            _ => add_file(&mut comparison, pair, diff.hunks()),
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
    let changed = pairs.iter().filter_map(|pair| Some((pair.old?.edit_pattern()?, pair.new?.edit_pattern()?)));
    let verdicts = patterns::judge(changed.filter(|(old, new)| old != new).collect(), after);
    for (index, &pair) in pairs.iter().enumerate() {
        let (Pair { old, new }, diff) = (pair, hunks.remove(&Owner::Mode(index)));
        let permissions = new.map(|new| permissions(old, new, after, &verdicts)).unwrap_or_default();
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
fn changed_texts<'a>(before: &'a Workspace, after: &'a Workspace, pairs: &[Pair<'a>], is_all: bool) -> Changes<'a> {
    let mut changes = Changes::default();
    for (index, pair) in pairs.iter().enumerate() {
        changes.add(Owner::Mode(index), texts::of_mode(before, pair.old), texts::of_mode(after, pair.new));
    }
    let is_asked_for = |skill: &Skill| {
        is_all || skill.modes.is_empty() || skill.modes.iter().any(|slug| pairs.iter().any(|pair| pair.is_called(slug)))
    };
    // A skill that loads on one side is read on both, so that the edit which broke it shows.
    let skills = [before, after].into_iter().flat_map(|side| &side.skills().all).filter(|skill| is_asked_for(skill));
    let skills = Vec::from_iter(skills.map(|skill| &skill.path).collect::<BTreeSet<_>>());
    let commands = |side: &'a Workspace| texts::of_files(side, side.commands().all.iter().map(|command| &command.path));
    let tools = |side: &'a Workspace| texts::of_files(side, &side.commands().tools);
    changes.add(Owner::EveryMode, texts::of_every_mode(before), texts::of_every_mode(after));
    changes.add(Owner::Skills, texts::of_skills(before, &skills), texts::of_skills(after, &skills));
    changes.add(Owner::Commands, commands(before), commands(after));
    changes.add(Owner::Tools, tools(before), tools(after));
    changes
}

/// Whether a file's new name is only that of its renamed mode.
fn follows(from: &str, to: &str, (old, new): (&str, &str)) -> bool {
    let differing = from.split('/').zip(to.split('/')).filter(|(a, b)| a != b);
    let is_slug = |(a, b): (&str, &str)| a.strip_suffix(old).is_some_and(|stem| b.strip_suffix(new) == Some(stem));
    path::folders(from).count() == path::folders(to).count() && { differing }.all(is_slug)
}

fn add_file(comparison: &mut Comparison, pair: &texts::Pair<'_>, diff: String) {
    let (status, path) = (Status::of(pair.old.as_ref(), pair.new.as_ref()), pair.latest().name.clone());
    if status == Status::Changed && pair.old.as_ref().is_some_and(|old| old.body == pair.latest().body) {
        return;
    }
    let kind = match pair.owner {
        Owner::Skills => "skill",
        Owner::Commands => "command",
        _ => "tool",
    };
    if pair.owner == Owner::Tools {
        let message = format!("the custom tool {} is {}", code(&path), status.word());
        comparison.permissions.push(Permission { widens: status != Status::Removed, message });
    }
    comparison.files.push(FileChange { kind, path, status, diff });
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
        groups: mode.groups.iter().map(|group| group.name.to_string()).collect(),
        file_regex: mode.edit_pattern().map(str::to_owned),
    }
}

/// The files that Roo refuses or skips now, and did not before.
fn no_longer_loaded(before: &Workspace, after: &Workspace) -> Vec<String> {
    let program = after.target();
    let loaded = |path: &str| before.modes().file(path).is_none_or(|file| file.loads());
    let refused = after.modes().files.iter().filter(|file| !file.loads() && loaded(&file.path));
    let refused =
        refused.map(|file| format!("{program} now refuses {}, and loads none of its modes", code(&file.path)));

    let known: BTreeSet<String> = skipped(before).into_iter().map(|skipped| skipped.path).collect();
    let lost = skipped(after).into_iter().filter(|skipped| !known.contains(&skipped.path));
    let lost = lost.map(|it| {
        format!(
            "{program} does not load {}: {}",
            code(&it.path),
            markup::sentence(&program.reword(&it.reason.to_string()))
        )
    });
    refused.chain(lost).collect()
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
    all.extend(workspace.servers().skipped.iter().filter(|_| workspace.servers().is_refused).cloned());
    all
}
