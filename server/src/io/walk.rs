//! The one walk over a workspace's own files. It opens nothing but folders and small regular ignore files.

use std::fs::{self, FileType};
use std::ops::ControlFlow;
use std::path::Path;

use ignore::gitignore::Gitignore;

use super::{Root, read_limited};
use crate::snapshot::limits;
use crate::text::path;
use crate::workspace::GitIgnore;

pub const GITIGNORE: &str = ".gitignore";

/// An entry that the walk has come upon.
pub struct Met<'a> {
    pub path: &'a str,
    /// Its own type: a link is a link.
    pub kind: FileType,
    on_disk: &'a Path,
    ignores: &'a [Gitignore],
}

impl Met<'_> {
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
    /// The names of the ignore files, the weakest first.
    names: &'a [&'a str],
    ignores: Vec<Gitignore>,
}

impl<'a> Walk<'a> {
    pub fn heeding(names: &'a [&'a str]) -> Self {
        Self { names, ignores: Vec::new() }
    }

    /// Applies the patterns in `file` to all below `folder`. Like git, it does not read them through a link.
    pub fn heed(&mut self, folder: &Path, file: &Path) {
        let Some(Ok(Some(bytes))) = (!file.is_symlink()).then(|| read_limited(file, limits::SOURCE_BYTES)) else {
            return;
        };
        self.ignores.push(GitIgnore::patterns(folder, &String::from_utf8_lossy(&bytes)));
    }

    /// Shows `visit` each entry but `.git`, in order of name.
    pub fn run(mut self, root: &Root, mut visit: impl FnMut(&Met) -> Step) {
        let _ = self.enter("", root.path(), &mut visit);
    }

    fn enter(&mut self, folder: &str, on_disk: &Path, visit: &mut impl FnMut(&Met) -> Step) -> ControlFlow<()> {
        let listed = fs::read_dir(on_disk).into_iter().flatten().flatten();
        let mut entries: Vec<_> =
            listed.filter_map(|at| Some((at.file_name().into_string().ok()?, at.file_type().ok()?))).collect();
        entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        let inherited = self.ignores.len();
        for name in self.names.iter().filter(|name| entries.iter().any(|(listed, _)| listed == *name)) {
            self.heed(on_disk, &on_disk.join(name));
        }
        for (name, kind) in entries.into_iter().filter(|(name, _)| name != path::GIT) {
            let (path, on_disk) = (path::join(folder, &name), on_disk.join(name));
            match visit(&Met { path: &path, kind, on_disk: &on_disk, ignores: &self.ignores }) {
                Step::Enter => self.enter(&path, &on_disk, visit)?,
                Step::Pass => {}
                Step::Stop => return ControlFlow::Break(()),
            }
        }
        self.ignores.truncate(inherited);
        ControlFlow::Continue(())
    }
}

/// What git does not ignore, each list sorted.
#[derive(Default)]
pub struct Sources {
    pub files: Vec<String>,
    /// With the root.
    pub folders: Vec<String>,
    pub links: Vec<String>,
}

impl Sources {
    /// No link is followed. Nothing of the user's own git set-up counts, so that CI and a laptop agree.
    pub fn of(root: &Root) -> Self {
        let mut found = Self { folders: vec![String::new()], ..Self::default() };
        Walk::heeding(&[GITIGNORE]).run(root, |met| {
            let list = match met.kind {
                kind if met.is_ignored(kind.is_dir()) => return Step::Pass,
                kind if kind.is_dir() => &mut found.folders,
                kind if kind.is_file() => &mut found.files,
                kind if kind.is_symlink() => &mut found.links,
                _ => return Step::Pass,
            };
            list.push(met.path.to_owned());
            if met.kind.is_dir() { Step::Enter } else { Step::Pass }
        });
        [&mut found.files, &mut found.folders, &mut found.links].into_iter().for_each(|list| list.sort_unstable());
        found
    }
}

#[cfg(all(test, unix))]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn heeds_nested_ignore_files_and_reads_none_through_a_link() {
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
