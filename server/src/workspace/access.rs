//! Whether a mode may edit a file.

use std::sync::LazyLock;

use super::Workspace;
use crate::model::modes::Mode;
use crate::model::rooignore::{Block, RooIgnore};
use crate::target::protected;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Access {
    Allowed,
    NoEditGroup,
    /// The path does not match this `fileRegex`.
    Mismatch(String),
    Ignored(Block),
    /// Matching this `fileRegex` took too long.
    Unknown(String),
}

impl Access {
    /// Why the mode may not edit, or may not be able to; `None` if it may.
    pub fn obstacle(&self) -> Option<String> {
        Some(match self {
            Self::Allowed => return None,
            Self::NoEditGroup => "it has no `edit` group".into(),
            Self::Mismatch(pattern) => format!("its fileRegex `{pattern}` does not match"),
            Self::Ignored(block) => format!("blocked by {}", block.describe()),
            Self::Unknown(pattern) => format!("cannot tell: its fileRegex `{pattern}` takes too long to match"),
        })
    }
}

impl Workspace {
    /// The line of `.rooignore` that keeps Roo from `path`. Roo resolves links first, and asks about the target alone.
    pub fn blocked(&self, path: &str, is_folder: bool) -> Option<Block> {
        let rooignore = self.rooignore()?;
        let real = self.probe.real(path);
        rooignore.blocks(if real == path || self.kind_of(path).is_some() { &real } else { path }, is_folder)
    }

    /// The pattern for which Roo asks for approval before any mode writes to `path`.
    pub fn protection(&self, path: &str) -> Option<String> {
        static PROTECTED: LazyLock<RooIgnore> =
            LazyLock::new(|| RooIgnore::of(protected::PATTERNS.into_iter().map(|pattern| (None, pattern))));
        PROTECTED.blocks(path, false).map(|block| block.pattern)
    }

    /// Whether `mode` may edit each of `paths`.
    pub fn access(&self, mode: &Mode, paths: &[&str]) -> Vec<Access> {
        if mode.group("edit").is_none() {
            return vec![Access::NoEditGroup; paths.len()];
        }
        let pattern = mode.edit_pattern();
        let matches = pattern.map_or_else(|| vec![Some(true); paths.len()], |p| self.probe.matches(p, paths));
        let pattern = || pattern.unwrap_or_default().to_owned();
        let judge = |(path, is_match): (&&str, Option<bool>)| match is_match {
            Some(false) => Access::Mismatch(pattern()),
            _ if let Some(block) = self.blocked(path, false) => Access::Ignored(block),
            Some(true) => Access::Allowed,
            None => Access::Unknown(pattern()),
        };
        paths.iter().zip(matches).map(judge).collect()
    }
}
