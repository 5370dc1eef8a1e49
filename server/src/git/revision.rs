//! Private copies of the configuration, as a commit or the working tree has it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::command::{Git, fields, run};
use super::copy::copy_file;
use super::index::{self, Difference, GitPath, Mode, Version, on_disk, text_of};
use crate::io::scratch::PrivateDir;
use crate::io::{Context, Error, Result, Root};
use crate::tasks::log::ObjectId;
use crate::text::path;

/// Returns a test for whether git ignores a file.
pub fn ignored_files(root: &Root) -> Result<impl Fn(&str) -> bool + use<>> {
    let arguments = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let listed = Git::at(root.path()).run(&arguments, b"")?;
    let ignored: BTreeSet<String> = fields(&listed).map(|file| path::normalize(&text_of(file))).collect();
    Ok(move |file: &str| path::with_folders(file).any(|at| ignored.contains(at)))
}

/// The id of the commit that `revision` names.
pub fn commit(root: &Root, revision: &str) -> Result<ObjectId> {
    let id = if revision.starts_with('-') {
        None
    } else {
        Git::at(root.path()).resolve(&format!("{revision}^{{commit}}"))?
    };
    id.ok_or_else(|| Error::Refused(format!("git knows no revision `{revision}`; in a shallow clone, fetch it first")))
}

/// The commit at which two branches parted.
pub fn merge_base(root: &Root, one: &ObjectId, other: &ObjectId) -> Result<ObjectId> {
    let git_dir = Git::at(root.path()).discover()?.1.own;
    let id = run(root, &["--git-dir", &git_dir.to_string_lossy(), "merge-base", one.as_str(), other.as_str()]);
    let id = id.map_err(|_| {
        Error::Refused("git finds no commit that the two branches share; in a shallow clone, fetch more of them".into())
    })?;
    commit(root, text_of(&id).trim())
}

/// A temporary folder that stands for the top of the repository. It holds only the files that were asked for, and none
/// that git ignores, since those are one person's own.
pub struct Checkout {
    pub top: Root,
    /// The workspace's path from the top.
    pub prefix: String,
    /// Every file of the revision, whether or not it was copied.
    pub paths: BTreeSet<String>,
    /// What was asked for and is not in the repository: a link out of it, with its target, or a submodule that is not
    /// checked out, with its commit.
    pub unavailable: BTreeMap<String, String>,
    waiting: Vec<Entry>,
    /// The top of the user's checkout.
    source: Root,
    _folder: PrivateDir,
}

struct Entry {
    /// The path from the top.
    path: String,
    /// The folder of the submodule that holds it, which is empty for the main repository, and its path in there.
    repository: String,
    name: GitPath,
    /// The commit of that repository. `None` for its working tree.
    commit: Option<ObjectId>,
    /// `None` for a file that is taken from the disk.
    stored: Option<Version>,
}

/// Starts an empty copy of `commit`, or of the working tree for `None`.
pub fn check_out(root: &Root, commit: Option<&ObjectId>) -> Result<Checkout> {
    let source = Git::at(root.path()).discover()?.0;
    let folder = PrivateDir::named("roo-ls-").cannot("create", "a temporary folder")?;
    // Ignore files apply only inside a repository.
    fs::create_dir(folder.path().join(path::GIT)).cannot("fill", "a temporary folder")?;
    let waiting = list(&source, "", commit)?;
    Ok(Checkout {
        top: Root::at(folder.path())?,
        prefix: source.key(root.path()),
        paths: waiting.iter().map(|entry| entry.path.clone()).collect(),
        unavailable: BTreeMap::new(),
        waiting,
        source,
        _folder: folder,
    })
}

impl Checkout {
    /// Copies `files`, everything at or below `trees`, and all that their links lead to. Returns whether any was new.
    pub fn fetch(&mut self, files: &BTreeSet<String>, mut trees: BTreeSet<String>) -> Result<bool> {
        if trees.is_empty() && !files.iter().flat_map(|at| path::with_folders(at)).any(|at| self.paths.contains(at)) {
            return Ok(false);
        }
        let count = self.waiting.len();
        loop {
            // A link or a submodule on the way to a path is needed to reach it.
            let on_the_way: BTreeSet<&str> = files.iter().chain(&trees).flat_map(|at| path::with_folders(at)).collect();
            let is_needed = |entry: &mut Entry| {
                on_the_way.contains(&*entry.path)
                    || [""].into_iter().chain(path::folders(&entry.path)).any(|at| trees.contains(at))
            };
            let needed: Vec<Entry> = self.waiting.extract_if(.., is_needed).collect();
            if needed.is_empty() {
                return Ok(self.waiting.len() < count);
            }
            for entries in needed.chunk_by(|a, b| a.repository == b.repository) {
                self.copy(entries)?;
            }
            for entry in &needed {
                trees.extend(self.follow(&entry.path)?);
            }
        }
    }

    /// Copies files of one repository. A stored file is written as a checkout would write it, through the filters that
    /// the user has set up. If the working tree has that version already, its file is used, so a clean tree has no diff.
    fn copy(&mut self, entries: &[Entry]) -> Result<()> {
        let folder = &entries[0].repository;
        let (from, to) = (self.source.join(folder), self.top.writable(folder)?);
        let (mut git, mut from_git) = (Git::at(&from), Vec::new());
        if let Some(commit) = &entries[0].commit {
            git = git.with("GIT_ATTR_SOURCE", commit.as_str());
        }
        let current = self.hash_working_files(&git, entries)?;
        for entry in entries {
            match &entry.stored {
                Some(Version { mode: Mode::Submodule, id }) => {
                    self.unavailable.insert(entry.path.clone(), id.as_str().to_owned());
                }
                Some(version) if current.get(&entry.name).is_none_or(|id| id != version.id.as_str()) => {
                    from_git.push(Difference { path: entry.name.clone(), old: None, new: Some(version.clone()) });
                }
                _ => {
                    let parent = self.top.writable(path::parent(&entry.path))?;
                    let copy = |()| copy_file(&on_disk(&from, &entry.name), &on_disk(&to, &entry.name));
                    fs::create_dir_all(parent).and_then(copy).cannot("copy", &entry.path)?;
                }
            }
        }
        let prefix = format!("--prefix={}/", path::absolute(folder, self.top.text()));
        Ok(index::with_empty_index(&git, |git| {
            index::update_index(git, &from_git)?;
            git.text(&["checkout-index", "--all", &prefix]).map(drop)
        })?)
    }

