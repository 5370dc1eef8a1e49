//! An index of the workspace's files and folders by name, used to suggest a replacement for a path that does not exist.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::text::{path, words};

pub struct FileNameIndex {
    files: Arc<[String]>,
    /// Each entry is the index of a file, and the length of the start of its path that has the name.
    by_stem: FxHashMap<String, Vec<(usize, usize)>>,
}

impl FileNameIndex {
    pub fn of(files: Arc<[String]>) -> Self {
        let mut by_stem = FxHashMap::<_, Vec<_>>::default();
        for (index, file) in files.iter().enumerate() {
            // The files are sorted, so a folder is new unless the file before this one is in it.
            let is_new = |entry: &&str| index == 0 || !path::is_within(&files[index - 1], entry);
            for entry in path::with_folders(file).filter(is_new) {
                by_stem.entry(stem(entry)).or_default().push((index, entry.len()));
            }
        }
        Self { files, by_stem }
    }

    /// The files and folders with the same name as `file`, ignoring the extension, letter case and separators.
    pub fn like(&self, file: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.by_stem.get(&stem(file)).into_iter().flatten().map(|&(index, length)| &self.files[index][..length])
    }
}

fn stem(file: &str) -> String {
    words::folded(path::split_extension(path::name(file)).0)
}
