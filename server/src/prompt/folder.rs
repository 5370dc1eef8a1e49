//! Reads one rules folder as Roo does: every file at any depth, through links, sorted by name alone.

use std::sync::{Arc, LazyLock};

use icu_collator::CollatorBorrowed;

use super::{Reason, RuleFile, RuleSet};
use crate::snapshot::limits::{self, Limit};
use crate::snapshot::{Entry, Kind, Snapshot, layout};
use crate::text::path;

/// How many nested links to folders Roo follows.
const LINKED_FOLDER_DEPTH: usize = 2;

pub fn read(snapshot: &Snapshot, folder: &str) -> RuleSet {
    let mut reader = Reader { snapshot, folder: folder.into(), set: RuleSet::default(), seen: 0, bytes: 0 };
    let outcome = match snapshot.entry(folder).map(|entry| (entry.is_file(), &entry.kind)) {
        None if let Some(cause) = path::folders(folder).find_map(|at| snapshot.entry(at)?.obstacle()) => {
            Err(Reason::Unreadable(cause.to_owned()))
        }
        None if snapshot.is_unavailable(folder) => Err(Reason::Outside),
        None | Some((_, Kind::Special)) => Ok(()),
        Some((_, Kind::Outside)) => Err(Reason::Outside),
        Some((true, _)) => Err(Reason::NotAFolder),
        Some((_, Kind::Missing)) => Err(Reason::BrokenLink),
        Some((_, Kind::TooLarge(limit))) => Err(Reason::TooLarge(*limit)),
        Some(_) => reader.discover().map_err(Reason::TooLarge),
    };
    let mut set = reader.set;
    if let Err(reason) = outcome {
        set = RuleSet::default();
        set.skip(folder, reason);
    }
    set.skipped.sort_by(|a, b| a.path.cmp(&b.path));
    set.skipped.dedup();
    sort(&mut set.files);
    set
}

struct Reader<'a> {
    snapshot: &'a Snapshot,
    folder: Arc<str>,
    set: RuleSet,
    seen: usize,
    bytes: u64,
}

impl<'a> Reader<'a> {
    /// Finds the files in the order in which Node returns them to Roo, which breaks ties between equal names. At each
    /// level that is: regular files, then links to files, then the contents of linked folders.
    fn discover(&mut self) -> Result<(), Limit> {
        let mut folders = vec![self.folder.to_string()];
        for depth in 0..=LINKED_FOLDER_DEPTH {
            let mut links = Vec::new();
            for folder in &std::mem::take(&mut folders) {
                for (path, entry) in self.listing(folder)? {
                    match &entry.link {
                        Some(target) => links.push((path, target)),
                        None => self.add(&path, &path)?,
                    }
                }
            }
            for (link, target) in links {
                match self.snapshot.entry(target) {
                    None | Some(Entry { kind: Kind::Missing, .. }) => self.set.skip(&link, Reason::BrokenLink),
                    Some(Entry { kind: Kind::Outside, .. }) => self.set.skip(&link, Reason::Outside),
                    Some(entry) if !entry.is_folder() => self.add(&link, target)?,
                    Some(_) if depth == LINKED_FOLDER_DEPTH => self.set.skip(&link, Reason::LinkTooDeep),
                    Some(_) => folders.push(target.clone()),
                }
            }
        }
        Ok(())
    }

    /// Lists a folder's own files and links in byte order, then the tree of each subfolder, starting with the last.
    fn listing(&mut self, top: &str) -> Result<Vec<(String, &'a Entry)>, Limit> {
        let mut found = Vec::new();
        let mut waiting = vec![top.to_owned()];
        while let Some(folder) = waiting.pop() {
            if let Some(cause) = self.snapshot.entry(&folder).and_then(Entry::obstacle) {
                self.set.skip(&folder, Reason::Unreadable(cause.to_owned()));
            }
            for (path, entry) in self.snapshot.children(&folder) {
                if entry.is_folder() && entry.link.is_none() {
                    waiting.push(path.to_owned());
                } else if self.seen == limits::FOLDER_FILES {
                    return Err(Limit::FolderFiles);
                } else {
                    self.seen += 1;
                    found.push((path.to_owned(), entry));
                }
            }
        }
        Ok(found)
    }

    fn add(&mut self, found_at: &str, path: &str) -> Result<(), Limit> {
        if layout::is_junk(path::name(path)) {
            self.set.skip(found_at, Reason::Junk);
        } else if let Some(content) = self.set.read(self.snapshot, path) {
            self.bytes += content.text.len() as u64;
            let folder = Some(self.folder.clone());
            self.set.files.push(RuleFile { path: path.to_owned(), found_at: found_at.to_owned(), folder, content });
        }
        if self.bytes > limits::TOTAL_BYTES { Err(Limit::TotalBytes) } else { Ok(()) }
    }
}

/// Sorts as `localeCompare` does in English, on lower-cased names.
fn sort(files: &mut Vec<RuleFile>) {
    static COLLATOR: LazyLock<CollatorBorrowed<'static>> = LazyLock::new(|| {
        CollatorBorrowed::try_new(Default::default(), Default::default()).expect("the root collation is compiled in")
    });
    let mut keyed: Vec<_> = files.drain(..).map(|file| (path::name(&file.found_at).to_lowercase(), file)).collect();
    keyed.sort_by(|(a, _), (b, _)| COLLATOR.compare(a, b));
    files.extend(keyed.into_iter().map(|(_, file)| file));
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_link_to_the_root_is_followed_two_deep() {
        let workspace = crate::testing::Fixture::new("@@ a.md\nA.\n@@ .roo/rules/all -> ../..").workspace();
        let paths: Vec<_> = workspace.rules().general.files.iter().map(|file| file.path.as_str()).collect();
        assert_eq!(paths, ["a.md", "a.md"]);
    }
}
