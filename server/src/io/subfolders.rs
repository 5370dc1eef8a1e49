//! Finds the subfolders that have a `.roo` of their own, as Roo does with ripgrep.

use rustc_hash::FxHashMap;

use super::Root;
use super::walk::{GITIGNORE, Step, Walk};
use crate::snapshot::{layout, limits};
use crate::text::path;

/// The maximum number of ripgrep's results that Roo looks at.
const MAX_FILES: usize = 500;
/// Links can lead to one folder in more ways than could ever be tried. It is passed over once this many have found
/// nothing in it. One is not enough, because ignore files can hide a folder under only some of its paths.
const MAX_FRUITLESS_VISITS: usize = 8;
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

/// A folder that the walk is inside.
struct OpenFolder {
    path: String,
    real: String,
    /// How many files had been found before the walk entered it.
    files: usize,
}

pub fn discover(root: &Root, follows_outside: bool) -> Subfolders {
    let (mut result, mut files) = (Subfolders::default(), 0);
    // The outermost link that the walk is currently inside, and the number of entries found inside links.
    let (mut link, mut behind_links) = (None::<String>, 0);
    let (mut open, mut fruitless) = (Vec::<OpenFolder>::new(), FxHashMap::<String, usize>::default());
    ripgrep(root).run(root, |visited| {
        while let Some(left) = open.pop_if(|folder| !path::is_within(visited.path, &folder.path)) {
            if link.is_some() && left.files == files {
                *fruitless.entry(left.real).or_default() += 1;
            }
        }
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
        let mut real = path::join(open.last().map_or("", |parent| &parent.real), path::name(visited.path));
        if visited.kind.is_symlink() {
            real = root.real(&real);
            if !follows_outside && path::is_outside_or_git(&real) {
                result.unfollowed.push(visited.path.to_owned());
                return Step::Pass;
            }
            let is_exhausted = path::name(visited.path) != layout::ROO
                && fruitless.get(&real).is_some_and(|visits| *visits >= MAX_FRUITLESS_VISITS);
            let is_loop = real.is_empty() || open.iter().any(|above| above.real == real);
            if is_loop || is_exhausted {
                return Step::Pass;
            }
            link.get_or_insert_with(|| visited.path.to_owned());
        }
        open.push(OpenFolder { path: visited.path.to_owned(), real, files });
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

    #[test]
    fn a_maze_of_links_is_searched_to_its_end() {
        let maze: String = (0..30).map(|n| format!("@@ d{n}/a -> ../d{0}\n@@ d{n}/b -> ../d{0}\n", n + 1)).collect();
        let found = super::discover(&Fixture::new(&format!("{maze}@@ z/.roo/rules/a.md")).root, false);
        assert_eq!((found.found, found.oversized_link), (vec!["z".into()], None));
    }
}
