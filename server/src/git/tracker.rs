//! Tells which files changed in a checkout, and in the repositories nested in it, between two moments.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::command::{Git, GitDirs, Result, fields};
use super::index::{
    Difference, GitPath, changed_tree, differences, index_files, removes_lines, text_of, tree_files, with_index,
};
use super::repository::Repository;
use super::scanner::{Scanner, Storage};
use crate::io::scratch::PrivateDir;
use crate::tasks::OWN_FILES;
use crate::tasks::log::Trees;
use crate::text::path;

/// The refs that keep recorded trees from `git gc` are named `refs/roo-ls/<day>/<tree>`.
const PINS: &str = "refs/roo-ls";
/// As long as git keeps a reflog entry.
const PINNED_DAYS: i64 = 90;

pub struct ChangeTracker {
    /// The checkout itself, under the empty path, and each repository that was nested in it when tracking began. One
    /// that appears later counts as plain files.
    pub(super) parts: BTreeMap<String, Part>,
    folder: PrivateDir,
}

pub(super) struct Part {
    pub scanner: Scanner,
    /// The user's repository that stores the part's trees.
    pub dirs: GitDirs,
}

/// The files at one moment, with all that another process needs to compare them later.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Baseline {
    pub trees: Trees,
    /// What git ignored in each part. It stays out of the comparison even if git stops ignoring it.
    pub(super) ignored: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Clone, Debug)]
pub struct Change {
    /// From the top of the checkout.
    pub path: String,
    pub(super) part: String,
    /// Has neither side for a nested repository that was deleted, whose files can no longer be compared.
    pub(super) difference: Difference,
}

impl Change {
    pub fn is_new_file(&self) -> bool {
        self.difference.old.is_none() && self.difference.new.is_some()
    }
}

impl ChangeTracker {
    /// The name of the temporary folders that hold a tracker's index files.
    pub const PURPOSE: &str = "index";

    /// Tracks the user's own checkout. With `earlier`, changes since that baseline can be found.
    pub fn in_place(repository: &Repository, earlier: Option<&Baseline>) -> Result<Self> {
        Self::open(repository, repository.top.path(), Storage::Exact, &[], earlier)
    }

    /// Tracks `checkout`, apart from roo-ls's own files and the workspace's paths in `skipped`.
    pub(super) fn open(
        repository: &Repository,
        checkout: &Path,
        storage: Storage,
        skipped: &[String],
        earlier: Option<&Baseline>,
    ) -> Result<Self> {
        let mut tracker =
            Self { parts: BTreeMap::new(), folder: PrivateDir::new(&repository.workspace, Self::PURPOSE)? };
        let skipped = OWN_FILES.into_iter().chain(skipped.iter().map(String::as_str));
        let skipped: Vec<String> = skipped.map(|own| path::join(&repository.prefix, own)).collect();
        let mut waiting = vec![(String::new(), repository.dirs.clone())];
        while let Some((prefix, dirs)) = waiting.pop() {
            let index = tracker.folder.path().join(tracker.parts.len().to_string());
            let git = repository.git_for(&checkout.join(&prefix), &dirs);
            let mut scanner = Scanner::new(with_index(&git, &index), storage);
            scanner.original = repository.top.join(&prefix);
            scanner.skipped.extend(skipped.iter().filter_map(|own| path::below(own, &prefix)).map(GitPath::from));
            // The index of a worktree in which an agent has run is not read.
            if earlier.is_none() || checkout == repository.top.path() {
                read_index(&mut scanner, &git)?;
            }
            if let Some(earlier) = earlier {
                scanner
                    .ignored
                    .extend(earlier.ignored.get(&prefix).into_iter().flatten().map(|at| at.clone().into_bytes()));
                for file in earlier
                    .trees
                    .get(&prefix)
                    .map(|tree| tree_files(&git, tree))
                    .transpose()?
                    .unwrap_or_default()
                    .into_keys()
                {
                    scanner.track(file);
                }
            }
            scanner.scan(&mut |folder| {
                let inner = path::join(&prefix, &text_of(folder));
                let is_part = match earlier {
                    Some(earlier) => earlier.trees.contains_key(&inner),
                    None => checkout.join(&inner).join(path::GIT).exists(),
                };
                let dirs = if is_part { repository.nested(&inner) } else { None };
                waiting.extend(dirs.clone().map(|dirs| (inner, dirs)));
                dirs.is_some()
            })?;
            tracker.parts.insert(prefix, Part { scanner, dirs });
        }
        Ok(tracker)
    }

    /// The private folder with the index files.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Whether a tracker that is opened now would look at other files.
    pub fn is_outdated(&self) -> bool {
        self.parts.values().any(|part| part.scanner.has_new_ignore_rules || !part.is_present())
    }

    /// Records the files as they are now.
    pub fn scan(&mut self) -> Result<Trees> {
        let present = self.parts.iter_mut().filter(|(_, part)| part.is_present());
        present.map(|(prefix, part)| Ok((prefix.clone(), part.scanner.scan(&mut |_| false)?))).collect()
    }

