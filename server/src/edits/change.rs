//! Descriptions of file changes, used by fixes, migrations and renames. Nothing here writes to disk.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::modes::ModesFile;
use crate::snapshot::{Content, Role, Snapshot, limits};
use crate::syntax::{self, edit};
use crate::text::{Edit, Span, apply_edits, path};
use crate::workspace::Workspace;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Edit {
        path: String,
        edits: Vec<Edit>,
    },
    /// Creates a file that does not exist yet.
    Create {
        path: String,
        text: String,
    },
    /// Replaces the whole content of a file, for example to convert its encoding.
    Rewrite {
        path: String,
        text: String,
    },
    /// Renames a file or a folder to a name that is not in use. `to` may be inside `from`.
    Move {
        from: String,
        to: String,
    },
}

/// A file that a [`Plan`] writes.
#[derive(Clone, Debug)]
pub struct Written {
    /// `None` for a new file.
    pub before: Option<Arc<Content>>,
    pub after: Arc<Content>,
}

/// The net effect of a series of changes: first the moves, in order, then the files under their final names.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The files as they will be once the plan is applied.
    pub snapshot: Snapshot,
    pub moves: Vec<(String, String)>,
    pub files: BTreeMap<String, Written>,
}

impl Plan {
    pub fn new(snapshot: &Snapshot) -> Self {
        Self { snapshot: snapshot.clone(), moves: Vec::new(), files: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.moves.is_empty() && self.files.is_empty()
    }

    pub fn apply(&mut self, change: &Change) {
        match change {
            Change::Edit { path, edits } => {
                if let Some(content) = self.snapshot.content(path) {
                    self.write(path, apply_edits(&content.text, edits));
                }
            }
            Change::Create { path, text } | Change::Rewrite { path, text } => self.write(path, text.clone()),
            Change::Move { from, to } => {
                self.snapshot.rename(from, to);
                self.moves.push((from.clone(), to.clone()));
                let moved: Vec<String> =
                    self.files.keys().filter(|file| path::is_within(file, from)).cloned().collect();
                for (old, written) in moved.iter().filter_map(|old| self.files.remove_entry(old)).collect::<Vec<_>>() {
                    self.files.insert(format!("{to}{}", &old[from.len()..]), written);
                }
            }
        }
    }

    fn write(&mut self, path: &str, text: String) {
        let after = Content::new(text);
        let before = self.files.get(path).map_or_else(|| self.snapshot.content(path).cloned(), |w| w.before.clone());
        self.snapshot.put(path, after.clone());
        self.files.insert(path.to_owned(), Written { before, after });
    }
}

impl Change {
    /// Checks that this change is safe to make. It must stay inside the workspace and within the file size limit,
    /// overwrite nothing, break no link, and lose neither bytes that are not UTF-8 nor a comment in a modes file.
    pub fn check(&self, workspace: &Workspace) -> Result<(), String> {
        let snapshot = &workspace.snapshot;
        let is_outside =
            |target: &str| path::with_folders(target).any(|prefix| path::leaves_root(snapshot.real_path(prefix)));
        let conflict_at = |target: &str, vacated: &str| {
            let is_in_the_way =
                |folder: &&str| *folder != vacated && snapshot.entry(folder).is_some_and(|entry| !entry.is_folder());
            let blocked =
                path::folders(target).find(is_in_the_way).map(|file| format!("{file} is not a folder; move it away"));
            blocked.or_else(|| {
                workspace.is_taken(target).then(|| format!("{target} exists already; merge or remove it first"))
            })
        };
        let (verb, problem) = match self {
            _ if self.paths().any(is_outside) => ("write", Some("a link leads out of the workspace there".to_owned())),
            _ if !fits_limit(self.size_after(snapshot)) => {
                ("write", Some("it would pass the limit of 16 MiB".to_owned()))
            }
            Self::Edit { path, .. } | Self::Rewrite { path, .. } => (
                "change",
                snapshot.content(path).map_or(Some("it was not read".to_owned()), |old| self.loss(snapshot, old)),
            ),
            Self::Create { path, .. } => ("create", conflict_at(path, "")),
            Self::Move { from, to } => {
                let keeps_depth = path::parent(from) == path::parent(to);
                let would_break = |(link, target): &(&str, &str)| {
                    let is_named = [from, snapshot.real_path(from)].iter().any(|from| path::is_within(target, from));
                    is_named || (!keeps_depth && path::is_within(link, from))
                };
                let link =
                    || workspace.symlinks().find(would_break).map(|(link, _)| format!("the link {link} would break"));
                ("move", conflict_at(to, from).filter(|_| !snapshot.is_case_variant(from, to)).or_else(link))
            }
        };
        problem.map_or(Ok(()), |problem| Err(format!("cannot {verb} {}: {problem}", self.path())))
    }

