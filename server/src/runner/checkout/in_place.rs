//! Work in the workspace itself. The files are recorded before it, on disk, so that even after a kill its changes can be
//! found and undone.

use std::collections::BTreeSet;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Checkout;
use crate::git::{Baseline, Change, ChangeTracker, change_time};
use crate::io::start_records::{self, Heartbeat};
use crate::io::{self, Root, queue, scratch};
use crate::runner::agent::report::Report;
use crate::runner::assignment::Assignment;
use crate::runner::guard::Guard;
use crate::runner::job::{Check, Job};
use crate::runner::outcome::{Outcome, Stop};
use crate::runner::permissions::is_test_file;
use crate::runner::place::{Place, task_folders};
use crate::runner::process::Watchdog;
use crate::runner::reporter::listing;
use crate::runner::session::Session;
use crate::tasks::log::{Changes, Event, FlaggedFile, Trees};
use crate::tasks::task_of_briefing;

/// A tracker that lasts from one task to the next, so that each scan reads only what has changed.
#[derive(Default)]
pub struct Tracking(Option<(ChangeTracker, Watchdog)>);

pub struct InPlace<'a> {
    session: &'a Session,
    assignment: &'a Assignment,
    tracking: &'a mut Tracking,
    /// `None` until the work has begun.
    start: Option<StartRecord>,
    /// The files when the current agent started.
    before_agent: Trees,
    /// What the agents changed, as opposed to `verify`. Paths start at the top of the repository.
    by_agents: BTreeSet<String>,
    /// For the task of a runner that was killed: later changes are someone else's.
    killed_at: Option<SystemTime>,
    /// The place as it was found at the start, for the first agent.
    first_place: Option<Place>,
    _heartbeat: Option<Heartbeat>,
}

/// The state of the workspace when the work began.
#[derive(Deserialize, Serialize)]
struct StartRecord {
    mode: String,
    verify: Option<String>,
    is_in_editor: bool,
    /// `None` outside git.
    baseline: Option<Baseline>,
    guard: Guard,
}

impl<'a> InPlace<'a> {
    pub fn new(session: &'a Session, assignment: &'a Assignment, tracking: &'a mut Tracking) -> Self {
        Self {
            session,
            assignment,
            tracking,
            start: None,
            before_agent: Trees::new(),
            by_agents: BTreeSet::new(),
            killed_at: None,
            first_place: None,
            _heartbeat: None,
        }
    }

    /// The mode and the `verify` command with which the task `id` began, if it has no outcome yet.
    pub fn started_with(root: &Root, id: &str) -> Option<(String, Option<String>)> {
        start_records::read(root, id).map(|start: StartRecord| (start.mode, start.verify))
    }

    /// Goes on with work that another process began. If there is no record of that, no changes are found.
    pub fn reopen(session: &'a Session, assignment: &'a Assignment, tracking: &'a mut Tracking) -> io::Result<Self> {
        let mut this = Self::new(session, assignment, tracking);
        let Some(start) = start_records::read::<StartRecord>(&session.root, &assignment.id) else { return Ok(this) };
        if let Some((repository, baseline)) = session.repository.as_ref().zip(start.baseline.as_ref()) {
            *this.tracking = Tracking::new(ChangeTracker::in_place(repository, Some(baseline))?);
            this.before_agent = baseline.trees.clone();
        }
        if !start.is_in_editor {
            this.killed_at = start_records::ended_by(&session.root, &assignment.id);
        }
        this.start = Some(start);
        Ok(this)
    }

    /// Records the workspace.
    pub fn record_start(&mut self) -> io::Result<()> {
        let (session, assignment) = (self.session, self.assignment);
        let root = &session.root;
        start_records::create_folder(root)?;
        if session.sandbox.is_on {
            // Only a folder that exists can be opened, or protected.
            let hooks = session.repository.as_ref().map(|repository| repository.dirs.common.join("hooks"));
            for folder in task_folders(root).into_iter().chain(hooks) {
                let _ = scratch::ensure_exists(&folder, true);
            }
        }
        let mut baseline = None;
        if let Some(repository) = &session.repository {
            if self.tracking.0.as_ref().is_none_or(|(tracker, _)| tracker.is_outdated()) {
                let tracker = ChangeTracker::in_place(repository, None)?;
                tracker.unpin_old_trees()?;
                *self.tracking = Tracking::new(tracker);
            }
            if let Some((tracker, _)) = &mut self.tracking.0 {
                let files = baseline.insert(tracker.baseline()?);
                tracker.pin(&files.trees)?;
                self.before_agent = files.trees.clone();
            }
        }
        let protected = assignment.permissions.protected_paths(root);
        let place = self.first_place.insert(Place::workspace(session, &protected));
        let start = StartRecord {
            mode: assignment.mode().to_owned(),
            verify: assignment.verify.clone(),
            is_in_editor: assignment.is_in_editor,
            baseline,
            guard: Guard::new(root, &protected, place.policy.as_ref()),
        };
        start_records::write(root, &assignment.id, &start)?;
        self.start = Some(start);
        Ok(())
    }

    /// Notes the changes since the current agent started as its own.
    pub fn attribute_to_agent(&mut self) -> io::Result<()> {
        if let Some((tracker, _)) = self.tracking.0.as_mut().filter(|_| self.start.is_some()) {
            let now = tracker.scan()?;
            self.by_agents.extend(tracker.changes(&self.before_agent, &now)?.into_iter().map(|change| change.path));
        }
        Ok(())
    }

