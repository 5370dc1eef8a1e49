//! Watches a workspace. The server cannot leave that to the client: Neovim and Helix published no outside change.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};

use super::state::site::Site;
use crate::io::{self, lock};
use crate::text::path;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// These systems watch a whole tree for the price of one folder, and Windows locks each folder that is watched.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

#[derive(Clone, Copy, PartialEq, Eq)]
enum Means {
    Events,
    Polling,
    /// The watch on the root covers it.
    Root,
}

/// The folders whose events count. A watch on a whole tree also tells of each file that a build writes.
#[derive(Clone, Default)]
struct Heeded(Arc<Mutex<BTreeSet<String>>>);

impl Heeded {
    /// Whether a watch on each of the folders alone would tell of `changed`.
    fn covers(&self, changed: &str) -> bool {
        let folders = lock(&self.0);
        path::leaves_root(changed) || folders.contains(changed) || folders.contains(path::parent(changed))
    }
}

/// One watch for each folder that matters, so that ignored folders take none.
pub struct Watches {
    site: Arc<Site>,
    events: Option<RecommendedWatcher>,
    polling: Option<PollWatcher>,
    folders: BTreeMap<String, Means>,
    heeded: Heeded,
    /// Folders that are wanted, and were not there.
    awaited: Vec<String>,
}

impl Watches {
    pub fn new(site: &Arc<Site>, polls: bool) -> Self {
        // Without the mask, the server's own reading would count as a change.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let heeded = Heeded::default();
        let events =
            if polls { None } else { RecommendedWatcher::new(handler(site, &heeded, Means::Events), config).ok() };
        Self { site: site.clone(), events, polling: None, folders: BTreeMap::new(), heeded, awaited: Vec::new() }
    }

    pub fn is_polling(&self) -> bool {
        self.polling.is_some()
    }

    pub fn has(&self, folder: &str) -> bool {
        self.folders.contains_key(folder)
    }

    /// Sets the watches at and below `changed` anew, since a folder that was replaced has the same name and no watch.
    /// The caller reads those folders afterwards, so nothing is missed in between.
    pub fn renew(&mut self, changed: &str) {
        let from_there = self.folders.range(changed.to_owned()..).map(|(folder, _)| folder);
        let near = from_there.take_while(|folder| folder.starts_with(changed));
        let below: Vec<String> =
            near.filter(|at| changed.is_empty() || path::is_within(at, changed)).cloned().collect();
        below.iter().for_each(|folder| self.remove(folder));
        below.iter().for_each(|folder| _ = self.add(folder));
    }

