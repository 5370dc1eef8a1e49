//! Watches a workspace for changes on disk. Neovim and Helix do not report those, so the server has its own watcher.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};

use super::state::handle::FolderHandle;
use crate::io::{self, lock};
use crate::text::path;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// On these systems a recursive watch is as cheap as a plain one, and Windows locks each folder that is watched.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

#[derive(Clone, Copy, PartialEq, Eq)]
enum WatchMethod {
    Events,
    Polling,
    /// The recursive watch on the root covers this folder.
    Root,
}

/// The folders whose events matter. A recursive watch also reports other files, such as build output.
#[derive(Clone, Default)]
struct WatchedFolders(Arc<Mutex<BTreeSet<String>>>);

impl WatchedFolders {
    /// Whether non-recursive watches on these folders would report `changed`.
    fn covers(&self, changed: &str) -> bool {
        let folders = lock(&self.0);
        path::leaves_root(changed) || folders.contains(changed) || folders.contains(path::parent(changed))
    }
}

/// The watches of one workspace. Each relevant folder has its own, so that ignored folders use none.
pub struct Watches {
    handle: Arc<FolderHandle>,
    events: Option<RecommendedWatcher>,
    polling: Option<PollWatcher>,
    folders: BTreeMap<String, WatchMethod>,
    watched: WatchedFolders,
    /// When each polled folder last gained or lost an entry.
    modified: BTreeMap<String, Option<SystemTime>>,
}

impl Watches {
    pub fn new(handle: &Arc<FolderHandle>, polls: bool) -> Self {
        // Without the mask, the server's own reading would count as a change.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watched = WatchedFolders::default();
        let events = if polls {
            None
        } else {
            RecommendedWatcher::new(handler(handle, &watched, WatchMethod::Events), config).ok()
        };
        let (folders, modified) = Default::default();
        Self { handle: handle.clone(), events, polling: None, folders, watched, modified }
    }

    pub fn is_polling(&self) -> bool {
        self.polling.is_some()
    }

    pub fn has(&self, folder: &str) -> bool {
        self.folders.contains_key(folder)
    }

    /// Recreates the watches at and below `changed`, because a folder that was replaced has lost its watch. The caller
    /// reads those folders afterwards, so no change is missed in between.
    pub fn rewatch(&mut self, changed: &str) {
        let from_there = self.folders.range(changed.to_owned()..).map(|(folder, _)| folder);
        let near = from_there.take_while(|folder| folder.starts_with(changed));
        let below: Vec<String> =
            near.filter(|at| changed.is_empty() || path::is_within(at, changed)).cloned().collect();
        below.iter().for_each(|folder| self.remove(folder));
        for folder in &below {
            self.add(folder);
        }
    }

    /// Watches exactly the `wanted` folders. Returns the newly watched ones, in which a change may have been missed.
    pub fn update<'a>(&mut self, wanted: impl Iterator<Item = &'a String>) -> Vec<String> {
        let wanted: BTreeSet<String> = wanted.map(|folder| self.nearest_existing(folder)).collect();
        let unwanted: Vec<String> = self.folders.keys().filter(|folder| !wanted.contains(*folder)).cloned().collect();
        unwanted.iter().for_each(|folder| self.remove(folder));
        let new: Vec<String> = wanted.into_iter().filter(|folder| !self.has(folder)).collect();
        // A folder that cannot be watched was either just deleted, which is a change, or is unreadable.
        let is_unreadable = |root: &io::Root, folder: &str| {
            folder.is_empty()
                || std::fs::read_dir(root.join(folder)).is_err_and(|error| error.kind() != ErrorKind::NotFound)
        };
        new.into_iter().filter(|folder| self.add(folder) || !is_unreadable(&self.handle.root, folder)).collect()
    }

    /// Returns the polled folders whose entries have changed since the last call. The poller misses an entry that comes
    /// and goes between two polls, though the server may have read it meanwhile.
    pub fn modified_folders(&mut self) -> Vec<String> {
        let changed = self.modified.iter_mut().filter_map(|(folder, known)| {
            let now = io::modified(&self.handle.root.join(folder));
            (std::mem::replace(known, now) != now).then(|| folder.clone())
        });
        changed.collect()
    }

    /// Returns `folder` or its nearest existing ancestor, which is where its creation will be reported.
    fn nearest_existing(&self, folder: &str) -> String {
        let mut upwards = std::iter::successors(Some(folder), |at| (!at.is_empty()).then(|| path::parent(at)));
        upwards.find(|at| self.has(at) || self.handle.root.join(at).is_dir()).unwrap_or_default().to_owned()
    }

    fn add(&mut self, folder: &str) -> bool {
        lock(&self.watched.0).insert(folder.to_owned());
        let method = self.start(folder, &self.handle.root.join(folder));
        if let Some(method) = method {
            self.folders.insert(folder.to_owned(), method);
        }
        method.is_some()
    }

    fn start(&mut self, folder: &str, at: &Path) -> Option<WatchMethod> {
        if WATCHES_TREES && self.folders.get("") == Some(&WatchMethod::Events) && !path::leaves_root(folder) {
            return Some(WatchMethod::Root);
        }
        let is_tree = WATCHES_TREES && folder.is_empty();
        let mode = if is_tree { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        if self.events.as_mut().is_some_and(|watcher| watcher.watch(at, mode).is_ok()) {
            return Some(WatchMethod::Events);
        }
        // If the folder is readable, the system has run out of watches or does not support them on this disk.
        std::fs::read_dir(at).ok()?;
        if self.polling.is_none() {
            let config = Config::default().with_poll_interval(POLL_INTERVAL);
            self.polling = PollWatcher::new(handler(&self.handle, &self.watched, WatchMethod::Polling), config).ok();
        }
        self.polling.as_mut()?.watch(at, RecursiveMode::NonRecursive).ok()?;
        self.modified.insert(folder.to_owned(), io::modified(at));
        Some(WatchMethod::Polling)
    }

    fn remove(&mut self, folder: &str) {
        let at = self.handle.root.join(folder);
        lock(&self.watched.0).remove(folder);
        self.modified.remove(folder);
        // Unwatching fails for a deleted folder, whose watch is gone already.
        let _ = match self.folders.remove(folder) {
            Some(WatchMethod::Events) => self.events.as_mut().map(|watcher| watcher.unwatch(&at)),
            Some(WatchMethod::Polling) => self.polling.as_mut().map(|watcher| watcher.unwatch(&at)),
            Some(WatchMethod::Root) | None => None,
        };
    }
}

