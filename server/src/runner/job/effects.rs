//! What a job did besides answering.

use std::collections::BTreeMap;

use crate::git::Change;
use crate::io::Root;
use crate::runner::agent::loadable;
use crate::tasks::log::{Parked, Record};
use crate::workspace::{Access, Workspace};

#[derive(Default)]
pub struct Effects {
    pub changed: Vec<String>,
    /// The changes in the workspace itself that the mode may not make, each with the reason. A mode is not a sandbox.
    pub forbidden: Vec<(Change, String)>,
    /// Whether the files were looked at, so that an empty list means that none changed.
    pub is_known: bool,
    /// The commit with which work from a worktree has landed, and on which branch.
    pub landed: Option<(String, String)>,
    /// The branches with work that has not landed, latest last.
    pub branches: Vec<String>,
    /// The work that the task's next agent goes on with.
    pub parked: Option<Parked>,
    /// Branches that can go once the outcome is logged, since their work is elsewhere too.
    pub obsolete: Vec<String>,
    /// Changes that did not land with the rest, each with the reason, and new files that are not kept at all.
    pub left_out: Vec<(String, String)>,
    pub ignored: Vec<String>,
}

impl Effects {
    pub fn added_to(&self, record: Record, root: &Root) -> Record {
        let forbidden: Vec<String> = self.forbidden.iter().map(|(change, _)| change.path.clone()).collect();
        let record = record.paths("changed_files", &self.changed).paths("forbidden_files", &forbidden);
        let left_out: Vec<String> = self.left_out.iter().map(|(path, _)| path.clone()).collect();
        let record = record.paths("left_out", &left_out).paths("ignored_files", &self.ignored);
        let record = record.detail("commit", self.landed.as_ref().map(|(commit, _)| commit));
        let record = match &self.parked {
            Some(parked) => parking(record, parked),
            None => record.detail("branch", self.branches.last()),
        };
        if forbidden.is_empty() { record } else { record.text("restore", &self.way_back(root, None).join("\n")) }
    }

    /// The shell commands that undo the forbidden changes, for a person who is in the folder `here`.
    pub fn way_back(&self, root: &Root, here: Option<&Root>) -> Vec<String> {
        let mut by_source: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        self.forbidden.iter().for_each(|(change, _)| by_source.entry(&change.source).or_default().push(&change.path));
        let from_here = |path: &str| match here.filter(|here| *here != root) {
            Some(_) => root.join(path).to_string_lossy().into_owned(),
            None => path.to_owned(),
        };
        let command = |(source, paths): (&Option<(String, String)>, Vec<&str>)| {
            let mut words: Vec<String> = vec![if source.is_some() { "git" } else { "rm" }.into()];
            if let Some((folder, tree)) = source {
                words.extend(
                    Some(from_here(folder))
                        .filter(|folder| !folder.is_empty())
                        .into_iter()
                        .flat_map(|folder| ["-C".into(), folder]),
                );
                let has_magic = paths.iter().any(|path| path.starts_with(':') || path.contains(['*', '?', '[', '\\']));
                words.extend(has_magic.then(|| "--literal-pathspecs".into()));
                words.extend(["restore", "--source", tree].map(String::from));
            }
            words.push("--".into());
            words.extend(paths.iter().map(|path| match source {
                Some((folder, _)) => crate::text::path::relative(path, folder),
                None => from_here(path),
            }));
            crate::text::shell::command(&words)
        };
        by_source.into_iter().map(command).collect()
    }
}

/// Notes in an event where work waits.
pub fn parking(record: Record, parked: &Parked) -> Record {
    let Parked { branch, base, onto, report } = parked;
    let record = record.detail("branch", Some(branch)).detail("base", Some(base)).detail("onto", Some(onto));
    report.iter().fold(record, |record, report| record.text("report", &report.message).outputs(&report.artifacts))
}

/// For each of `paths`, why `mode` may not edit it, or `None` if it may.
pub fn obstacles(workspace: &Workspace, mode: &str, paths: &[&str]) -> Vec<Option<String>> {
    match loadable::check(workspace, mode).ok().and_then(|loadable| loadable.mode).filter(|_| !paths.is_empty()) {
        Some(mode) => workspace.access(mode, paths).iter().map(Access::obstacle).collect(),
        None => vec![None; paths.len()],
    }
}
