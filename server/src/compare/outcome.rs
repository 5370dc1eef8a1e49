//! The result of a comparison. This is also the JSON of `roo-ls diff`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::target::Target;
use crate::text::markup::code;
use crate::text::words::{self, count, thousands};

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// For a nested workspace, its path from the root.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub path: String,
    pub target: Target,
    /// What no longer loads, and references that no longer lead anywhere.
    pub warnings: Vec<String>,
    /// Changes to what may be done that are not one mode's.
    pub permissions: Vec<Permission>,
    /// The modes that differ.
    pub modes: Vec<ModeChange>,
    /// The change to the part of the instructions that every mode gets, as diff hunks.
    pub shared_diff: String,
    /// Skills, commands and custom tools.
    pub files: Vec<FileChange>,
    pub renames: Vec<Rename>,
    /// Text that is listed here is in no diff.
    pub moves: Vec<Move>,
    /// Other changes that are not one mode's.
    pub notes: Vec<String>,
    /// What Roo reads, and roo-ls has not.
    pub not_compared: Vec<String>,
    /// The nested workspaces that differ.
    pub workspaces: Vec<Self>,
    /// The modes that were asked about. Empty for all.
    #[serde(skip)]
    pub only: Vec<String>,
    /// The real paths of the files whose text is shown to differ.
    #[serde(skip)]
    pub shown: BTreeSet<String>,
    /// The new slug or path of each renamed mode or file.
    #[serde(skip)]
    pub new_names: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Removed,
    Changed,
}

/// One change to what may be done.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Permission {
    /// Whether something can now be done that could not, or that cannot be ruled out.
    pub widens: bool,
    pub message: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModeChange {
    pub slug: String,
    pub status: Status,
    pub renamed_from: Option<String>,
    pub before: Option<ModeSummary>,
    pub after: Option<ModeSummary>,
    pub permissions: Vec<Permission>,
    pub notes: Vec<String>,
    /// The change to the mode's fields and to the instructions that only it gets, as diff hunks.
    pub diff: String,
    /// Whether those differ, if only by text that has moved.
    #[serde(skip)]
    pub has_other_text: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModeSummary {
    /// Those of the custom instructions.
    pub tokens: usize,
    /// The tokens that the workspace's files put into the whole prompt.
    pub yours: usize,
    pub groups: Vec<String>,
    pub file_regex: Option<String>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FileChange {
    /// `skill`, `command` or `tool`.
    pub kind: &'static str,
    pub path: String,
    pub status: Status,
    pub diff: String,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Rename {
    pub from: String,
    pub to: String,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Move {
    pub from: String,
    pub to: String,
    /// Those that are not blank.
    pub lines: usize,
    pub tokens: usize,
}

impl Permission {
    pub fn wider(message: impl Into<String>) -> Self {
        Self { widens: true, message: message.into() }
    }

    pub fn no_wider(message: impl Into<String>) -> Self {
        Self { widens: false, message: message.into() }
    }

    pub fn worded(&self, message: String) -> Self {
        Self { widens: self.widens, message }
    }
}

impl Status {
    pub fn of<T>(old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Changed,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
        }
    }
}

impl Comparison {
    /// The root, and then the nested workspaces.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.workspaces)
    }

    pub fn has_change(&self) -> bool {
        let lengths =
            [self.warnings.len(), self.permissions.len(), self.modes.len(), self.files.len(), self.notes.len()];
        lengths.iter().any(|length| *length > 0) || !self.renames.is_empty()
    }

    pub fn widens(&self) -> bool {
        self.permissions.iter().any(|permission| permission.widens) || self.modes.iter().any(ModeChange::widens)
    }

    /// What widens, of all that is not one mode's.
    pub(super) fn alarms(&self) -> impl Iterator<Item = &str> {
        self.permissions.iter().filter(|it| it.widens).map(|permission| &*permission.message)
    }

    /// The modes, with those that change in the same way together. A removed one stands alone.
    pub(super) fn mode_groups(&self) -> Vec<ModeGroup<'_>> {
        let (mut groups, mut places) = (Vec::new(), BTreeMap::new());
        for mode in &self.modes {
            let removed = (mode.status == Status::Removed).then_some(&mode.slug);
            let change = (removed, mode.what(), &mode.permissions, &mode.notes, &mode.diff);
            let index = *places.entry(change).or_insert(groups.len());
            match groups.get_mut(index) {
                Some(ModeGroup { others, .. }) => others.push(mode),
                None => groups.push(ModeGroup { first: mode, others: Vec::new() }),
            }
        }
        groups
    }

    /// The other changes that are not one mode's and have no diff.
    pub(super) fn remarks(&self) -> impl Iterator<Item = String> {
        let no_wider = self.permissions.iter().filter(|it| !it.widens).map(|permission| permission.message.clone());
        let renames =
            self.renames.iter().map(|rename| format!("renamed {} to {}", code(&rename.from), code(&rename.to)));
        let moves = self.moves.iter().map(|Move { from, to, lines, tokens }| {
            let way = if from == to {
                format!("within {}", code(to))
            } else {
                format!("from {} to {}", code(from), code(to))
            };
            format!("moved {} ({}) {way}", count(*lines, "line"), count(*tokens, "token"))
        });
        no_wider.chain(self.notes.iter().cloned()).chain(renames).chain(moves)
    }

    /// The lines that a report ends with. With `is_brief`, it has left out the diffs and the remarks.
    pub(super) fn closing(&self, is_brief: bool) -> Vec<String> {
        const MAX_PLACES: usize = 20;
        let mut lines = Vec::new();
        let others: usize = self.parts().map(|part| part.remarks().count() + part.files.len()).sum();
        if is_brief && others > 0 {
            lines.push(format!("Without `--stat` it shows {} too.", count(others, "other change")));
        }
        if !self.not_compared.is_empty() {
            let places: Vec<String> = self.not_compared.iter().take(MAX_PLACES).map(|path| code(path)).collect();
            let more = if places.len() < self.not_compared.len() { " and more" } else { "" };
            lines.push(format!(
                "Not compared, since the content is not in the repository: {}{more}.",
                places.join(", ")
            ));
        }
        let modes = words::list(&self.only, "or");
        let verdict = match (self.has_change(), self.widens(), self.only.is_empty()) {
            (_, true, true) => "An agent may do more, or that cannot be ruled out.".into(),
            (_, true, false) => format!("An agent in {modes} may do more, or that cannot be ruled out."),
            (true, false, true) if is_brief => "No mode may do more.".into(),
            (true, false, true) => "Nothing else changed, and no mode may do more.".into(),
            (true, false, false) => format!("Nothing here lets {modes} do more."),
            (false, _, true) => "No mode is told or allowed anything different.".into(),
            (false, _, false) => format!("Nothing that {modes} is told or allowed is different."),
        };
        let scope = if self.not_compared.is_empty() || self.widens() { "" } else { "In the rest: " };
        lines.push(format!("{scope}{verdict}"));
        lines
    }
}

/// Modes that differ in nothing but their tokens.
pub struct ModeGroup<'a> {
    pub first: &'a ModeChange,
    others: Vec<&'a ModeChange>,
}

