//! The configuration files of one workspace at one moment, with an editor's unsaved text laid over them.
//!
//! Entries are keyed by the path under which Roo reaches them (see [`crate::text::path`]), so a file in a linked
//! folder appears under the link's name and knows its real place.

mod content;
pub mod layout;
pub mod limits;
mod lock;

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

pub use content::{Content, Misencoding};
pub use layout::Role;
use layout::{Base, Spot};
pub use lock::lock;

use crate::text::path;

/// What a path leads to, after following links.
#[derive(Clone, Debug)]
pub enum Kind {
    File(Arc<Content>),
    /// A regular file whose text is not needed, or is streamed.
    Unread,
    Folder,
    /// A file or a rules folder past one of the [`limits`].
    TooLarge(limits::Limit),
    /// A file that cannot be read, and why.
    Unreadable(String),
    /// A folder that cannot be listed, and why.
    Closed(String),
    /// A link leads out of the workspace here, and was not followed.
    Outside,
    /// A link to nothing.
    Missing,
    /// A pipe, socket or device. It is never read.
    Special,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    /// For a symbolic link, its target joined as text to the link's folder: as spelt for Roo, and the real one for Zoo.
    pub link: Option<String>,
    /// Where the entry really is, if a link leads there or the disk spells it otherwise.
    pub real: Option<String>,
}

impl Entry {
    pub fn plain(kind: Kind) -> Self {
        Self { kind, link: None, real: None }
    }

    pub fn is_file(&self) -> bool {
        match self.kind {
            Kind::File(_) | Kind::Unread | Kind::Unreadable(_) => true,
            Kind::TooLarge(limit) => limit != limits::Limit::FolderFiles,
            Kind::Folder | Kind::Closed(_) | Kind::Outside | Kind::Missing | Kind::Special => false,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Kind::Folder | Kind::Closed(_) | Kind::TooLarge(limits::Limit::FolderFiles))
    }

    /// Why the file or folder cannot be read, if that is so.
    pub fn obstacle(&self) -> Option<&str> {
        match &self.kind {
            Kind::Unreadable(cause) | Kind::Closed(cause) => Some(cause),
            _ => None,
        }
    }
}

/// A file or folder that Roo gets only because the disk ignores letter case.
#[derive(Clone, Debug)]
pub struct Respelling {
    /// Its path, with the name that it has on disk.
    pub spelled: String,
    /// The path that Roo asks for, and that its entry has.
    pub read: String,
}

impl Respelling {
    /// The path that Roo asks for, if `at` lies in this place.
    pub fn apply(&self, at: &str) -> Option<String> {
        path::is_within(at, &self.spelled).then(|| format!("{}{}", self.read, &at[self.spelled.len()..]))
    }
}

/// The places beyond the root that were read.
#[derive(Clone, Debug, Default)]
pub struct Places {
    /// The home folder, whose `.roo` is read.
    pub home: Option<String>,
    /// The editor's `custom_modes.yaml`.
    pub global_modes: Option<String>,
    /// The editor's `mcp_settings.json`.
    pub global_servers: Option<String>,
    /// Folders with a `.roo` of their own, in Roo's order.
    pub subfolders: Vec<String>,
    /// Links out of the workspace, through which Roo looks for more of those.
    pub unsearched: Vec<String>,
    pub respelled: Vec<Respelling>,
}

impl Places {
    /// The files of the editor's storage, each with its role.
    pub fn stored(&self) -> impl Iterator<Item = (&str, Role)> {
        let files = [(&self.global_modes, Role::Modes), (&self.global_servers, Role::Mcp)];
        files.into_iter().filter_map(|(file, role)| Some((file.as_deref()?, role)))
    }
}

/// Cloning is cheap: the entries are shared until one is changed.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    entries: Arc<BTreeMap<String, Entry>>,
    /// Unsaved text, by real path.
    overlays: BTreeMap<String, Arc<Content>>,
    /// The paths of the symbolic links among the entries.
    links: Arc<[String]>,
    pub places: Arc<Places>,
}

