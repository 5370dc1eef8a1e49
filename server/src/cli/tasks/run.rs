//! `roo-ls run`, `plan`, `answer`, `loop`, `chat`, `stop` and `undo`.

use std::env;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::console::Terminal;
use super::links::Links;
use crate::cli::{CommandResult, context, output};
use crate::io::{Context, Root, open_regular, queue};
use crate::model::Settings;
use crate::model::settings::Verify;
use crate::runner::{self, Options, Request, Runner, Session};
use crate::snapshot::limits::{FILE_BYTES, Limit};
use crate::tasks::log::History;
use crate::tasks::{Extent, TaskBoard, ids};
use crate::text::{BOM, duration};
use crate::workspace::Workspace;

/// Switches the sandbox off if it is `off`.
const SANDBOX_VARIABLE: &str = "ROO_LS_SANDBOX";
/// A list like `PATH` that adds to `--allow-write`.
const ALLOW_WRITE_VARIABLE: &str = "ROO_LS_ALLOW_WRITE";

macro_rules! examples {
    ($($line:literal),+) => {
        concat!(
            "Examples:\n", $("  ", $line, "\n",)+
            "\nThe agent edits files and runs commands without asking. The sandbox keeps its writes to the project and \
             hides your credentials. It leaves the network open, and .rooignore does not stop a command from reading."
        )
    };
}

#[derive(clap::Args)]
#[command(after_help = examples!(
    "roo-ls run --dry-run",
    "roo-ls run --all --keep-going --verify \"cargo test\" --max-cost 20",
    "roo-ls run --jobs 4",
    "roo-ls run -- --provider anthropic"
))]
pub struct Run {
    /// Run this task, whatever it waits for; a unique part of its id will do
    id: Option<String>,
    #[command(flatten)]
    scheduling: Scheduling,
    #[command(flatten)]
    verification: Verification,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    agent: Agent,
}

#[derive(clap::Args)]
#[command(after_help = examples!("roo-ls plan \"Add refunds\" --link docs/refunds.md"))]
pub struct Plan {
    /// The goal to plan
    goal: String,
    #[command(flatten)]
    links: Links,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    agent: Agent,
}

#[derive(clap::Args)]
#[command(after_help = examples!("roo-ls answer \"Euro, rounded to the cent\""))]
pub struct Answer {
    /// The answer; a number picks one of the agent's suggestions
    #[arg(allow_negative_numbers = true, required_unless_present = "file")]
    text: Option<String>,
    /// Read the answer from FILE, or from stdin for -
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    file: Option<PathBuf>,
    /// The task that asked [default: the first that is waiting]
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    #[command(flatten)]
    scheduling: Scheduling,
    #[command(flatten)]
    verification: Verification,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    agent: Agent,
}

#[derive(clap::Args)]
#[command(after_help = examples!("roo-ls loop \"Make the tests pass\" --max-iterations 10", "roo-ls loop --prompt-file PROMPT.md"))]
pub struct Loop {
    /// What to work on
    #[arg(required_unless_present = "prompt_file")]
    prompt: Option<String>,

    /// Read the prompt from FILE, or from stdin for -
    #[arg(long, value_name = "FILE", conflicts_with = "prompt")]
    prompt_file: Option<PathBuf>,

    /// The mode of each round
    #[arg(long, default_value = "code")]
    mode: String,

    /// The maximum number of rounds [default: 100, or as in the settings]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    max_iterations: Option<usize>,

    #[command(flatten)]
    verification: Verification,

    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    agent: Agent,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  roo-ls chat --mode rooroo-idea-sparker
  roo-ls chat \"Explain src/pay.py\" --mode ask

A chat is not sandboxed: the agent edits files and runs commands with all of your rights. It keeps no history.")]
pub struct Chat {
    /// The first message
    prompt: Option<String>,

    /// The mode to start in
    #[arg(long, default_value = "code")]
    mode: String,

    #[command(flatten)]
    agent: Agent,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roo-ls stop\n  roo-ls stop 3f9a")]
pub struct Stop {
    /// Stop only this task; a unique part of its id will do
    id: Option<String>,
}

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  roo-ls undo 3f9a\n\nIf one of the files has changed since, nothing is undone, and the exit status is 3."
)]
pub struct Undo {
    /// The task's id, or a unique part of it
    id: String,
}

#[derive(clap::Args)]
struct Scheduling {
    /// Stop after one task, even within a plan
    #[arg(long, conflicts_with = "all")]
    once: bool,

    /// Go on until the queue is empty
    #[arg(long)]
    all: bool,

    /// After a failure or a question, go on with the tasks that do not depend on it
    #[arg(long)]
    keep_going: bool,

