//! The open previews. Each is a virtual document if the client supports those, and otherwise a read-only file.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use lsp_types::Url;

use super::handle::FolderHandle;
use crate::ide::preview::Subject;
use crate::io::scratch::{PrivateDir, write_read_only};
use crate::lsp::convert;
use crate::lsp::masking::Exact;
use crate::lsp::protocol::{MovedPreview, PREVIEW_SCHEME as SCHEME};

/// Identifies a preview.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The workspace folder's path as the client gave it.
    pub folder: PathBuf,
    /// The name of an [`crate::ide::preview::Subject`].
    pub name: String,
}

impl Key {
    /// The inverse of [`uri`].
    fn of_virtual(uri: &Url) -> Option<Self> {
        let rest = uri.as_str().strip_prefix(SCHEME)?.strip_prefix(':')?;
        let file = convert::file_path(&Url::parse(&format!("file:{rest}")).ok()?)?;
        Some(Self { folder: file.parent()?.to_owned(), name: file.file_name()?.to_str()?.strip_suffix(".md")?.into() })
    }
}

/// Returns the URI of a virtual preview, which is that of `<name>.md` in the workspace folder with our own scheme.
pub fn uri(handle: &FolderHandle, name: &str) -> Url {
    let file = handle.uri_of(&format!("{name}.md"));
    let host = file.host_str().map(|host| format!("//{host}")).unwrap_or_default();
    Url::parse(&format!("{SCHEME}:{host}{}", file.path())).unwrap_or(file)
}

/// A preview that the client has been given.
#[derive(Default)]
struct OpenPreview {
    text: String,
    /// The URI of the virtual document as the client sent it.
    uri: Option<Url>,
    file: Option<PathBuf>,
}

#[derive(Default)]
pub struct Previews {
    open: BTreeMap<Key, OpenPreview>,
    /// The temporary folder of the preview files. It is removed when the server ends.
    store: Option<PrivateDir>,
    files_made: usize,
}

impl Previews {
    /// Finds the preview that a virtual document or a file shows.
    pub fn identify(&self, uri: &Url) -> Option<Key> {
        Key::of_virtual(uri).or_else(|| {
            let file = convert::file_path(uri)?;
            self.open.iter().find(|(_, open)| open.file.as_ref() == Some(&file)).map(|(key, _)| key.clone())
        })
    }

    pub fn is_open(&self, key: &Key) -> bool {
        self.open.contains_key(key)
    }

    /// Records that the client shows `text` at `uri`, so that it is notified when the text changes.
    pub fn serve(&mut self, key: Key, uri: Url, text: String) {
        let open = self.open.entry(key).or_default();
        (open.uri, open.text) = (Some(uri), text);
    }

    /// Writes `text` to the preview's file, and returns its path. An editor does not reload a file that it has open, so
    /// a new file is used if the editor's buffer `is_outdated`.
    pub fn write(&mut self, key: Key, text: String, is_outdated: impl Fn(&Path) -> bool) -> io::Result<PathBuf> {
        let file = match self.open.get(&key).and_then(|open| open.file.clone()).filter(|file| !is_outdated(file)) {
            Some(file) => file,
            None => self.new_folder()?.join(format!("{}.md", key.name)),
        };
        write_read_only(&file, &text)?;
        let open = self.open.entry(key).or_default();
        (open.file, open.text) = (Some(file.clone()), text);
        Ok(file)
    }

    fn new_folder(&mut self) -> io::Result<PathBuf> {
        let store = self.store.take().map_or_else(|| PrivateDir::named("roo-preview-"), Ok)?;
        self.files_made += 1;
        Ok(self.store.insert(store).path().join(self.files_made.to_string()))
    }

    pub fn close(&mut self, uri: &Url) {
        if let Some(key) = Key::of_virtual(uri).filter(|key| self.open.get(key).is_some_and(|l| l.file.is_none())) {
            self.open.remove(&key);
        }
    }

    pub fn of_folder(&self, handle: &FolderHandle) -> Vec<Key> {
        self.open.keys().filter(|key| key.folder == handle.path).cloned().collect()
    }

    /// Updates a preview's text. Returns the URI of its virtual document if the client has to fetch that again.
    pub fn update(&mut self, key: &Key, text: String) -> io::Result<Option<Url>> {
        let Some(open) = self.open.get_mut(key).filter(|open| open.text != text) else { return Ok(None) };
        open.text = text;
        if let Some(file) = &open.file {
            write_read_only(file, &open.text)?;
        }
        Ok(open.uri.clone())
    }

    /// Switches the preview files of the mode `from` to the mode `to`. A virtual document has the mode in its URI, so
    /// the client has to open a new one. Those are returned.
    pub fn rename(&mut self, handle: &FolderHandle, from: &str, to: &str) -> Vec<MovedPreview> {
        let mut moved = Vec::new();
        for key in self.of_folder(handle).into_iter().filter(|key| Subject::named(&key.name).slug() == Some(from)) {
            let name = key.name.replacen(from, to, 1);
            if let Some(shown) = self.open.get(&key).and_then(|open| open.uri.clone()) {
                moved.push(MovedPreview { uri: Exact(shown), target: Exact(uri(handle, &name)) });
            } else if let Some(open) = self.open.remove(&key) {
                self.open.insert(Key { name, ..key }, open);
            }
        }
        moved
    }

    pub fn forget_folder(&mut self, handle: &FolderHandle) {
        self.open.retain(|key, _| key.folder != handle.path);
    }
}
