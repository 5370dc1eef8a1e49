//! An index of the workspace's files by name, used to suggest a replacement for a path that does not exist.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::text::{path, words};

pub struct FileNameIndex {
    files: Arc<[String]>,
    by_stem: FxHashMap<String, Vec<usize>>,
}

impl FileNameIndex {
    pub fn of(files: Arc<[String]>) -> Self {
        let mut by_stem = FxHashMap::<_, Vec<_>>::default();
        files.iter().enumerate().for_each(|(index, file)| by_stem.entry(stem(file)).or_default().push(index));
        Self { files, by_stem }
    }

    /// The files with the same name as `file`, ignoring the extension, letter case and separators.
    pub fn like(&self, file: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.by_stem.get(&stem(file)).into_iter().flatten().map(|index| self.files[*index].as_str())
    }
}

fn stem(file: &str) -> String {
    words::folded(path::split_extension(path::name(file)).0)
}
