//! A workspace's folder: finding it, and translating between its paths and the system's.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::{Context, Result};
use crate::snapshot::layout;
use crate::text::path;

/// The folder of a workspace, with all links resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Root {
    path: PathBuf,
    text: String,
}

impl Root {
    /// Takes `folder` itself as the workspace.
    pub fn at(folder: &Path) -> Result<Self> {
        let path =
            canonical(folder).and_then(|path| fs::read_dir(&path).map(|_| path)).cannot("open", folder.display())?;
        Ok(Self { text: slashed(&path), path })
    }

    /// The nearest folder from `start` upwards that holds configuration or `.git`, or else `start`.
    pub fn find(start: &Path) -> Result<Self> {
        let start = Self::at(start)?;
        let home = etcetera::home_dir().ok().and_then(|home| canonical(&home).ok());
        let is_workspace = |folder: &&Path| {
            let is_mark = |name: &str| {
                name == ".git"
                    || (layout::marks_workspace(name) && (name != layout::ROO || Some(*folder) != home.as_deref()))
            };
            // A misplaced `.roo/.roomodes` does not make `.roo` a workspace.
            folder.file_name().is_none_or(|name| name != layout::ROO && name != layout::ROOROO)
                && has_entry(folder, is_mark)
        };
        start.path.ancestors().find(is_workspace).map_or(Ok(start.clone()), Self::at)
    }

    pub fn is_configured(&self) -> bool {
        has_entry(&self.path, layout::marks_workspace)
    }

    /// Whether it has configuration other than `.roo`, which a parent workspace could not read as subfolder rules.
    pub fn stands_alone(&self) -> bool {
        has_entry(&self.path, |name| name != layout::ROO && layout::marks_workspace(name))
    }

    /// The parent folders, from the nearest up to the top of the git repository. Empty outside a repository.
    pub fn above_in_repository(&self) -> Vec<&Path> {
        let top = self.path.ancestors().position(|folder| folder.join(path::GIT).exists());
        self.path.ancestors().skip(1).take(top.unwrap_or(0)).collect()
    }

    /// Whether the file system finds `path` although the entry's name has a different letter case.
    pub fn has_in_other_case(&self, path: &str) -> bool {
        let names = || fs::read_dir(self.join(path::parent(path))).into_iter().flatten().flatten();
        fs::symlink_metadata(self.join(path)).is_ok() && names().all(|entry| entry.file_name() != path::name(path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The absolute path, with `/`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The system's path for a path of the workspace.
    pub fn join(&self, path: &str) -> PathBuf {
        let mut joined = self.path.clone();
        for component in Path::new(path).components() {
            match component {
                Component::ParentDir => {
                    joined.pop();
                }
                Component::CurDir => {}
                _ => joined.push(component),
            }
        }
        joined
    }

    /// Converts an absolute path to a workspace path, without looking at the disk.
    pub fn key(&self, absolute: &Path) -> String {
        path::from_folder(&slashed(absolute), &self.text)
    }

    /// The workspace's path for an absolute one that may reach the root through links, and need not exist. Links
    /// inside the workspace are kept, since they give a file its role.
    pub fn locate(&self, absolute: &Path) -> String {
        let is_root = |folder: &&Path| *folder == self.path || canonical(folder).is_ok_and(|real| real == self.path);
        let rest = absolute.ancestors().filter(is_root).last().and_then(|root| absolute.strip_prefix(root).ok());
        self.key(&rest.map_or_else(|| absolute.to_owned(), |rest| self.path.join(rest)))
    }

    /// `path` with the symbolic links resolved in the part of it that exists.
    pub fn real(&self, path: &str) -> String {
        let joined = self.join(path);
        let resolve = |above: &Path| Some(canonical(above).ok()?.join(joined.strip_prefix(above).ok()?));
        // Skip missing folders first: that takes one system call each, while resolving takes one per component.
        let mut existing = joined.ancestors().filter(|above| above.exists());
        existing.find_map(resolve).map_or_else(|| path.to_owned(), |real| self.key(&real))
    }
}

/// `path` with all links resolved, and without the `\\?\` prefix that Windows adds.
fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    let on_share = real.to_str().and_then(|text| text.strip_prefix(r"\\?\UNC\")).map(|rest| format!(r"\\{rest}"));
    Ok(on_share.map_or(real, PathBuf::from))
}

/// Whether `folder` has an entry whose name `is_wanted`, or matches in lower case on a case-insensitive disk.
fn has_entry(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> bool {
    let is_found = |name: String| is_wanted(&name) && fs::symlink_metadata(folder.join(name)).is_ok();
    let mut names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.any(|name| is_wanted(&name.to_string_lossy()) || is_found(name.to_string_lossy().to_ascii_lowercase()))
}

fn slashed(path: &Path) -> String {
    let mut text = dunce::simplified(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if path::has_drive(&text) {
        text[..1].make_ascii_uppercase();
    }
    text
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_path_is_resolved_as_far_as_it_exists() {
        let fixture = crate::testing::Fixture::new("@@ a/b/c\n@@ a/link -> b\n@@ broken -> gone\n@@ out -> ..");
        let paths = ["a/b/c", "a/b/x/y", "a/link/x/y", "a/link", "broken/x", "a/./b/../b/c", "out/x"];
        let real = paths.map(|path| fixture.root.real(path));
        assert_eq!(real, ["a/b/c", "a/b/x/y", "a/b/x/y", "a/b", "broken/x", "a/b/c", "../x"]);
    }
}
