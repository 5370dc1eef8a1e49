//! The live preview: a virtual document where the client can show one, and else a read-only file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use lsp_types::request::Request;
use lsp_types::{TextDocumentIdentifier, Url};
use tempfile::{NamedTempFile, TempDir};

use super::folder::Site;
use super::server::Server;
use super::view::View;
use super::{convert, lock};
use crate::ide;

pub const SCHEME: &str = "roo-preview";
pub const CONTENT_METHOD: &str = "workspace/textDocumentContent";

enum RefreshContent {}

impl Request for RefreshContent {
    type Params = TextDocumentIdentifier;
    type Result = ();
    const METHOD: &'static str = "workspace/textDocumentContent/refresh";
}

/// Which preview is meant.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The workspace folder, as the client spells it.
    pub folder: PathBuf,
    pub slug: String,
}

impl Key {
    /// The inverse of [`uri`].
    fn of_virtual(uri: &Url) -> Option<Self> {
        let rest = uri.as_str().strip_prefix(SCHEME)?.strip_prefix(':')?;
        let file = convert::file_path(&Url::parse(&format!("file:{rest}")).ok()?)?;
        Some(Self { folder: file.parent()?.to_owned(), slug: file.file_name()?.to_str()?.strip_suffix(".md")?.into() })
    }
}

/// The virtual document of a mode: the URI of a file `<slug>.md` in the workspace folder, with our scheme.
pub fn uri(site: &Site, slug: &str) -> Url {
    let file = site.uri_of(&format!("{slug}.md"));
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
    store: Option<TempDir>,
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
            None => self.new_folder()?.join(format!("{}.md", key.slug)),
        };
        write_read_only(&file, &text)?;
        let live = self.live.entry(key).or_default();
        (live.file, live.text) = (Some(file.clone()), text);
        Ok(file)
    }

    fn new_folder(&mut self) -> io::Result<PathBuf> {
        let store = self.store.take().map_or_else(private_folder, Ok)?;
        self.files_made += 1;
        // Editors resolve links in the paths that they are given, and the temporary folder often lies behind one.
        let root = crate::io::Root::at(self.store.insert(store).path()).map_err(io::Error::other)?;
        Ok(root.join(&self.files_made.to_string()))
    }

    pub fn close(&mut self, uri: &Url) {
        if let Some(key) = Key::of_virtual(uri).filter(|key| self.live.get(key).is_some_and(|l| l.file.is_none())) {
            self.live.remove(&key);
        }
    }

    pub fn forget_folder(&mut self, site: &Site) {
        self.live.retain(|key, _| key.folder != site.base);
    }
}

/// Brings the previews of a folder in line with `view`.
pub fn refresh(server: &Server, view: &Arc<View>) {
    let keys: Vec<Key> =
        lock(&server.previews).live.keys().filter(|key| key.folder == view.site.base).cloned().collect();
    for key in keys {
        let text = ide::preview::text_or_reason(&view.shown, &key.slug);
        let mut previews = lock(&server.previews);
        let Some(live) = previews.live.get_mut(&key).filter(|live| live.text != text) else { continue };
        if let Some(Err(error)) = live.file.as_ref().map(|file| write_read_only(file, &text)) {
            server.client.log(format!("cannot update the preview of `{}`: {error}", key.slug));
        }
        if let Some(uri) = live.uri.clone().filter(|_| server.abilities().virtual_documents) {
            server.client.tell::<RefreshContent>(TextDocumentIdentifier { uri });
        }
        live.text = text;
    }
}

/// A preview holds the user's own rules, which are nobody else's to read.
fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("roo-preview-").tempdir()
}

/// Replaces `file` in one step, so that an editor never reads half of it.
fn write_read_only(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let new = NamedTempFile::new_in(folder)?;
    fs::write(new.path(), text)?;
    let writable = new.as_file().metadata()?.permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    new.as_file().set_permissions(read_only)?;
    if cfg!(windows) && file.exists() {
        // Windows does not replace a read-only file.
        fs::set_permissions(file, writable)?;
    }
    new.persist(file).map(drop).map_err(|failure| failure.error)
}
