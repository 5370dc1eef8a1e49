//! Finds and reads Cursor's rules.

use super::walk::{GITIGNORE, Step, Walk};
use super::{Error, Root};
use crate::edits::cursor::{self, Source};
use crate::text::path;

/// The rules in order of path, and an error for each that cannot be read.
pub fn rules(root: &Root) -> (Vec<Source>, Vec<Error>) {
    let (mut found, mut errors) = (Vec::new(), Vec::new());
    Walk::heeding(&[GITIGNORE]).run(root, |met| {
        let is_folder = met.kind.is_dir() || (met.kind.is_symlink() && root.join(met.path).is_dir());
        // People keep their own rules out of git.
        let is_cursors = met.path.split('/').any(|name| name == path::top(cursor::FOLDER));
        if !is_folder && (met.path == cursor::SINGLE_FILE || cursor::is_rule(met.path)) {
            match root.read(met.path) {
                Ok(content) => found.extend(content.map(|content| Source { path: met.path.to_owned(), content })),
                Err(error) => errors.push(error),
            }
        } else if is_folder && met.kind.is_symlink() && is_cursors {
            if path::is_within(cursor::FOLDER, met.path) && !path::is_foreign(&root.real(met.path)) {
                return Step::Enter;
            }
            errors.push(Error::Refused(format!("{} is a link that is not followed", met.path)));
        } else if met.kind.is_dir() && (is_cursors || !met.is_ignored(true)) {
            return Step::Enter;
        }
        Step::Pass
    });
    // The single file is the general one, and goes first.
    found.sort_by_key(|source| source.path != cursor::SINGLE_FILE);
    (found, errors)
}
