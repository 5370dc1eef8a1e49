//! Work in worktrees. Each agent gets a fresh one, and what it leaves is on a branch before anything else happens.

use super::effects::{Effects, obstacles, parking};
use super::landing::{Landing, Trunk};
use super::turns::{Event, Job, Proof, Reply};
use super::work::{Site, Verdict};
use crate::git::{Baseline, Furnished, Repository, Work, Worktree};
use crate::io::{Error, Result};
use crate::runner::agent::messages::{self, Assignment};
use crate::runner::agent::report::ExpertReport;
use crate::runner::outcome::Stop;
use crate::snapshot::layout::Base;
use crate::tasks::log::{Handover, Parked, Record, Status, kind};
use crate::text::{path, words};
use crate::workspace::Workspace;

/// Where an agent finds the work of the try before it.
const PATCH: &str = ".rooroo/earlier-try.patch";
const LONGEST_SUBJECT: usize = 200;

pub struct Isolated<'a> {
    trunk: &'a Trunk,
    configuration: &'a Workspace,
    assignment: &'a Assignment,
    parked: Option<&'a Parked>,
    /// The work that is to be carried on or to land, until it has failed to.
    current: Option<Kept>,
    /// The work of earlier agents, oldest first.
    earlier: Vec<Kept>,
    /// Whether the task was parked for an answer, and no agent has finished since.
    is_resumed: bool,
    effects: Effects,
}

struct Kept {
    work: Work,
    /// Whether its branch holds more than its commit.
    has_more: bool,
    /// Whether later work has all of its commit.
    is_carried: bool,
}

impl<'a> Isolated<'a> {
    pub fn new(
        trunk: &'a Trunk,
        configuration: &'a Workspace,
        assignment: &'a Assignment,
        parked: Option<&'a Parked>,
    ) -> Self {
        let (current, earlier, is_resumed, effects) = Default::default();
        Self { trunk, configuration, assignment, parked, current, earlier, is_resumed, effects }
    }

    /// What a worktree needs beyond the configuration at the workspace's root.
    fn more(&self) -> Vec<String> {
        let subfolders =
            self.configuration.snapshot.places.subfolders.iter().filter(|folder| !path::is_foreign(folder));
        let nested = subfolders.flat_map(|folder| Base::Subfolder.top_names().map(|name| path::join(folder, name)));
        nested.chain([self.assignment.briefing.clone()]).collect()
    }

    /// The goal. It is masked only for what has to be a key, since a password such as `postgres` is a word too.
    fn subject(&self, job: &Job) -> String {
        let (goal, redactor) = (&self.assignment.goal, &job.session.redactor);
        words::excerpt(&if redactor.finds_key(goal) { redactor.hide(goal) } else { goal.clone() }, LONGEST_SUBJECT)
    }

    /// A worktree with the current work in it, and the commit that it starts at. That is `head`, unless the work
    /// conflicts there: then it is where the work began, and the conflict is left to the landing.
    fn open(&self, head: String) -> Result<(Worktree<'a>, Furnished, String)> {
        let repository = &self.trunk.repository;
        let (mut worktree, mut base) = (Worktree::add(repository, &head)?, head);
        if let Some(Work { commit: Some(commit), base: own_base, .. }) = self.current.as_ref().map(|kept| &kept.work)
            && !worktree.pick(commit)?.is_empty()
        {
            (worktree, base) = (Worktree::add(repository, own_base)?, own_base.clone());
            worktree.pick(commit)?;
        }
        let furnished = worktree.furnish(&self.more())?;
        Ok((worktree, furnished, base))
    }

