//! Answers the pure layers' questions from the disk, and remembers the costly answers.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ignore::WalkBuilder;
use rustc_hash::FxHashMap;

use super::read::{open_listed, read_opened};
use super::{LogReader, Root, matcher};
use crate::snapshot::limits;
use crate::tasks::{self, LogSummary};
use crate::text::path;
use crate::workspace::{PathKind, Probe, copies};

pub struct Disk {
    root: Root,
    files: Mutex<Option<Arc<[String]>>>,
    fingerprints: Mutex<FxHashMap<String, Arc<[u32]>>>,
    /// `None` until the log is first asked for.
    log: Mutex<Option<LogReader>>,
}

/// Locks even after a panic elsewhere, since one failed request must not stop the server.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Disk {
    pub fn new(root: Root) -> Self {
        Self { root, files: <_>::default(), fingerprints: <_>::default(), log: <_>::default() }
    }

    /// Forgets what was known about `changed` and all below it. The empty path forgets everything.
    pub fn forget(&self, changed: &str) {
        let is_affected = |known: &str| changed.is_empty() || path::is_within(known, changed);
        if is_affected(tasks::LOG) {
            // Whoever asks meanwhile gets the earlier summary, and does not wait.
            let earlier = lock(&self.log).clone();
            *lock(&self.log) = earlier.map(|reader| self.read_log(reader));
        }
        let mut files = lock(&self.files);
        let was_listed =
            files.as_ref().is_some_and(|files| files.binary_search_by(|f| f.as_str().cmp(changed)).is_ok());
        if !was_listed || self.kind(changed) != Some(PathKind::File) || path::name(changed) == ".gitignore" {
            *files = None;
        }
        let mut fingerprints = lock(&self.fingerprints);
        if fingerprints.remove(changed).is_none() && self.kind(changed) != Some(PathKind::File) {
            fingerprints.retain(|known, _| !is_affected(known));
        }
    }

    /// The snapshot tells of a log that cannot be read.
    fn read_log(&self, mut reader: LogReader) -> LogReader {
        let _ = reader.refresh(&self.root);
        reader
    }
}

/// Walks what git does not ignore. Nothing of the user's own git set-up counts, so that CI and a laptop agree.
pub fn source_walker(root: &Root) -> WalkBuilder {
    let mut walk = WalkBuilder::new(root.path());
    // The walker would wait for ever on a `.gitignore` that is a pipe.
    let is_safe =
        |folder: &Path| !fs::metadata(folder.join(".gitignore")).is_ok_and(|at| !at.is_file() && !at.is_dir());
    walk.standard_filters(false).git_ignore(is_safe(root.path())).require_git(false).filter_entry(move |entry| {
        entry.file_name() != ".git" && (entry.file_type().is_none_or(|kind| !kind.is_dir()) || is_safe(entry.path()))
    });
    walk
}

impl Probe for Disk {
    fn root(&self) -> &str {
        self.root.text()
    }

    fn real(&self, path: &str) -> String {
        self.root.real(path)
    }

    fn kind(&self, path: &str) -> Option<PathKind> {
        let metadata = fs::metadata(self.root.join(path)).ok()?;
        if metadata.is_dir() { Some(PathKind::Folder) } else { metadata.is_file().then_some(PathKind::File) }
    }

    fn files(&self) -> Arc<[String]> {
        let list = || {
            let entries = source_walker(&self.root).build().flatten();
            let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
            let relative = |entry: ignore::DirEntry| {
                Some(
                    entry.path().strip_prefix(self.root.path()).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"),
                )
            };
            let mut files: Vec<String> = files.filter_map(relative).collect();
            files.sort_unstable();
            files.into()
        };
        lock(&self.files).get_or_insert_with(list).clone()
    }

    fn source(&self, path: &str) -> Option<String> {
        let (file, size) = open_listed(&self.root.join(path)).ok()?;
        let bytes = read_opened(file, size, limits::SOURCE_BYTES).ok()??;
        memchr::memchr(0, &bytes).is_none().then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn fingerprint(&self, path: &str) -> Arc<[u32]> {
        let known = lock(&self.fingerprints).get(path).cloned();
        known.unwrap_or_else(|| {
            let fingerprint: Arc<[u32]> =
                self.source(path).map(|text| copies::fingerprint(&text)).unwrap_or_default().into();
            lock(&self.fingerprints).insert(path.to_owned(), fingerprint.clone());
            fingerprint
        })
    }

    fn matches(&self, pattern: &str, paths: &[&str]) -> Vec<Option<bool>> {
        matcher::matches(pattern, paths)
    }

    fn log(&self) -> Arc<LogSummary> {
        lock(&self.log).get_or_insert_with(|| self.read_log(LogReader::default())).summary.clone()
    }
}
