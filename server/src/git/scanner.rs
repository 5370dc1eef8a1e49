//! Records the files of a folder as a git tree, again and again.
//!
//! The scanner looks at the disk itself, and asks git only which new names it ignores and to store content. So nothing
//! that git is set to overlook hides a change, and a scan that finds none starts no process.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::command::{Git, Result, fields, nul_terminated, parse_id};
use super::index::{Difference, GitPath, Mode, Version, filtered_paths, index_files, on_disk, update_index};
use crate::io::scratch::is_staged_file;
use crate::tasks::log::ObjectId;
use crate::text::path;

/// How a file's content becomes a blob.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// As `git add` stores it, for a commit.
    Converted,
    /// Byte for byte, for putting it back. A file with a filter still goes through that filter.
    Exact,
}

pub struct Scanner {
    /// Runs in the folder, with an index of its own that holds the last scan.
    pub git: Git,
    storage: Storage,
    /// The files and folders that the last scan found.
    entries: BTreeMap<GitPath, Entry>,
    pub ignored: BTreeSet<GitPath>,
    /// Files that are recorded even if git ignores them.
    tracked: BTreeSet<GitPath>,
    /// Paths that are never looked at.
    pub skipped: BTreeSet<GitPath>,
    /// The user's checkout. A link to its own counterpart there stands in for a copy, and is not recorded.
    pub original: PathBuf,
    /// Versions that git already has of files on the disk, which spares the first scan reading those.
    pub known: BTreeMap<GitPath, Version>,
    /// Whether a `.gitignore` has changed since the first scan, so that [`Self::ignored`] may be out of date.
    pub has_new_ignore_rules: bool,
    tree: Option<ObjectId>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// `None` for a folder.
    mode: Option<Mode>,
    /// `None` if the next scan has to read the entry again whatever its metadata says.
    stamp: Option<Stamp>,
    is_unreadable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    changed: SystemTime,
}

/// What one scan has found so far.
#[derive(Default)]
struct Findings {
    new_names: Vec<GitPath>,
    /// Each with its mode and its size.
    written: BTreeMap<GitPath, (Mode, u64)>,
    removed: Vec<GitPath>,
}

impl Scanner {
    pub fn new(git: Git, storage: Storage) -> Self {
        Self {
            // The disk is believed about modes and links wherever it can have them.
            git: git.with_settings(if cfg!(unix) { &["core.fileMode=true", "core.symlinks=true"] } else { &[] }),
            storage,
            entries: BTreeMap::from([(GitPath::new(), Entry::default())]),
            ignored: BTreeSet::new(),
            tracked: BTreeSet::new(),
            skipped: BTreeSet::new(),
            original: git.folder.clone(),
            known: BTreeMap::new(),
            has_new_ignore_rules: false,
            tree: None,
        }
    }

    /// Has later scans record `file` even if git ignores it.
    pub fn track(&mut self, file: GitPath) {
        if self.tree.is_some() {
            for above in with_folders(&file) {
                if self.ignored.remove(above) {
                    self.entries.insert(above.to_vec(), Entry::default());
                }
            }
        }
        self.tracked.insert(file);
    }

    /// The tree of the files as they are now. A new folder for which `is_separate` holds is skipped from then on.
    pub fn scan(&mut self, is_separate: &mut dyn FnMut(&[u8]) -> bool) -> Result<ObjectId> {
        let mut tries = 1;
        loop {
            let mut found = Findings::default();
            let stored = self.walk(&mut found, is_separate).and_then(|()| self.store(&found));
            if stored.is_ok() {
                self.known.clear();
                return stored;
            }
            // git fails if a file goes while it is being stored. The next walk finds the same changes again.
            for path in found.written.into_keys().chain(found.removed) {
                self.entries.insert(path, Entry { mode: Some(Mode::File), ..Entry::default() });
            }
            self.entries.values_mut().filter(|entry| entry.mode.is_none()).for_each(|folder| folder.stamp = None);
            if tries == 3 {
                return stored;
            }
            tries += 1;
        }
    }

    fn walk(&mut self, found: &mut Findings, is_separate: &mut dyn FnMut(&[u8]) -> bool) -> Result<()> {
        let now = SystemTime::now();
        // A folder sorts before what is in it, so it is always visited first.
        let mut paths: Vec<GitPath> = self.entries.keys().cloned().collect();
        while !paths.is_empty() {
            for path in paths {
                self.visit(path, now, found, is_separate);
            }
            paths = std::mem::take(&mut found.new_names);
            let untracked: Vec<&GitPath> = paths.iter().filter(|path| !self.is_tracked(path)).collect();
            self.ignored.extend(self.ignored_among(&untracked)?);
            paths.retain(|path| !self.ignored.contains(path));
        }
        let is_ignore_file = |path: &GitPath| path.ends_with(b".gitignore");
        self.has_new_ignore_rules |=
            self.tree.is_some() && found.written.keys().chain(&found.removed).any(is_ignore_file);
        Ok(())
    }

