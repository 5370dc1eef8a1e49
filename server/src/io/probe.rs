//! Implements [`Probe`] on the real file system, and caches the expensive answers.

use std::fs;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::git_files::GitFiles;
use super::read::{open_listed, read_opened};
use super::walk::{GITIGNORE, Sources};
use super::{LogReader, Root, matcher};
use crate::snapshot::{limits, lock};
use crate::tasks::{self, LogSummary};
use crate::text::path;
use crate::workspace::{FileNameIndex, PathKind, Probe, copies};

pub struct Disk {
    root: Root,
    listing: Mutex<Option<Listing>>,
    fingerprints: Mutex<FxHashMap<String, Arc<[u32]>>>,
    /// `None` until the log is first asked for.
    log: Mutex<Option<LogReader>>,
}

#[derive(Clone)]
struct Listing {
    files: Arc<[String]>,
    links: Arc<[String]>,
    file_name_index: Arc<OnceLock<Arc<FileNameIndex>>>,
}

impl Disk {
    pub fn new(root: Root) -> Self {
        Self { root, listing: Mutex::default(), fingerprints: Mutex::default(), log: Mutex::default() }
    }

    /// Forgets what was known about `changed` and all below it. The empty path forgets everything.
    pub fn forget(&self, changed: &str) {
        let is_affected = |known: &str| changed.is_empty() || path::is_within(known, changed);
        if is_affected(tasks::LOG) {
            // Read outside the lock, so that other threads get the earlier summary instead of waiting.
            let earlier = lock(&self.log).clone();
            *lock(&self.log) = earlier.map(|reader| self.read_log(reader));
        }
        let mut listing = lock(&self.listing);
        let was_listed = listing
            .as_ref()
            .is_some_and(|known_files| known_files.files.binary_search_by(|f| f.as_str().cmp(changed)).is_ok());
        if !was_listed || self.kind(changed) != Some(PathKind::File) || path::name(changed) == GITIGNORE {
            *listing = None;
        }
        let mut fingerprints = lock(&self.fingerprints);
        if fingerprints.remove(changed).is_none() && self.kind(changed) != Some(PathKind::File) {
            fingerprints.retain(|known, _| !is_affected(known));
        }
    }

    /// Drops the cached list of files, so that the next request lists them again.
    pub fn forget_listing(&self) {
        *lock(&self.listing) = None;
    }

    /// Brings `reader` up to date. An error is ignored here, because the snapshot reports an unreadable log.
    fn read_log(&self, mut reader: LogReader) -> LogReader {
        let _ = reader.refresh(&self.root);
        reader
    }

    fn listing(&self) -> Listing {
        let list = || {
            let Sources { files, links, .. } = Sources::of(&self.root);
            Listing { files: files.into(), links: links.into(), file_name_index: Arc::default() }
        };
        lock(&self.listing).get_or_insert_with(list).clone()
    }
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
        self.listing().files
    }

    fn file_name_index(&self) -> Arc<FileNameIndex> {
        let Listing { files, file_name_index, .. } = self.listing();
        file_name_index.get_or_init(|| Arc::new(FileNameIndex::of(files))).clone()
    }

    fn links(&self) -> Vec<(String, String)> {
        let target = |link: &String| {
            let target = self.root.join(path::parent(link)).join(fs::read_link(self.root.join(link)).ok()?);
            Some((link.clone(), path::normalize(&self.root.locate(&target))))
        };
        self.listing().links.iter().filter_map(target).collect()
    }

    fn link_text(&self, path: &str) -> Option<String> {
        Some(fs::read_link(self.root.join(path)).ok()?.to_string_lossy().replace('\\', "/"))
    }

    fn source(&self, path: &str) -> Option<String> {
        // A listed path is a regular file in the workspace. Any other path may be a device or lead outside.
        let is_listed = lock(&self.listing)
            .as_ref()
            .is_some_and(|listing| listing.files.binary_search_by(|f| f.as_str().cmp(path)).is_ok());
        if !is_listed && (self.kind(path) != Some(PathKind::File) || path::is_outside_or_git(&self.root.real(path))) {
            return None;
        }
        let (file, size) = open_listed(&self.root.join(path)).ok()?;
        let bytes = read_opened(file, size, limits::SOURCE_BYTES).ok()??;
        memchr::memchr(0, &bytes).is_none().then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn outer_ignores(&self) -> Vec<(String, String)> {
        let read = |folder| {
            let outer = Root::at(folder).ok()?;
            Some((outer.key(self.root.path()), Self::new(outer).source(GITIGNORE)?))
        };
        self.root.above_in_repository().into_iter().filter_map(read).collect()
    }

    fn personal_ignores(&self) -> Vec<(String, String)> {
        GitFiles::find(&self.root).map(|files| files.personal_ignores()).unwrap_or_default()
    }

    fn sparse_patterns(&self) -> Option<(String, String)> {
        GitFiles::find(&self.root)?.sparse_patterns()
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

    fn matches(&self, patterns: &[&str], paths: &[&str]) -> Vec<Vec<Option<bool>>> {
        matcher::matches(patterns, paths)
    }

    fn log(&self) -> Arc<LogSummary> {
        let mut log = lock(&self.log);
        let reader = log.get_or_insert_with(|| self.read_log(LogReader::default()));
        reader.look_for_runner(&self.root);
        reader.summary.clone()
    }
}
