//! A workspace, a home folder and a temporary folder side by side.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use lsp_types::Url;
use tempfile::TempDir;

pub struct Sandbox {
    pub root: PathBuf,
    _folder: TempDir,
}

impl Sandbox {
    /// In `fixture`, `@@ path` starts a file, and `@@ path -> target` makes a link. A later file replaces an earlier.
    pub fn new(fixture: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let base = if cfg!(windows) { folder.path().to_owned() } else { folder.path().canonicalize().unwrap() };
        ["workspace", "home", "tmp"].iter().for_each(|name| fs::create_dir(base.join(name)).unwrap());
        let sandbox = Self { root: base.join("workspace"), _folder: folder };
        for file in fixture.split("@@ ").skip(1) {
            let (heading, text) = file.split_once('\n').unwrap_or((file, ""));
            match heading.split_once(" -> ") {
                Some((link, target)) => sandbox.link(link, target),
                None => sandbox.write(heading, text.replace("$0", "")),
            }
        }
        sandbox
    }

    /// The system's path for one of the workspace, which may start with `../`.
    pub fn file(&self, path: &str) -> PathBuf {
        path.strip_prefix("../").map_or_else(|| self.root.join(path), |rest| self.root.with_file_name(rest))
    }

    pub fn uri(&self, path: &str) -> String {
        Url::from_file_path(self.file(path)).unwrap().as_str().trim_end_matches('/').to_owned()
    }

    /// The inverse of [`Self::uri`].
    pub fn path(&self, uri: &str) -> String {
        let file = Url::parse(uri).unwrap().to_file_path().unwrap();
        let beside = || PathBuf::from("..").join(file.strip_prefix(self.root.parent().unwrap()).unwrap());
        file.strip_prefix(&self.root).map_or_else(|_| beside(), PathBuf::from).to_str().unwrap().replace('\\', "/")
    }

    pub fn prepare(&self, path: &str) -> PathBuf {
        fs::create_dir_all(self.file(path).parent().unwrap()).unwrap();
        self.file(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.prepare(path), bytes).unwrap();
    }

    pub fn link(&self, path: &str, target: &str) {
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, self.prepare(path)).unwrap();
        #[cfg(windows)]
        std::os::windows::fs::symlink_file(target, self.prepare(path)).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.file(path)).unwrap_or_default()).into_owned()
    }

    pub fn remove(&self, path: &str) {
        let _ = fs::remove_file(self.file(path)).or_else(|_| fs::remove_dir_all(self.file(path)));
    }

    /// Every file of the workspace, sorted.
    pub fn files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(&self.root).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| !entry.file_type().is_dir());
        files.map(|entry| self.path(Url::from_file_path(entry.path()).unwrap().as_str())).collect()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_roo-ls"));
        command.current_dir(&self.root).envs(["HOME", "USERPROFILE"].map(|name| (name, self.file("../home"))));
        command.envs(["TMPDIR", "TMP"].map(|name| (name, self.file("../tmp"))));
        command.env("ROO_LS_GLOBAL_MODES", self.file("../home/settings/custom_modes.yaml"));
        command
    }

    /// What the command line prints.
    pub fn run(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.command().args(arguments).output().unwrap().stdout).unwrap()
    }
}
