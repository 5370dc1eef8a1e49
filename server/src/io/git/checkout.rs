//! The configuration as a revision has it.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use tempfile::TempDir;

use super::{command, run};
use crate::io::{Context, Error, Result, Root};
use crate::snapshot::{layout, limits};
use crate::text::path;

/// The files and folders that git ignores.
pub fn ignored_files(root: &Root) -> Result<Vec<String>> {
    let listing = run(root, &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
    Ok(String::from_utf8_lossy(&listing).split_terminator('\0').map(path::normalize).collect())
}

/// A file of a revision.
struct Blob {
    path: String,
    id: String,
    is_link: bool,
}

/// Lays out, in a temporary folder, the configuration that the workspace had at `revision` and all that it links to.
pub fn check_out(root: &Root, revision: &str) -> Result<TempDir> {
    run(root, &["rev-parse", "--git-dir"])?;
    let commit =
        run(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
            .map_err(|_| Error(format!("git knows no revision `{revision}`; in a shallow clone, fetch it first")))?;
    let listing = run(root, &["ls-tree", "-r", "-z", String::from_utf8_lossy(&commit).trim()])?;
    let mut waiting: Vec<Blob> = String::from_utf8_lossy(&listing).split('\0').filter_map(parse_blob).collect();

    let folder = TempDir::with_prefix("roo-ls-").cannot("create", "a temporary folder")?;
    let copy = Root::at(folder.path())?;
    let mut targets: Vec<String> = Vec::new();
    loop {
        let is_wanted = |blob: &mut Blob| {
            let top = path::top(&blob.path);
            (layout::is_of_interest(top) && top != layout::ROOROO)
                || layout::may_matter_in_subfolder(&blob.path)
                || targets.iter().any(|to| path::is_within(&blob.path, to) || path::is_within(to, &blob.path))
        };
        let wanted: Vec<Blob> = waiting.extract_if(.., is_wanted).collect();
        if wanted.is_empty() {
            return Ok(folder);
        }
        extract(root, &wanted, |blob, bytes| {
            if blob.is_link {
                targets.push(path::normalize(&path::join(path::parent(&blob.path), &String::from_utf8_lossy(&bytes))));
            }
            place(&copy, blob, &bytes)
        })?;
    }
}

fn parse_blob(line: &str) -> Option<Blob> {
    let (about, path) = line.split_once('\t')?;
    let [mode, "blob", id] = about.split(' ').collect::<Vec<_>>()[..] else { return None };
    Some(Blob { path: path.to_owned(), id: id.to_owned(), is_link: mode == "120000" })
}

/// Hands over the bytes of each blob, cut just past the size at which the loader refuses a file anyway.
fn extract(root: &Root, blobs: &[Blob], mut each: impl FnMut(&Blob, Vec<u8>) -> Result<()>) -> Result<()> {
    let mut git = command(root)?;
    git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = git.spawn().cannot("start", "git")?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(Error("git has no pipes".into()))?;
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
    if blob.is_link {
        return std::os::unix::fs::symlink(&*String::from_utf8_lossy(bytes), target).cannot("lay out", &blob.path);
    }
    // On Windows a link becomes a file that holds its target, as it does in git's own checkout there.
    fs::write(target, bytes).cannot("lay out", &blob.path)
}
