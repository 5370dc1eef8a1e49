//! Changes to what roo-ls itself checks and runs: its settings, the baseline and ignore comments.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::outcome::Permission;
use super::values::{Difference, List, differences, strings};
use crate::lint::baseline::{Baseline, Entry};
use crate::lint::{self, ignore_comments};
use crate::model::settings::{EVERY_MODE, Level, Requirement, Settings};
use crate::text::markup::code;
use crate::text::words::count;
use crate::workspace::Workspace;

/// The new slugs and paths of the modes and files that the change renames.
pub type NewNames = BTreeMap<String, String>;

pub fn settings(sides: [&Workspace; 2], new_names: &NewNames) -> Vec<Permission> {
    let (before, after) = (&renamed(sides[0].settings(), new_names), sides[1].settings());
    let [old, new] = [before, after].map(|settings| serde_json::to_value(settings).unwrap_or_default());
    let judge = |difference: Difference<'_>| {
        let subject = format!("the setting {}", difference.name());
        match difference.keys[..] {
            ["lints", lint] => level(lint, [before, after]),
            ["exclude" | "known-modes" | "experts"] | ["per-file-ignores", _] => {
                difference.list(&subject, List::Allows, |_| false)
            }
            ["token-budget" | "max-embedded-lines"] => {
                difference.setting(difference.new.as_u64() > difference.old.as_u64())
            }
            ["token-budgets", slug] => difference.setting(after.budget_of(slug) > before.budget_of(slug)),
            ["recursive"] => difference.setting(!after.recursive),
            ["require", slug, "groups"] => {
                let limits = [slug, EVERY_MODE].map(|key| &new["require"][key]["groups"]);
                let holds = |limit: &&Value| limit.is_array() && strings(limit).is_subset(&strings(difference.old));
                difference.setting(difference.old.is_array() && !limits.iter().any(holds))
            }
            ["require", _, key] => {
                difference.list(&subject, List::Forbids, |it| strings(&new["require"][EVERY_MODE][key]).contains(it))
            }
            _ => difference.setting(true),
        }
    };
    differences(&old, &new).into_iter().flat_map(judge).collect()
}

/// The settings as they would be after nothing but the renames.
fn renamed(settings: &Settings, new_names: &NewNames) -> Settings {
    let name = |old: &String| new_names.get(old).unwrap_or(old).clone();
    let requirement = |old: &Requirement| Requirement { gets: old.gets.iter().map(name).collect(), ..old.clone() };
    Settings {
        require: settings.require.iter().map(|(slug, old)| (name(slug), requirement(old))).collect(),
        token_budgets: settings.token_budgets.iter().map(|(slug, budget)| (name(slug), *budget)).collect(),
        experts: settings.experts.iter().map(name).collect(),
        ..settings.clone()
    }
}

fn level(id: &str, sides: [&Settings; 2]) -> Vec<Permission> {
    let default = lint::find(id).map_or(Level::Error, |lint| lint.level);
    // A level that the settings name also applies to the lint's harmless findings, which are otherwise infos.
    let [old, new] =
        sides.map(|settings| settings.lints.get(id).map_or((default, false), |level| (*level, *level > Level::Info)));
    let shown = |settings: &Settings| match settings.lints.get(id) {
        Some(level) => code(level.name()),
        None => format!("its default ({})", code(default.name())),
    };
    let message = format!("the lint {} goes from {} to {}", code(id), shown(sides[0]), shown(sides[1]));
    vec![Permission { widens: new < old, message }]
}

pub fn baseline(sides: [&Workspace; 2], new_names: &NewNames) -> Vec<Permission> {
    let [old, new] = sides.map(Baseline::of);
    let moved = |entry: &Entry| entry.at(new_names.get(&entry.path).unwrap_or(&entry.path));
    let old = Baseline { entries: old.entries.iter().map(moved).collect(), fault: None };
    let mut gained = BTreeMap::<(&str, &str), usize>::new();
    for (entry, covering) in new.entries.iter().zip(old.assign(&new.entries)) {
        if covering.is_none_or(|old| entry.covers_more_than(old)) {
            *gained.entry((&entry.path, &entry.code)).or_default() += 1;
        }
    }
    let describe = |((file, lint), number)| {
        Permission::wider(format!(
            "the baseline now hides {} of {} in {}",
            count(number, "more finding"),
            code(lint),
            code(file)
        ))
    };
    let lost = old.entries.len().saturating_sub(new.entries.len());
    let lost = (lost > 0).then(|| Permission::no_wider(format!("the baseline hides {}", count(lost, "fewer finding"))));
    gained.into_iter().map(describe).chain(lost).collect()
}

/// An ignore comment lowers a lint just as a setting does.
pub fn new_ignore_comments([before, after]: [&Workspace; 2]) -> Vec<Permission> {
    let known: BTreeSet<_> = before.documents().iter().flat_map(|it| ignore_comments(&it.content)).collect();
    let mut messages = BTreeSet::new();
    for document in after.documents() {
        for (lint, _) in ignore_comments(&document.content).iter().filter(|comment| !known.contains(comment)) {
            messages.insert(format!("a comment in {} now silences {}", code(&document.path), code(lint)));
        }
    }
    messages.into_iter().map(Permission::wider).collect()
}