    fn visit(
        &mut self,
        path: GitPath,
        now: SystemTime,
        found: &mut Findings,
        is_separate: &mut dyn FnMut(&[u8]) -> bool,
    ) {
        let on_disk = self.on_disk(&path);
        let parent = &path[..path.iter().rposition(|byte| *byte == b'/').unwrap_or(0)];
        let is_in_folder = path.is_empty() || self.entries.get(parent).is_some_and(|entry| entry.mode.is_none());
        let metadata = match fs::symlink_metadata(&on_disk) {
            Ok(metadata) if is_in_folder && (metadata.is_dir() || mode_of(&metadata).is_some()) => Some(metadata),
            Err(error) if is_in_folder && error.kind() == ErrorKind::PermissionDenied => {
                let entry = self.entries.entry(path).or_default();
                *entry = Entry { stamp: None, is_unreadable: true, ..*entry };
                return;
            }
            _ => None,
        };
        let old = self.entries.get(&path).copied();
        let mode = metadata.as_ref().and_then(mode_of);
        if old.is_some_and(|old| old.mode.is_some()) && mode.is_none() {
            found.removed.push(path.clone());
        }
        let Some(metadata) = metadata else {
            self.entries.remove(&path);
            return;
        };
        let stamp = Stamp::of(&metadata);
        if old.is_some_and(|old| old.mode == mode && old.stamp == Some(stamp)) {
            return;
        }
        let is_readable = match mode {
            None if old.is_none() && is_separate(&path) => {
                self.skipped.insert(path);
                return;
            }
            None => self.list_new_names(&path, found).is_ok(),
            Some(Mode::Link) => true,
            Some(_) => self.known.contains_key(&path) || File::open(&on_disk).is_ok(),
        };
        if let Some(mode) = mode.filter(|_| is_readable) {
            found.written.insert(path.clone(), (mode, stamp.size));
        }
        let stamp = Some(stamp).filter(|stamp| is_readable && stamp.is_settled(now));
        self.entries.insert(path, Entry { mode, stamp, is_unreadable: !is_readable });
    }

    fn list_new_names(&self, folder: &[u8], found: &mut Findings) -> std::io::Result<()> {
        for entry in fs::read_dir(self.on_disk(folder))? {
            let entry = entry?;
            let name = entry.file_name();
            let separator: &[u8] = if folder.is_empty() { b"" } else { b"/" };
            let path = [folder, separator, name.as_encoded_bytes()].concat();
            let is_seen =
                self.entries.contains_key(&path) || self.ignored.contains(&path) || self.skipped.contains(&path);
            if is_seen || name == path::GIT || name.to_str().is_some_and(is_staged_file) {
                continue;
            }
            let is_stand_in = entry.file_type().is_ok_and(|kind| kind.is_symlink())
                && fs::read_link(entry.path()).is_ok_and(|target| target == on_disk(&self.original, &path));
            if !is_stand_in {
                found.new_names.push(path);
            }
        }
        Ok(())
    }

    /// Whether `path` is a tracked file, or a folder with one in it.
    fn is_tracked(&self, path: &[u8]) -> bool {
        let folder = [path, b"/"].concat();
        self.tracked.contains(path)
            || self.tracked.range(folder.clone()..).next().is_some_and(|next| next.starts_with(&folder))
    }

    pub fn ignored_among(&self, paths: &[&GitPath]) -> Result<BTreeSet<GitPath>> {
        if paths.is_empty() {
            return Ok(BTreeSet::new());
        }
        // Without `./`, git would read a leading colon as pathspec magic.
        let input = nul_terminated(paths.iter().map(|path| [b"./", &path[..]].concat()));
        let output = self.git.query(&["check-ignore", "--no-index", "-z", "--stdin"], &input)?.unwrap_or_default();
        Ok(fields(&output).filter_map(|path| Some(path.strip_prefix(b"./")?.to_vec())).collect())
    }

    fn store(&mut self, found: &Findings) -> Result<ObjectId> {
        if let Some(tree) = &self.tree {
            if found.written.is_empty() && found.removed.is_empty() {
                return Ok(tree.clone());
            }
            let old = Some(Version { mode: Mode::File, id: tree.clone() });
            let removal = |path: &GitPath| Difference { path: path.clone(), old: old.clone(), new: None };
            update_index(&self.git, &found.removed.iter().map(removal).collect::<Vec<_>>())?;
        }
        self.add_to_index(&found.written)?;
        let tree = self.git.id(&["write-tree"])?;
        Ok(self.tree.insert(tree).clone())
    }

