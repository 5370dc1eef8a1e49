//! Puts a [`Comparison`] together from every way in which a program may read the two sides.

use std::collections::{BTreeMap, BTreeSet};

use super::outcome::{Comparison, Permission};
use super::side::{File, Side, by_program, differing};
use super::{files, modes, patterns, references, view};
use crate::snapshot::layout;
use crate::text::markup::code;
use crate::text::path;
use crate::workspace::Workspace;

/// Compares the modes in `only`, or all of them if that is empty. `nested` has the workspaces further down.
pub fn compare(root: &[Side; 2], nested: &BTreeMap<String, [Side; 2]>, only: &[String]) -> Comparison {
    let mut comparison = compare_workspace(root, only);
    for (folder, sides) in nested {
        if sides[1].paths.is_empty() {
            comparison.notes.push(format!("the workspace {} is removed", code(folder)));
            continue;
        }
        let found = Comparison { path: folder.clone(), ..compare_workspace(sides, only) };
        comparison.not_compared.extend(found.not_compared.iter().map(|file| path::join(folder, file)));
        if found.has_change() {
            // With this entry, the root alone gives the verdict.
            let kind = if found.widens() { "widen" } else { "do not widen" };
            let message = format!("the workspace {} has changes that {kind}", code(folder));
            comparison.permissions.push(Permission { widens: found.widens(), message });
            comparison.workspaces.push(found);
        }
    }
    comparison
}

fn compare_workspace(sides: &[Side; 2], only: &[String]) -> Comparison {
    let after = &sides[1];
    let mut comparison =
        Comparison { target: after.workspace().target(), only: only.to_vec(), ..Comparison::default() };
    let views = views(sides);
    let pairs = views.iter().flat_map(|([before, after], _)| modes::pairs(before, after));
    let patterns = pairs.filter_map(|pair| Some((pair.old?.edit_pattern()?, pair.new?.edit_pattern()?)));
    let verdicts = patterns::judge(patterns.filter(|(old, new)| old != new).collect(), after);
    let (files, mut seen) = (differing(sides), BTreeSet::new());
    for (workspaces, label) in views {
        let found = view::compare(workspaces, &files, only, &verdicts);
        merge(&mut comparison, found, |slug, message| {
            let is_new = seen.insert((slug.to_owned(), message.to_owned()));
            is_new.then(|| format!("{}{label}", workspaces[1].target().reword(message)))
        });
    }
    files::account(sides, &files, &mut comparison);
    comparison.warnings.extend(references::broken(sides));
    let unavailable = after.files.iter().filter(|(_, file)| matches!(file, File::Unavailable(_)));
    comparison.not_compared = unavailable.map(|(path, _)| path.clone()).collect();
    comparison
}

/// Both sides for each program, with and without `.roo/modes`. The label is for what only that view shows.
fn views(sides: &[Side; 2]) -> Vec<([&Workspace; 2], String)> {
    let mut views = Vec::new();
    for [old, new] in by_program(sides) {
        let program = new.target();
        views.push(([old, new], if views.is_empty() { String::new() } else { format!(" (for {program})") }));
        if old.released().or(new.released()).is_some() {
            let label = format!(" (for {program}, which reads `{}` alone)", layout::ROOMODES);
            views.push(([old, new].map(|side| side.released().unwrap_or(side)), label));
        }
    }
    views
}

/// Adds what `found` has and `all` lacks. `admit` gets a mode's slug and a message, and words it if it is new.
fn merge(all: &mut Comparison, found: Comparison, mut admit: impl FnMut(&str, &str) -> Option<String>) {
    all.permissions.extend(found.permissions.iter().filter_map(|it| Some(it.worded(admit("", &it.message)?))));
    all.notes.extend(found.notes.iter().filter_map(|note| admit("", note)));
    all.warnings.extend(found.warnings.iter().filter_map(|warning| admit("", warning)));
    add_hunks(&mut all.shared_diff, &found.shared_diff);
    let known: BTreeMap<String, usize> = all.modes.iter().map(|mode| mode.slug.clone()).zip(0..).collect();
    for mut mode in found.modes {
        let permissions = mode.permissions.iter().filter_map(|it| Some(it.worded(admit(&mode.slug, &it.message)?)));
        mode.permissions = permissions.collect();
        mode.notes = mode.notes.iter().filter_map(|note| admit(&mode.slug, note)).collect();
        match known.get(&mode.slug).map(|index| &mut all.modes[*index]) {
            Some(earlier) => {
                earlier.permissions.append(&mut mode.permissions);
                earlier.notes.append(&mut mode.notes);
                earlier.has_other_text |= mode.has_other_text;
                add_hunks(&mut earlier.diff, &mode.diff);
            }
            None => all.modes.push(mode),
        }
    }
    add_missing(&mut all.files, found.files);
    add_missing(&mut all.renames, found.renames);
    add_missing(&mut all.moves, found.moves);
    all.shown.extend(found.shown);
    all.new_names.extend(found.new_names);
}

fn add_missing<T: Ord>(all: &mut Vec<T>, mut found: Vec<T>) {
    let known: BTreeSet<&T> = all.iter().collect();
    found.retain(|item| !known.contains(item));
    all.append(&mut found);
}

fn add_hunks(all: &mut String, found: &str) {
    let [mut hunks, found] = [&**all, found].map(|text| {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        lines.chunk_by(|_, next| !next.starts_with("@@")).map(<[&str]>::concat).collect::<Vec<String>>()
    });
    add_missing(&mut hunks, found);
    *all = hunks.concat();
}