impl Snapshot {
    pub fn new(entries: BTreeMap<String, Entry>, places: Places) -> Self {
        let links = entries.iter().filter(|(_, entry)| entry.link.is_some()).map(|(path, _)| path.clone()).collect();
        Self { entries: Arc::new(entries), overlays: BTreeMap::new(), links, places: Arc::new(places) }
    }

    pub fn entry(&self, path: &str) -> Option<&Entry> {
        self.entries.get(path)
    }

    /// The text at `path`: unsaved if there is any, else as on disk.
    pub fn content(&self, path: &str) -> Option<&Arc<Content>> {
        let entry = self.entry(path)?;
        match (self.overlays.get(entry.real.as_deref().unwrap_or(path)), &entry.kind) {
            (_, Kind::Outside) => None,
            (Some(content), _) | (None, Kind::File(content)) => Some(content),
            _ => None,
        }
    }

    /// The limit that `path` is past, if any.
    pub fn exceeded(&self, path: &str) -> Option<limits::Limit> {
        match self.entry(path)?.kind {
            Kind::TooLarge(limit) if self.content(path).is_none() => Some(limit),
            _ => None,
        }
    }

    /// Whether Roo reads something at `path` that roo-ls has not: it is too large, unreadable, or outside.
    pub fn is_withheld(&self, path: &str) -> bool {
        let is_withheld =
            |entry: &Entry| matches!(entry.kind, Kind::TooLarge(_) | Kind::Outside) || entry.obstacle().is_some();
        self.content(path).is_none() && path::with_folders(path).filter_map(|at| self.entry(at)).any(is_withheld)
    }

    /// The files and folders that cannot be read, each with the cause.
    pub fn unreadable(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries().filter_map(|(at, entry)| Some((at, entry.obstacle().filter(|_| self.content(at).is_none())?)))
    }

    /// The root, and each other folder whose configuration was read, in the order in which Roo reads rules.
    pub fn bases(&self) -> impl Iterator<Item = (&str, Base)> {
        let home = self.places.home.iter().map(|home| (home.as_str(), Base::Home));
        home.chain([("", Base::Root)]).chain(self.places.subfolders.iter().map(|at| (at.as_str(), Base::Subfolder)))
    }