    /// For the stored files among `entries`, the id that the file of that name in the working tree would get.
    fn hash_working_files<'a>(&self, git: &Git, entries: &'a [Entry]) -> Result<BTreeMap<&'a GitPath, String>> {
        let is_comparable = |entry: &&Entry| {
            entry.stored.as_ref().is_some_and(|version| matches!(version.mode, Mode::File | Mode::Executable))
                && !entry.path.contains(['"', '\n', '\r'])
                && self.source.real(&entry.path) == entry.path
                && self.source.join(&entry.path).is_file()
        };
        let names: Vec<&GitPath> = entries.iter().filter(is_comparable).map(|entry| &entry.name).collect();
        let input: Vec<u8> = names.iter().flat_map(|name| name.iter().chain(b"\n")).copied().collect();
        let ids = text_of(&git.run(&["hash-object", "--stdin-paths"], &input)?);
        Ok(names.into_iter().zip(ids.lines().map(str::to_owned)).collect())
    }

    /// The target of `link`, if it is one. A link that may lead out of the repository is removed from the copy.
    fn follow(&mut self, link: &str) -> Result<Option<String>> {
        let Ok(written) = fs::read_link(self.top.join(link)) else { return Ok(None) };
        let written = written.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let target = path::normalize(&path::join(path::parent(link), &written));
        // Where a `..` after a name leads depends on whether that name is a link.
        let turns_back = written.split('/').skip_while(|name| [".", ".."].contains(name)).any(|name| name == "..");
        if turns_back || written.starts_with('/') || path::has_drive(&written) || path::is_outside_or_git(&target) {
            let on_disk = self.top.join(link);
            fs::remove_file(&on_disk).or_else(|_| fs::remove_dir(&on_disk)).cannot("leave out", link)?;
            self.unavailable.insert(link.to_owned(), written);
            return Ok(None);
        }
        Ok(Some(target))
    }
}

/// The files of the repository in `folder`, with those of its submodules where they are checked out.
fn list(top: &Root, folder: &str, commit: Option<&ObjectId>) -> Result<Vec<Entry>> {
    let git = Git::at(&top.join(folder));
    let files: BTreeMap<_, _> = match commit {
        Some(commit) => index::tree_files(&git, commit)?.into_iter().map(|(name, it)| (name, Some(it))).collect(),
        None => working_files(&git)?,
    };
    let (mut entries, mut in_submodules) = (Vec::new(), Vec::new());
    // A commit can be crafted to have a `..` in a path, which no checkout writes.
    for (name, stored) in files.into_iter().filter(|(name, _)| !text_of(name).split(['/', '\\']).any(|it| it == "..")) {
        let at = path::join(folder, text_of(&name).trim_end_matches('/'));
        let submodule = stored.as_ref().filter(|version| version.mode == Mode::Submodule);
        let is_repository = (submodule.is_some() || name.ends_with(b"/"))
            && top.real(&at) == at
            && top.join(&at).join(path::GIT).exists();
        let inner = submodule.filter(|_| commit.is_some()).map(|version| &version.id);
        match is_repository.then(|| list(top, &at, inner)) {
            Some(Ok(listed)) => in_submodules.extend(listed),
            _ => entries.push(Entry { path: at, repository: folder.to_owned(), name, commit: commit.cloned(), stored }),
        }
    }
    entries.append(&mut in_submodules);
    Ok(entries)
}

/// The files that a commit of everything would have. One that a sparse checkout leaves out is taken from `HEAD`.
fn working_files(git: &Git) -> Result<BTreeMap<GitPath, Option<Version>>> {
    let untracked = git.run(&["ls-files", "-z", "--others", "--exclude-standard"], b"")?;
    let mut files: BTreeMap<_, _> = fields(&untracked).map(|name| (name.to_vec(), None)).collect();
    let (mut overlooked, mut is_linked) = (Vec::new(), BTreeMap::new());
    for (name, version) in index::index_files(git)? {
        // The index can still list the files of a folder that has become a link.
        let is_behind_link = path::folders(&text_of(&name))
            .any(|folder| *is_linked.entry(folder.to_owned()).or_insert_with(|| git.folder.join(folder).is_symlink()));
        let found = on_disk(&git.folder, &name).symlink_metadata().ok().filter(|_| !is_behind_link);
        match version {
            _ if found.as_ref().is_some_and(|found| found.is_file() || found.is_symlink()) => {
                _ = files.insert(name, None)
            }
            Some(Version { mode: Mode::Submodule, .. }) => _ = files.insert(name, version),
            None if !is_behind_link => overlooked.push(name),
            _ => {}
        }
    }
    if !overlooked.is_empty() {
        let mut head = index::tree_files(git, &git.id(&["rev-parse", "HEAD"])?)?;
        files.extend(overlooked.iter().filter_map(|name| head.remove_entry(name)).map(|(name, it)| (name, Some(it))));
    }
    Ok(files)
}
