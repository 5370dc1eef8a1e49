//! One piece of work for an agent: a queued task, a plan, or a round of a loop. It is made only if `roo` could do it.

use super::permissions::Permissions;
use super::session::Session;
use crate::io::{Error, Result};
use crate::model::settings::Verify;
use crate::snapshot::layout::{MODES, ROOMODES};
use crate::snapshot::limits::Limit;
use crate::tasks::log::{BranchName, Event, History, Record, ReportSummary, Start, Work, WorkKind};
use crate::tasks::{self, Fault, Key, PLANNER, QUEUE, QueueFile, Task, TaskBoard, ids};
use crate::text::{path, words};
use crate::workspace::PathKind;

pub struct Assignment {
    pub id: String,
    pub kind: Kind,
    /// For a round, the loop's prompt.
    pub goal: String,
    pub briefing: String,
    pub permissions: Permissions,
    /// The command that has to pass before the work is done.
    pub verify: Option<String>,
    pub queue_line: Option<String>,
    /// What the log says about earlier attempts, and the last branch with their work that still exists.
    pub earlier: Work,
    pub earlier_branch: Option<BranchName>,
    /// The reports of the tasks that this one builds on, by their ids.
    pub dependencies: Vec<(String, ReportSummary)>,
    /// Whether an agent in the editor does the work, instead of one that roo-ls starts.
    pub is_in_editor: bool,
    /// See [`Start::overtook`].
    pub overtook: Vec<String>,
}

pub enum Kind {
    Task,
    Plan,
    Round { number: usize, last_answer: Option<String> },
}

impl Assignment {
    /// Work in `mode`, with no check that roo would load that mode.
    pub fn new(session: &Session, id: &str, kind: Kind, mode: &str, goal: &str) -> Result<Self> {
        let permissions = Permissions::new(session, mode)?;
        let verify = &session.settings.agent.verify;
        // A mode that cannot change the project cannot make its tests pass either.
        let is_exempt =
            matches!(kind, Kind::Plan) || (matches!(verify, Verify::ForAll(_)) && permissions.edits_only_task_files());
        Ok(Self {
            id: id.to_owned(),
            kind,
            goal: goal.to_owned(),
            briefing: tasks::briefing_path(id),
            permissions,
            verify: verify.command(mode).filter(|_| !is_exempt).map(str::to_owned),
            queue_line: None,
            earlier: Work::default(),
            earlier_branch: None,
            dependencies: Vec::new(),
            is_in_editor: false,
            overtook: Vec::new(),
        })
    }

    /// A queued task for the expert `mode`.
    pub fn task(session: &Session, file: &QueueFile, board: TaskBoard, task: &Task, mode: &str) -> Result<Self> {
        let id = task.id().unwrap_or_default();
        let refuse = |reason: &str| {
            let remove = ids::command("queue remove", id);
            Error::Refused(format!("{QUEUE}:{}: task `{id}` {reason}, or drop the task with {remove}", task.line))
        };
        if task.faults().any(|fault| fault == Fault::WrongType(Key::DependsOn)) {
            return Err(refuse("has a `depends_on` that is not a list of task ids; fix it"));
        }
        let mut assignment =
            Self::new(session, id, Kind::Task, mode, task.goal().unwrap_or("Do what the context file says."))?;
        let briefing = task.briefing().filter(|briefing| !path::leaves_root(&session.root.real(briefing)));
        assignment.briefing = briefing.ok_or_else(|| refuse("has its briefing outside the workspace; fix the path"))?;
        if assignment.permissions.config.kind_of(&assignment.briefing) != Some(PathKind::File) {
            return Err(refuse(&format!("has no briefing; write {}", assignment.briefing)));
        }
        assignment.check(session)?;
        assignment.queue_line = Some(file.source(task).to_owned());
        assignment.overtook = board.overtaken_by(task);
        assignment.earlier = board.status_of_queued(task).history.map(History::work).cloned().unwrap_or_default();
        if let Some(repository) = session.repository.as_ref().filter(|_| !assignment.earlier.branches.is_empty()) {
            let unmerged = repository.unmerged_branches()?;
            let mut latest_first = assignment.earlier.branches.iter().rev().map(|branch| &branch.name);
            assignment.earlier_branch = latest_first.find(|name| unmerged.contains(name)).cloned();
        }
        for (id, history) in board.finished_dependencies(task) {
            let mut report = history.work().report.clone().unwrap_or_default();
            let is_further = |file: &&String| !report.artifacts.contains(file) && session.root.join(file).exists();
            let of_all_attempts: Vec<String> = history.work().files.iter().filter(is_further).cloned().collect();
            report.artifacts.extend(of_all_attempts);
            assignment.dependencies.push((id.to_owned(), report));
        }
        Ok(assignment)
    }