    /// Stores files, each with its mode and size, and puts them in the index.
    fn add_to_index(&self, files: &BTreeMap<GitPath, (Mode, u64)>) -> Result<()> {
        let mut stored: BTreeMap<&GitPath, Version> =
            files.keys().filter_map(|path| Some((path, self.known.get(path)?.clone()))).collect();
        if self.storage == Storage::Exact {
            let filtered = BTreeSet::from_iter(filtered_paths(&self.git, &files.keys().collect::<Vec<_>>())?);
            // A blob of another size has had its line ends or its encoding converted.
            let mut sizes = self.blob_sizes(stored.values())?.into_iter();
            stored.retain(|path, _| sizes.next().flatten() == Some(files[*path].1) || filtered.contains(*path));
            let is_plain = |path: &&GitPath| files[*path].0 != Mode::Link && !filtered.contains(*path);
            let plain: Vec<&GitPath> =
                files.keys().filter(|path| !stored.contains_key(path)).filter(is_plain).collect();
            let ids = self.hash_exactly(&plain)?;
            stored.extend(plain.into_iter().zip(ids).map(|(path, id)| (path, Version { mode: files[path].0, id })));
        }
        let entry = |(path, version): (&&GitPath, &Version)| {
            let mode = if cfg!(unix) { files[*path].0 } else { version.mode };
            Difference { path: path.to_vec(), old: None, new: Some(Version { mode, id: version.id.clone() }) }
        };
        update_index(&self.git, &stored.iter().map(entry).collect::<Vec<_>>())?;
        let others = nul_terminated(files.keys().filter(|path| !stored.contains_key(path)));
        if !others.is_empty() {
            self.git.run(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], &others)?;
        }
        Ok(())
    }

    fn blob_sizes<'a>(&self, versions: impl Iterator<Item = &'a Version>) -> Result<Vec<Option<u64>>> {
        let ids: String = versions.map(|version| format!("{}\n", version.id)).collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let output = self.git.run(&["cat-file", "--buffer", "--batch-check=%(objectsize)"], ids.as_bytes())?;
        Ok(String::from_utf8_lossy(&output).lines().map(|size| size.parse().ok()).collect())
    }

    fn hash_exactly(&self, paths: &[&GitPath]) -> Result<Vec<ObjectId>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        // This command has no `-z`, and reads paths with C's quoting instead.
        let escaped = |path: &GitPath| path.iter().map(|byte| format!("\\{byte:03o}")).collect::<String>();
        let input: String = paths.iter().map(|path| format!("\"{}\"\n", escaped(path))).collect();
        let output = self.git.run(&["hash-object", "-w", "--no-filters", "--stdin-paths"], input.as_bytes())?;
        output.trim_ascii().split(|byte| *byte == b'\n').map(parse_id).collect()
    }

    /// The versions that those of `paths` have now which are files. For a scanner that has not scanned.
    pub fn versions_of(&self, paths: &[&GitPath]) -> Result<BTreeMap<GitPath, Option<Version>>> {
        let describe = |path: &&GitPath| {
            let metadata = fs::symlink_metadata(self.on_disk(path)).ok()?;
            Some((path.to_vec(), (mode_of(&metadata)?, metadata.len())))
        };
        self.add_to_index(&paths.iter().filter_map(describe).collect())?;
        index_files(&self.git)
    }

    /// What the last scan found and its tree does not have: what cannot be read, and names that git refuses.
    pub fn unrecorded(&self) -> Result<Vec<GitPath>> {
        let recorded = index_files(&self.git)?;
        let is_missing = |path: &GitPath, entry: &Entry| {
            entry.is_unreadable || (entry.mode.is_some() && !recorded.contains_key(path))
        };
        Ok(self.entries.iter().filter(|(path, entry)| is_missing(path, entry)).map(|(path, _)| path.clone()).collect())
    }

    pub fn on_disk(&self, path: &[u8]) -> PathBuf {
        on_disk(&self.git.folder, path)
    }
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self { size: metadata.len(), modified: metadata.modified().ok(), changed: change_time(metadata) }
    }

    /// Whether any write from `now` on gives another stamp. File systems keep time in steps, some of two seconds.
    fn is_settled(&self, now: SystemTime) -> bool {
        let has_fraction =
            self.changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() > 0);
        let step = Duration::from_millis(if has_fraction { 20 } else { 2000 });
        now.duration_since(self.changed).is_ok_and(|age| age > step)
    }
}

/// When anything about a file last changed. On Unix, no program can set this back.
pub fn change_time(metadata: &Metadata) -> SystemTime {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        SystemTime::UNIX_EPOCH + Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32)
    }
    #[cfg(not(unix))]
    metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}

/// `None` for a folder, and for what has no content, such as a socket.
pub fn mode_of(metadata: &Metadata) -> Option<Mode> {
    #[cfg(unix)]
    if metadata.is_file() && std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0 {
        return Some(Mode::Executable);
    }
    if metadata.is_symlink() { Some(Mode::Link) } else { metadata.is_file().then_some(Mode::File) }
}

/// The folders on the way to `path`, outermost first, and then `path` itself.
pub fn with_folders(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    memchr::memchr_iter(b'/', path).map(|end| &path[..end]).chain([path])
}
