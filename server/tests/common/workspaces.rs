//! Workspaces to start from, and what a test asks about their files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use url::Url;
use walkdir::{DirEntry, WalkDir};

use super::{EMPTY, Sandbox};

pub const QUEUE: &str = ".rooroo/queue.jsonl";
pub const LOG: &str = ".rooroo/logs/activity.jsonl";

pub fn briefing(id: &str) -> String {
    format!(".rooroo/tasks/{id}/context.md")
}

/// A queue line, with `more` over the usual fields.
pub fn line(id: &str, more: Value) -> String {
    let mut task = json!({
        "taskId": id,
        "suggested_mode": "rooroo-developer",
        "context_file_path": briefing(id),
        "goal_for_expert": format!("Do {id}."),
    });
    task.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    format!("{task}\n")
}

fn walk(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap)
}

impl Sandbox {
    pub fn empty() -> Self {
        Self::new(EMPTY)
    }

    pub fn copy_of(folder: &Path) -> Self {
        let sandbox = Self::empty();
        for entry in walk(folder) {
            let path = entry.path().strip_prefix(folder).unwrap().to_str().unwrap();
            if entry.file_type().is_dir() {
                fs::create_dir_all(sandbox.path(path)).unwrap();
            } else {
                sandbox.write(path, fs::read(entry.path()).unwrap());
            }
        }
        sandbox
    }

    /// A copy of one of the workspaces in `test-workspaces/`.
    pub fn sample(name: &str) -> Self {
        Self::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../test-workspaces").join(name))
    }

    /// A workspace after `init --team`, with these tasks queued.
    pub fn with_tasks(ids: &[&str]) -> Self {
        let sandbox = Self::empty();
        sandbox.run(&["init", "--team"]).exits(0);
        ids.iter().for_each(|id| _ = sandbox.write(&briefing(id), "# Goal\n"));
        sandbox.write(QUEUE, ids.iter().map(|id| line(id, json!({}))).collect::<String>());
        sandbox
    }

    pub fn uri(&self, path: &str) -> String {
        Url::from_file_path(self.path(path)).unwrap().as_str().trim_end_matches('/').to_owned()
    }

    /// The inverse of [`Self::uri`].
    pub fn path_of(&self, uri: &str) -> String {
        self.relative(&Url::parse(uri).unwrap().to_file_path().unwrap())
    }

    /// The inverse of [`Self::path`].
    fn relative(&self, file: &Path) -> String {
        let root = self.path("");
        let beside = |_| Path::new("..").join(file.strip_prefix(root.parent().unwrap()).unwrap());
        file.strip_prefix(&root).map_or_else(beside, PathBuf::from).to_str().unwrap().replace('\\', "/")
    }

    /// Removes a file or a folder, if it is there.
    pub fn remove(&self, path: &str) {
        let _ = fs::remove_file(self.path(path)).or_else(|_| fs::remove_dir_all(self.path(path)));
    }

    /// Empty if there is no such file.
    pub fn read_lossy(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(path)).unwrap_or_default()).into_owned()
    }

    /// Reads a file that must be strict JSON Lines.
    #[track_caller]
    pub fn objects(&self, path: &str) -> Vec<Value> {
        self.read(path).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn queued(&self) -> Vec<String> {
        self.objects(QUEUE).iter().map(|task| task["taskId"].as_str().unwrap().to_owned()).collect()
    }

    /// Every file of the workspace, sorted.
    pub fn files(&self) -> Vec<String> {
        let files = walk(&self.path("")).filter(|entry| !entry.file_type().is_dir());
        files.map(|entry| self.relative(entry.path())).collect()
    }

    /// Every file and folder but those in `../tmp`, to show that nothing has changed.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = walk(self.path("").parent().unwrap()).filter(|at| !at.path().starts_with(self.path("../tmp")));
        let bytes = |entry: &DirEntry| entry.file_type().is_file().then(|| fs::read(entry.path()).unwrap());
        entries.map(|entry| (self.relative(entry.path()), bytes(&entry).unwrap_or_default())).collect()
    }
}
