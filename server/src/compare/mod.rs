//! What a change to the configuration does to each mode.

mod permissions;
pub mod render;

use std::collections::BTreeSet;

use permissions::{Permission, Verdicts, permissions};
use serde::Serialize;

use crate::model::modes::Mode;
use crate::prompt::Section;
use crate::report::patch;
use crate::text::markup::code;
use crate::workspace::Workspace;

#[derive(Debug, Serialize)]
pub struct Comparison {
    /// Changes that no single mode owns, such as a modes file that no longer loads.
    pub warnings: Vec<String>,
    /// The modes that differ.
    pub modes: Vec<ModeChange>,
    /// The change to the part of the instructions that every mode gets, as diff hunks.
    #[serde(rename = "sharedDiff")]
    pub shared_diff: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Serialize)]
pub struct ModeChange {
    pub slug: String,
    pub status: Status,
    pub before: Option<ModeSummary>,
    pub after: Option<ModeSummary>,
    pub permissions: Vec<Permission>,
    /// The change to the mode's fields and to the instructions that only it gets, as diff hunks.
    pub diff: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModeSummary {
    pub tokens: usize,
    pub groups: Vec<String>,
    pub file_regex: Option<String>,
}

impl ModeChange {
    pub fn widens(&self) -> bool {
        self.permissions.iter().any(|permission| permission.widens)
    }
}

/// Compares the modes in `only`, or all of them if that is empty.
pub fn compare(before: &Workspace, after: &Workspace, only: &[String]) -> Comparison {
    let shared_diff =
        patch::hunks(&text_of(before.shared_prompt().sections()), &text_of(after.shared_prompt().sections()));
    let gone = before.modes().slugs().filter(|slug| after.modes().get(slug).is_none());
    let slugs =
        after.modes().slugs().chain(gone).filter(|slug| only.is_empty() || only.iter().any(|name| name == slug));
    let mut known = Verdicts::new();
    let change = |slug: &str| {
        let (old, new) = (before.modes().get(slug), after.modes().get(slug));
        let permissions = new.map(|new| permissions(old, new, after, &mut known)).unwrap_or_default();
        let diff = patch::hunks(&own_text(before, old), &own_text(after, new));
        let status = if old.is_none() {
            Status::Added
        } else if new.is_none() {
            Status::Removed
        } else {
            Status::Changed
        };
        let differs = !(diff.is_empty() && shared_diff.is_empty() && permissions.is_empty());
        differs.then(|| ModeChange {
            slug: slug.to_owned(),
            status,
            before: summary(before, old),
            after: summary(after, new),
            permissions,
            diff,
        })
    };
    let modes = slugs.filter_map(change).collect();
    Comparison { warnings: warnings(before, after), modes, shared_diff }
}

fn summary(workspace: &Workspace, mode: Option<&Mode>) -> Option<ModeSummary> {
    mode.map(|mode| ModeSummary {
        tokens: workspace.prompt(mode).tokens(),
        groups: mode.groups.iter().map(|group| group.name.to_string()).collect(),
        file_regex: mode.edit_pattern().map(str::to_owned),
    })
}

/// Line ends are evened out, because git may change them on checkout.
fn text_of<'a>(sections: impl IntoIterator<Item = &'a Section>) -> String {
    let text: String = sections.into_iter().flat_map(Section::parts).collect();
    if text.is_empty() { text } else { text.replace("\r\n", "\n").trim_end().to_owned() + "\n" }
}

/// What the model is told about and in one mode, without the wording that all modes have.
fn own_text(workspace: &Workspace, mode: Option<&Mode>) -> String {
    let Some(mode) = mode else { return String::new() };
    let fields = [
        ("name", Some(&mode.name)),
        ("roleDefinition", mode.role_definition.as_ref()),
        ("whenToUse", mode.when_to_use.as_ref()),
    ];
    let fields = fields.into_iter().filter_map(|(key, text)| Some(format!("{key}: {}\n\n", text?.trim_end())));
    let prompt = workspace.prompt(mode);
    let text =
        fields.collect::<String>() + &text_of(prompt.own_sections().iter().filter(|section| section.origin.is_some()));
    text.trim_end().to_owned() + "\n"
}

fn warnings(before: &Workspace, after: &Workspace) -> Vec<String> {
    let loaded = |path: &str| before.modes().file(path).is_none_or(|file| file.loads());
    let refused = after.modes().files.iter().filter(|file| !file.loads() && loaded(&file.path));
    let mut warnings: Vec<String> =
        refused.map(|file| format!("Roo now refuses {}, and loads none of its modes", code(&file.path))).collect();

    let rooignore = |workspace: &Workspace| {
        workspace
            .snapshot
            .content(crate::snapshot::layout::ROOIGNORE)
            .map(|content| content.text.clone())
            .unwrap_or_default()
    };
    let (old, new) = (rooignore(before), rooignore(after));
    let patterns = |text: &str| {
        crate::text::lines(text)
            .map(|(_, line)| line.trim_end().to_owned())
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .collect::<BTreeSet<_>>()
    };
    let (old, new) = (patterns(&old), patterns(&new));
    let unblocked = old
        .difference(&new)
        .filter(|line| !line.starts_with('!'))
        .chain(new.difference(&old).filter(|line| line.starts_with('!')));
    warnings.extend(
        unblocked.take(20).map(|line| format!("`.rooignore` no longer blocks {}", code(line.trim_start_matches('!')))),
    );
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn a_shared_rule_is_shown_once() {
        let (before, after) = (Fixture::new("@@ .roorules\nOld.\n"), Fixture::new("@@ .roorules\nNew.\n"));
        let found = compare(&before.workspace(), &after.workspace(), &[]);
        assert!(found.shared_diff.ends_with("-Old.\n+New.\n"), "{}", found.shared_diff);
        assert!(found.modes.len() == 5 && found.modes.iter().all(|mode| mode.diff.is_empty()));
    }
}
