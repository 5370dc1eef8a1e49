//! Decides whether git would ignore a path, which need not exist. Only the `.gitignore` files above it are read.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::Probe;
use crate::text::{BOM, path};

pub struct GitIgnore<'a> {
    probe: &'a dyn Probe,
    by_folder: FxHashMap<String, Gitignore>,
    /// See [`Probe::outer_ignores`].
    outer: Option<Vec<(String, Gitignore)>>,
}

impl<'a> GitIgnore<'a> {
    pub fn new(probe: &'a dyn Probe) -> Self {
        Self { probe, by_folder: FxHashMap::default(), outer: None }
    }

    /// Also applies `.git/info/exclude` and the user's global ignore file, which must not decide whether there is a finding.
    pub fn with_personal_files(probe: &'a dyn Probe) -> Self {
        let outer = probe.outer_ignores().into_iter().chain(probe.personal_ignores()).map(parse_outer).collect();
        Self { outer: Some(outer), ..Self::new(probe) }
    }

    /// Whether git could take a private file's text after it has moved, or has been copied, from `from` to `to`.
    pub fn would_expose(&mut self, from: &str, to: &str) -> bool {
        self.ignores(from) && !self.ignores(to)
    }

    /// `path` may be a file or a folder. As in git, the nearest `.gitignore` decides, and an ignored folder is final.
    pub fn ignores(&mut self, path: &str) -> bool {
        path::with_folders(path).any(|prefix| {
            let folders: Vec<&str> = [""].into_iter().chain(path::folders(prefix)).collect();
            let own =
                folders.into_iter().rev().find_map(|folder| decision(self.of(folder), path::below(prefix, folder)?));
            own.or_else(|| {
                self.outer().iter().find_map(|(path_to_root, file)| decision(file, &path::join(path_to_root, prefix)))
            }) == Some(true)
        })
    }

    /// The patterns of an ignore file in `folder`. A malformed line matches nothing.
    pub fn patterns(folder: &Path, text: &str) -> Gitignore {
        let mut builder = GitignoreBuilder::new(folder);
        for line in text.trim_start_matches(BOM).lines() {
            let _ = builder.add_line(None, line);
        }
        builder.build().unwrap_or_else(|_| Gitignore::empty())
    }

    fn outer(&mut self) -> &[(String, Gitignore)] {
        self.outer.get_or_insert_with(|| self.probe.outer_ignores().into_iter().map(parse_outer).collect())
    }

    fn of(&mut self, folder: &str) -> &Gitignore {
        self.by_folder.entry(folder.to_owned()).or_insert_with(|| {
            let file = path::join(folder, ".gitignore");
            // Git does not follow a `.gitignore` that is a symbolic link.
            let text = self.probe.source(&file).filter(|_| self.probe.real(&file) == file);
            Self::patterns(Path::new(""), &text.unwrap_or_default())
        })
    }
}

fn parse_outer((path_to_root, text): (String, String)) -> (String, Gitignore) {
    (path_to_root, GitIgnore::patterns(Path::new(""), &text))
}

/// Returns a test for whether a sparse checkout leaves out a file, so that it may exist in the repository.
pub fn left_out_by_sparse_checkout(probe: &dyn Probe) -> impl Fn(&str) -> bool + use<> {
    let sparse = probe.sparse_patterns().map(parse_outer);
    move |file| {
        sparse.as_ref().is_some_and(|(path_to_root, included)| {
            !included.matched_path_or_any_parents(path::join(path_to_root, file), false).is_ignore()
        })
    }
}

fn decision(file: &Gitignore, path: &str) -> Option<bool> {
    let found = file.matched(path, true);
    (!found.is_none()).then(|| found.is_ignore())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_nearest_file_decides() {
        let fixture = crate::testing::Fixture::new("@@ .gitignore\n*.gen\n/out/\n@@ a/.gitignore\n!keep.gen\n/b\n");
        let workspace = fixture.workspace();
        let mut git = super::GitIgnore::new(&*workspace.probe);
        let paths = ["a/x.gen", "a/keep.gen", "out/x/y", "a/out/x", "a/b/c", "b"];
        assert_eq!(paths.map(|at| git.ignores(at)), [true, false, true, false, true, false]);
    }
}
