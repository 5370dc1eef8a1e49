//! The configuration files of one workspace at one moment, overlaid with the editor's unsaved text.
//!
//! Entries are keyed by the path through which Roo reaches them (see [`crate::text::path`]). A file in a linked folder
//! therefore appears under the link's name, and its entry also records its real path.

mod content;
pub mod layout;
pub mod limits;
mod lock;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::Arc;

pub use content::{Content, Misencoding};
pub use layout::Role;
use layout::{Base, PlaceMatch};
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
    UnreadableFolder(String),
    /// A link that leads out of the workspace and was not followed.
    Outside,
    /// A link whose target does not exist.
    Missing,
    /// A pipe, socket or device. It is never read.
    Special,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    /// For a symbolic link, its target joined to the link's folder. That is the folder as written when the target
    /// program is Roo, and its real path when it is Zoo.
    pub link: Option<String>,
    /// The real path, if it differs because of a symbolic link or because of letter case on disk.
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
            Kind::Folder | Kind::UnreadableFolder(_) | Kind::Outside | Kind::Missing | Kind::Special => false,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Kind::Folder | Kind::UnreadableFolder(_) | Kind::TooLarge(limits::Limit::FolderFiles))
    }

    /// The error, if the file cannot be read or the folder cannot be listed.
    pub fn obstacle(&self) -> Option<&str> {
        match &self.kind {
            Kind::Unreadable(cause) | Kind::UnreadableFolder(cause) => Some(cause),
            _ => None,
        }
    }
}

/// A file or folder that Roo finds only because the file system is case-insensitive.
#[derive(Clone, Debug)]
pub struct CaseVariant {
    /// Its path as spelled on disk.
    pub spelled: String,
    /// The path that Roo opens. The snapshot's entry has this path.
    pub read: String,
}

impl CaseVariant {
    /// Converts `on_disk` to the path that Roo opens, if it is this file or folder or is inside it.
    pub fn apply(&self, on_disk: &str) -> Option<String> {
        path::is_within(on_disk, &self.spelled).then(|| format!("{}{}", self.read, &on_disk[self.spelled.len()..]))
    }
}

/// The locations that were read in addition to the root, and those that were found under another spelling.
#[derive(Clone, Debug, Default)]
pub struct Locations {
    /// The home folder, whose `.roo` is read.
    pub home: Option<String>,
    /// The editor's `custom_modes.yaml`.
    pub global_modes: Option<String>,
    /// The editor's `mcp_settings.json`.
    pub global_servers: Option<String>,
    /// The user's own `settings.json` of that editor.
    pub user_settings: Option<String>,
    /// The links in skills folders that lead to a folder of skills, if the target program reads those.
    pub skill_collections: BTreeSet<String>,
    /// Folders with a `.roo` of their own, in Roo's order.
    pub subfolders: Vec<String>,
    /// Links out of the workspace, in which Roo looks for more subfolders and roo-ls did not.
    pub unsearched_links: Vec<String>,
    pub case_variants: Vec<CaseVariant>,
}