    /// The place at which a file of this path is read.
    pub fn spot<'a>(&self, path: &'a str) -> Option<Spot<'a>> {
        self.bases().find_map(|(folder, base)| base.spots(path::below(path, folder)?).find(Spot::is_read))
    }

    /// The role that its name gives to `path`.
    pub fn role(&self, path: &str) -> Option<Role> {
        let stored = self.places.stored().find_map(|(file, role)| (file == path).then_some(role));
        stored.or_else(|| self.spot(path).map(|spot| spot.place.role))
    }

    /// The files and folders that are named after a mode, as `.roo/rules-code` is, each with that slug.
    pub fn named_for_modes(&self) -> impl Iterator<Item = (&str, &str, &'static layout::Place)> {
        self.bases().flat_map(move |(folder, base)| {
            let mut parents: Vec<&str> = base.places().map(|place| path::parent(place.stem)).collect();
            parents.sort_unstable();
            parents.dedup();
            let parents = parents.into_iter().map(|parent| path::normalize(&path::join(folder, parent)));
            let entries: Vec<&str> =
                parents.flat_map(|at| self.children(&at).map(|(at, _)| at).collect::<Vec<_>>()).collect();
            entries.into_iter().filter_map(move |at| {
                let spot = base.spots(path::below(at, folder)?).next()?;
                Some((at, spot.mode?, spot.place))
            })
        })
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.entry(path).is_some_and(Entry::is_file)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.entry(path).is_some_and(Entry::is_folder)
    }

    /// Where `path` really is.
    pub fn real_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.entry(path).and_then(|entry| entry.real.as_deref()).unwrap_or(path)
    }

    /// An editor's text for the file whose real path is `path`.
    pub fn unsaved(&self, path: &str) -> Option<&Arc<Content>> {
        self.overlays.get(path)
    }

    /// Whether an editor holds `path` open.
    pub fn is_open(&self, path: &str) -> bool {
        self.overlays.contains_key(self.real_path(path))
    }

    /// Whether `path` belongs to the user's own configuration and not to the workspace's.
    pub fn is_in_home(&self, path: &str) -> bool {
        let home = self.places.home.as_deref().filter(|home| !home.is_empty());
        self.places.stored().any(|(file, _)| file == path || (path::parent(file) == path && !path.is_empty()))
            || home
                .and_then(|home| path::below(path, home))
                .is_some_and(|rest| Base::Home.top_names().any(|top| top == path::top(rest)))
    }

    /// The links that lead out of the workspace, whether or not they were followed.
    pub fn links_out(&self) -> impl Iterator<Item = &str> {
        let leads_out =
            |at: &&str| path::is_foreign(self.real_path(at)) && !path::is_foreign(self.real_path(path::parent(at)));
        self.links()
            .filter(|(_, entry)| !matches!(entry.kind, Kind::Missing))
            .map(|(at, _)| at)
            .filter(leads_out)
            .filter(|at| !path::leaves_root(at))
    }

    /// Every entry, in byte order of path.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries.iter().map(|(path, entry)| (path.as_str(), entry))
    }

    /// The entries that were symbolic links when the snapshot was taken.
    pub fn links(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.links.iter().filter_map(|path| Some((path.as_str(), self.entry(path)?)))
    }

    /// Every entry below `folder`, at any depth.
    pub fn descendants(&self, folder: &str) -> impl Iterator<Item = (&str, &Entry)> + use<'_> {
        // `0` is the character after `/`.
        self.entries.range(format!("{folder}/")..format!("{folder}0")).map(|(path, entry)| (path.as_str(), entry))
    }

    /// The entries directly in `folder`, in byte order of name.
    pub fn children<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a Entry)> {
        let after = |start: String| self.entries.range((Bound::Included(start), Bound::Unbounded));
        let mut rest = after(path::join(folder, ""));
        std::iter::from_fn(move || {
            loop {
                let (path, entry) = rest.next()?;
                match path::below(path, folder)?.split_once('/') {
                    // A link can make the root an entry, and the root is no child of itself.
                    None if path.is_empty() => {}
                    None => return Some((path.as_str(), entry)),
                    Some((child, _)) => rest = after(path::join(folder, &format!("{child}0"))),
                }
            }
        })
    }

    /// Lays an editor's text over the file whose real path is `path`. Configuration that has never been saved comes
    /// into being.
    pub fn overlay(&mut self, path: &str, content: Arc<Content>) {
        if !self.is_file(path) && self.role(path).is_some() {
            self.put(path, content.clone());
        }
        self.overlays.insert(path.to_owned(), content);
    }

    /// The saved files, less those at the paths that `is_left_out`.
    pub fn without(&self, is_left_out: impl Fn(&str) -> bool) -> Self {
        let kept = self.entries().filter(|(path, _)| !is_left_out(path));
        Self::new(kept.map(|(path, entry)| (path.to_owned(), entry.clone())).collect(), (*self.places).clone())
    }

    /// The same, as if the files at the paths that `is_outside` had been left unread for lying outside the workspace.
    pub fn withholding(&self, is_outside: impl Fn(&str) -> bool) -> Self {
        let mut snapshot = self.clone();
        let entries = Arc::make_mut(&mut snapshot.entries).iter_mut();
        entries
            .filter(|(at, entry)| entry.is_file() && is_outside(at))
            .for_each(|(_, entry)| entry.kind = Kind::Outside);
        snapshot
    }

    /// The same, with one more place under the name that Roo asks for.
    pub fn respelled(&self, respelling: Respelling) -> Self {
        let respell = |(at, entry): (&str, &Entry)| match respelling.apply(at) {
            Some(read) => (read, Entry { real: Some(self.real_path(at).to_owned()), ..entry.clone() }),
            None => (at.to_owned(), entry.clone()),
        };
        let (entries, mut places) = (self.entries().map(respell).collect(), (*self.places).clone());
        places.respelled.push(respelling);
        Self::new(entries, places)
    }

    /// Whether the two are one file or folder, as it is spelled and as it is read.
    pub fn is_respelling(&self, spelled: &str, read: &str) -> bool {
        self.places.respelled.iter().any(|known| known.spelled == spelled && known.read == read)
    }

    /// Creates or replaces a file, as a write to disk would.
    pub fn put(&mut self, path: &str, content: Arc<Content>) {
        let real = self.real_path(path).to_owned();
        if let Some(overlay) = self.overlays.get_mut(&real) {
            *overlay = content.clone();
        }
        let entries = Arc::make_mut(&mut self.entries);
        match entries.get_mut(path) {
            Some(entry) => entry.kind = Kind::File(content),
            None => insert_with_folders(entries, path.to_owned(), Entry::plain(Kind::File(content))),
        }
    }

    /// Moves a file or a folder, as a rename on disk would.
    pub fn rename(&mut self, from: &str, to: &str) {
        if self.is_respelling(from, to) {
            Arc::make_mut(&mut self.places).respelled.retain(|known| known.spelled != from);
        }
        let moved: Vec<String> = self.descendants(from).map(|(path, _)| path.to_owned()).collect();
        let entries = Arc::make_mut(&mut self.entries);
        let taken: Vec<_> = [from.to_owned()].iter().chain(&moved).filter_map(|p| entries.remove_entry(p)).collect();
        for (old, entry) in taken {
            let new = format!("{to}{}", &old[from.len()..]);
            if let Some(overlay) = self.overlays.remove(&old) {
                self.overlays.insert(new.clone(), overlay);
            }
            insert_with_folders(entries, new, Entry { real: None, ..entry });
        }
    }
}