    /// Takes in what an agent has left.
    fn take(&mut self, job: &mut Job, work: Work) {
        for (file, aside) in &work.returned.newer {
            job.tell(Event::Warning(format!(
                "{file} changed in the workspace meanwhile, and stays; the agent's version is {aside}"
            )));
        }
        for (submodule, branch) in &work.submodules {
            job.tell(Event::Warning(format!("the changes to the submodule {submodule} are on its branch `{branch}`")));
        }
        self.effects.changed.extend(work.returned.changed.iter().cloned());
        (self.effects.left_out, self.effects.ignored) = (work.left_out.clone(), work.ignored.clone());
        let carried = self.current.take().map(|kept| Kept { is_carried: work.mishap.is_none(), ..kept });
        self.earlier.extend(carried);
        self.current = Some(Kept { has_more: !work.left_out.is_empty(), is_carried: false, work });
    }

    fn parked_now(&self, report: Option<Handover>) -> Option<Parked> {
        let work = self
            .current
            .as_ref()
            .map(|kept| &kept.work)
            .filter(|work| work.commit.is_some() && work.mishap.is_none())?;
        Some(Parked { branch: work.branch.clone()?, base: work.base.clone(), onto: self.trunk.branch.clone(), report })
    }

    fn note_landing(&mut self, commit: String) -> Result<()> {
        let repository = &self.trunk.repository;
        let changed = repository.changed(&format!("{commit}^"), &commit)?;
        self.effects.changed.extend(changed.iter().map(|path| repository.shown(path)));
        // An earlier try is done with once every file of it has landed in a later version.
        for kept in &mut self.earlier {
            let Some(own) = &kept.work.commit else { continue };
            kept.is_carried |= repository.changed(&kept.work.base, own)?.iter().all(|path| changed.contains(path));
        }
        self.effects.landed = Some((commit, self.trunk.branch.clone()));
        Ok(())
    }
}

