//! Submodules in a worktree. Each is a clone of the user's own copy, so nothing is fetched from elsewhere.

use std::path::Path;

use super::command::Git;
use super::index::Index;
use crate::io::{Error, Result, Root};
use crate::text::path;

/// Gives the checkout of `to` each submodule that is checked out in `from`.
pub fn check_out(from: &Git, to: &Git) -> Result<()> {
    for (at, source) in from.submodules() {
        let Ok(commit) = to.text(&["rev-parse", "--verify", "--quiet", &format!("HEAD:{at}")]) else { continue };
        let folder = to.folder.join(&at);
        to.text(&[
            "clone",
            "--quiet",
            "--shared",
            "--no-checkout",
            "--",
            source.folder.text(),
            &folder.to_string_lossy(),
        ])?;
        let clone = Git::at(&Root::at(&folder)?);
        let advice = |error| {
            Error::Refused(format!(
                "cannot check out the submodule {at}: {error}; run `git submodule update --recursive`"
            ))
        };
        clone.text(&["checkout", "--quiet", "--detach", &commit]).map_err(advice)?;
        check_out(&source, &clone)?;
    }
    Ok(())
}

/// Each submodule below `git`, by its path, with the tree of its files. `file` serves as the index.
pub fn trees(git: &Git, file: &Path) -> Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    for (at, inner) in git.submodules() {
        found.push((at.clone(), Index::copy(&inner, file)?.tree(&[])?));
        found.extend(trees(&inner, file)?.into_iter().map(|(deeper, tree)| (path::join(&at, &deeper), tree)));
    }
    Ok(found)
}

/// Puts `tree` of the submodule `at` below `from` on a new branch in its counterpart below `to`. Returns its name.
pub fn keep(from: &Root, to: &Root, at: &str, tree: &str, stem: &str, subject: &str) -> Result<String> {
    let (clone, own) = (Git::at(&Root::at(&from.join(at))?), Git::at(&Root::at(&to.join(at))?));
    let commit = clone.commit_tree(tree, "HEAD", subject)?;
    let branch = format!("{stem}-{}", commit.get(..7).unwrap_or_default());
    clone.text(&["update-ref", &format!("refs/heads/{branch}"), &commit])?;
    own.text(&[
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-recurse-submodules",
        clone.folder.text(),
        &format!("{branch}:{branch}"),
    ])?;
    Ok(branch)
}