    /// Everything that the work has changed so far.
    pub fn changes(&mut self) -> io::Result<Changes> {
        let mut changes = Changes { forbidden: self.protected_changes(), ..Changes::default() };
        let baseline = self.start.as_ref().and_then(|start| start.baseline.as_ref());
        let (Some((tracker, _)), Some(baseline)) = (&mut self.tracking.0, baseline) else { return Ok(changes) };
        let now = tracker.scan()?;
        let mut found = tracker.changes(&baseline.trees, &now)?;
        self.drop_changes_of_others(&mut found)?;
        let (Some((tracker, _)), Some(repository)) = (&self.tracking.0, &self.session.repository) else {
            return Ok(changes);
        };
        for change in found.iter().filter(|change| self.by_agents.contains(&change.path)) {
            let path = repository.workspace_path(&change.path);
            if is_test_file(&path) && tracker.removes_lines(change)? {
                changes.tests.push(path.clone());
            }
            changes.files.push(path);
        }
        let paths: Vec<&str> = changes.files.iter().map(String::as_str).collect();
        let protected: BTreeSet<String> = FlaggedFile::paths(&changes.forbidden).into_iter().collect();
        for (path, reason) in paths.iter().zip(self.assignment.permissions.forbidden(&paths)) {
            if let Some(reason) = reason.filter(|_| !protected.contains(*path)) {
                changes.forbidden.push(FlaggedFile { path: (*path).to_owned(), reason });
            }
        }
        changes.undo = tracker.save_for_undo(&found)?;
        Ok(changes)
    }

    fn protected_changes(&self) -> Vec<FlaggedFile> {
        let Some(start) = &self.start else { return Vec::new() };
        let mut found = start.guard.violations(&self.session.root, &self.assignment.permissions);
        found.retain(|file| !self.is_after_kill(&file.path));
        found
    }

    /// Leaves out what the sandbox held read-only, the briefings of tasks that were queued meanwhile, and what changed
    /// after the runner was killed.
    fn drop_changes_of_others(&self, changes: &mut Vec<Change>) -> io::Result<()> {
        let (Some(start), Some(repository)) = (&self.start, &self.session.repository) else { return Ok(()) };
        let root = &self.session.root;
        let briefed_task = |change: &Change| {
            let path = repository.workspace_path(&change.path);
            task_of_briefing(&path).filter(|_| change.is_new_file()).map(str::to_owned)
        };
        if changes.iter().any(|change| briefed_task(change).is_some()) {
            let queue = queue::read(root)?.queue;
            changes.retain(|change| briefed_task(change).is_none_or(|id| queue.task(&id).is_none()));
        }
        changes.retain(|change| !start.guard.was_read_only(root, &repository.workspace_path(&change.path)));
        let later = changes.extract_if(.., |change| self.is_after_kill(&repository.workspace_path(&change.path)));
        let later: Vec<String> = later.map(|change| repository.workspace_path(&change.path)).collect();
        if !later.is_empty() {
            let label = format!(
                "Changed after the runner was killed, and so not counted as the work of {}",
                self.assignment.id
            );
            self.session.reporter.note(&listing(&label, &later));
        }
        Ok(())
    }

    /// A deleted file has no time, so it counts as the task's.
    fn is_after_kill(&self, path: &str) -> bool {
        let changed = || self.session.root.join(path).symlink_metadata().ok().map(|found| change_time(&found));
        self.killed_at.is_some_and(|killed_at| changed().is_some_and(|time| time > killed_at))
    }

    fn place(&self) -> Place {
        Place::workspace(self.session, &self.assignment.permissions.protected_paths(&self.session.root))
    }

    /// `verify` says nothing about work that has changed what judges it.
    fn require_intact_protection(&self) -> Result<(), Stop> {
        let changed = FlaggedFile::paths(&self.protected_changes());
        if changed.is_empty() {
            return Ok(());
        }
        let cause = listing("The work cannot be verified, because a protected file changed", &changed);
        Err(Stop::blocked(cause, "If the task needs to change it, name it with --allow-write."))
    }
}

impl Checkout for InPlace<'_> {
    fn begin(&mut self, _: &mut Job) -> Result<Option<Report>, Stop> {
        self.record_start()?;
        self._heartbeat = Some(Heartbeat::start(&self.session.root, &self.assignment.id));
        Ok(None)
    }

    fn prepare(&mut self, _: &mut Job) -> Result<Place, Stop> {
        if let Some(place) = self.first_place.take() {
            return Ok(place);
        }
        // What `verify` wrote is not held against the mode.
        if let Some((tracker, _)) = &mut self.tracking.0 {
            self.before_agent = tracker.scan()?;
        }
        Ok(self.place())
    }

    fn collect(&mut self, _: &mut Job) -> Result<(), Stop> {
        Ok(self.attribute_to_agent()?)
    }

    fn verify(&mut self, job: &mut Job, _: &Report) -> Result<Check, Stop> {
        let Some(command) = &self.assignment.verify else { return Ok(Check::Passed) };
        self.require_intact_protection()?;
        job.log(job.record(Event::VerificationStarted(job.turn_so_far()), &format!("Running `{command}`.")))?;
        let check = job.verify(&self.place())?;
        // The command runs the agent's code.
        self.require_intact_protection().map(|()| check)
    }

    fn finish(&mut self, _: &Job, _: &Outcome) -> Result<Changes, Stop> {
        Ok(self.changes()?)
    }
}

impl Tracking {
    fn new(tracker: ChangeTracker) -> Self {
        let watchdog = Watchdog::new(Some(tracker.folder()));
        Self(Some((tracker, watchdog)))
    }
}