    /// Run all ready tasks, N at a time, each in a git worktree; verified work lands as commits
    #[arg(long, short, value_name = "N", conflicts_with = "once", value_parser = parse_count, allow_negative_numbers = true)]
    jobs: Option<usize>,
}

#[derive(clap::Args)]
struct Verification {
    /// The shell command that has to pass before work counts as done [default: as in the settings]
    #[arg(long, value_name = "COMMAND", value_parser = parse_command)]
    verify: Option<String>,

    /// Skip verification
    #[arg(long, conflicts_with = "verify")]
    no_verify: bool,
}

#[derive(clap::Args)]
struct Limits {
    /// Stop an agent that prints nothing for this long, such as 90 or 10m; 0 for never [default: 10m, or as in the settings]
    #[arg(long, value_name = "TIME", value_parser = parse_seconds, allow_negative_numbers = true)]
    idle_timeout: Option<u64>,

    /// Stop the whole command after this long, such as 2h; 0 for never [default: 4h, or as in the settings]
    #[arg(long, value_name = "TIME", value_parser = parse_seconds, allow_negative_numbers = true)]
    max_runtime: Option<u64>,

    /// Stop once the agents have cost more than this in all; 0 for never [default: 0, or as in the settings]
    #[arg(long, value_name = "DOLLARS", value_parser = parse_dollars, allow_negative_numbers = true)]
    max_cost: Option<f64>,

    /// Let the agent and its commands write to PATH; may be repeated. ROO_LS_ALLOW_WRITE adds a list like PATH
    #[arg(long, value_name = "PATH")]
    allow_write: Vec<PathBuf>,

    /// Let them read credentials that the sandbox hides, such as ~/.aws; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,

    /// Give the agent and its commands all of your rights, as ROO_LS_SANDBOX=off does
    #[arg(long)]
    no_sandbox: bool,
}

#[derive(clap::Args)]
struct Agent {
    /// Print the command, the sandbox's policy and the prompt; start nothing and change nothing
    #[arg(long)]
    dry_run: bool,

    /// The agent's program
    #[arg(long, value_name = "PROGRAM", default_value = runner::DEFAULT_PROGRAM)]
    agent: PathBuf,

    /// Further arguments for roo
    #[arg(last = true, value_name = "ROO_ARGS")]
    arguments: Vec<String>,
}

impl Run {
    pub fn run(self) -> CommandResult {
        let (root, workspace) = open()?;
        let request = self.scheduling.request(if self.id.is_some() { Extent::Once } else { Extent::Plan });
        let session = self.limits.session(root, self.verification.apply(&workspace), self.agent)?;
        Ok(Runner::new(&session).run(request, self.id.as_deref())?)
    }
}

impl Plan {
    pub fn run(self) -> CommandResult {
        let (root, workspace) = open()?;
        let links = self.links.resolve(&root, &workspace)?;
        let session = self.limits.session(root, workspace.settings().clone(), self.agent)?;
        Ok(Runner::new(&session).plan(&self.goal, &links)?)
    }
}

impl Answer {
    pub fn run(self) -> CommandResult {
        let (root, workspace) = open()?;
        let text = self.file.as_deref().map(read_text).transpose()?.or(self.text).unwrap_or_default();
        let session = self.limits.session(root, self.verification.apply(&workspace), self.agent)?;
        Ok(Runner::new(&session).answer(&text, self.scheduling.request(Extent::Plan), self.task.as_deref())?)
    }
}

impl Loop {
    pub fn run(self) -> CommandResult {
        let (root, workspace) = open()?;
        let prompt = self.prompt_file.as_deref().map(read_text).transpose()?.or(self.prompt).unwrap_or_default();
        let mut settings = self.verification.apply(&workspace);
        settings.agent.max_iterations = self.max_iterations.unwrap_or(settings.agent.max_iterations);
        let session = self.limits.session(root, settings, self.agent)?;
        Ok(Runner::new(&session).run_loop(&prompt, &self.mode)?)
    }
}

impl Chat {
    pub fn run(self) -> CommandResult {
        let (root, workspace) = open()?;
        let (settings, console) = (workspace.settings().clone(), Box::<Terminal>::default());
        Ok(runner::chat(root, settings, self.agent.options(), console, self.prompt.as_deref(), &self.mode)?)
    }
}

