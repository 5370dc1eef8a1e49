//! Finds the subfolders that have a `.roo` of their own, as Roo does with ripgrep.

use super::Root;
use super::walk::{GITIGNORE, Step, Walk};
use crate::snapshot::{layout, limits};
use crate::text::path;

/// The maximum number of ripgrep's results that Roo looks at.
const MAX_FILES: usize = 500;
/// The ignore files that ripgrep reads.
pub const IGNORE_FILES: [&str; 3] = [GITIGNORE, ".ignore", ".rgignore"];

#[derive(Default)]
pub struct Subfolders {
    /// In Roo's order.
    pub found: Vec<String>,
    /// Links to folders outside the workspace, which Roo would search.
    pub unfollowed: Vec<String>,
    /// The link at which the search stopped, because it leads to too many files.
    pub oversized_link: Option<String>,
}

pub fn discover(root: &Root, follows_outside: bool) -> Subfolders {
    let (mut result, mut files) = (Subfolders::default(), 0);
    // The outermost link that the walk is currently inside, and the number of entries found inside links.
    let (mut link, mut behind_links) = (None::<String>, 0);
    ripgrep(root).run(root, |visited| {
        link.take_if(|link| !path::is_within(visited.path, link));
        behind_links += usize::from(link.is_some());
        if behind_links > limits::ENTRIES {
            result.oversized_link = link.take();
            return Step::Stop;
        }
        let is_in_roo = path::parent(visited.path).split('/').any(|name| name == layout::ROO);
        let is_folder = visited.kind.is_dir() || (visited.kind.is_symlink() && root.join(visited.path).is_dir());
        if !is_folder {
            if is_in_roo && root.join(visited.path).is_file() {
                files += 1;
                result.found.extend(visited.path.split_once("/.roo/").map(|(folder, _)| folder.to_owned()));
            }
            return if files < MAX_FILES { Step::Pass } else { Step::Stop };
        }
        if !is_in_roo && visited.is_ignored(true) {
            return Step::Pass;
        }
        if visited.kind.is_symlink() {
            let real = root.real(visited.path);
            if !follows_outside && path::is_outside_or_git(&real) {
                result.unfollowed.push(visited.path.to_owned());
                return Step::Pass;
            }
            if [""].into_iter().chain(path::folders(visited.path)).any(|above| root.real(above) == real) {
                return Step::Pass;
            }
            link.get_or_insert_with(|| visited.path.to_owned());
        }
        Step::Enter
    });
    result.found.sort_by_cached_key(|folder| format!("{folder}/.roo").encode_utf16().collect::<Vec<_>>());
    result.found.dedup();
    result
}

/// A walk that applies ignore files as ripgrep does: git's only inside a repository, starting from its top.
fn ripgrep(root: &Root) -> Walk<'static> {
    let mut above: Vec<_> = root.path().ancestors().collect();
    let Some(top) = above.iter().position(|folder| folder.join(path::GIT).exists()) else {
        return Walk::with_ignore_files(&IGNORE_FILES[1..]);
    };
    above.truncate(top + 1);
    let mut walk = Walk::with_ignore_files(&IGNORE_FILES);
    walk.add_ignore_file(above[top], &above[top].join(".git/info/exclude"));
    for folder in above[1..].iter().rev() {
        IGNORE_FILES.iter().for_each(|name| walk.add_ignore_file(folder, &folder.join(name)));
    }
    walk
}

#[cfg(all(test, unix))]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn follows_links_inside_and_names_those_that_lead_out() {
        let fixture = Fixture::new(
            "@@ .git/HEAD\n@@ .gitignore\nout/\n*.md\n@@ out/.roo/a\n@@ a/.roo/rules/a.md\n@@ a/loop -> ..\n@@ b -> a
@@ .ignore -> /dev/zero\n@@ ext -> ../other\n@@ ../other/p/.roo/a",
        );
        let confined = super::discover(&fixture.root, false);
        assert_eq!((confined.found, confined.unfollowed), (vec!["a".into(), "b".into()], vec!["ext".into()]));
        assert_eq!(super::discover(&fixture.root, true).found, ["a", "b", "ext/p"]);
    }
}
