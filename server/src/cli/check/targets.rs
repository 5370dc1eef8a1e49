//! Which workspaces a check covers, and which part of each.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::cli::{Outcome, context};
use crate::io::nested::{self, Nested};
use crate::io::{Context, Root};
use crate::snapshot::layout::{self, Base};
use crate::text::path;
use crate::workspace::Workspace;

/// A workspace, and the paths in it that the report is limited to. The empty path is the whole of it.
pub struct Target {
    pub root: Root,
    pub paths: BTreeSet<String>,
    /// Whether it was found below another, and not asked for.
    pub is_found: bool,
    has_ceded_rules: bool,
}

impl Target {
    fn named(root: Root, path: String) -> Self {
        Self { root, paths: [path].into(), is_found: false, has_ceded_rules: false }
    }

    pub fn found(Nested { root, has_ceded_rules }: Nested) -> Self {
        Self { is_found: true, has_ceded_rules, ..Self::named(root, String::new()) }
    }

    pub fn is_whole(&self) -> bool {
        self.paths.contains("")
    }

    pub fn covers(&self, workspace: &Workspace, file: &str) -> bool {
        let names = [file, workspace.snapshot.real_path(file)];
        let is_named = |name: &str| path::with_folders(name).any(|at| self.paths.contains(at));
        (self.is_whole() || names.into_iter().any(is_named)) && !(self.has_ceded_rules && is_subfolder_rule(file))
    }
}

fn is_subfolder_rule(path: &str) -> bool {
    Base::Subfolder.spots(path).next().is_some()
}

pub fn of(paths: &[PathBuf]) -> Outcome<Vec<Target>> {
    if paths.is_empty() {
        return Ok(vec![Target::named(nested::whole(context::root()?), String::new())]);
    }
    let mut targets: Vec<Target> = Vec::new();
    let mut owners = Vec::new();
    for typed in paths {
        let (root, path) = place(typed)?;
        let (root, path) = hand_over(root, path, &mut owners);
        match targets.iter_mut().find(|target| target.root == root) {
            Some(target) => drop(target.paths.insert(path)),
            None => targets.push(Target::named(root, path)),
        }
    }
    // A search below one of the first may yet find one of the others.
    targets.sort_by_key(|target| !target.is_whole());
    Ok(targets)
}

/// The nearest workspace of a typed path, and its path there.
fn place(typed: &Path) -> Outcome<(Root, String)> {
    fs::symlink_metadata(typed).cannot("check", typed.display())?;
    let absolute = std::path::absolute(typed).cannot("check", typed.display())?;
    // A path through `.roo` belongs to the folder above that, wherever a link may lead from there.
    let is_configuration =
        |at: &&Path| at.file_name().is_some_and(|name| layout::marks_workspace(&name.to_string_lossy()));
    let above = absolute.ancestors().filter(is_configuration).last().and_then(Path::parent);
    let root = match above {
        Some(above) if !absolute.ends_with("..") => Root::find(above)?,
        _ if typed.is_dir() => return Ok((Root::at(typed)?, String::new())),
        _ => Root::find(absolute.parent().unwrap_or(&absolute))?,
    };
    let path = path::normalize(&root.locate(&absolute));
    Ok((root, path))
}

/// The same place in the workspace that reads it through `subfolder-rules`, if one does. Finding that out takes a
/// search, so `owners` keeps the answers.
fn hand_over(root: Root, path: String, owners: &mut Vec<(Root, Option<Root>)>) -> (Root, String) {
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
