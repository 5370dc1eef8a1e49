//! Work in the workspace itself.

use std::collections::BTreeMap;

use super::effects::{Effects, obstacles};
use super::turns::{Event, Job, Proof, Reply};
use super::work::{Site, Verdict};
use crate::git::{Change, Ledger};
use crate::io::Result;
use crate::runner::agent::report::ExpertReport;
use crate::tasks::log::{Record, kind};
use crate::workspace::Workspace;

pub struct InPlace<'a> {
    /// As it was before the first agent, which must not be able to widen its own rights.
    configuration: &'a Workspace,
    /// `None` outside git.
    ledger: Option<&'a Ledger>,
    /// Each with the file as it was before the first agent that changed it.
    changes: BTreeMap<String, Change>,
}

impl<'a> InPlace<'a> {
    pub fn new(configuration: &'a Workspace, ledger: Option<&'a Ledger>) -> Self {
        Self { configuration, ledger, changes: BTreeMap::new() }
    }

    pub fn effects(&self, mode: &str) -> Effects {
        let paths: Vec<&str> = self.changes.keys().map(String::as_str).collect();
        let judged = self.changes.values().zip(obstacles(self.configuration, mode, &paths));
        Effects {
            changed: self.changes.keys().cloned().collect(),
            forbidden: judged.filter_map(|(change, obstacle)| Some((change.clone(), obstacle?))).collect(),
            is_known: self.ledger.is_some(),
            ..Effects::default()
        }
    }
}

impl Site for InPlace<'_> {
    /// The files are noted around the agent alone, so what a proof writes is not held against it.
    fn call(&mut self, job: &mut Job, message: &str) -> Result<Reply> {
        let before = self.ledger.map(|ledger| (ledger, ledger.mark()));
        let reply = job.call(job.session.root.path(), message);
        match before.map(|(ledger, mark)| ledger.since(&mark?)) {
            Some(Ok(changes)) => {
                changes.into_iter().for_each(|change| _ = self.changes.entry(change.path.clone()).or_insert(change))
            }
            Some(Err(error)) => {
                self.ledger = None;
                job.tell(Event::Warning(format!("cannot tell which files the agent changed: {error}")));
            }
            None => {}
        }
        reply
    }

    fn prove(&mut self, job: &mut Job, _: &mut ExpertReport) -> Result<Proof> {
        prove(job)
    }

    fn finish(&mut self, job: &mut Job, _: &Verdict) -> Effects {
        self.effects(job.mode)
    }
}

/// Runs the proof in the workspace, if the mode has one.
pub fn prove(job: &mut Job) -> Result<Proof> {
    if let Some(command) = job.session.settings.agent.verify.command(job.mode) {
        let record = Record::new(kind::PROOF_STARTED, Some(job.id), &format!("Running `{command}`."));
        job.log(record.detail("turn", job.turn_so_far()))?;
    }
    job.prove(job.session.root.path())
}
