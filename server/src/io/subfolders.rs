//! Finds the subfolders that have a `.roo` of their own, as Roo does with ripgrep.

use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;

use super::Root;

/// Roo looks at no more of ripgrep's results than this.
const MOST_FILES: usize = 500;

pub fn discover(root: &Root) -> Vec<String> {
    let mut wanted = OverrideBuilder::new(root.path());
    let Ok(wanted) = wanted.add("**/.roo/**").and_then(|builder| builder.build()) else { return Vec::new() };
    let mut walk = WalkBuilder::new(root.path());
    walk.hidden(false).follow_links(true).git_global(false).overrides(wanted).add_custom_ignore_filename(".rgignore");
    walk.filter_entry(|entry| entry.file_name() != ".git").sort_by_file_name(Ord::cmp);

    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let keys = files.take(MOST_FILES).map(|entry| root.key(entry.path()));
    let mut folders: Vec<String> = keys.filter_map(|key| Some(key.split_once("/.roo/")?.0.to_owned())).collect();
    folders.sort_by_cached_key(|folder| format!("{folder}/.roo").encode_utf16().collect::<Vec<_>>());
    folders.dedup();
    folders
}
