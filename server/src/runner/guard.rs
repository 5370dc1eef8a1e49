//! Finds changes to the workspace's protected files afterwards, whether or not git or the sandbox covers them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::Hasher;
use std::path::Path;

use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::permissions::{Permissions, Protection};
use super::sandbox::{Access, Policy};
use crate::io::{Root, read_limited};
use crate::tasks::log::FlaggedFile;
use crate::text::path;

/// A larger file is known by its size and time alone.
const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Default, Deserialize, Serialize)]
pub struct Guard {
    /// A checksum of each protected file, by its path from the workspace.
    checksums: BTreeMap<String, u64>,
    /// The sandbox's rules by absolute path, each with the identity of the folder that holds that path.
    rules: Option<BTreeMap<String, (Access, Option<u64>)>>,
}

impl Guard {
    /// Records the files in `protected` before an agent runs under `policy`.
    pub fn new(root: &Root, protected: &[(String, Protection)], policy: Option<&Policy>) -> Self {
        let rule =
            |(path, access): (&Path, Access)| (path.to_string_lossy().into_owned(), (access, parent_identity(path)));
        Self {
            checksums: checksums(root, protected).into_iter().map(|(path, (sum, _))| (path, sum)).collect(),
            rules: policy.map(|policy| policy.effective_rules().map(rule).collect()),
        }
    }

    /// Whether the sandbox kept the agent from writing to `path`, so that a change to it is someone else's.
    pub fn was_read_only(&self, root: &Root, path: &str) -> bool {
        let Some(rules) = &self.rules else { return false };
        let file = root.join(path);
        match file.ancestors().find_map(|above| Some((above, rules.get(&*above.to_string_lossy())?))) {
            // A rule moves away with the folder that holds its path, and an agent can rename that folder.
            Some((above, (access, parent))) => *access != Access::Write && parent_identity(above) == *parent,
            None => true,
        }
    }

    /// The protected files that an agent may have changed, created or deleted since.
    pub fn violations(&self, root: &Root, permissions: &Permissions) -> Vec<FlaggedFile> {
        let now = checksums(root, &permissions.protected_paths(root));
        let mut found = Vec::new();
        for path in self.checksums.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
            let protection = match (self.checksums.get(path), now.get(path)) {
                (Some(old), Some((new, protection))) if old != new => *protection,
                (None, Some((_, protection))) if protection.applies_to_new_files() => *protection,
                (Some(_), None) if !permissions.is_opened(path) && root.join(path).symlink_metadata().is_err() => {
                    permissions.protection(path).unwrap_or(Protection::NestedGit)
                }
                _ => continue,
            };
            if !self.was_read_only(root, path) {
                found.push(FlaggedFile { path: path.clone(), reason: protection.describe().into() });
            }
        }
        found
    }
}

fn checksums(root: &Root, protected: &[(String, Protection)]) -> BTreeMap<String, (u64, Protection)> {
    let mut found = BTreeMap::new();
    for (top, protection) in protected {
        let entries = WalkDir::new(root.join(top)).follow_root_links(false).into_iter();
        // Python writes these beside protected tests whenever they run.
        let entries = entries.filter_entry(|entry| {
            ![path::GIT, "__pycache__"].iter().any(|name| entry.depth() > 0 && entry.file_name() == *name)
        });
        for entry in entries.flatten().filter(|entry| !entry.file_type().is_dir()) {
            found.insert(root.key(entry.path()), (checksum(entry.path(), *protection), *protection));
        }
    }
    found
}

fn checksum(file: &Path, protection: Protection) -> u64 {
    let mut hasher = FxHasher::default();
    if let Ok(target) = fs::read_link(file) {
        hasher.write(target.as_os_str().as_encoded_bytes());
    } else if let Ok(Some(bytes)) = read_limited(file, MAX_FILE_BYTES) {
        let is_git_config = matches!(protection, Protection::Git | Protection::NestedGit) && file.ends_with("config");
        hasher.write(&if is_git_config { without_branches(&bytes) } else { bytes });
    } else if let Ok(metadata) = fs::metadata(file) {
        hasher.write(format!("{} {:?}", metadata.len(), metadata.modified().ok()).as_bytes());
    }
    // A hook that is no longer executable no longer runs.
    #[cfg(unix)]
    hasher
        .write_u32(fs::symlink_metadata(file).map_or(0, |found| std::os::unix::fs::MetadataExt::mode(&found) & 0o100));
    hasher.finish()
}

/// git and editors write the `[branch]` sections in everyday use, and nothing in them runs a program.
fn without_branches(config: &[u8]) -> Vec<u8> {
    let mut is_in_branch = false;
    let lines = config.split_inclusive(|byte| *byte == b'\n').filter(|line| {
        if line.trim_ascii_start().starts_with(b"[") {
            is_in_branch = line.starts_with(b"[branch \"") && line.trim_ascii_end().ends_with(b"\"]");
        }
        !is_in_branch
    });
    lines.flatten().copied().collect()
}

fn parent_identity(path: &Path) -> Option<u64> {
    #[cfg(unix)]
    return fs::symlink_metadata(path.parent()?).ok().map(|folder| std::os::unix::fs::MetadataExt::ino(&folder));
    #[cfg(not(unix))]
    path.parent().map(|_| 0)
}
