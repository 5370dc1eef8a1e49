//! Takes a snapshot: first lists what Roo could reach, then reads the files whose text matters.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::home::Storage;
use super::read::{open_listed, read_opened};
use super::{Home, Root, case, error, subfolders};
use crate::model::editor::EditorSettings;
use crate::model::loose;
use crate::model::settings::SettingsFile;
use crate::snapshot::layout::Base;
use crate::snapshot::limits::{self, Limit};
use crate::snapshot::{CaseVariant, Content, Entry, Kind, Locations, Role, Snapshot, layout};
use crate::target::Target;
use crate::tasks::{self, Queue, Task};
use crate::text::{path, words};

/// Below this many files, starting threads costs more than it saves.
const MIN_FILES_FOR_PARALLEL: usize = 400;
/// Folders in `.roo` that are not rules are listed only deep enough to tell what they are.
const OTHER_DEPTH: usize = 3;
/// A skills folder is listed deep enough to find the pages that a skill keeps in its subfolders.
const SKILLS_DEPTH: usize = 5;
const OTHER_ENTRIES: usize = 5_000;

/// How far to look for `.roo` in subfolders. The settings can ask for [`Search::Inside`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Search {
    #[default]
    None,
    Inside,
    /// Search as Roo does, which includes links that lead outside if [`Scope::outside`] allows it.
    AsRoo,
}

impl Search {
    pub fn as_roo_if(is_asked: bool) -> Self {
        if is_asked { Self::AsRoo } else { Self::None }
    }
}

/// What to read beyond the root's own configuration.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub home: Option<Home>,
    /// The program chosen by a flag or by the editor. It overrides the one in the settings.
    pub target: Option<Target>,
    /// The extension's storage, if the editor has said where that is.
    pub storage: Option<PathBuf>,
    pub subfolders: Search,
    /// Whether to follow links out of the workspace. A cloned repository can link to any private file, so set this only
    /// for a result that must match Roo's exactly and that is shown only to the user.
    pub outside: bool,
    /// Whether to leave out `.rooroo`, which grows with the queue.
    pub without_tasks: bool,
    /// Additional files that the user has named.
    pub named: BTreeSet<String>,
}

/// Reads the configuration under `root`. A file that is unchanged since `earlier` reuses its [`Content`], and so
/// everything cached for it. Anything that cannot be read becomes an entry that records why.
pub fn load(root: &Root, scope: &Scope, earlier: Option<&Snapshot>) -> Snapshot {
    load_within(root, "", scope, earlier)
}