    fn size_after(&self, snapshot: &Snapshot) -> usize {
        match self {
            Self::Edit { path, edits } => {
                snapshot.content(path).map_or(0, |old| old.text.len().saturating_add_signed(growth(edits)))
            }
            Self::Create { text, .. } | Self::Rewrite { text, .. } => text.len(),
            Self::Move { .. } => 0,
        }
    }

    /// Describes what this change would lose from the file `old`, if anything.
    fn loss(&self, snapshot: &Snapshot, old: &Arc<Content>) -> Option<String> {
        match (self, old.misencoding()) {
            (Self::Rewrite { text, .. }, Some(_)) if old.transcoded().as_ref() == Some(text) => None,
            (_, Some(found)) => Some(format!("it {}; save it as UTF-8 first", found.describe())),
            (Self::Edit { path, edits }, None) if snapshot.role(path) == Some(Role::Modes) => {
                let lost = lost_comment(&ModesFile::read(path, old), edits)?;
                Some(format!("the comment on line {} would be lost; move it first", old.line_number(lost.start)))
            }
            _ => None,
        }
    }

    /// The file or folder that is changed, by its name before the change.
    pub fn path(&self) -> &str {
        match self {
            Self::Edit { path, .. } | Self::Create { path, .. } | Self::Rewrite { path, .. } => path,
            Self::Move { from, .. } => from,
        }
    }

    /// [`Self::path`], and the new name if there is one.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let to = if let Self::Move { to, .. } = self { Some(to.as_str()) } else { None };
        [self.path()].into_iter().chain(to)
    }
}

/// Whether a file of this many bytes is within the size limit.
pub fn fits_limit(size: usize) -> bool {
    size as u64 <= limits::FILE_BYTES
}

/// By how many bytes `edits` lengthen a text.
pub fn growth(edits: &[Edit]) -> isize {
    edits.iter().map(|edit| edit.text.len() as isize - edit.span.len() as isize).sum()
}

/// The first comment that one of `edits` removes without writing it again, either as a comment or inside quotes.
fn lost_comment(file: &ModesFile, edits: &[Edit]) -> Option<Span> {
    struct Comments(Vec<Span>);
    let comments = file.content.memo(|text| {
        let root = file.parsed.root.as_ref();
        // In a file with syntax errors, text outside the tree may not be YAML at all, such as a pasted Markdown
        // heading.
        let is_sure =
            |comment: &Span| file.parsed.errors.is_empty() || root.is_some_and(|root| root.span.intersects(*comment));
        Comments(syntax::comments(text, root).into_iter().filter(is_sure).collect())
    });
    edits.iter().find_map(|edit| {
        let later = &comments.0[comments.0.partition_point(|comment| comment.end <= edit.span.start)..];
        let is_ignore_comment =
            |comment: &str| comment[1..].trim_start().starts_with("roo-ls:") && comment.ends_with(']');
        let is_kept = |comment: &str| {
            is_ignore_comment(comment) || edit.text.contains(comment) || edit.text.contains(&edit::quoted(comment)[1..])
        };
        let covered = later.iter().take_while(|comment| comment.start < edit.span.end);
        covered
            .copied()
            .find(|comment| comment.start >= edit.span.start && !is_kept(comment.text(file.text()).trim_end()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[cfg(unix)]
    #[test]
    fn no_move_leaves_a_link_dangling() {
        for (links, is_free) in [
            ("@@ CLAUDE.md -> .roo/rules/a.md", false),
            ("@@ tools/rules -> ../.roo/rules\n@@ docs/a.md -> ../tools/rules/a.md", false),
            ("@@ tools/rules -> ../.roo/rules", true),
        ] {
            let fixture = Fixture::new(&format!("@@ .roo/rules/a.md\nA.\n{links}"));
            let change = Change::Move { from: ".roo/rules/a.md".into(), to: ".roo/rules/b.md".into() };
            assert_eq!(change.check(&fixture.workspace()).is_ok(), is_free, "{links}");
        }
    }

    #[test]
    fn refuses_to_lose_a_comment_or_a_byte_or_to_pass_the_limit() {
        let fixture = Fixture::new("@@ .roomodes\ncustomModes: [] # mine\n");
        let workspace = fixture.write(".roorules", b"caf\xe9").workspace();
        let check = |edit| Change::Edit { path: ".roomodes".into(), edits: vec![edit] }.check(&workspace);
        assert!(check(Edit::delete(Span::new(12, 22))).unwrap_err().contains("comment on line 1"));
        assert_eq!(check(Edit::replace(Span::new(12, 22), " # mine")), Ok(()));
        assert!(check(Edit::insert(0, "\n".repeat(16 << 20))).unwrap_err().contains("16 MiB"));
        let rewrite = Change::Rewrite { path: ".roorules".into(), text: "caf".into() };
        assert!(rewrite.check(&workspace).unwrap_err().contains("is not UTF-8"));
    }
}
