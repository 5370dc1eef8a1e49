//! Work in worktrees. Each agent gets a fresh one, and what it leaves is on a branch before anything else happens.

use super::trunk::{Candidate, Trunk, extra_paths};
use super::{Checkout, Landing};
use crate::git::{BranchWork, Collected, Mishap, Repository, Workbench};
use crate::io;
use crate::runner::agent::report::Report;
use crate::runner::guard::Guard;
use crate::runner::job::{Check, Job};
use crate::runner::outcome::{Outcome, Stop};
use crate::runner::permissions::{Permissions, is_test_file};
use crate::runner::place::{Place, Use};
use crate::runner::prompt::EARLIER_PATCH;
use crate::runner::reporter::listing;
use crate::runner::session::Session;
use crate::tasks::log::{Changes, Event, FlaggedFile, Landed, ObjectId, PendingWork, Record, ReportSummary, Severity};
use crate::text::{safe, words};

const MAX_SUBJECT_CHARS: usize = 200;

pub struct InWorktrees<'a> {
    trunk: &'a Trunk<'a>,
    /// The worktree of the agent that is running.
    workbench: Option<Workbench<'a>>,
    /// With the sandbox off, the workspace's protected files before that agent.
    guard: Option<Guard>,
    /// The work that the next agent goes on with, or that is to land.
    current: Option<BranchWork>,
    /// Whether that is from before a question, and no agent has finished it since.
    is_unfinished: bool,
    /// The commit of the last attempt that did not land.
    rejected: Option<ObjectId>,
    /// The submodules that the last agent changed, in words.
    changed_submodules: Vec<String>,
    candidate: Option<Candidate<'a>>,
    changes: Changes,
}

impl<'a> InWorktrees<'a> {
    pub fn new(trunk: &'a Trunk<'a>) -> Self {
        Self {
            trunk,
            workbench: None,
            guard: None,
            current: None,
            is_unfinished: false,
            rejected: None,
            changed_submodules: Vec::new(),
            candidate: None,
            changes: Changes::default(),
        }
    }

    /// A worktree with the current work in it. It starts at the branch's head, unless the work conflicts there: then it
    /// starts where the work began, and the conflict is left to the landing.
    fn open_workbench(&self, job: &Job) -> Result<Workbench<'a>, Stop> {
        let mut base = self.trunk.head()?;
        let mut worktree = self.trunk.add_worktree(&base)?;
        if let Some(BranchWork { commit: Some(commit), base: own_base, .. }) = &self.current
            && !worktree.cherry_pick(commit)?.is_empty()
        {
            base = own_base.clone();
            worktree = self.trunk.add_worktree(&base)?;
            worktree.cherry_pick(commit)?;
        }
        Ok(Workbench::new(worktree, &base, &job.assignment.id, job.assignment.mode(), &extra_paths(job))?)
    }

    fn pending(&self, report: Option<ReportSummary>) -> Option<PendingWork> {
        let work = self.current.as_ref().filter(|work| work.commit.is_some())?;
        Some(PendingWork {
            branch: work.branch.clone(),
            base: work.base.clone(),
            onto: self.trunk.branch.clone(),
            head: Some(work.head.clone()),
            report,
            only_with_jobs: false,
        })
    }

    fn note_landed(&mut self, landed: Landed) -> Result<(), Stop> {
        self.changes.files.extend(self.trunk.repository.changed_files(&landed.commit)?);
        self.changes.tests = self.trunk.repository.shortened_files(&landed.commit, is_test_file)?;
        self.changes.landed = Some(landed);
        Ok(())
    }

    /// Without the sandbox, an agent can reach the workspace and git's hooks from its worktree.
    fn require_intact_workspace(&mut self, job: &Job) -> Result<(), Stop> {
        let Some(guard) = &self.guard else { return Ok(()) };
        let changed = guard.violations(&job.session.root, &job.assignment.permissions);
        if changed.is_empty() {
            return Ok(());
        }
        let cause =
            listing("Nothing lands, because a protected file changed in the workspace", &FlaggedFile::paths(&changed));
        self.changes.forbidden.extend(changed);
        Err(Stop::blocked(cause, "Look at the change before you run again.").ending_the_run())
    }
}