    pub fn baseline(&mut self) -> Result<Baseline> {
        let trees = self.scan()?;
        let ignored_in = |part: &Part| part.scanner.ignored.iter().map(|path| text_of(path)).collect();
        Ok(Baseline {
            trees,
            ignored: self.parts.iter().map(|(prefix, part)| (prefix.clone(), ignored_in(part))).collect(),
        })
    }

    /// The files that were written, created or deleted between two scans, committed or not.
    pub fn changes(&self, old: &Trees, new: &Trees) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (prefix, old) in old {
            let found = match self.parts.get(prefix).zip(new.get(prefix)) {
                Some((part, new)) => differences(&part.scanner.git, old, new)?,
                None => vec![Difference { path: path::GIT.into(), old: None, new: None }],
            };
            let change = |difference: Difference| Change {
                path: path::join(prefix, &text_of(&difference.path)),
                part: prefix.clone(),
                difference,
            };
            changes.extend(found.into_iter().map(change));
        }
        Ok(changes)
    }

    /// Whether `change` deletes a file, or takes away or replaces any of its lines.
    pub fn removes_lines(&self, change: &Change) -> Result<bool> {
        self.parts.get(&change.part).map_or(Ok(false), |part| removes_lines(&part.scanner.git, &change.difference))
    }

    /// Stores both sides of `changes` for [`super::undo`], as trees with the folders `old` and `new`.
    pub fn save_for_undo(&self, changes: &[Change]) -> Result<Option<Trees>> {
        let mut trees = Trees::new();
        for (prefix, part) in &self.parts {
            let mut entries = Vec::new();
            for Difference { path, old, new } in changes.iter().filter(|at| at.part == *prefix).map(|at| &at.difference)
            {
                for (folder, version) in [(b"old/", old), (b"new/", new)].into_iter().filter(|(_, side)| side.is_some())
                {
                    entries.push(Difference { path: [&folder[..], path].concat(), old: None, new: version.clone() });
                }
            }
            if !entries.is_empty() {
                trees.insert(prefix.clone(), changed_tree(&part.scanner.git, None, &entries)?);
            }
        }
        self.pin(&trees)?;
        Ok(Some(trees).filter(|trees| !trees.is_empty()))
    }

    /// Keeps `trees` from `git gc`, without touching the index or any branch.
    pub fn pin(&self, trees: &Trees) -> Result<()> {
        let today = day(jiff::Timestamp::now());
        for (part, tree) in trees.iter().filter_map(|(prefix, tree)| Some((self.parts.get(prefix)?, tree))) {
            part.refs().text(&["update-ref", &format!("{PINS}/{today}/{tree}"), tree.as_str()])?;
        }
        Ok(())
    }

    /// Lets `git gc` have the trees that were pinned long ago.
    pub fn unpin_old_trees(&self) -> Result<()> {
        let oldest =
            format!("{PINS}/{}", day(jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * PINNED_DAYS)));
        for git in self.parts.values().map(Part::refs) {
            let refs = git.text(&["for-each-ref", "--format=%(refname)", &format!("{PINS}/")])?;
            let old: String =
                refs.lines().filter(|name| *name < oldest.as_str()).map(|name| format!("delete {name}\n")).collect();
            if !old.is_empty() {
                git.run(&["update-ref", "--stdin"], old.as_bytes())?;
            }
        }
        Ok(())
    }
}

impl Part {
    fn is_present(&self) -> bool {
        self.scanner.git.folder.is_dir() && self.dirs.common.join("objects").is_dir()
    }

    /// The part's own repository. Only for commands on refs and commits, which no configuration turns into a program.
    pub fn refs(&self) -> Git {
        Git::at(&self.scanner.git.folder).with("GIT_DIR", &self.dirs.own)
    }
}

impl Repository {
    /// The git directories of the repository whose top is `path` in the user's checkout, if there is one.
    pub(super) fn nested(&self, path: &str) -> Option<GitDirs> {
        let folder = self.top.join(path);
        let (top, dirs) = Git::at(&folder).discover().ok()?;
        (top.path() == folder).then_some(dirs)
    }

    /// A git for the files in `folder` that stores objects in `dirs`, and obeys only this repository's configuration.
    pub(super) fn git_for(&self, folder: &Path, dirs: &GitDirs) -> Git {
        self.git.in_work_tree(folder).with("GIT_OBJECT_DIRECTORY", dirs.common.join("objects"))
    }
}

/// Tells `scanner` what the index of its folder tracks, and which of those files are unchanged.
fn read_index(scanner: &mut Scanner, trusted: &Git) -> Result<()> {
    let own = Git::at(&trusted.folder);
    let mut files = index_files(&own)?;
    // Comparing may run a filter, so it needs the trusted configuration. If it fails, every file is read instead.
    let index = own.discover()?.1.own.join("index");
    match trusted.with("GIT_INDEX_FILE", index).run(&["ls-files", "--modified", "-z"], b"") {
        Ok(modified) => files.extend(fields(&modified).map(|path| (path.to_vec(), None))),
        Err(_) => files.values_mut().for_each(|version| *version = None),
    }
    for (path, version) in files {
        scanner.known.extend(version.map(|version| (path.clone(), version)));
        scanner.track(path);
    }
    Ok(())
}

fn day(time: jiff::Timestamp) -> String {
    time.strftime("%Y%m%d").to_string()
}