impl Locations {
    /// The files that the editor keeps for the user, each with its role.
    pub fn stored(&self) -> impl Iterator<Item = (&str, Role)> {
        let files = [
            (&self.global_modes, Role::Modes),
            (&self.global_servers, Role::Mcp),
            (&self.user_settings, Role::EditorSettings),
        ];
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
    pub places: Arc<Locations>,
}

impl Snapshot {
    pub fn new(entries: BTreeMap<String, Entry>, places: Locations) -> Self {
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

    /// The limit that `path` exceeds, if any.
    pub fn exceeded(&self, path: &str) -> Option<limits::Limit> {
        match self.entry(path)?.kind {
            Kind::TooLarge(limit) if self.content(path).is_none() => Some(limit),
            _ => None,
        }
    }

    /// Whether Roo reads something at `path` that roo-ls did not, because it is too large, unreadable or outside.
    pub fn is_unavailable(&self, path: &str) -> bool {
        let is_unavailable =
            |entry: &Entry| matches!(entry.kind, Kind::TooLarge(_) | Kind::Outside) || entry.obstacle().is_some();
        self.content(path).is_none()
            && path::with_folders(path).filter_map(|prefix| self.entry(prefix)).any(is_unavailable)
    }

    /// The files and folders that cannot be read, each with the cause.
    pub fn unreadable(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries().filter_map(|(at, entry)| Some((at, entry.obstacle().filter(|_| self.content(at).is_none())?)))
    }

    /// The root, and each other folder whose configuration was read, in the order in which Roo reads rules.
    pub fn bases(&self) -> impl Iterator<Item = (&str, Base)> {
        let home = self.places.home.iter().map(|home| (home.as_str(), Base::Home));
        home.chain([("", Base::Root)])
            .chain(self.places.subfolders.iter().map(|folder| (folder.as_str(), Base::Subfolder)))
    }

    /// The place that causes a file at `path` to be read, if any does.
    pub fn place_match<'a>(&self, path: &'a str) -> Option<PlaceMatch<'a>> {
        // A skill in a collection is matched as if it were directly in the skills folder.
        let collection =
            Some(path::parent(path::parent(path))).filter(|it| self.places.skill_collections.contains(*it));
        let in_collection =
            collection.and_then(|collection| path::below(path, collection)).filter(|rest| !rest.starts_with('.'));
        self.bases().find_map(|(folder, base)| {
            let found = base.matching_places(path::below(path, folder)?);
            found
                .map(|found| PlaceMatch { rest: in_collection.unwrap_or(found.rest), ..found })
                .find(PlaceMatch::is_read)
        })
    }

    /// The role of a file at `path`, judged from the path alone.
    pub fn role(&self, path: &str) -> Option<Role> {
        let stored = self.places.stored().find_map(|(file, role)| (file == path).then_some(role));
        stored.or_else(|| self.place_match(path).map(|place_match| place_match.place.role))
    }

