//! Turns a folder's files into a tree through an index of its own, so that the user's stays as it is.

use std::fs::{self, File};
use std::path::Path;

use super::command::Git;
use crate::io::{Context, Error, Result};

pub struct Index {
    /// With this index in force.
    pub git: Git,
    is_sparse: bool,
}

/// A file in a tree: its mode and its object.
pub type Version = (String, String);

/// How one file differs between two trees.
#[derive(Clone, Debug)]
pub struct Difference {
    pub path: String,
    /// The path as git has it, which need not be UTF-8.
    name: Vec<u8>,
    /// `None` where there is no file.
    pub old: Option<Version>,
    pub new: Option<Version>,
}

impl Index {
    /// An index at `file` that starts as a copy of the real one, whose record of the files spares reading them.
    pub fn copy(git: &Git, file: &Path) -> Result<Self> {
        let real = git.own_file("index")?;
        if let Ok(time) = fs::metadata(&real).and_then(|found| found.modified()) {
            // git trusts the record of a file only if the index is younger than that file.
            let copied = fs::copy(&real, file).and_then(|_| File::options().write(true).open(file)?.set_modified(time));
            copied.cannot("write", file.display())?;
        }
        Ok(Self::at(git, file))
    }

    pub fn at(git: &Git, file: &Path) -> Self {
        let is_sparse = git.text(&["config", "--bool", "core.sparseCheckout"]).is_ok_and(|value| value == "true");
        Self { git: git.with("GIT_INDEX_FILE", file), is_sparse }
    }

    /// The tree of all files that git does not ignore, as they are now. Those at `left_out` stay as they were.
    pub fn tree(&self, left_out: &[String]) -> Result<String> {
        let excluded: Vec<String> = left_out.iter().map(|path| format!(":(exclude){path}")).collect();
        let mut arguments = vec!["add", "--all", "--ignore-errors"];
        arguments.extend(self.is_sparse.then_some("--sparse"));
        arguments.extend(["--", "."].into_iter().chain(excluded.iter().map(String::as_str)));
        let output = self.git.output(&arguments, b"")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        // git ends with 1 for a file that it may not read, an empty repository, or an excluded file that is ignored.
        if !matches!(output.status.code(), Some(0 | 1)) || complaint.contains("failed to insert") {
            return Err(Error::Refused(format!(
                "git: {}",
                complaint.lines().next().unwrap_or("it cannot store the files")
            )));
        }
        self.git.text(&["write-tree"])
    }
}

/// The files below the folder of `git` that differ between two trees, with paths from there.
pub fn differences(git: &Git, old: &str, new: &str) -> Result<Vec<Difference>> {
    if old == new {
        return Ok(Vec::new());
    }
    let listing =
        git.feed(&["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", "--relative", old, new], b"")?;
    let fields: Vec<&[u8]> = listing.split(|byte| *byte == 0).collect();
    Ok(fields.chunks_exact(2).filter_map(|pair| Difference::parse(pair[0], pair[1])).collect())
}

/// `tree` with the new side of each of `changes`. `file` serves as the index.
pub fn changed_tree(git: &Git, file: &Path, tree: &str, changes: &[Difference]) -> Result<String> {
    if changes.is_empty() {
        return Ok(tree.to_owned());
    }
    let line = |change: &Difference| {
        let about =
            change.new.as_ref().map_or_else(|| format!("0 {tree}\t"), |(mode, object)| format!("{mode} {object}\t"));
        [about.as_bytes(), &change.name, b"\0"].concat()
    };
    let git = git.with("GIT_INDEX_FILE", file);
    git.text(&["read-tree", tree])?;
    git.feed(&["update-index", "-z", "--index-info"], &changes.iter().flat_map(line).collect::<Vec<u8>>())?;
    git.text(&["write-tree"])
}

impl Difference {
    fn parse(about: &[u8], path: &[u8]) -> Option<Self> {
        let about: Vec<&str> = str::from_utf8(about).ok()?.trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old, new, _] = about[..] else { return None };
        let side = |mode: &str, object: &str| (mode != "000000").then(|| (mode.to_owned(), object.to_owned()));
        Some(Self {
            path: String::from_utf8_lossy(path).into(),
            name: path.into(),
            old: side(old_mode, old),
            new: side(new_mode, new),
        })
    }

    pub fn is_submodule(&self) -> bool {
        self.old.iter().chain(&self.new).any(|(mode, _)| mode == "160000")
    }
}