impl Checkout for InWorktrees<'_> {
    fn begin(&mut self, job: &mut Job) -> Result<Option<Report>, Stop> {
        let (repository, reporter, id) = (self.trunk.repository, &job.session.reporter, &job.assignment.id);
        if !job.session.sandbox.is_on {
            let protected = job.assignment.permissions.protected_paths(&job.session.root);
            self.guard = Some(Guard::new(&job.session.root, &protected, None));
        }
        let Some(pending) = &job.assignment.earlier.pending else { return Ok(None) };
        if let Some(branch) = job.assignment.earlier.branch(&pending.branch) {
            self.current = repository.work_on(branch, &pending.base, &self.trunk.head()?)?;
            // What was wrong with the work still is.
            let flagged =
                |path: &String| FlaggedFile { path: path.clone(), reason: "an earlier run left it out".into() };
            if let Some(kept) = branch.kept.as_ref().filter(|kept| kept.has_left_out() && self.current.is_some()) {
                self.changes.left_out = repository.changed_files(&kept.head)?.iter().map(flagged).collect();
                self.changes.forbidden = branch.forbidden.iter().map(flagged).collect();
            }
        }
        self.changes.branch = self.current.as_ref().map(|work| work.branch.clone());
        let Some(report) = &pending.report else {
            self.is_unfinished = self.current.is_some();
            return Ok(None);
        };
        if let Some(commit) = repository.find_landed(id, &pending.onto, &pending.base)? {
            reporter.note(&format!("The work of {id} had landed before its runner ended."));
            self.note_landed(Landed { commit, onto: pending.onto.clone(), source: pending.head.clone() })?;
        } else if self.current.is_some() {
            reporter.note(&format!("Landing {id} from the branch `{}`.", pending.branch));
        } else {
            reporter.note(&format!("The branch `{}` is gone, so {id} starts afresh.", pending.branch));
            job.log(job.assignment.start_record(job.session))?;
            return Ok(None);
        }
        job.artifacts.clone_from(&report.artifacts);
        Ok(Some(Report::done(report.message.clone())))
    }

    fn prepare(&mut self, job: &mut Job) -> Result<Place, Stop> {
        job.wait_for_backoff()?;
        job.show_activity("preparing a worktree");
        let mut workbench = self.open_workbench(job)?;
        if let Check::Failed(failure) = self.trunk.run_setup(job, &workbench.worktree)? {
            return Err(
                Stop::failure(failure, "No agent was started. Fix `setup` in .roo/roo-ls.yaml.").ending_the_run()
            );
        }
        if let Some(commit) = &self.rejected {
            workbench.worktree.write(EARLIER_PATCH, &self.trunk.repository.patch(commit)?)?;
        }
        let place =
            Place { earlier_attempt: self.rejected.clone(), ..self.trunk.place(job, &workbench.worktree, Use::Work)? };
        workbench.start_work(&default_subject(job))?;
        self.workbench = Some(workbench);
        Ok(place)
    }

    fn collect(&mut self, job: &mut Job) -> Result<(), Stop> {
        let Some(workbench) = self.workbench.take() else { return Ok(()) };
        let collected = keep_work(job.session, workbench, &job.assignment.permissions, &job.artifacts, Severity::Info)?;
        for artifact in &mut job.artifacts {
            if let Some((_, copy)) =
                collected.moved_artifacts.iter().find(|(path, _)| path == artifact.trim_end_matches('/'))
            {
                artifact.clone_from(copy);
            }
        }
        let Changes { files, forbidden, left_out, ignored, worktree, branch, .. } = collected.changes;
        self.changes.files.extend(files);
        self.changes.forbidden.extend(forbidden);
        self.changes.left_out.extend(left_out);
        self.changes.ignored = ignored;
        self.changes.worktree = worktree.or(self.changes.worktree.take());
        self.changes.branch = branch;
        self.changed_submodules = collected
            .submodules
            .iter()
            .map(|(path, branch)| match branch {
                Some(branch) => format!("{path} (on its branch `{branch}`)"),
                None => path.clone(),
            })
            .collect();

        let carried_over = std::mem::replace(&mut self.current, collected.work.filter(|_| collected.mishap.is_none()));
        if let Some(mishap) = collected.mishap {
            self.current = carried_over;
            let what = match mishap {
                Mishap::DeletedWorktree => "deleted its worktree",
                Mishap::SwitchedCommits => "switched to other commits than the one that it was given",
            };
            return Err(Stop::failure(format!("The agent {what}, so nothing of its work lands."), ""));
        }
        // The new work began with all of the old, so once it is logged as the one to go on with, the old can go.
        let is_replaced = |old: &BranchWork| self.changes.branch.as_ref() != Some(&old.branch);
        if let Some(old) = carried_over.filter(|old| old.is_only_agents_work && is_replaced(old)) {
            let changes = Changes { pending: self.pending(None), ..Changes::default() };
            job.log(Record {
                changes,
                ..job.record(Event::WorkKept(None), &format!("It replaces the work on `{}`.", old.branch))
            })?;
            self.trunk.repository.delete_branch(&old.branch, &old.head)?;
        }
        self.require_intact_workspace(job)
    }

    fn reason_not_to_land(&self) -> Option<String> {
        let submodules = Some(self.changed_submodules.join(", ")).filter(|list| !list.is_empty())?;
        Some(format!(
            "Changes to a submodule do not land from a worktree: {submodules}. Merge them by hand, or run the task without --jobs."
        ))
    }

    fn verify(&mut self, job: &mut Job, report: &Report) -> Result<Check, Stop> {
        self.is_unfinished = false;
        let commit = self.current.as_ref().and_then(|work| work.commit.clone());
        if self.changes.landed.is_some() || (commit.is_none() && job.assignment.verify.is_none()) {
            return Ok(Check::Passed);
        }
        self.changes.pending =
            self.pending(Some(ReportSummary { message: report.message.clone(), artifacts: job.artifacts.clone() }));
        let changes = Changes { pending: self.changes.pending.clone(), ..Changes::default() };
        let started =
            job.record(Event::VerificationStarted(job.turn_so_far()), &format!("Landing on {}.", self.trunk.branch));
        job.log(Record { changes, ..started })?;

        let own_subject = self.current.as_ref().and_then(|work| work.subject.as_deref());
        let subject = own_subject.map_or_else(|| default_subject(job), |subject| without_keys(job.session, subject));
        let paragraphs = [subject, words::excerpt(&report.message, 1000), Repository::trailer(&job.assignment.id)];
        let paragraphs: Vec<String> = paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect();
        match self.trunk.verify(job, commit.as_ref(), &safe::escaped_lines(&paragraphs.join("\n\n")))? {
            Ok(candidate) => {
                self.require_intact_workspace(job)?;
                self.candidate = Some(candidate);
                Ok(Check::Passed)
            }
            Err(failure) => {
                if let Err(stop) = self.trunk.require_working_worktrees(job) {
                    self.changes.pending.iter_mut().for_each(|pending| pending.only_with_jobs = true);
                    return Err(stop);
                }
                self.rejected = commit.or(self.rejected.take());
                self.current = None;
                self.changes.pending = None;
                Ok(Check::Failed(failure))
            }
        }
    }

    fn land(&mut self) -> Result<Landing, Stop> {
        let Some(candidate) = self.candidate.take() else { return Ok(Landing::Landed) };
        let landing = self.trunk.land(&candidate)?;
        if let Some(commit) = candidate.commit.filter(|_| landing == Landing::Landed) {
            let source = self.current.as_ref().map(|work| work.head.clone());
            self.note_landed(Landed { commit, onto: self.trunk.branch.clone(), source })?;
        }
        Ok(landing)
    }

    fn finish(&mut self, _: &Job, outcome: &Outcome) -> Result<Changes, Stop> {
        let mut changes = std::mem::take(&mut self.changes);
        match outcome {
            Outcome::Question(_) => changes.pending = self.pending(None),
            Outcome::Stopped(_) if self.is_unfinished => changes.pending = self.pending(None),
            Outcome::Stopped(_) => {}
            _ => changes.pending = None,
        }
        if matches!(outcome, Outcome::Done(_)) && changes.left_out.is_empty() {
            changes.branch = None;
        }
        changes.files.sort();
        changes.files.dedup();
        Ok(changes)
    }
}