    /// The folder of the skill that `file` is a part of.
    pub fn skill_folder<'a>(&self, file: &'a str) -> Option<&'a str> {
        let is_skill = |main: String| self.is_file(&main) && self.role(&main) == Some(Role::Skill);
        path::folders(file).find(|folder| is_skill(path::join(folder, layout::SKILL_FILE)))
    }

    /// The files and folders that are named after a mode, as `.roo/rules-code` is, each with that slug.
    pub fn named_for_modes(&self) -> impl Iterator<Item = (&str, &str, &'static layout::Place)> {
        self.bases().flat_map(move |(folder, base)| {
            let mut parents: Vec<&str> = base.places().map(|place| path::parent(place.stem)).collect();
            parents.sort_unstable();
            parents.dedup();
            let parents = parents.into_iter().map(|parent| path::normalize(&path::join(folder, parent)));
            let entries: Vec<&str> = parents
                .flat_map(|entry_path| self.children(&entry_path).map(|(entry_path, _)| entry_path).collect::<Vec<_>>())
                .collect();
            entries.into_iter().filter_map(move |entry_path| {
                let place_match = base.matching_places(path::below(entry_path, folder)?).next()?;
                Some((entry_path, place_match.mode?, place_match.place))
            })
        })
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.entry(path).is_some_and(Entry::is_file)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.entry(path).is_some_and(Entry::is_folder)
    }

    /// `path` with symbolic links resolved.
    pub fn real_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.entry(path).and_then(|entry| entry.real.as_deref()).unwrap_or(path)
    }

    /// An editor's text for the file whose real path is `path`.
    pub fn unsaved(&self, path: &str) -> Option<&Arc<Content>> {
        self.overlays.get(path)
    }

    /// Whether `path` is open in an editor.
    pub fn is_open(&self, path: &str) -> bool {
        self.overlays.contains_key(self.real_path(path))
    }

    /// Whether `path` is part of the user's global configuration and not of the workspace's.
    pub fn is_in_home(&self, path: &str) -> bool {
        let home = self.places.home.as_deref().filter(|home| !home.is_empty());
        self.places.stored().any(|(file, _)| file == path || (path::parent(file) == path && !path.is_empty()))
            || home
                .and_then(|home| path::below(path, home))
                .is_some_and(|rest| Base::Home.top_names().any(|top| top == path::top(rest)))
    }

    /// The links that lead out of the workspace, whether or not they were followed.
    pub fn links_out(&self) -> impl Iterator<Item = &str> {
        let leads_out = |link: &&str| {
            path::is_outside_or_git(self.real_path(link))
                && !path::is_outside_or_git(self.real_path(path::parent(link)))
        };
        self.links()
            .filter(|(_, entry)| !matches!(entry.kind, Kind::Missing))
            .map(|(link, _)| link)
            .filter(leads_out)
            .filter(|link| !path::leaves_root(link))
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
        // The range ends at `0` because that is the character after `/`.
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
                    // A link can add the root itself as an entry, but the root is not its own child.
                    None if path.is_empty() => {}
                    None => return Some((path.as_str(), entry)),
                    Some((child, _)) => rest = after(path::join(folder, &format!("{child}0"))),
                }
            }
        })
    }

    /// Overlays an editor's text on the file whose real path is `path`. A configuration file that has never been saved
    /// is added to the snapshot.
    pub fn overlay(&mut self, path: &str, content: Arc<Content>) {
        if !self.is_file(path) && self.role(path).is_some() {
            self.put(path, content.clone());
        }
        self.overlays.insert(path.to_owned(), content);
    }

    /// A copy without unsaved text, and without the paths for which `is_left_out` is true.
    pub fn without(&self, is_left_out: impl Fn(&str) -> bool) -> Self {
        let kept = self.entries().filter(|(path, _)| !is_left_out(path));
        Self::new(kept.map(|(path, entry)| (path.to_owned(), entry.clone())).collect(), (*self.places).clone())
    }

    /// A copy in which the files that `is_outside` selects count as unread because they are outside the workspace.
    pub fn with_outside_files(&self, is_outside: impl Fn(&str) -> bool) -> Self {
        let mut snapshot = self.clone();
        for (path, entry) in Arc::make_mut(&mut snapshot.entries) {
            if entry.is_file() && is_outside(path) {
                entry.kind = Kind::Outside;
            }
        }
        snapshot
    }

    /// A copy in which one more file or folder is stored under the path that Roo opens.
    pub fn with_case_variant(&self, variant: CaseVariant) -> Self {
        let respell = |(path, entry): (&str, &Entry)| match variant.apply(path) {
            Some(read) => (read, Entry { real: Some(self.real_path(path).to_owned()), ..entry.clone() }),
            None => (path.to_owned(), entry.clone()),
        };
        let entries = self.entries().map(respell).collect();
        let mut places = (*self.places).clone();
        places.case_variants.push(variant);
        Self::new(entries, places)
    }

    /// Whether `spelled` and `read` are the same file or folder, differing only in letter case.
    pub fn is_case_variant(&self, spelled: &str, read: &str) -> bool {
        self.places.case_variants.iter().any(|known| known.spelled == spelled && known.read == read)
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

    /// Removes a file or a folder. Unsaved text of other files is kept.
    pub fn remove(&mut self, removed: &str) {
        Arc::make_mut(&mut self.entries).retain(|path, _| !path::is_within(path, removed));
    }

    /// Moves a file or a folder, as a rename on disk would.
    pub fn rename(&mut self, from: &str, to: &str) {
        if self.is_case_variant(from, to) {
            Arc::make_mut(&mut self.places).case_variants.retain(|known| known.spelled != from);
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