fn handler(
    handle: &Arc<FolderHandle>,
    watched: &WatchedFolders,
    method: WatchMethod,
) -> impl FnMut(notify::Result<Event>) + Send + 'static {
    let (handle, watched) = (handle.clone(), watched.clone());
    move |event| {
        let paths = match event {
            Ok(event) if event.kind.is_access() => return,
            Ok(event) if event.need_rescan() => Vec::new(),
            // Windows reports a folder as modified whenever an entry is created or deleted in it.
            Ok(Event { kind: EventKind::Modify(ModifyKind::Any), paths, .. })
                if cfg!(windows) && paths.iter().all(|at| at.is_dir()) =>
            {
                return;
            }
            Ok(event) => event.paths,
            // Polling reports a broken link or an unreadable folder again at every poll.
            Err(error) if method == WatchMethod::Polling && !error.paths.is_empty() => return,
            // On Windows an error ends the watch. Reporting it as a change has the folder watched and read again.
            Err(error) => error.paths,
        };
        if paths.is_empty() {
            // Events were lost, so anything may have changed.
            return handle.inbox.post(|work| work.add(String::new()));
        }
        let changed = paths.iter().map(|at| handle.root.key(at)).filter(|at| !WATCHES_TREES || watched.covers(at));
        changed.filter(|at| !path::is_within(at, ".git")).for_each(|at| handle.inbox.post(|work| work.add(at)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_watch_that_fails_counts_as_a_change_unless_it_polls() {
        let folder = tempfile::tempdir().unwrap();
        let handle =
            FolderHandle::new(url::Url::from_file_path(folder.path()).unwrap(), folder.path().to_owned()).unwrap();
        let watched = WatchedFolders(Arc::new(Mutex::new([String::new()].into())));
        for (method, expected) in [(WatchMethod::Events, vec![""]), (WatchMethod::Polling, vec![])] {
            handler(&handle, &watched, method)(Err(notify::Error::generic("gone").add_path(handle.root.join(""))));
            assert_eq!(Vec::from_iter(handle.inbox.take().changed), expected);
        }
    }

    #[cfg(unix)]
    #[test]
    fn polling_notices_a_file_that_comes_and_goes_between_two_polls() {
        let folder = tempfile::tempdir().unwrap();
        let (rules, rule) = (folder.path().join("rules"), folder.path().join("rules/a.md"));
        std::fs::create_dir(&rules).unwrap();
        std::fs::File::open(&rules).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let handle =
            FolderHandle::new(url::Url::from_file_path(folder.path()).unwrap(), folder.path().to_owned()).unwrap();
        let mut watches = Watches::new(&handle, true);
        watches.update(["", "rules"].map(String::from).iter());
        assert!(watches.modified_folders().is_empty());

        std::fs::write(&rule, "").unwrap();
        std::fs::remove_file(&rule).unwrap();
        assert_eq!(watches.modified_folders(), ["rules"]);
        assert!(watches.modified_folders().is_empty());
    }

    #[test]
    fn changes_inside_an_ignored_folder_are_dropped() {
        let watched = WatchedFolders(Arc::new(Mutex::new(["", "src"].map(String::from).into())));
        let changed = ["target", "target/debug/a.o", "src/a.rs", "../home/.roo"];
        assert_eq!(changed.map(|at| watched.covers(at)), [true, false, true, true]);
    }
}
