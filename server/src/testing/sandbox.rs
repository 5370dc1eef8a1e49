//! The files of a test, on disk. The integration tests include this file too, so it uses nothing of the crate.
//!
//! A fixture is a workspace in one string. `@@ path` starts a file, and a later file replaces an earlier. `@@ path/`
//! makes a folder, `@@ path -> target` a link, and `@@ path (17 MiB)` or `@@ path (saved as UTF-16)` such a file.
//! `$0` marks the cursor. A line of `^^^ text` is a finding that is expected on the line above, with `text` in its
//! message. The markers are not part of the files.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

/// A temporary workspace, with `../home` and `../tmp` beside it.
pub struct Sandbox {
    root: PathBuf,
    /// The file and the offset of `$0`.
    pub cursor: Option<(String, usize)>,
    /// The path, line, column and width (in characters) and text of each `^^^`.
    pub marks: Vec<(String, usize, usize, usize, String)>,
    _folder: TempDir,
}

impl Sandbox {
    pub fn new(fixture: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let base = dunce::canonicalize(folder.path()).unwrap();
        ["workspace", "home", "tmp"].iter().for_each(|name| fs::create_dir(base.join(name)).unwrap());
        let mut sandbox = Self { root: base.join("workspace"), cursor: None, marks: vec![], _folder: folder };
        let mut lines = fixture.split_inclusive('\n').peekable();
        while let Some(heading) = lines.find_map(|line| line.strip_prefix("@@ ")) {
            sandbox.lay_out(heading.trim_end(), std::iter::from_fn(|| lines.next_if(|line| !line.starts_with("@@ "))));
        }
        sandbox
    }

    fn lay_out<'a>(&mut self, heading: &str, lines: impl Iterator<Item = &'a str>) {
        if let Some((link, target)) = heading.split_once(" -> ") {
            self.link(link, target);
        } else if heading.ends_with('/') {
            fs::create_dir_all(self.path(heading)).unwrap();
        } else if let Some(path) = heading.strip_suffix(" (17 MiB)") {
            fs::File::create(self.prepare(path)).unwrap().set_len(17 << 20).unwrap();
        } else if let Some(path) = heading.strip_suffix(" (saved as UTF-16)") {
            self.write(path, "\u{feff}Use tabs.\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        } else {
            let text = self.take_markers(heading, lines);
            self.write(heading, text);
        }
    }

    fn take_markers<'a>(&mut self, path: &str, lines: impl Iterator<Item = &'a str>) -> String {
        let mut text = String::new();
        for line in lines {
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

    /// The system's path for one of the workspace, which may start with `../`.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("../").map_or_else(|| self.root.join(path), |rest| self.root.with_file_name(rest))
    }

    /// As [`Self::path`], and makes the folders above it.
    pub fn prepare(&self, path: &str) -> PathBuf {
        let file = self.path(path);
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
        assert!(self.path(path).is_symlink(), "the link to {target} needs Unix; mark the test `cfg(unix)`");
        self
    }

    /// Fails unless the file is there and holds UTF-8.
    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).map_err(|error| format!("{path}: {error}")).unwrap()
    }
}
