//! Notes the files of a workspace before an agent works, to tell what it changed and how to get each file back.

use super::command::Git;
use super::index::{Index, differences};
use crate::io::scratch::PrivateDir;
use crate::io::{Result, Root};
use crate::tasks::{FOLDER, OWN_FILES};
use crate::text::path;

pub struct Ledger {
    /// The workspace and each submodule in it, with its path.
    parts: Vec<(String, Index)>,
    /// Holds their indexes.
    pub folder: PrivateDir,
}

/// The files at one moment: a tree for each part. git keeps such a tree for two weeks.
pub struct Mark(Vec<String>);

#[derive(Clone, Debug)]
pub struct Change {
    pub path: String,
    /// The submodule that it is in, or the empty path, and the tree there that has the old file. `None` for a new file.
    pub source: Option<(String, String)>,
}

impl Ledger {
    pub const PURPOSE: &str = "index";

    /// `None` if git does not look after the workspace.
    pub fn open(root: &Root) -> Result<Option<Self>> {
        let git = Git::at(root);
        let Ok(prefix) = git.text(&["rev-parse", "--show-prefix"]) else { return Ok(None) };
        if !prefix.is_empty() && git.succeeds(&["check-ignore", "--quiet", "."]) {
            return Ok(None);
        }
        let folder = PrivateDir::new(root, Self::PURPOSE)?;
        let (mut parts, mut waiting) = (Vec::new(), vec![(String::new(), git)]);
        while let Some((at, git)) = waiting.pop() {
            waiting.extend(git.submodules().into_iter().map(|(inner, git)| (path::join(&at, &inner), git)));
            parts.push((at, Index::copy(&git, &folder.path().join(parts.len().to_string()))?));
        }
        Ok(Some(Self { parts, folder }))
    }

    pub fn mark(&self) -> Result<Mark> {
        let own: Vec<String> =
            OWN_FILES.map(String::from).into_iter().chain([format!("{FOLDER}/.roo-ls-*.tmp")]).collect();
        self.parts.iter().map(|(_, index)| index.tree(&own)).collect::<Result<_>>().map(Mark)
    }

    /// The files that were written, created or deleted since `mark`, committed or not.
    pub fn since(&self, mark: &Mark) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (((at, index), old), new) in self.parts.iter().zip(&mark.0).zip(self.mark()?.0) {
            let files = differences(&index.git, old, &new)?.into_iter().filter(|found| !found.is_submodule());
            changes.extend(files.map(|found| Change {
                path: path::join(at, &found.path),
                source: found.old.map(|_| (at.clone(), old.clone())),
            }));
        }
        Ok(changes)
    }
}