impl Stop {
    pub fn run(self) -> CommandResult {
        let root = context::root()?;
        let Some(typed) = self.id else {
            let was_running = queue::stop::request(&root)?;
            return output::line(if was_running {
                "The runner has stopped."
            } else {
                "No runner is running in this workspace."
            });
        };
        let (file, log) = (queue::read(&root)?, queue::read_log(&root)?);
        let running = TaskBoard { queue: &file.queue, log: &log }.running();
        let Some(id) = ids::find(&typed, running.iter().filter_map(|task| task.id), &log)? else {
            return Err(format!("no task `{typed}` is running; `roo-ls status` shows those that are").into());
        };
        if !log.history(id).is_some_and(History::is_started_by_runner) {
            return Err(format!("roo-ls does not run the agent of `{id}`; cancel it in the editor").into());
        }
        output::line(if queue::stop::request_task(&root, id)? {
            format!("Stopped {id}")
        } else {
            format!("{id} had ended already.")
        })
    }
}

impl Undo {
    pub fn run(self) -> CommandResult {
        let (root, workspace) = open()?;
        let session = Session::new(root, workspace.settings().clone(), Options::default(), Box::<Terminal>::default())?;
        Ok(Runner::new(&session).undo(&self.id)?)
    }
}

impl Scheduling {
    fn request(&self, default: Extent) -> Request {
        let is_all = self.all || (self.jobs.is_some() && default == Extent::Plan);
        let extent = if self.once {
            Extent::Once
        } else if is_all {
            Extent::All
        } else {
            default
        };
        Request { extent, keeps_going: self.keep_going, jobs: self.jobs }
    }
}

impl Verification {
    fn apply(self, workspace: &Workspace) -> Settings {
        let mut settings = workspace.settings().clone();
        if self.no_verify || self.verify.is_some() {
            settings.agent.verify = Verify::ForAll(self.verify.unwrap_or_default());
        }
        settings
    }
}

impl Limits {
    fn session(self, root: Root, mut settings: Settings, agent: Agent) -> CommandResult<Session> {
        settings.agent.idle_timeout = self.idle_timeout.unwrap_or(settings.agent.idle_timeout);
        settings.agent.max_runtime = self.max_runtime.unwrap_or(settings.agent.max_runtime);
        settings.agent.max_cost = self.max_cost.unwrap_or(settings.agent.max_cost);
        let is_switched_off = match env::var_os(SANDBOX_VARIABLE).unwrap_or_default().to_str() {
            Some("" | "on") => false,
            Some("off") => true,
            _ => return Err(format!("{SANDBOX_VARIABLE} must be `on` or `off`").into()),
        };
        let listed = env::var_os(ALLOW_WRITE_VARIABLE).unwrap_or_default();
        let listed = env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty());
        let options = Options {
            is_sandboxed: !self.no_sandbox && !is_switched_off,
            allow_write: self.allow_write.into_iter().chain(listed).map(absolute).collect::<CommandResult<_>>()?,
            allow_read: self.allow_read.into_iter().map(absolute).collect::<CommandResult<_>>()?,
            ..agent.options()
        };
        Ok(Session::new(root, settings, options, Box::<Terminal>::default())?)
    }
}

impl Agent {
    fn options(self) -> Options {
        Options { program: self.agent, arguments: self.arguments, dry_run: self.dry_run, ..Options::default() }
    }
}

/// A path from the current folder. One that starts with `~` is left for the sandbox to resolve, as those in the settings.
fn absolute(path: PathBuf) -> CommandResult<PathBuf> {
    Ok(if path.starts_with("~") { path } else { std::path::absolute(&path).cannot("find", path.display())? })
}

/// A variable that is not set must not turn verification off unnoticed.
fn parse_command(typed: &str) -> Result<String, &'static str> {
    if typed.trim().is_empty() {
        Err("the command is blank; --no-verify skips verification")
    } else {
        Ok(typed.to_owned())
    }
}

pub fn parse_count(typed: &str) -> Result<usize, &'static str> {
    typed.parse().ok().filter(|count| *count > 0).ok_or("use a whole number, 1 or more")
}

fn parse_seconds(typed: &str) -> Result<u64, String> {
    duration::seconds(typed).ok_or_else(|| format!("use {}", duration::FORMS))
}

pub fn parse_dollars(typed: &str) -> Result<f64, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|dollars: &f64| dollars.is_finite() && *dollars >= 0.0)
        .ok_or("use a number, 0 or more, such as 2.50")
}

pub fn open() -> CommandResult<(Root, Workspace)> {
    let root = context::root()?;
    let workspace = context::open(&root, false, Default::default())?;
    Ok((root, workspace))
}

/// The text of `file`, or of stdin for `-`.
pub fn read_text(file: &Path) -> CommandResult<String> {
    let reader: Box<dyn Read> = if file == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(open_regular(file).cannot("read", file.display())?)
    };
    let text = io::read_to_string(reader.take(FILE_BYTES + 1)).cannot("read", file.display())?;
    if text.len() as u64 > FILE_BYTES {
        return Err(format!("{} {}", file.display(), Limit::FileBytes).into());
    }
    Ok(text.trim_start_matches(BOM).to_owned())
}