fn insert_with_folders(entries: &mut BTreeMap<String, Entry>, path: String, entry: Entry) {
    for folder in path::folders(&path) {
        entries.entry(folder.to_owned()).or_insert(Entry::plain(Kind::Folder));
    }
    entries.insert(path, entry);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snapshot(paths: &[&str]) -> Snapshot {
        let mut snapshot = Snapshot::default();
        paths.iter().for_each(|path| snapshot.put(path, Content::new(*path)));
        snapshot
    }

    #[test]
    fn lists_children_without_their_trees() {
        let snapshot = snapshot(&["a/b/c", "a/b-x", "a/b0", "a/d", "a0", "b"]);
        let names = |folder| snapshot.children(folder).map(|(path, _)| path).collect::<Vec<_>>();
        assert_eq!(names("a"), ["a/b", "a/b-x", "a/b0", "a/d"]);
        assert_eq!(names(""), ["a", "a0", "b"]);
    }

    #[test]
    fn a_file_can_become_a_folder_that_holds_it() {
        let mut snapshot = snapshot(&[".roo/rules"]);
        snapshot.rename(".roo/rules", ".roo/rules/a.md");
        assert!(snapshot.is_folder(".roo/rules") && snapshot.is_file(".roo/rules/a.md"));
    }

    #[test]
    fn unsaved_configuration_exists_and_other_unsaved_files_do_not() {
        let mut snapshot = Snapshot::default();
        snapshot.overlay(".roo/rules/new.md", Content::new("New."));
        snapshot.overlay("src/main.rs", Content::new(""));
        assert_eq!(snapshot.content(".roo/rules/new.md").unwrap().text, "New.");
        assert!(snapshot.entry("src/main.rs").is_none());
    }
}
