//! Reads one side of a comparison from a private copy of a repository.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{BuildHasher, Hasher, RandomState};
use std::io::{self, BufRead, BufReader};
use std::sync::{Arc, LazyLock};

use super::load::load_within;
use super::{Context, Disk, Error, Result, Root, Scope, open_regular, read_limited};
use crate::compare::{File, Side, code};
use crate::model::editor;
use crate::prompt::Options;
use crate::snapshot::{layout, limits};
use crate::target::Target;
use crate::text::path;
use crate::workspace::Workspace;

/// The workspace in `folder` of `top`. One that this side lacks is created, empty.
pub fn root(top: &Root, folder: &str) -> Result<Root> {
    fs::create_dir_all(top.writable(folder)?).cannot("compare", folder)?;
    Root::at(&top.join(folder))
}

/// Reads the workspace in `folder` of `top` once for each of `targets`, with all its files. Links may lead anywhere in
/// `top`. `paths` are those of the whole repository.
pub fn load(top: &Root, folder: &str, targets: &[Target], paths: &BTreeSet<String>) -> Result<Side> {
    let root = root(top, folder)?;
    let paths = paths.iter().filter_map(|file| path::below(file, folder)).map(str::to_owned).collect();
    let mut side = Side { paths, ..Side::default() };
    let probe = Arc::new(Disk::new(root.clone()));
    for target in targets.iter().copied().map(Some) {
        let earlier = side.workspaces.first().map(|workspace| &workspace.snapshot);
        let snapshot = load_within(&root, folder, &Scope { target, ..Scope::default() }, earlier);
        side.workspaces.push(Workspace::new(snapshot, probe.clone(), Options { target, ..Options::default() }));
    }

    let mut reader = Reader { top, root: &root, side, visited: 0 };
    reader.add("")?;
    let mut waiting = code::entry_points(&reader.side);
    while let Some(file) = waiting.pop() {
        if reader.side.code.insert(file.clone()) && reader.is_inside(&file) && root.join(&file).is_file() {
            reader.add(&file)?;
            waiting.extend(code::imports(&root.real(&file), &reader.text(&file)?));
        }
    }
    Ok(reader.side)
}

struct Reader<'a> {
    top: &'a Root,
    root: &'a Root,
    side: Side,
    visited: usize,
}

impl Reader<'_> {
    fn is_inside(&self, at: &str) -> bool {
        !path::is_outside_or_git(&self.top.real(&self.top.key(&self.root.join(at))))
    }

    fn text(&self, file: &str) -> Result<String> {
        let bytes = read_limited(&self.root.join(file), limits::FILE_BYTES).cannot("read", file)?;
        let bytes = bytes.ok_or_else(|| Error::Refused(format!("{file} {}", limits::Limit::FileBytes)))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Adds the file at `at`, or the configuration in that folder, under the paths by which Roo reaches them.
    fn add(&mut self, at: &str) -> Result<()> {
        let on_disk = self.root.join(at);
        self.visited += 1;
        if self.visited > limits::ENTRIES {
            return Err(Error::Refused(format!("{} leads to too many files; remove links from it", path::top(at))));
        }
        if on_disk.is_symlink() && !(on_disk.exists() && self.is_inside(at)) {
            let target = fs::read_link(&on_disk).cannot("read", at)?;
            self.side.files.insert(at.to_owned(), File::Unavailable(target.to_string_lossy().into_owned()));
        } else if on_disk.is_file() && layout::is_editor_workspace(at) {
            // Most of this file is about the editor, and is no configuration.
            let settings = editor::in_workspace_file(&self.text(at)?);
            if !settings.is_empty() {
                self.side.files.insert(at.to_owned(), File::Regular(digest(settings.as_bytes()).cannot("read", at)?));
            }
        } else if !on_disk.is_dir() {
            let digest = open_regular(&on_disk).and_then(digest).cannot("read", at)?;
            self.side.files.insert(at.to_owned(), File::Regular(digest));
        } else if !(on_disk.is_symlink() && self.is_loop(at)) {
            for entry in fs::read_dir(&on_disk).cannot("list", at)? {
                let name = entry.cannot("list", at)?.file_name();
                let child = path::join(at, &name.to_string_lossy());
                if layout::is_compared(&child) {
                    name.to_str()
                        .ok_or_else(|| Error::Refused(format!("the name of {child} is not UTF-8; rename it")))?;
                    self.add(&child)?;
                }
            }
        }
        Ok(())
    }

    fn is_loop(&self, link: &str) -> bool {
        let target = self.root.real(link);
        [""].into_iter().chain(path::folders(link)).any(|above| self.root.real(above) == target)
    }
}

/// The hash has a random key, so nobody can prepare two files with the same digest.
fn digest(file: impl io::Read) -> io::Result<u64> {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    let (mut hasher, mut reader) = (KEY.build_hasher(), BufReader::new(file));
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.write(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hasher.finish())
}