    /// Watches `wanted` and nothing else. Returns the folders that are new, in which a change may have been missed.
    pub fn update<'a>(&mut self, wanted: impl Iterator<Item = &'a String>) -> Vec<String> {
        let nearest: Vec<_> = wanted.map(|folder| (folder, self.nearest_existing(folder))).collect();
        self.awaited =
            nearest.iter().filter(|(folder, at)| *folder != at).map(|(folder, _)| (*folder).clone()).collect();
        let wanted: BTreeSet<String> = nearest.into_iter().map(|(_, at)| at).collect();
        let surplus: Vec<String> = self.folders.keys().filter(|folder| !wanted.contains(*folder)).cloned().collect();
        surplus.iter().for_each(|folder| self.remove(folder));
        let new: Vec<String> = wanted.into_iter().filter(|folder| !self.has(folder)).collect();
        // One that takes no watch has gone this very moment, unless it is closed to us.
        let is_closed = |root: &io::Root, folder: &str| {
            folder.is_empty()
                || std::fs::read_dir(root.join(folder)).is_err_and(|error| error.kind() != ErrorKind::NotFound)
        };
        new.into_iter().filter(|folder| self.add(folder) || !is_closed(&self.site.root, folder)).collect()
    }

    /// The wanted folders that have come to be. Polling misses one that goes and comes back between two rounds.
    pub fn arrived(&self) -> impl Iterator<Item = &str> {
        self.awaited.iter().map(String::as_str).filter(|folder| self.site.root.join(folder).is_dir())
    }

    /// A folder that is not there yet will first show in one above it.
    fn nearest_existing(&self, folder: &str) -> String {
        let mut upwards = std::iter::successors(Some(folder), |at| (!at.is_empty()).then(|| path::parent(at)));
        upwards.find(|at| self.has(at) || self.site.root.join(at).is_dir()).unwrap_or_default().to_owned()
    }

    fn add(&mut self, folder: &str) -> bool {
        lock(&self.heeded.0).insert(folder.to_owned());
        let means = self.start(folder, &self.site.root.join(folder));
        self.folders.extend(means.map(|means| (folder.to_owned(), means)));
        means.is_some()
    }

    fn start(&mut self, folder: &str, at: &Path) -> Option<Means> {
        if WATCHES_TREES && self.folders.get("") == Some(&Means::Events) && !path::leaves_root(folder) {
            return Some(Means::Root);
        }
        let is_tree = WATCHES_TREES && folder.is_empty();
        let mode = if is_tree { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        if self.events.as_mut().is_some_and(|watcher| watcher.watch(at, mode).is_ok()) {
            return Some(Means::Events);
        }
        // If the folder can be read, the system has run out of watches or has none for this disk.
        std::fs::read_dir(at).ok()?;
        if self.polling.is_none() {
            let config = Config::default().with_poll_interval(POLL_INTERVAL);
            self.polling = PollWatcher::new(handler(&self.site, &self.heeded, Means::Polling), config).ok();
        }
        self.polling.as_mut()?.watch(at, RecursiveMode::NonRecursive).ok().map(|()| Means::Polling)
    }

    fn remove(&mut self, folder: &str) {
        let at = self.site.root.join(folder);
        lock(&self.heeded.0).remove(folder);
        // This fails for a folder that is gone, whose watch has gone with it.
        let _ = match self.folders.remove(folder) {
            Some(Means::Events) => self.events.as_mut().map(|watcher| watcher.unwatch(&at)),
            Some(Means::Polling) => self.polling.as_mut().map(|watcher| watcher.unwatch(&at)),
            Some(Means::Root) | None => None,
        };
    }
}

fn handler(site: &Arc<Site>, heeded: &Heeded, means: Means) -> impl FnMut(notify::Result<Event>) + Send + 'static {
    let (site, heeded) = (site.clone(), heeded.clone());
    move |event| {
        let is_lost = |paths: &[PathBuf]| paths.is_empty();
        let paths = match event {
            Ok(event) if event.kind.is_access() => return,
            Ok(event) if event.need_rescan() => Vec::new(),
            // Windows calls a folder modified whenever anything in it comes or goes.
            Ok(Event { kind: EventKind::Modify(ModifyKind::Any), paths, .. })
                if cfg!(windows) && paths.iter().all(|at| at.is_dir()) =>
            {
                return;
            }
            Ok(event) => event.paths,
            // Polling reports a broken link or a closed folder anew in each round.
            Err(error) if means == Means::Polling && !is_lost(&error.paths) => return,
            // On Windows an error ends the watch. As a change to its folder, it has that watched and read anew.
            Err(error) => error.paths,
        };
        let changed = paths.iter().map(|at| site.root.key(at)).filter(|at| !WATCHES_TREES || heeded.covers(at));
        let changed = changed.chain(is_lost(&paths).then(String::new)).filter(|at| !path::is_within(at, ".git"));
        changed.for_each(|at| site.inbox.post(|news| news.add(at)));
    }
}

/// The folders that git does not ignore.
pub fn source_folders(root: &io::Root) -> BTreeSet<String> {
    io::walk::Sources::of(root).folders.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_watch_that_fails_counts_as_a_change_unless_it_polls() {
        let folder = tempfile::tempdir().unwrap();
        let site = Site::new(url::Url::from_file_path(folder.path()).unwrap(), folder.path().to_owned()).unwrap();
        let heeded = Heeded(Arc::new(Mutex::new([String::new()].into())));
        for (means, expected) in [(Means::Events, vec![""]), (Means::Polling, vec![])] {
            handler(&site, &heeded, means)(Err(notify::Error::generic("gone").add_path(site.root.join(""))));
            assert_eq!(Vec::from_iter(site.inbox.take().changed), expected);
        }
    }

    #[test]
    fn what_a_build_writes_into_an_ignored_folder_is_not_heeded() {
        let heeded = Heeded(Arc::new(Mutex::new(["", "src"].map(String::from).into())));
        let changed = ["target", "target/debug/a.o", "src/a.rs", "../home/.roo"];
        assert_eq!(changed.map(|at| heeded.covers(at)), [true, false, true, true]);
    }
}
