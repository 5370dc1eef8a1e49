//! Finds and reads Cursor's rules.

use super::walk::{GITIGNORE, Step, Walk};
use super::{Error, Root};
use crate::edits::cursor::{self, Source};
use crate::text::path;

/// The rules in order of path, and an error for each that cannot be read.
pub fn rules(root: &Root) -> (Vec<Source>, Vec<Error>) {
    let (mut found, mut errors) = (Vec::new(), Vec::new());
    Walk::with_ignore_files(&[GITIGNORE]).run(root, |visited| {
        let is_folder = visited.kind.is_dir() || (visited.kind.is_symlink() && root.join(visited.path).is_dir());
        // Search `.cursor` even if git ignores it, since people often keep their own rules out of git.
        let is_cursors = visited.path.split('/').any(|name| name == path::top(cursor::FOLDER));
        if !is_folder && (visited.path == cursor::SINGLE_FILE || cursor::is_rule(visited.path)) {
            match root.read(visited.path) {
                Ok(content) => found.extend(content.map(|content| Source { path: visited.path.to_owned(), content })),
                Err(error) => errors.push(error),
            }
        } else if is_folder && visited.kind.is_symlink() && is_cursors {
            if path::is_within(cursor::FOLDER, visited.path) && !path::is_outside_or_git(&root.real(visited.path)) {
                return Step::Enter;
            }
            errors.push(Error::Refused(format!("{} is a link that is not followed", visited.path)));
        } else if visited.kind.is_dir() && (is_cursors || !visited.is_ignored(true)) {
            return Step::Enter;
        }
        Step::Pass
    });
    // The single file is the general one, and goes first.
    found.sort_by_key(|source| source.path != cursor::SINGLE_FILE);
    (found, errors)
}
