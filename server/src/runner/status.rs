//! What needs a person, with the parts that only git and the disk can tell.

use std::path::Path;

use super::recovery::{changes_of_orphan, orphans};
use super::reporter::Silent;
use super::session::{Options, Session};
use crate::git::Repository;
use crate::io::{Result, Root};
use crate::model::Settings;
use crate::tasks::log::FlaggedFile;
use crate::tasks::{Attention, KeptAt, TaskBoard};

/// Changes neither the queue nor the log, and starts git only if the log mentions a branch or a runner was killed.
pub fn attention(root: &Root, settings: &Settings, board: TaskBoard) -> Result<Vec<Attention>> {
    let mut branches = Vec::new();
    if board.log.histories().any(|(_, history)| !history.work().branches.is_empty())
        && let Some(repository) = Repository::find(root)?
    {
        branches = repository.unmerged_branches()?;
    }
    let mut items = board.attention(&|kept| match kept {
        KeptAt::Branch(branch) => branches.contains(branch),
        KeptAt::Worktree(folder) => Path::new(folder).exists(),
    });
    let killed = if board.log.is_runner_gone { orphans(root, board.log) } else { Vec::new() };
    if !killed.is_empty() {
        let session = Session::new(root.clone(), settings.clone(), Options::default(), Box::new(Silent))?;
        for (id, _) in killed {
            let changes = changes_of_orphan(&session, id)?;
            if !changes.forbidden.is_empty() {
                items.insert(
                    0,
                    Attention::forbidden_change(id, FlaggedFile::paths(&changes.forbidden), changes.undo.is_some()),
                );
            }
        }
    }
    Ok(items)
}
