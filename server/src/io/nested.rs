//! Workspaces within workspaces, as in a monorepo.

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
    pub has_ceded_rules: bool,
}

/// The workspaces below `root` that git does not ignore, in order, and an error for each folder that cannot be
/// searched. No link is followed, and no folder entered that `is_excluded`.
pub fn below(root: &Root, is_excluded: impl Fn(&str) -> bool) -> (Vec<Nested>, Vec<Error>) {
    let (mut folders, mut errors) = (BTreeSet::new(), Vec::new());
    let mut walk = Walk::heeding(&[GITIGNORE]);
    root.above_in_repository().into_iter().rev().for_each(|folder| walk.heed(folder, &folder.join(GITIGNORE)));
    walk.run(root, |met| {
        let is_mark = layout::marks_workspace(path::name(met.path));
        if !(is_mark || met.kind.is_dir()) || met.is_ignored(met.kind.is_dir()) || is_excluded(met.path) {
            return Step::Pass;
        }
        if is_mark {
            folders.insert(path::parent(met.path).to_owned());
            return Step::Pass;
        }
        errors.extend(fs::read_dir(root.join(met.path)).cannot("search", met.path).err());
        Step::Enter
    });

    let (mut found, mut claimed) = (Vec::new(), claims(root).into_iter().collect::<BTreeSet<_>>());
    for folder in folders.iter().filter(|folder| !folder.is_empty()) {
        let Ok(root) = Root::at(&root.join(folder)).map_err(|error| errors.push(error)) else { continue };
        let has_ceded_rules = claimed.contains(folder);
        if !has_ceded_rules || root.stands_alone() {
            claimed.extend(claims(&root).iter().map(|below| path::join(folder, below)));
            found.push(Nested { root, has_ceded_rules });
        }
    }
    (found, errors)
}

/// The outermost workspace that reads the rules of `root` through `subfolder-rules`.
pub fn owner(root: &Root) -> Option<Root> {
    let top = root.path().ancestors().position(|folder| folder.join(path::GIT).exists());
    let above = root.path().ancestors().skip(1).take(top.unwrap_or(usize::MAX));
    let with_settings = above.filter(|folder| folder.join(layout::SETTINGS).is_file()).flat_map(Root::at);
    with_settings.filter(|outer| claims(outer).contains(&outer.key(root.path()))).last()
}

/// The workspace that `root` is just a part of, or else `root`.
pub fn whole(root: Root) -> Root {
    (!root.stands_alone()).then(|| owner(&root)).flatten().unwrap_or(root)
}

/// The subfolders whose rules the settings of `root` make it read.
fn claims(root: &Root) -> Vec<String> {
    let settings = root.read(layout::SETTINGS).ok().flatten();
    let is_set = settings.is_some_and(|content| SettingsFile::of(&content).settings.subfolder_rules);
    if is_set { subfolders::discover(root, false).found } else { Vec::new() }
}