/// Like [`load`] for a root that has the path `prefix` in a larger folder, to all of which its links may lead.
pub(super) fn load_within(root: &Root, prefix: &str, scope: &Scope, earlier: Option<&Snapshot>) -> Snapshot {
    let mut loader = Loader {
        root,
        prefix,
        earlier,
        is_confined: !scope.outside,
        target: Target::default(),
        entries: BTreeMap::new(),
        wanted: BTreeSet::new(),
        bytes: AtomicU64::new(0),
        listed: 0,
        base: String::new(),
        case_variants: Vec::new(),
        skill_collections: BTreeSet::new(),
    };
    // Packages in one repository often share a linked `.roo`, so the settings are read wherever the link leads.
    loader.queue_read(layout::SETTINGS.to_owned());
    loader.read_wanted();
    let settings = loader.content(layout::SETTINGS).map(SettingsFile::of);
    let target = scope.target.or_else(|| settings.as_ref()?.settings.target);
    loader.target = target.unwrap_or_default();
    loader.list_root(scope);
    loader.read_wanted();

    let mut places = Locations::default();
    if let Some(home) = &scope.home {
        // An editor that names its storage also passes on its own settings.
        let user_settings = scope.storage.is_none().then(|| home.user_settings(target)).flatten();
        places.user_settings = user_settings.map(|file| root.key(&file));
        loader.is_confined = false;
        places.stored().for_each(|(file, _)| loader.queue_read(file.to_owned()));
        loader.read_wanted();
        loader.is_confined = !scope.outside;
        let files = [layout::EDITOR_SETTINGS].into_iter().chain(places.user_settings.as_deref());
        let editor: Vec<_> = files.map(|file| EditorSettings::of(loader.content(file), loader.target)).collect();
        let moved =
            editor.iter().find_map(EditorSettings::storage).map(Path::new).filter(|folder| folder.is_absolute());
        let storage = Storage { target, folder: scope.storage.as_deref().or(moved) };
        places.home = home.folder.as_deref().map(|folder| root.key(folder));
        places.global_modes = home.global_modes(storage).map(|file| root.key(&file));
        places.global_servers = home.global_servers(storage).map(|file| root.key(&file));
    }
    let is_set = settings.is_some_and(|file| file.settings.subfolder_rules);
    if scope.subfolders != Search::None || is_set {
        // A workspace's own setting must not start a search of the whole disk.
        let search = subfolders::discover(root, scope.outside && scope.subfolders == Search::AsRoo && !is_set);
        if let Some(link) = &search.oversized_link {
            loader.mark_unreadable(link, too_many());
        }
        places.subfolders = search.found;
        places.unsearched_links = search.unfollowed;
    }
    for base in &places.subfolders {
        loader.list_base(base, Base::Subfolder);
    }
    let queue = loader.content(tasks::QUEUE).map(Queue::of).unwrap_or_default();
    let named = scope.named.iter().filter(|file| loose::is_candidate(file));
    named.cloned().chain(queue.tasks.iter().filter_map(Task::briefing)).for_each(|file| loader.queue_read(file));

    // Links in the user's own home folder are trusted.
    loader.is_confined = false;
    if let Some(home) = &places.home {
        loader.list_base(home, Base::Home);
    }
    places.stored().for_each(|(file, _)| loader.queue_read(file.to_owned()));
    loader.read_wanted();
    places.case_variants = loader.case_variants;
    places.skill_collections = loader.skill_collections;
    case::follow_slugs(root, Snapshot::new(loader.entries, places), loader.target)
}

struct Loader<'a> {
    root: &'a Root,
    prefix: &'a str,
    earlier: Option<&'a Snapshot>,
    /// Whether what lies outside the workspace is left unread.
    is_confined: bool,
    target: Target,
    entries: BTreeMap<String, Entry>,
    /// Files to read.
    wanted: BTreeSet<String>,
    bytes: AtomicU64,
    /// How many entries have been listed so far, over all walks.
    listed: usize,
    /// The root, the home folder or the subfolder that is being listed.
    base: String,
    case_variants: Vec<CaseVariant>,
    skill_collections: BTreeSet<String>,
}