    /// The Planner's task `id`. Its goal is in its briefing, unless that is still to be written.
    pub fn plan(session: &Session, id: &str, goal: Option<&str>, history: Option<&History>) -> Result<Self> {
        let mut assignment = Self::new(session, id, Kind::Plan, PLANNER, goal.unwrap_or_default())?;
        if goal.is_none() {
            let briefing = assignment.permissions.config.probe.source(&assignment.briefing);
            assignment.goal = briefing.and_then(|text| tasks::briefing::goal_of(&text)).unwrap_or_default();
        }
        assignment.earlier = history.map(History::work).cloned().unwrap_or_default();
        assignment.check(session).map(|()| assignment)
    }

    pub fn mode(&self) -> &str {
        &self.permissions.mode
    }

    /// What the work is, for the line that announces an agent.
    pub fn title(&self, session: &Session) -> String {
        match self.kind {
            Kind::Round { number, .. } => {
                format!("round {number} of {} ({})", session.settings.agent.max_iterations, self.mode())
            }
            _ => session.redactor().excerpt(&format!("{} ({}) {}", self.id, self.mode(), self.goal), 170),
        }
    }

    /// The event that logs the start of the work.
    pub fn start_record(&self, session: &Session) -> Record {
        let sent = |goal| format!("Sent to {}: {}", self.mode(), session.redactor().excerpt(goal, 200));
        let (kind, message) = match self.kind {
            Kind::Task => (WorkKind::Task, format!("Sent to {}.", self.mode())),
            Kind::Plan => (WorkKind::Plan, sent(&self.goal)),
            Kind::Round { .. } => (WorkKind::Loop, sent(&self.goal)),
        };
        let start = Start {
            kind,
            run: Some(session.run_id.clone()),
            is_sandboxed: Some(session.sandbox.is_on),
            is_in_editor: self.is_in_editor,
            overtook: self.overtook.clone(),
        };
        self.with_queue_line(Record::new(Event::Started(start), Some(&self.id), &message))
    }

    pub fn with_queue_line(&self, record: Record) -> Record {
        match &self.queue_line {
            Some(line) => record.with_queue_line(line),
            None => record,
        }
    }

    /// Fails if the agent could not read its briefing, or would not get its mode.
    pub fn check(&self, session: &Session) -> Result<()> {
        let config = &self.permissions.config;
        if let Some(block) = config.blocked(&self.briefing, false).filter(|_| !matches!(self.kind, Kind::Round { .. }))
        {
            let (briefing, cause) = (&self.briefing, block.describe());
            return Err(format!(
                "the agent could not read its briefing {briefing}, because of {cause}; change that line"
            )
            .into());
        }
        if let Verify::ByMode(commands) = &session.settings.agent.verify {
            for unknown in commands.keys().filter(|slug| !config.knows_mode(slug) && config.modes().get(slug).is_none())
            {
                let hint = words::did_you_mean(words::nearest(unknown, config.modes().slugs()));
                session.reporter.warn(&format!("`verify` has a command for `{unknown}`, which is not a mode{hint}"));
            }
        }
        check_mode(session, &self.permissions)
    }
}

/// Fails unless roo would load the mode. If it would not, it says nothing and runs the model without tools.
pub fn check_mode(session: &Session, permissions: &Permissions) -> Result<()> {
    let (slug, modes) = (permissions.mode.as_str(), permissions.config.modes());
    let name = words::excerpt(slug, 80);
    let refuse = |reason: String| Err(Error::Refused(format!("roo would run without mode `{name}`, because {reason}")));
    if modes.released(slug).is_some() {
        if modes.get(slug).is_some_and(|designed| modes.is_out_of_sync(designed)) {
            session.reporter.warn(&format!("roo takes mode `{name}` from {ROOMODES}, where it differs from {MODES}"));
        }
        return Ok(());
    }
    if modes.unread.iter().any(|path| path == ROOMODES) {
        return Err(Error::Refused(format!("{ROOMODES} {}", Limit::FileBytes)));
    }
    let mut refused = modes.files.iter().filter(|file| !file.loads());
    let because_refused = |path: &str| refuse(format!("it refuses {path}; `roo-ls --check` shows why"));
    if let Some(file) = refused.clone().find(|file| file.mentioned_slugs().any(|known| known == slug)) {
        return because_refused(&file.path);
    }
    if permissions.loaded_mode().is_some() {
        return Ok(());
    }
    if modes.get(slug).is_some() {
        return refuse(format!(
            "it reads {ROOMODES} and not {MODES}; `roo-ls --check --fix --unsafe-fixes` copies the mode over"
        ));
    }
    if session.settings.known_modes.iter().any(|known| known == slug) {
        session.reporter.warn(&format!(
            "mode `{name}` is not in {ROOMODES}; unless roo finds it elsewhere, the agent has no tools"
        ));
        return Ok(());
    }
    let hint = match (refused.next(), words::nearest(slug, modes.slugs())) {
        (Some(file), _) => return because_refused(&file.path),
        (None, None) if slug.starts_with("rooroo-") => "; `roo-ls init --team` adds the team".into(),
        (None, None) => "; `roo-ls modes` lists those that there are".into(),
        (None, meant) => words::did_you_mean(meant),
    };
    refuse(format!("{ROOMODES} does not define it{hint}"))
}