impl ModeGroup<'_> {
    fn all(&self) -> impl Iterator<Item = &ModeChange> {
        [self.first].into_iter().chain(self.others.iter().copied())
    }

    /// The slugs, each as `show` formats it. Modes that have no change of their own are only counted.
    pub fn title(&self, show: impl Fn(&str) -> String) -> String {
        if self.first.is_only_shared() && !self.others.is_empty() {
            return count(self.others.len() + 1, "mode");
        }
        self.all().map(|mode| show(&mode.slug)).collect::<Vec<_>>().join(", ")
    }

    /// The tokens of the instructions: those of a single mode, or else by how many they grow, as in `+12 each`.
    pub fn tokens(&self) -> String {
        if self.others.is_empty() {
            return self.first.tokens();
        }
        let each = |figure: Figure| {
            let growths = Vec::from_iter(self.all().map(|mode| mode.growth(figure)).collect::<BTreeSet<_>>());
            match growths[..] {
                [least, .., most] => format!("{} to {} each", signed(least), signed(most)),
                _ => format!("{} each", signed(growths[0])),
            }
        };
        with_yours(each(INSTRUCTIONS), self.all().any(ModeChange::differs_in_yours).then(|| each(YOURS)))
    }
}

type Figure = fn(&ModeSummary) -> usize;
const INSTRUCTIONS: Figure = |mode| mode.tokens;
const YOURS: Figure = |mode| mode.yours;

fn with_yours(instructions: String, yours: Option<String>) -> String {
    instructions + &yours.map(|yours| format!(", yours {yours}")).unwrap_or_default()
}

fn signed(number: isize) -> String {
    format!("{}{}", if number < 0 { '-' } else { '+' }, thousands(number.unsigned_abs()))
}

impl ModeChange {
    pub fn widens(&self) -> bool {
        self.permissions.iter().any(|permission| permission.widens)
    }

    /// The tokens of its instructions, as in `412 → 530 (+118)`.
    pub(super) fn tokens(&self) -> String {
        let instructions = match [&self.before, &self.after].map(|state| state.as_ref().map(INSTRUCTIONS)) {
            [Some(old), Some(new)] if old != new => {
                format!("{} → {} ({})", thousands(old), thousands(new), signed(self.growth(INSTRUCTIONS)))
            }
            [old, new] => thousands(new.or(old).unwrap_or(0)),
        };
        with_yours(instructions, self.differs_in_yours().then(|| signed(self.growth(YOURS))))
    }

    fn growth(&self, figure: Figure) -> isize {
        let [old, new] = [&self.before, &self.after].map(|state| state.as_ref().map_or(0, figure) as isize);
        new - old
    }

    /// Whether the tokens of its instructions leave out a part of the change, such as a longer role or a new skill.
    fn differs_in_yours(&self) -> bool {
        self.status == Status::Changed && self.growth(YOURS) != self.growth(INSTRUCTIONS)
    }

    /// Whether only what all modes get has changed.
    pub(super) fn is_only_shared(&self) -> bool {
        let is_same_mode = self.status == Status::Changed && self.renamed_from.is_none();
        is_same_mode && !self.has_other_text && self.permissions.is_empty() && self.notes.is_empty()
    }

    pub(super) fn what(&self) -> String {
        match self.status {
            _ if let Some(old) = &self.renamed_from => format!("renamed from `{old}`"),
            Status::Changed if !self.has_other_text && !self.permissions.is_empty() => "permissions changed".into(),
            _ if self.is_only_shared() => "shared text changed".into(),
            status => status.word().into(),
        }
    }
}