impl Loader<'_> {
    fn list_root(&mut self, scope: &Scope) {
        let names = fs::read_dir(self.root.path()).into_iter().flatten().flatten();
        let names = names.map(|entry| entry.file_name().to_string_lossy().into_owned());
        for spelled in names.filter(|name| layout::looks_like_config(name)) {
            let name = case::key(self.root, "", spelled.clone(), &mut self.case_variants);
            if scope.without_tasks && name == layout::ROOROO {
                continue;
            }
            let real = (spelled != name).then_some(spelled);
            match (self.add_found(&name, real).is_some_and(Entry::is_folder), &*name) {
                (false, _) => {
                    self.wanted.insert(name);
                }
                (true, _) if name == path::top(layout::EDITOR_SETTINGS) => {
                    self.queue_read(layout::EDITOR_SETTINGS.into())
                }
                (true, layout::ROOROO) => self.list_other("", &name, OTHER_DEPTH, usize::MAX),
                (true, _) if Base::Root.top_names().any(|top| top == name) => self.list_roo("", &name),
                (true, _) => self.list_other("", &name, OTHER_DEPTH, OTHER_ENTRIES),
            }
        }
    }

    /// Lists what is read in the home folder or in a subfolder.
    fn list_base(&mut self, folder: &str, base: Base) {
        folder.clone_into(&mut self.base);
        for name in base.top_names().collect::<BTreeSet<_>>() {
            match self.add_single(&path::join(folder, name)).map(Entry::is_folder) {
                Some(true) => self.list_roo(folder, name),
                Some(false) => self.queue_read(path::join(folder, name)),
                None => {}
            }
        }
    }

    fn queue_read(&mut self, file: String) {
        if self.entries.contains_key(&file) || self.add_single(&file).is_some() {
            self.wanted.insert(file);
        }
    }

    /// Lists the `.roo` or `.agents` folder of `base`.
    fn list_roo(&mut self, base: &str, name: &str) {
        let mut room = usize::MAX;
        for child in self.walk(&path::join(base, name), 1, None, &mut room).unwrap_or_default() {
            let is_folder = self.entries[&child].is_folder();
            let place = Base::Root.matching_places(path::below(&child, base).unwrap_or_default()).next();
            let role = place.map(|found| found.place.role);
            if is_folder && role == Some(Role::Rule) {
                if self.list_rules(&child).is_none() {
                    self.wanted.retain(|file| !path::is_within(file, &child));
                    self.entries
                        .entry(child.clone())
                        .and_modify(|entry| entry.kind = Kind::TooLarge(Limit::FolderFiles));
                }
            } else if is_folder && role == Some(Role::Skill) {
                self.list_skills(base, &child);
            } else if is_folder {
                self.list_other(base, &child, OTHER_DEPTH, OTHER_ENTRIES);
            } else if base.is_empty() && layout::looks_like_config_in_roo(path::name(&child)) {
                self.wanted.insert(child.clone());
            }
        }
    }

    /// Lists a rules folder and everything that its links lead to. `None` if that exceeds the limit.
    fn list_rules(&mut self, folder: &str) -> Option<()> {
        let mut room = limits::FOLDER_FILES;
        let mut listed = BTreeSet::from([folder.to_owned()]);
        let mut level = vec![folder.to_owned()];
        let mut files = Vec::new();
        for _ in 0..3 {
            for top in std::mem::take(&mut level) {
                for found in self.walk(&top, usize::MAX, None, &mut room)? {
                    let Some(target) = self.entries[&found].link.clone() else {
                        files.push(found);
                        continue;
                    };
                    match self.add_single(&target).map(Entry::is_folder) {
                        Some(true) if listed.insert(target.clone()) => level.push(target),
                        Some(false) => files.push(target),
                        _ => {}
                    }
                }
            }
        }
        self.wanted.extend(files.into_iter().filter(|file| !layout::is_junk(path::name(file))));
        Some(())
    }

    fn list_skills(&mut self, base: &str, folder: &str) {
        self.list_other(base, folder, SKILLS_DEPTH, OTHER_ENTRIES);
        if self.target.behavior().reads_skill_collections {
            self.list_collections(folder);
        }
        // The other pages of the workspace's own skills are read for their references.
        let below = self.entries.range(format!("{folder}/")..format!("{folder}0")).map(|(key, _)| key);
        self.wanted.extend(below.filter(|key| base.is_empty() && key.ends_with(".md")).take(OTHER_ENTRIES).cloned());
    }

    /// Lists the skills behind each link in a skills folder that is not a skill itself.
    fn list_collections(&mut self, folder: &str) {
        let is_visible = |entry: &str| !path::name(entry).starts_with('.');
        let mut collections = Vec::new();
        for (key, entry) in self.entries.range(format!("{folder}/")..format!("{folder}0")) {
            let is_linked_folder = entry.link.is_some() && entry.is_folder() && path::parent(key) == folder;
            if is_linked_folder && is_visible(key) && !self.root.join(key).join(layout::SKILL_FILE).exists() {
                collections.push(key.clone());
            }
        }
        for collection in collections {
            let mut room = limits::FOLDER_FILES;
            for skill in self.walk(&collection, 1, None, &mut room).unwrap_or_default() {
                if is_visible(&skill) && self.entries[&skill].is_folder() {
                    self.queue_read(path::join(&skill, layout::SKILL_FILE));
                }
            }
            self.skill_collections.insert(collection);
        }
    }

    fn list_other(&mut self, base: &str, folder: &str, depth: usize, mut room: usize) {
        let has_roles = path::below(folder, base).is_some_and(layout::is_entered);
        for found in self.walk(folder, depth, has_roles.then_some(base), &mut room).unwrap_or_default() {
            // The log is streamed.
            if path::below(&found, base).and_then(Role::of).is_some_and(|role| role != Role::Log) {
                self.wanted.insert(found);
            }
        }
    }

    /// Adds the entries below `top`, and returns their paths. Each file uses up one of `room`, and `None` is returned
    /// when it runs out. If `base` is given, the files that Roo reads from it are always listed, also through links.
    fn walk(&mut self, top: &str, depth: usize, base: Option<&str>, room: &mut usize) -> Option<Vec<String>> {
        let start = self.root.join(top);
        let key_of = |on_disk: &Path| {
            let rest = on_disk
                .strip_prefix(&start)
                .unwrap_or(on_disk)
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/");
            if rest.is_empty() { top.to_owned() } else { path::join(top, &rest) }
        };
        let mut found = Vec::new();
        let mut walk = WalkDir::new(&start).min_depth(1).max_depth(depth).into_iter();
        while let Some(listed) = walk.next() {
            self.listed += 1;
            if self.listed > limits::ENTRIES {
                self.mark_unreadable(top, too_many());
                break;
            }
            let listed = match listed {
                Ok(listed) => listed,
                Err(failure) => {
                    if let Some(cause) = failure.io_error().filter(|error| error.kind() != io::ErrorKind::NotFound) {
                        self.mark_unreadable(&key_of(failure.path().unwrap_or(&start)), error::cause(cause));
                    }
                    continue;
                }
            };
            let mut key = key_of(listed.path());
            // In a rules folder Roo reads whatever names it finds, so letter case does not matter there.
            if depth != usize::MAX {
                key = case::key(self.root, &self.base, key, &mut self.case_variants);
            }
            let from_base = base.and_then(|base| path::below(&key, base));
            let is_entered = from_base.is_some_and(layout::is_entered);
            if listed.file_type().is_dir() {
                if depth != usize::MAX && listed.file_name() == "node_modules" {
                    walk.skip_current_dir();
                }
            } else if *room > 0 {
                *room -= 1;
            } else if !is_entered && Role::of(from_base?).is_none() {
                continue;
            }
            let above = self.entries.get(path::parent(&key)).and_then(|entry| entry.real.as_deref());
            let name = listed.file_name().to_string_lossy();
            let above = above.or_else(|| (name != path::name(&key)).then(|| path::parent(&key)));
            let real = above.map(|above| path::join(above, &name));
            let kind =
                (!listed.path_is_symlink()).then(|| kind_of(listed.file_type().is_dir(), listed.file_type().is_file()));
            let is_linked_folder = self.add(&key, kind, real).is_folder() && listed.path_is_symlink();
            if is_linked_folder && is_entered && listed.depth() < depth {
                found.extend(self.walk(&key, depth - listed.depth(), base, room)?);
            }
            found.push(key);
        }
        Some(found)
    }

    fn mark_unreadable(&mut self, folder: &str, cause: String) {
        self.add_single(folder);
        self.entries.entry(folder.to_owned()).and_modify(|entry| entry.kind = Kind::UnreadableFolder(cause));
    }

    /// Adds an entry whose folder may not have been listed.
    fn add_single(&mut self, key: &str) -> Option<&Entry> {
        self.add_found(key, None)
    }

    /// Like [`Self::add_single`]. `real` is the real path of an entry in the root, if it differs.
    fn add_found(&mut self, key: &str, real: Option<String>) -> Option<&Entry> {
        let found = fs::symlink_metadata(self.root.join(key)).ok()?;
        let kind = (!found.is_symlink()).then(|| kind_of(found.is_dir(), found.is_file()));
        let real = key.contains('/').then(|| self.root.real(key)).filter(|real| real != key).or(real);
        Some(self.add(key, kind, real))
    }

    /// `kind` is `None` for a link.
    fn add(&mut self, key: &str, kind: Option<Kind>, real: Option<String>) -> &Entry {
        let (root, target, is_confined) = (self.root, self.target, self.is_confined && key != layout::SETTINGS);
        self.entries.entry(key.to_owned()).or_insert_with(|| {
            let mut entry = kind.map_or_else(|| link_entry(root, key, target), |kind| Entry { kind, link: None, real });
            let real = entry.real.as_deref().unwrap_or(key);
            let is_outside = path::is_outside_or_git(real)
                && (self.prefix.is_empty()
                    || path::is_outside_or_git(&path::normalize(&path::join(self.prefix, real))));
            if is_confined && is_outside && !matches!(entry.kind, Kind::Missing) {
                entry.kind = Kind::Outside;
            }
            entry
        })
    }

    fn content(&self, key: &str) -> Option<&Content> {
        match &self.entries.get(key)?.kind {
            Kind::File(content) => Some(content),
            _ => None,
        }
    }

    fn read_wanted(&mut self) {
        let is_unread = |key: &String| self.entries.get(key).is_some_and(|entry| matches!(entry.kind, Kind::Unread));
        let keys: Vec<String> = std::mem::take(&mut self.wanted).into_iter().filter(is_unread).collect();
        let kinds: Vec<Kind> = if keys.len() < MIN_FILES_FOR_PARALLEL {
            keys.iter().map(|key| self.read(key)).collect()
        } else {
            keys.par_iter().map(|key| self.read(key)).collect()
        };
        for (key, kind) in keys.into_iter().zip(kinds) {
            self.entries.entry(key).and_modify(|entry| entry.kind = kind);
        }
    }

    fn read(&self, key: &str) -> Kind {
        let attempt = || {
            let (file, size) = open_listed(&self.root.join(key))?;
            if size <= limits::FILE_BYTES && !self.has_room_for(size) {
                return Ok(Kind::TooLarge(Limit::TotalBytes));
            }
            let Some(bytes) = read_opened(file, size, limits::FILE_BYTES)? else {
                return Ok(Kind::TooLarge(Limit::FileBytes));
            };
            let same = self.earlier.and_then(|earlier| earlier.content(key)).filter(|old| old.bytes() == bytes);
            let content = same.cloned().unwrap_or_else(|| Content::from_bytes(bytes));
            // Bytes that are not UTF-8 are kept beside their text, which can be three times as long.
            let fits = content.text.len() == content.bytes().len() || self.has_room_for(content.text.len() as u64);
            Ok(if fits { Kind::File(content) } else { Kind::TooLarge(Limit::TotalBytes) })
        };
        attempt().unwrap_or_else(|error: io::Error| match error.kind() {
            io::ErrorKind::NotFound if key.contains(char::REPLACEMENT_CHARACTER) => {
                Kind::Unreadable("its name is not UTF-8; rename it".into())
            }
            io::ErrorKind::NotFound => Kind::Special,
            _ => Kind::Unreadable(error::cause(&error)),
        })
    }

    fn has_room_for(&self, size: u64) -> bool {
        let take = |used: u64| Some(used + size).filter(|used| *used <= limits::TOTAL_BYTES);
        self.bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok()
    }
}

fn too_many() -> String {
    format!("it leads to more than {} files and folders; remove links from it", words::thousands(limits::ENTRIES))
}

fn link_entry(root: &Root, key: &str, program: Target) -> Entry {
    let on_disk = root.join(key);
    let spelled = path::parent(key);
    let folder = if program.behavior().joins_links_to_real_folder { root.real(spelled) } else { spelled.to_owned() };
    let target = fs::read_link(&on_disk).map(|target| root.key(&root.join(&folder).join(target)));
    let kind = match fs::metadata(&on_disk) {
        Ok(found) => kind_of(found.is_dir(), found.is_file()),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Kind::Unreadable(error::cause(&error)),
        Err(_) => Kind::Missing,
    };
    Entry { kind, link: target.ok(), real: Some(root.real(key)).filter(|real| real != key) }
}

fn kind_of(is_folder: bool, is_file: bool) -> Kind {
    if is_folder {
        Kind::Folder
    } else if is_file {
        Kind::Unread
    } else {
        Kind::Special
    }
}