/// Puts what an agent has left on a branch, and that in the log. Only then is its worktree deleted, and only if nothing
/// is in it that is nowhere else.
pub fn keep_work(
    session: &Session,
    mut workbench: Workbench,
    permissions: &Permissions,
    artifacts: &[String],
    severity: Severity,
) -> io::Result<Collected> {
    let reporter = &session.reporter;
    let folder = workbench.worktree.top.display().to_string();
    let mut collected = workbench.collect(artifacts, &|paths| permissions.forbidden(paths)).map_err(|error| {
        format!("cannot put the work on a branch: {error}. It is in {folder}, and the next run saves it from there")
    })?;
    let mut places: Vec<String> =
        collected.changes.branch.iter().map(|branch| format!("on the branch `{branch}`")).collect();
    for (submodule, branch) in collected.submodules.iter().filter_map(|(path, branch)| Some((path, branch.as_ref()?))) {
        places.push(format!("on the branch `{branch}` of the submodule {submodule}"));
        reporter.warn(&format!("the changes to the submodule {submodule} are on its branch `{branch}`"));
    }
    for (file, aside) in &collected.set_aside {
        places.push(format!("in {aside}"));
        reporter.warn(&format!("{file} changed in the workspace meanwhile, and stays; the agent's version is {aside}"));
    }
    if !collected.unsaved.is_empty() {
        places.push(format!("in {folder}"));
        reporter.warn(&listing(
            &format!("git cannot store these, so they stay in the worktree {folder}"),
            &collected.unsaved,
        ));
        collected.changes.worktree = Some(folder);
    }
    if !places.is_empty() {
        let message = format!("The work is kept {}.", places.join(", and "));
        let record = Record::new(Event::WorkKept(collected.kept.clone()), Some(workbench.task_id()), &message);
        reporter.log(Record { severity, changes: collected.changes.clone(), ..record })?;
    }
    if collected.unsaved.is_empty() {
        workbench.worktree.release();
    } else {
        workbench.worktree.keep();
    }
    Ok(collected)
}

fn default_subject(job: &Job) -> String {
    let template = Some(job.session.settings.agent.commit_subject.trim()).filter(|template| !template.is_empty());
    without_keys(job.session, &template.unwrap_or("{goal}").replace("{goal}", &job.assignment.goal))
}

/// One line for a commit. It is masked only for what has to be a key, since a password such as `postgres` is a word too.
fn without_keys(session: &Session, text: &str) -> String {
    let redactor = session.redactor();
    if redactor.finds_key(text) {
        redactor.excerpt(text, MAX_SUBJECT_CHARS)
    } else {
        words::excerpt(text, MAX_SUBJECT_CHARS)
    }
}
