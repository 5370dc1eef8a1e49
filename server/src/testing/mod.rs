//! Helpers for tests.
//!
//! A fixture is a workspace in one string. `@@ path` starts a file, `@@ path -> target` makes a link, and
//! `@@ path (17 MiB)` or `@@ path (saved as UTF-16)` make such a file. `$0` marks the cursor. A line of `^^^ text` is
//! a finding that is expected on the line above, with `text` in its message. The markers are not part of the files.

#![allow(clippy::disallowed_methods)]

mod lints;

use std::path::{Path, PathBuf};
use std::{env, fs};

pub use lints::assert_lint;
use tempfile::TempDir;

use crate::io::{self, Root};
use crate::lint::manual::files_of;
use crate::prompt::Options;
use crate::workspace::Workspace;

/// A workspace in a temporary folder, with room beside it for what lies outside.
pub struct Fixture {
    pub root: Root,
    /// The file and the offset of `$0`.
    pub cursor: Option<(String, usize)>,
    /// The path, line, column and width (in characters) and text of each `^^^`.
    marks: Vec<(String, usize, usize, usize, String)>,
    _folder: TempDir,
}

impl Default for Fixture {
    fn default() -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("workspace")).unwrap();
        Self { root: Root::at(&folder.path().join("workspace")).unwrap(), cursor: None, marks: vec![], _folder: folder }
    }
}

impl Fixture {
    pub fn new(text: &str) -> Self {
        let mut fixture = Self::default();
        for (heading, marked) in files_of(text) {
            if let Some((link, target)) = heading.split_once(" -> ") {
                fixture.link(link, target);
            } else if let Some(path) = heading.strip_suffix(" (17 MiB)") {
                fs::File::create(fixture.prepare(path)).unwrap().set_len(17 << 20).unwrap();
            } else if let Some(path) = heading.strip_suffix(" (saved as UTF-16)") {
                let units = "\u{feff}Use tabs.\n".encode_utf16();
                fixture.write(path, units.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
            } else {
                let text = fixture.take_markers(heading, &marked);
                fixture.write(heading, text);
            }
        }
        fixture
    }

    fn take_markers(&mut self, path: &str, marked: &str) -> String {
        let mut text = String::new();
        for line in marked.split_inclusive('\n') {
            let carets = line.trim_start_matches(' ');
            let message = carets.trim_start_matches('^');
            if message.len() == carets.len() {
                text.push_str(line);
                continue;
            }
            let (column, width) = (line.len() - carets.len(), carets.len() - message.len());
            self.marks.push((path.into(), text.lines().count(), column, width, message.trim().into()));
        }
        if let Some(offset) = text.find("$0") {
            self.cursor = Some((path.into(), offset));
        }
        text.replacen("$0", "", 1)
    }

    fn prepare(&self, path: &str) -> PathBuf {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        file
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.prepare(path), bytes).unwrap();
        self
    }

    pub fn link(&self, path: &str, target: &str) -> &Self {
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, self.prepare(path)).unwrap();
        #[cfg(windows)]
        std::os::windows::fs::symlink_file(target, self.prepare(path)).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// The files as they are now, without the home folder.
    pub fn workspace(&self) -> Workspace {
        io::open(&self.root, None, Options::default(), <_>::default())
    }
}

/// Fails unless the repository's file at `path` holds `text`. With `UPDATE=1`, writes it instead.
pub fn assert_generated(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    if env::var_os("UPDATE").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
    }
    let stored = fs::read_to_string(file).unwrap_or_default().replace("\r\n", "\n");
    assert!(stored == text, "{path} is out of date; run `UPDATE=1 cargo test`");
}
