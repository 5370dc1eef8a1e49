//! Whether a mode may edit a file.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::Workspace;
use crate::model::modes::Mode;
use crate::model::rooignore::{Block, RooIgnore};
use crate::target::{IgnoreDialect, protected};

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
    /// Why the mode may not edit the file, or why that is unknown. `None` if it may.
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
    /// The `.rooignore` line that blocks `path`. Roo resolves links first, and checks only their target.
    pub fn blocked(&self, path: &str, is_folder: bool) -> Option<Block> {
        let rooignore = self.rooignore()?;
        let real = self.probe.real(path);
        rooignore.blocks(if real == path || self.kind_of(path).is_some() { &real } else { path }, is_folder)
    }

    /// The protected-files pattern that matches `path`, if any. Roo asks for approval before writing to such a file.
    pub fn protection(&self, path: &str) -> Option<String> {
        // These patterns mean the same in both dialects.
        static PROTECTED: LazyLock<RooIgnore> = LazyLock::new(|| {
            RooIgnore::of(protected::PATTERNS.into_iter().map(|pattern| (None, pattern)), IgnoreDialect::Git)
        });
        PROTECTED.blocks(path, false).map(|block| block.pattern)
    }

    /// Whether `mode` may edit each of `paths`.
    pub fn access(&self, mode: &Mode, paths: &[&str]) -> Vec<Access> {
        self.access_of_each(&[mode], paths).remove(0)
    }

    /// [`Self::access`] for several modes, with each pattern tried once.
    pub fn access_of_each(&self, modes: &[&Mode], paths: &[&str]) -> Vec<Vec<Access>> {
        let patterns = Vec::from_iter(modes.iter().filter_map(|mode| mode.edit_pattern()).collect::<BTreeSet<_>>());
        let matches = self.probe.matches(&patterns, paths);
        let blocks: Vec<_> = paths.iter().map(|path| LazyCell::new(|| self.blocked(path, false))).collect();
        let access_to = |mode: &Mode, index: usize| {
            let pattern = mode.edit_pattern().unwrap_or_default();
            match patterns.binary_search(&pattern).map_or(Some(true), |row| matches[row][index]) {
                _ if mode.group("edit").is_none() => Access::NoEditGroup,
                Some(false) => Access::Mismatch(pattern.to_owned()),
                _ if let Some(block) = &*blocks[index] => Access::Ignored(block.clone()),
                Some(true) => Access::Allowed,
                None => Access::Unknown(pattern.to_owned()),
            }
        };
        modes.iter().map(|mode| (0..paths.len()).map(|index| access_to(mode, index)).collect()).collect()
    }
}
