//! An in-memory workspace.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::prompt::Options;
use crate::snapshot::{Content, Snapshot, layout};
use crate::tasks::LogSummary;
use crate::text::path;
use crate::workspace::{FileNameIndex, PathKind, Probe, Workspace, copies};

pub const ROOT: &str = "/home/me/shop";

/// A workspace of these files, without those whose paths no file system would accept.
pub fn workspace<'a>(files: impl IntoIterator<Item = (&'a str, String)>) -> Workspace {
    let (mut snapshot, mut memory) = (Snapshot::default(), Memory::default());
    for (file_path, text) in files {
        let is_plain =
            file_path.len() < 200 && !file_path.contains(['\0', '\\']) && path::normalize(file_path) == file_path;
        let clashes =
            memory.0.keys().any(|known| path::is_within(known, file_path) || path::is_within(file_path, known));
        if !is_plain || file_path.is_empty() || path::leaves_root(file_path) || clashes {
            continue;
        }
        if file_path.split('/').next().is_some_and(layout::looks_like_config) {
            snapshot.put(file_path, Content::new(&*text));
        }
        memory.0.insert(file_path.to_owned(), text);
    }
    Workspace::new(snapshot, Arc::new(memory), Options::default())
}

/// The text of each file, by its path.
#[derive(Default)]
struct Memory(BTreeMap<String, String>);

impl Probe for Memory {
    fn root(&self) -> &str {
        ROOT
    }

    fn real(&self, path: &str) -> String {
        path.to_owned()
    }

    fn kind(&self, path: &str) -> Option<PathKind> {
        if self.0.contains_key(path) {
            return Some(PathKind::File);
        }
        self.0.keys().any(|file| path::below(file, path).is_some()).then_some(PathKind::Folder)
    }

    fn files(&self) -> Arc<[String]> {
        self.0.keys().cloned().collect()
    }

    fn file_name_index(&self) -> Arc<FileNameIndex> {
        Arc::new(FileNameIndex::of(self.files()))
    }

    fn links(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    fn source(&self, path: &str) -> Option<String> {
        self.0.get(path).cloned()
    }

    fn fingerprint(&self, path: &str) -> Arc<[u32]> {
        self.0.get(path).map(|text| copies::fingerprint(text)).unwrap_or_default().into()
    }

    /// Reports every match as timed out, since there is no child process to kill if a pattern hangs.
    fn matches(&self, patterns: &[&str], paths: &[&str]) -> Vec<Vec<Option<bool>>> {
        vec![vec![None; paths.len()]; patterns.len()]
    }

    fn log(&self) -> Arc<LogSummary> {
        Arc::default()
    }
}
