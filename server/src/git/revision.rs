//! The configuration as a revision has it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use tempfile::TempDir;

use super::command::{command, run};
use crate::io::{Context, Error, Result, Root};
use crate::snapshot::{layout, limits};
use crate::text::path;

/// The files and folders that git ignores.
pub fn ignored_files(root: &Root) -> Result<Vec<String>> {
    let listing = run(root, &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
    Ok(String::from_utf8_lossy(&listing).split_terminator('\0').map(path::normalize).collect())
}

/// The id of the commit that `revision` names.
pub fn commit(root: &Root, revision: &str) -> Result<String> {
    run(root, &["rev-parse", "--git-dir"])?;
    let id = run(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]);
    let id = id.map_err(|_| {
        Error::Refused(format!("git knows no revision `{revision}`; in a shallow clone, fetch it first"))
    })?;
    Ok(String::from_utf8_lossy(&id).trim().to_owned())
}

/// The commit at which the current branch left that of `commit`.
pub fn merge_base(root: &Root, commit: &str) -> Result<String> {
    let id = run(root, &["merge-base", commit, "HEAD"]).map_err(|_| {
        Error::Refused("git finds no commit that the two branches share; in a shallow clone, fetch more of them".into())
    })?;
    Ok(String::from_utf8_lossy(&id).trim().to_owned())
}

/// An entry of a commit.
struct Blob {
    path: String,
    id: String,
    kind: Kind,
    /// The folder of the submodule that holds it; empty for the workspace's own repository.
    repository: String,
}

#[derive(PartialEq)]
enum Kind {
    File,
    Link,
    Submodule,
}

pub struct Checkout {
    pub folder: TempDir,
    /// Submodules that hold configuration, and are not checked out.
    pub absent_submodules: Vec<String>,
}

/// Lays out, in a temporary folder, the configuration that the workspace had at `commit` and all that it links to.
pub fn check_out(root: &Root, commit: &str) -> Result<Checkout> {
    let mut waiting = list(root, "", commit)?;
    let folder = TempDir::with_prefix("roo-ls-").cannot("create", "a temporary folder")?;
    let (copy, mut absent_submodules) = (Root::at(folder.path())?, Vec::new());
    // Where links lead, and the folders on the way there.
    let (mut targets, mut above) = (BTreeSet::<String>::new(), BTreeSet::<String>::new());
    loop {
        let is_wanted = |blob: &mut Blob| {
            let top = path::top(&blob.path);
            (layout::looks_like_config(top) && top != layout::ROOROO)
                || layout::may_matter_in_subfolder(&blob.path)
                || (blob.kind == Kind::Submodule && root.join(&blob.path).join(layout::ROO).exists())
                || above.contains(&blob.path)
                || [""].into_iter().chain(path::with_folders(&blob.path)).any(|at| targets.contains(at))
        };
        let (submodules, wanted): (Vec<Blob>, Vec<Blob>) =
            waiting.extract_if(.., is_wanted).partition(|blob| blob.kind == Kind::Submodule);
        if wanted.is_empty() && submodules.is_empty() {
            return Ok(Checkout { folder, absent_submodules });
        }
        for Blob { path: at, id, .. } in submodules {
            if root.real(&at) != at || !root.join(&at).join(path::GIT).exists() {
                absent_submodules.push(at);
                continue;
            }
            let missing =
                |_| Error::Refused(format!("the submodule {at} lacks the commit {id}; run `git fetch` in it"));
            waiting.extend(list(root, &at, &id).map_err(missing)?);
        }
        for blobs in wanted.chunk_by(|a, b| a.repository == b.repository) {
            extract(&Root::at(&root.join(&blobs[0].repository))?, blobs, |blob, bytes| {
                if blob.kind == Kind::Link {
                    let to = path::normalize(&path::join(path::parent(&blob.path), &String::from_utf8_lossy(&bytes)));
                    above.extend(path::folders(&to).map(str::to_owned));
                    targets.insert(to);
                }
                place(&copy, blob, &bytes)
            })?;
        }
    }
}

fn list(root: &Root, repository: &str, commit: &str) -> Result<Vec<Blob>> {
    let listing = run(&Root::at(&root.join(repository))?, &["ls-tree", "-r", "-z", commit])?;
    let parse = |line: &str| {
        let (about, at) = line.split_once('\t')?;
        let (kind, id) = match about.split(' ').collect::<Vec<_>>()[..] {
            [_, "commit", id] => (Kind::Submodule, id),
            ["120000", _, id] => (Kind::Link, id),
            [_, _, id] => (Kind::File, id),
            _ => return None,
        };
        Some(Blob { path: path::join(repository, at), id: id.to_owned(), kind, repository: repository.to_owned() })
    };
    Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(parse).collect())
}

/// Hands over the bytes of each blob, cut just past the size at which the loader refuses a file anyway.
fn extract(root: &Root, blobs: &[Blob], mut each: impl FnMut(&Blob, Vec<u8>) -> Result<()>) -> Result<()> {
    let mut git = command(root.path())?;
    git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = git.spawn().cannot("start", "git")?;
    let (mut stdin, stdout) =
        child.stdin.take().zip(child.stdout.take()).ok_or(Error::Refused("git has no pipes".into()))?;
    let mut stdout = BufReader::new(stdout);
    let mut fetch = |blob: &Blob| {
        writeln!(stdin, "{}", blob.id)?;
        let (mut header, mut bytes) = (String::new(), Vec::new());
        stdout.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or(std::io::ErrorKind::InvalidData)?;
        let kept = (&mut stdout).take(size.min(limits::FILE_BYTES + 1)).read_to_end(&mut bytes)?;
        std::io::copy(&mut (&mut stdout).take(size + 1 - kept as u64), &mut std::io::sink())?;
        Ok(bytes)
    };
    let outcome = blobs.iter().try_for_each(|blob| each(blob, fetch(blob).cannot("get from git", &blob.path)?));
    drop((stdin, stdout));
    child.wait().cannot("wait for", "git")?;
    outcome
}

fn place(copy: &Root, blob: &Blob, bytes: &[u8]) -> Result<()> {
    let target = copy.writable(&blob.path)?;
    target.parent().map_or(Ok(()), fs::create_dir_all).cannot("lay out", &blob.path)?;
    #[cfg(unix)]
    if blob.kind == Kind::Link {
        return std::os::unix::fs::symlink(&*String::from_utf8_lossy(bytes), target).cannot("lay out", &blob.path);
    }
    // On Windows a link becomes a file that holds its target, as it does in git's own checkout there.
    fs::write(target, bytes).cannot("lay out", &blob.path)
}
