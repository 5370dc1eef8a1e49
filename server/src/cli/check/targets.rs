//! Which workspaces a check covers, and which part of each.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::cli::{CommandResult, context};
use crate::io::nested::{self, Nested};
use crate::io::{Context, Root};
use crate::snapshot::layout::{self, Base};
use crate::text::path;
use crate::workspace::Workspace;

/// A workspace, and the paths in it that the report is limited to. The empty path means the whole workspace.
pub struct Target {
    pub root: Root,
    pub paths: BTreeSet<String>,
    /// Whether it was found by a recursive search, and not named by the user.
    pub is_found: bool,
    has_rules_read_by_parent: bool,
}

impl Target {
    fn named(root: Root, path: String) -> Self {
        Self { root, paths: [path].into(), is_found: false, has_rules_read_by_parent: false }
    }

    pub fn found(Nested { root, has_rules_read_by_parent }: Nested) -> Self {
        Self { is_found: true, has_rules_read_by_parent, ..Self::named(root, String::new()) }
    }

    pub fn is_whole(&self) -> bool {
        self.paths.contains("")
    }

    pub fn covers(&self, workspace: &Workspace, file: &str) -> bool {
        let names = [file, workspace.snapshot.real_path(file)];
        let is_named = |name: &str| path::with_folders(name).any(|prefix| self.paths.contains(prefix));
        (self.is_whole() || names.into_iter().any(is_named))
            && !(self.has_rules_read_by_parent && is_subfolder_rule(file))
    }
}

fn is_subfolder_rule(path: &str) -> bool {
    Base::Subfolder.matching_places(path).next().is_some()
}

pub fn of(paths: &[PathBuf]) -> CommandResult<Vec<Target>> {
    if paths.is_empty() {
        return Ok(vec![Target::named(nested::whole(context::root()?), String::new())]);
    }
    let mut targets: Vec<Target> = Vec::new();
    let mut owners = Vec::new();
    for typed in paths {
        let (root, path) = locate(typed)?;
        let (root, path) = resolve_owner(root, path, &mut owners);
        match targets.iter_mut().find(|target| target.root == root) {
            Some(target) => {
                target.paths.insert(path);
            }
            None => targets.push(Target::named(root, path)),
        }
    }
    // Check whole workspaces first, since a recursive search from one of them may find one of the others.
    targets.sort_by_key(|target| !target.is_whole());
    Ok(targets)
}

/// The nearest workspace of a path that the user typed, and the path within it.
fn locate(typed: &Path) -> CommandResult<(Root, String)> {
    fs::symlink_metadata(typed).cannot("check", typed.display())?;
    let absolute = std::path::absolute(typed).cannot("check", typed.display())?;
    // A path through `.roo` belongs to the parent of that folder, wherever a link in it may lead.
    let is_configuration =
        |prefix: &&Path| prefix.file_name().is_some_and(|name| layout::marks_workspace(&name.to_string_lossy()));
    let above = absolute.ancestors().filter(is_configuration).last().and_then(Path::parent);
    let root = match above {
        Some(above) if !absolute.ends_with("..") => Root::find(above)?,
        _ if typed.is_dir() => return Ok((Root::at(typed)?, String::new())),
        _ => Root::find(absolute.parent().unwrap_or(&absolute))?,
    };
    let path = path::normalize(&root.locate(&absolute));
    Ok((root, path))
}

/// Converts `path` to the parent workspace that reads it through `subfolder-rules`, if there is one. Finding that out
/// takes a search, so `owners` caches the answers.
fn resolve_owner(root: Root, path: String, owners: &mut Vec<(Root, Option<Root>)>) -> (Root, String) {
    let is_part = ["", layout::ROO].contains(&&*path) && !root.stands_alone();
    if !is_part && !is_subfolder_rule(&path) {
        return (root, path);
    }
    let known = owners.iter().find(|(inner, _)| *inner == root).map(|(_, owner)| owner.clone());
    match known.unwrap_or_else(|| owners.push_mut((root.clone(), nested::owner(&root))).1.clone()) {
        Some(owner) => (owner.clone(), owner.key(&root.join(&path))),
        None => (root, path),
    }
}