impl Site for Isolated<'_> {
    fn resume(&mut self, job: &mut Job) -> Result<Option<ExpertReport>> {
        let Some(Parked { branch, base, onto, report }) = self.parked else { return Ok(None) };
        let repository = &self.trunk.repository;
        if let Some((commit, has_more)) = repository.kept_work(branch, base)? {
            let work =
                Work { base: base.clone(), commit: Some(commit), branch: Some(branch.clone()), ..Work::default() };
            (self.current, self.is_resumed) = (Some(Kept { work, has_more, is_carried: false }), report.is_none());
        }
        if let Some(commit) = report.as_ref().map(|_| repository.landed(job.id, onto, base)).transpose()?.flatten() {
            job.tell(Event::Note(format!("The work of {} had landed before its runner ended.", job.id)));
            self.note_landing(commit.clone())?;
            self.effects.landed = Some((commit, onto.clone()));
        } else if self.current.is_none() {
            let message = format!("The branch `{branch}` is gone, so {} starts afresh.", job.id);
            report.as_ref().map(|_| job.log(Record::new(kind::DISPATCH, Some(job.id), &message))).transpose()?;
            job.tell(Event::Note(message));
            return Ok(None);
        } else if report.is_some() {
            job.tell(Event::Note(format!("Landing {} from the branch `{branch}`.", job.id)));
        }
        Ok(report.clone().map(ExpertReport::done))
    }

    fn call(&mut self, job: &mut Job, message: &str) -> Result<Reply> {
        let (trunk, repository) = (self.trunk, &self.trunk.repository);
        let head = match (job.await_leave(), trunk.head()?) {
            (Some(stop), _) | (_, Err(stop)) => return Ok(Reply::Stopped(stop)),
            (None, Ok(head)) => head,
        };
        job.doing("preparing a worktree");
        let (worktree, furnished, base) = self.open(head)?;
        match job.set_up(&worktree.folder())? {
            Proof::Passed => {}
            Proof::Stopped(stop) => return Ok(Reply::Stopped(stop)),
            Proof::Failed(failure) => {
                return Ok(Reply::Stopped(
                    Stop::failure(failure, "No agent was started. Mend `setup` in .roo/roo-ls.yaml.").for_all(),
                ));
            }
        }
        let unlanded = self.earlier.iter().rev().find_map(|kept| kept.work.commit.as_deref());
        unlanded.map(|commit| worktree.write(PATCH, &repository.patch(commit)?)).transpose()?;
        let baseline = Baseline::note(&worktree, furnished, &base, job.id, &self.subject(job))?;

        let reply =
            job.call(&worktree.folder(), &messages::in_worktree(message, unlanded.map(|commit| (commit, PATCH))));
        let (mode, trunk_head) = (job.mode, repository.head(&trunk.branch).unwrap_or(base));
        let work = baseline.clear(&worktree, &trunk_head, |paths| obstacles(self.configuration, mode, paths)).map_err(
            |error| {
                let folder = worktree.abandon();
                Error::Refused(format!(
                    "cannot put the work on a branch: {error}. It is in {}, and the next run saves it from there",
                    folder.display()
                ))
            },
        )?;
        let mishap = work.mishap;
        self.take(job, work);
        match (reply?, mishap) {
            (Reply::Answer(_) | Reply::Question(..), Some(mishap)) => {
                Ok(Reply::Stopped(Stop::failure(format!("The agent {mishap}, so nothing of its work lands."), "")))
            }
            (reply, _) => Ok(reply),
        }
    }

    fn prove(&mut self, job: &mut Job, report: &mut ExpertReport) -> Result<Proof> {
        self.is_resumed = false;
        let Some(Kept { work, .. }) = self.current.as_ref().filter(|_| self.effects.landed.is_none()) else {
            return Ok(Proof::Passed);
        };
        if !work.submodules.is_empty() {
            let places = work
                .submodules
                .iter()
                .map(|(at, branch)| format!("{at} (its branch `{branch}`)"))
                .collect::<Vec<_>>()
                .join(", ");
            report.status = Status::Failed;
            report.error_details = Some(format!(
                "Changes to a submodule do not land from a worktree: {places}. \
                 Merge them by hand, or run the task without --jobs."
            ));
            return Ok(Proof::Passed);
        }
        let said = job.session.redactor.hide(&report.message);
        let record = Record::new(kind::PROOF_STARTED, Some(job.id), &format!("Landing on {}.", self.trunk.branch));
        let parked = self.parked_now(Some(Handover { message: said.clone(), artifacts: report.artifacts.clone() }));
        job.log(parked.iter().fold(record.detail("turn", job.turn_so_far()), parking))?;
        self.effects.parked = parked;

        let paragraphs = [self.subject(job), words::excerpt(&said, 1000), Repository::trailer(job.id)];
        let message = crate::text::safe::escaped_lines(&paragraphs.join("\n\n")).into_owned();
        match self.trunk.land(job, work.commit.as_deref(), &message, &self.more())? {
            Landing::Done(commit) => commit.map_or(Ok(()), |commit| self.note_landing(commit)).map(|()| Proof::Passed),
            Landing::Stopped(stop) => Ok(Proof::Stopped(stop)),
            Landing::Failed(failure) => {
                self.earlier.extend(self.current.take());
                self.effects.parked = None;
                Ok(Proof::Failed(failure))
            }
        }
    }

    fn finish(&mut self, _: &mut Job, verdict: &Verdict) -> Effects {
        let mut effects = std::mem::take(&mut self.effects);
        let is_done = matches!(verdict, Verdict::Reported(report) if report.status == Status::Done);
        effects.parked = match verdict {
            Verdict::Reported(_) => None,
            Verdict::Stopped(_) if !self.is_resumed => effects.parked,
            Verdict::Stopped(_) | Verdict::Asked(..) => self.parked_now(None),
        };
        let current = self.current.take().map(|kept| Kept { is_carried: is_done, ..kept });
        // The same work is kept on the same branch, and the latest word on that counts.
        for Kept { work, has_more, is_carried } in self.earlier.drain(..).chain(current) {
            let Some(branch) = work.branch else { continue };
            [&mut effects.obsolete, &mut effects.branches]
                .into_iter()
                .for_each(|list| list.retain(|known| *known != branch));
            if is_carried && !has_more { &mut effects.obsolete } else { &mut effects.branches }.push(branch);
        }
        effects.changed.sort();
        effects.changed.dedup();
        effects
    }
}
