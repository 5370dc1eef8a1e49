//! Walks a workspace's files. It opens nothing but folders and small, regular ignore files.

use std::fs::{self, FileType};
use std::ops::ControlFlow;
use std::path::Path;

use ignore::gitignore::Gitignore;

use super::{Root, read_limited};
use crate::snapshot::limits;
use crate::text::path;
use crate::workspace::GitIgnore;

pub const GITIGNORE: &str = ".gitignore";

/// An entry that the walk has found.
pub struct WalkEntry<'a> {
    pub path: &'a str,
    /// The type of the entry itself, without following a link.
    pub kind: FileType,
    on_disk: &'a Path,
    ignores: &'a [Gitignore],
}

impl WalkEntry<'_> {
    pub fn is_ignored(&self, is_folder: bool) -> bool {
        let mut verdicts = self.ignores.iter().rev().map(|ignore| ignore.matched(self.on_disk, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

pub enum Step {
    /// Go into this folder, or through this link.
    Enter,
    Pass,
    Stop,
}

pub struct Walk<'a> {
    /// The names of the ignore files, from the lowest precedence to the highest.
    names: &'a [&'a str],
    ignores: Vec<Gitignore>,
}

impl<'a> Walk<'a> {
    pub fn with_ignore_files(names: &'a [&'a str]) -> Self {
        Self { names, ignores: Vec::new() }
    }

    /// Applies the patterns in `file` to everything below `folder`. Like git, it does not read `file` if it is a link.
    pub fn add_ignore_file(&mut self, folder: &Path, file: &Path) {
        if file.is_symlink() {
            return;
        }
        let Ok(Some(bytes)) = read_limited(file, limits::SOURCE_BYTES) else { return };
        self.ignores.push(GitIgnore::patterns(folder, &String::from_utf8_lossy(&bytes)));
    }

    /// Calls `visit` for each entry except `.git`, in order of name.
    pub fn run(mut self, root: &Root, mut visit: impl FnMut(&WalkEntry) -> Step) {
        let _ = self.enter("", root.path(), &mut visit);
    }

    fn enter(&mut self, folder: &str, on_disk: &Path, visit: &mut impl FnMut(&WalkEntry) -> Step) -> ControlFlow<()> {
        let listed = fs::read_dir(on_disk).into_iter().flatten().flatten();
        let mut entries: Vec<_> =
            listed.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?))).collect();
        entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        let inherited = self.ignores.len();
        for name in self.names.iter().filter(|name| entries.iter().any(|(listed, _)| listed == *name)) {
            self.add_ignore_file(on_disk, &on_disk.join(name));
        }
        for (name, kind) in entries.into_iter().filter(|(name, _)| name != path::GIT) {
            let (path, on_disk) = (path::join(folder, &name), on_disk.join(name));
            match visit(&WalkEntry { path: &path, kind, on_disk: &on_disk, ignores: &self.ignores }) {
                Step::Enter => self.enter(&path, &on_disk, visit)?,
                Step::Pass => {}
                Step::Stop => return ControlFlow::Break(()),
            }
        }
        self.ignores.truncate(inherited);
        ControlFlow::Continue(())
    }
}

/// The files, folders and links that git does not ignore. Each list is sorted.
#[derive(Default)]
pub struct Sources {
    pub files: Vec<String>,
    /// Includes the root, as the empty path.
    pub folders: Vec<String>,
    pub links: Vec<String>,
}

impl Sources {
    /// Lists them without following links. The user's global git configuration is ignored, so results match CI's.
    pub fn of(root: &Root) -> Self {
        let mut found = Self { folders: vec![String::new()], ..Self::default() };
        Walk::with_ignore_files(&[GITIGNORE]).run(root, |visited| {
            let list = match visited.kind {
                kind if visited.is_ignored(kind.is_dir()) => return Step::Pass,
                kind if kind.is_dir() => &mut found.folders,
                kind if kind.is_file() => &mut found.files,
                kind if kind.is_symlink() => &mut found.links,
                _ => return Step::Pass,
            };
            list.push(visited.path.to_owned());
            if visited.kind.is_dir() { Step::Enter } else { Step::Pass }
        });
        [&mut found.files, &mut found.folders, &mut found.links].into_iter().for_each(|list| list.sort_unstable());
        found
    }
}

#[cfg(all(test, unix))]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn applies_nested_ignore_files_and_reads_none_through_a_link() {
        let fixture = Fixture::new(
            "@@ .gitignore\n\u{feff}*.log\r\nout/\r\n@@ a.log\n@@ out/a\n@@ web/.gitignore\n!keep.log\n@@ web/keep.log\n@@ z/keep.log
@@ all\n*\n@@ lib/.gitignore -> ../all\n@@ lib/b\n@@ .git/config\n@@ up -> ..",
        );
        let found = super::Sources::of(&fixture.root);
        assert_eq!(found.files, [".gitignore", "all", "lib/b", "web/.gitignore", "web/keep.log"]);
        assert_eq!(found.folders, ["", "lib", "web", "z"]);
        assert_eq!(found.links, ["lib/.gitignore", "up"]);
    }
}
