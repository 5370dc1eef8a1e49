//! The result of a comparison. This is also the JSON of `roo-ls diff`.

use serde::Serialize;

use crate::target::Target;
use crate::text::markup::code;
use crate::text::words::{count, thousands};

const NOTHING_ELSE: &str = "Nothing else changed, and no mode may do more.";

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub target: Target,
    /// What no longer loads, or is no longer blocked.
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Removed,
    Changed,
}

/// One change to what may be done.
#[derive(Clone, Debug, Serialize)]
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

#[derive(Debug, Serialize)]
pub struct FileChange {
    /// `skill`, `command` or `tool`.
    pub kind: &'static str,
    pub path: String,
    pub status: Status,
    pub diff: String,
}

#[derive(Debug, Serialize)]
pub struct Rename {
    pub from: String,
    pub to: String,
}

#[derive(Debug, Serialize)]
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
    pub fn has_change(&self) -> bool {
        let lengths =
            [self.warnings.len(), self.permissions.len(), self.modes.len(), self.files.len(), self.notes.len()];
        lengths.iter().any(|length| *length > 0) || !self.renames.is_empty()
    }

    pub fn widens(&self) -> bool {
        self.permissions.iter().any(|permission| permission.widens) || self.modes.iter().any(ModeChange::widens)
    }

    /// The warnings and what widens, of all that is not one mode's.
    pub(super) fn alarms(&self) -> impl Iterator<Item = &str> {
        let wider = self.permissions.iter().filter(|it| it.widens && !self.warnings.contains(&it.message));
        self.warnings.iter().chain(wider.map(|permission| &permission.message)).map(String::as_str)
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

    /// What a report without the diffs and the remarks ends with.
    pub(super) fn brief(&self) -> Vec<String> {
        let others = self.remarks().count() + self.files.len();
        let others = (others > 0).then(|| format!("Without `--stat` it shows {} too.", count(others, "other change")));
        let verdict = self.verdict().replace(NOTHING_ELSE, "No mode may do more.");
        others.into_iter().chain(Some(verdict).filter(|verdict| !verdict.is_empty())).collect()
    }

    /// The last words of a report.
    pub(super) fn verdict(&self) -> String {
        let verdict = match (self.has_change(), self.widens()) {
            (false, _) => "No mode is told or allowed anything different.",
            (true, false) => NOTHING_ELSE,
            (true, true) => "",
        };
        if self.not_compared.is_empty() {
            return verdict.into();
        }
        let places: Vec<String> = self.not_compared.iter().take(20).map(|path| code(path)).collect();
        let more = if places.len() < self.not_compared.len() { " and more" } else { "" };
        let rest = if verdict.is_empty() { String::new() } else { format!(" In the rest: {verdict}") };
        format!("Not compared, as their text is outside the repository or no text: {}{more}.{rest}", places.join(", "))
    }
}

impl ModeChange {
    pub fn widens(&self) -> bool {
        self.permissions.iter().any(|permission| permission.widens)
    }

    /// `412 → 530 (+118)`.
    pub(super) fn tokens(&self) -> String {
        match [&self.before, &self.after].map(|state| state.as_ref().map(|state| state.yours)) {
            [Some(old), Some(new)] if old != new => {
                let sign = if new > old { '+' } else { '-' };
                format!("{} → {} ({sign}{})", thousands(old), thousands(new), thousands(old.abs_diff(new)))
            }
            [old, new] => thousands(new.or(old).unwrap_or(0)),
        }
    }

    pub(super) fn what(&self) -> String {
        match self.status {
            _ if let Some(old) = &self.renamed_from => format!("renamed from `{old}`"),
            Status::Changed if !self.has_other_text && !self.permissions.is_empty() => "permissions changed".into(),
            Status::Changed if !self.has_other_text && self.notes.is_empty() => "shared text changed".into(),
            status => status.word().into(),
        }
    }
}
