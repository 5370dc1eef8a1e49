//! Finds workspaces inside other workspaces, as in a monorepo.

use std::collections::BTreeSet;
use std::fs;

use super::walk::{GITIGNORE, Step, Walk};
use super::{Context, Error, Root, subfolders};
use crate::model::settings::SettingsFile;
use crate::snapshot::layout;
use crate::text::path;

/// A workspace below another.
pub struct Nested {
    pub root: Root,
    /// Whether its rules belong to a workspace above, which reads them through `subfolder-rules`.
    pub has_rules_read_by_parent: bool,
}

/// The workspaces below `root` that git does not ignore, in order, and an error for each folder that cannot be
/// searched. Links are not followed, and folders that `is_excluded` selects are not entered.
pub fn below(root: &Root, is_excluded: impl Fn(&str) -> bool) -> (Vec<Nested>, Vec<Error>) {
    let (mut folders, mut errors) = (BTreeSet::new(), Vec::new());
    let mut walk = Walk::with_ignore_files(&[GITIGNORE]);
    root.above_in_repository()
        .into_iter()
        .rev()
        .for_each(|folder| walk.add_ignore_file(folder, &folder.join(GITIGNORE)));
    walk.run(root, |visited| {
        let is_mark = layout::marks_workspace(path::name(visited.path));
        if !(is_mark || visited.kind.is_dir()) || visited.is_ignored(visited.kind.is_dir()) || is_excluded(visited.path)
        {
            return Step::Pass;
        }
        if is_mark {
            folders.insert(path::parent(visited.path).to_owned());
            return Step::Pass;
        }
        errors.extend(fs::read_dir(root.join(visited.path)).cannot("search", visited.path).err());
        Step::Enter
    });

    let (mut found, mut claimed) = (Vec::new(), subfolders_read_by(root).into_iter().collect::<BTreeSet<_>>());
    for folder in folders.iter().filter(|folder| !folder.is_empty()) {
        let root = match Root::at(&root.join(folder)) {
            Ok(root) => root,
            Err(error) => {
                errors.push(error);
                continue;
            }
        };
        let has_rules_read_by_parent = claimed.contains(folder);
        if !has_rules_read_by_parent || root.stands_alone() {
            claimed.extend(subfolders_read_by(&root).iter().map(|below| path::join(folder, below)));
            found.push(Nested { root, has_rules_read_by_parent });
        }
    }
    (found, errors)
}

/// The outermost workspace that reads the rules of `root` through `subfolder-rules`.
pub fn owner(root: &Root) -> Option<Root> {
    let top = root.path().ancestors().position(|folder| folder.join(path::GIT).exists());
    let above = root.path().ancestors().skip(1).take(top.unwrap_or(usize::MAX));
    let with_settings = above.filter(|folder| folder.join(layout::SETTINGS).is_file()).flat_map(Root::at);
    with_settings.filter(|outer| subfolders_read_by(outer).contains(&outer.key(root.path()))).last()
}

/// The workspace that reads `root` as one of its subfolders, or else `root` itself.
pub fn whole(root: Root) -> Root {
    if root.stands_alone() { root } else { owner(&root).unwrap_or(root) }
}

/// The subfolders whose rules `root` reads because its settings turn on `subfolder-rules`.
fn subfolders_read_by(root: &Root) -> Vec<String> {
    let settings = root.read(layout::SETTINGS).ok().flatten();
    let is_set = settings.is_some_and(|content| SettingsFile::of(&content).settings.subfolder_rules);
    if is_set { subfolders::discover(root, false).found } else { Vec::new() }
}
