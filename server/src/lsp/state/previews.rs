//! The live preview: a virtual document where the client can show one, and else a read-only file.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use lsp_types::Url;

use super::site::Site;
use crate::ide::preview::Subject;
use crate::io::scratch::{PrivateDir, write_read_only};
use crate::lsp::convert;
use crate::lsp::masking::Exact;
use crate::lsp::protocol::{MovedPreview, PREVIEW_SCHEME as SCHEME};

/// Which preview is meant.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The workspace folder, as the client spells it.
    pub folder: PathBuf,
    /// That of an [`crate::ide::preview::Subject`].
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

/// The virtual document of a preview: the URI of a file `<name>.md` in the workspace folder, with our scheme.
pub fn uri(site: &Site, name: &str) -> Url {
    let file = site.uri_of(&format!("{name}.md"));
    let host = file.host_str().map(|host| format!("//{host}")).unwrap_or_default();
    Url::parse(&format!("{SCHEME}:{host}{}", file.path())).unwrap_or(file)
}

/// A preview that the client has been given.
#[derive(Default)]
struct Live {
    text: String,
    /// The virtual document, as the client spells it.
    uri: Option<Url>,
    file: Option<PathBuf>,
}

#[derive(Default)]
pub struct Previews {
    live: BTreeMap<Key, Live>,
    /// Holds the files, and is removed with them when the server ends.
    store: Option<PrivateDir>,
    files_made: usize,
}

impl Previews {
    /// The preview that a virtual document or a file shows.
    pub fn identify(&self, uri: &Url) -> Option<Key> {
        Key::of_virtual(uri).or_else(|| {
            let file = convert::file_path(uri)?;
            self.live.iter().find(|(_, live)| live.file.as_ref() == Some(&file)).map(|(key, _)| key.clone())
        })
    }

    pub fn is_live(&self, key: &Key) -> bool {
        self.live.contains_key(key)
    }

    /// Notes that the client shows `text` at `uri`, and has to be told when that changes.
    pub fn serve(&mut self, key: Key, uri: Url, text: String) {
        let live = self.live.entry(key).or_default();
        (live.uri, live.text) = (Some(uri), text);
    }

    /// Puts `text` into the preview's file, and returns that. An editor shows its old buffer again for a file that it
    /// has open, so a file that `is_outdated` there gives way to a new one.
    pub fn write(&mut self, key: Key, text: String, is_outdated: impl Fn(&Path) -> bool) -> io::Result<PathBuf> {
        let file = match self.live.get(&key).and_then(|live| live.file.clone()).filter(|file| !is_outdated(file)) {
            Some(file) => file,
            None => self.new_folder()?.join(format!("{}.md", key.name)),
        };
        write_read_only(&file, &text)?;
        let live = self.live.entry(key).or_default();
        (live.file, live.text) = (Some(file.clone()), text);
        Ok(file)
    }

    fn new_folder(&mut self) -> io::Result<PathBuf> {
        let store = self.store.take().map_or_else(|| PrivateDir::named("roo-preview-"), Ok)?;
        self.files_made += 1;
        Ok(self.store.insert(store).path().join(self.files_made.to_string()))
    }

    pub fn close(&mut self, uri: &Url) {
        if let Some(key) = Key::of_virtual(uri).filter(|key| self.live.get(key).is_some_and(|l| l.file.is_none())) {
            self.live.remove(&key);
        }
    }

    pub fn of_folder(&self, site: &Site) -> Vec<Key> {
        self.live.keys().filter(|key| key.folder == site.base).cloned().collect()
    }

    /// Gives a preview its new text. Returns its virtual document, if the client has to fetch that again.
    pub fn update(&mut self, key: &Key, text: String) -> io::Result<Option<Url>> {
        let Some(live) = self.live.get_mut(key).filter(|live| live.text != text) else { return Ok(None) };
        live.text = text;
        live.file.iter().try_for_each(|file| write_read_only(file, &live.text)).map(|()| live.uri.clone())
    }

    /// Has the files that show the mode `from` show `to`. A virtual document is named after its mode, so the client has
    /// to open another: those are returned.
    pub fn rename(&mut self, site: &Site, from: &str, to: &str) -> Vec<MovedPreview> {
        let mut moved = Vec::new();
        for key in self.of_folder(site).into_iter().filter(|key| Subject::named(&key.name).slug() == Some(from)) {
            let name = key.name.replacen(from, to, 1);
            if let Some(shown) = self.live.get(&key).and_then(|live| live.uri.clone()) {
                moved.push(MovedPreview { uri: Exact(shown), target: Exact(uri(site, &name)) });
            } else if let Some(live) = self.live.remove(&key) {
                self.live.insert(Key { name, ..key }, live);
            }
        }
        moved
    }

    pub fn forget_folder(&mut self, site: &Site) {
        self.live.retain(|key, _| key.folder != site.base);
    }
}
