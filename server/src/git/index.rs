//! Reads, compares and builds trees. All of it goes through private index files, so the user's index stays as it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::command::{Git, Result, fields, nul_terminated, parse_id};
use crate::io::Context;
use crate::tasks::log::ObjectId;

/// A path from the top of a checkout as git has it: with `/`, and not necessarily UTF-8.
pub type GitPath = Vec<u8>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    File,
    Executable,
    Link,
    Submodule,
}

/// A file as a tree has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub mode: Mode,
    pub id: ObjectId,
}

/// How one file differs between two trees. A side is `None` where there is no file.
#[derive(Clone, Debug)]
pub struct Difference {
    pub path: GitPath,
    pub old: Option<Version>,
    pub new: Option<Version>,
}

impl Mode {
    fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
            Self::Submodule => "160000",
        }
    }
}

impl Version {
    /// `None` for the zeros with which git marks a missing file.
    fn parse(mode: &str, id: &str) -> Option<Self> {
        let modes = [Mode::File, Mode::Executable, Mode::Link, Mode::Submodule];
        Some(Self { mode: modes.into_iter().find(|known| known.octal() == mode)?, id: parse_id(id.as_bytes()).ok()? })
    }
}

impl Difference {
    pub fn is_submodule(&self) -> bool {
        self.old.iter().chain(&self.new).any(|version| version.mode == Mode::Submodule)
    }

    pub fn reversed(self) -> Self {
        Self { path: self.path, old: self.new, new: self.old }
    }
}

pub fn text_of(path: &[u8]) -> String {
    String::from_utf8_lossy(path).into_owned()
}

/// The system's path for `path` below `top`.
pub fn on_disk(top: &Path, path: &[u8]) -> PathBuf {
    #[cfg(unix)]
    let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path);
    #[cfg(not(unix))]
    let path = text_of(path).replace('/', std::path::MAIN_SEPARATOR_STR);
    top.join(path)
}

/// The files that differ between two trees or commits.
pub fn differences(git: &Git, old: &ObjectId, new: &ObjectId) -> Result<Vec<Difference>> {
    if old == new {
        return Ok(Vec::new());
    }
    let arguments = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old.as_str(), new.as_str()];
    let output = git.run(&arguments, b"")?;
    let parse = |pair: &[&[u8]]| {
        let about = text_of(pair[0]);
        let [old_mode, new_mode, old, new, _] = about.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Difference {
            path: pair[1].into(),
            old: Version::parse(old_mode, old),
            new: Version::parse(new_mode, new),
        })
    };
    Ok(fields(&output).collect::<Vec<_>>().chunks_exact(2).filter_map(parse).collect())
}

/// Whether `change` deletes a file, or takes away or replaces any of its lines.
pub fn removes_lines(git: &Git, change: &Difference) -> Result<bool> {
    let Some(old) = change.old.as_ref().filter(|_| !change.is_submodule()) else { return Ok(false) };
    let Some(new) = &change.new else { return Ok(true) };
    let read =
        |version: &Version| git.run(&["cat-file", "blob", version.id.as_str()], b"").map(|bytes| text_of(&bytes));
    let (old, new) = (read(old)?, read(new)?);
    // No line is gone if the old lines all occur among the new ones, in their order.
    let mut new_lines = new.lines();
    Ok(!old.lines().filter(|line| !line.trim().is_empty()).all(|line| new_lines.any(|other| other == line)))
}

/// The files of a tree or commit.
pub fn tree_files(git: &Git, tree: &ObjectId) -> Result<BTreeMap<GitPath, Version>> {
    let output = git.run(&["ls-tree", "-r", "-z", "--full-tree", tree.as_str()], b"")?;
    Ok(rows(&output).filter_map(|(words, path)| Some((path, Version::parse(words.first()?, words.get(2)?)?))).collect())
}

/// The files of git's index. `None` stands for one whose entry says nothing about the disk: it is unmerged, or git is
/// set to overlook it.
pub fn index_files(git: &Git) -> Result<BTreeMap<GitPath, Option<Version>>> {
    let output = git.run(&["ls-files", "--stage", "-v", "-z"], b"")?;
    let version = |words: &[&str]| match words {
        ["H", mode, id, "0"] => Version::parse(mode, id),
        _ => None,
    };
    Ok(rows(&output).map(|(words, path)| (path, version(&words))).collect())
}

/// Splits rows of the form `word word…<tab>path`.
fn rows(output: &[u8]) -> impl Iterator<Item = (Vec<&str>, GitPath)> {
    fields(output).filter_map(|row| {
        let tab = row.iter().position(|byte| *byte == b'\t')?;
        Some((str::from_utf8(&row[..tab]).ok()?.split(' ').collect(), row[tab + 1..].to_vec()))
    })
}

/// Gives each path in git's index the new side of its difference.
pub fn update_index(git: &Git, changes: &[Difference]) -> Result<()> {
    let line = |change: &Difference| {
        // The mode 0 removes a path. git wants some id beside it all the same.
        let mode = change.new.as_ref().map_or("0", |new| new.mode.octal());
        let id = &change.new.as_ref().or(change.old.as_ref())?.id;
        Some([format!("{mode} {id}\t").as_bytes(), &change.path].concat())
    };
    if !changes.is_empty() {
        git.run(&["update-index", "-z", "--index-info"], &nul_terminated(changes.iter().filter_map(line)))?;
    }
    Ok(())
}

/// `git` with an index of its own in `file`.
pub fn with_index(git: &Git, file: &Path) -> Git {
    let settings = ["core.sparseCheckout=false", "index.sparse=false", "core.untrackedCache=false"];
    git.with("GIT_INDEX_FILE", file).with_settings(&settings)
}

/// Calls `work` with a git whose index is empty and is thrown away afterwards.
pub fn with_empty_index<T>(git: &Git, work: impl FnOnce(&Git) -> Result<T>) -> Result<T> {
    let folder = tempfile::TempDir::with_prefix("roo-ls-").cannot("create", "a temporary folder")?;
    work(&with_index(git, &folder.path().join("index")))
}

/// The tree of `base`, or the empty tree, with the new side of each of `changes`.
pub fn changed_tree(git: &Git, base: Option<&ObjectId>, changes: &[Difference]) -> Result<ObjectId> {
    with_empty_index(git, |git| {
        if let Some(base) = base {
            git.text(&["read-tree", base.as_str()])?;
        }
        update_index(git, changes)?;
        git.id(&["write-tree"])
    })
}

/// Those of `paths` that git passes through a filter, as Git LFS and git-crypt make it do.
pub fn filtered_paths(git: &Git, paths: &[&GitPath]) -> Result<Vec<GitPath>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let output = git.run(&["check-attr", "-z", "--stdin", "filter"], &nul_terminated(paths))?;
    let answers: Vec<&[u8]> = fields(&output).collect();
    let filtered = answers.chunks_exact(3).filter(|answer| ![&b"unspecified"[..], b"unset"].contains(&answer[2]));
    Ok(filtered.map(|answer| answer[0].to_vec()).collect())
}

/// The bytes that a checkout of `version` at `path` would have.
pub fn checked_out_bytes(git: &Git, path: &[u8], version: &Version) -> Result<Vec<u8>> {
    if version.mode == Mode::Link {
        return git.run(&["cat-file", "blob", version.id.as_str()], b"");
    }
    git.run(&["cat-file", "--filters", &format!("--path={}", text_of(path)), version.id.as_str()], b"")
}
