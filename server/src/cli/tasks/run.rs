//! `roo-ls run`, `plan`, `answer`, `loop`, `chat` and `stop`.

use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::console::Terminal;
use super::links::Links;
use crate::cli::{Outcome, Status, context, output};
use crate::io::{Context, Root, open_regular, queue};
use crate::model::Settings;
use crate::model::settings::Verify;
use crate::runner::{self, Request, Runner, Session};
use crate::snapshot::limits::{FILE_BYTES, Limit};
use crate::tasks::Extent;
use crate::text::BOM;
use crate::workspace::Workspace;

macro_rules! examples {
    ($($line:literal),+) => {
        concat!("Examples:\n", $("  ", $line, "\n",)+ "\nThe agent edits files and executes commands without asking.")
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
    course: Course,
    #[command(flatten)]
    proof: Proof,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    agent: Agent,
}

#[derive(clap::Args)]
#[command(after_help = examples!("roo-ls plan \"Add refunds\" --link docs/refunds.md"))]
pub struct Plan {
    /// What is wanted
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
    /// The answer
    #[arg(allow_negative_numbers = true, required_unless_present = "file")]
    text: Option<String>,
    /// Read the answer from FILE, or from stdin for -
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    file: Option<PathBuf>,
    /// The task that asked [default: the first that is waiting]
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    #[command(flatten)]
    course: Course,
    #[command(flatten)]
    proof: Proof,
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

    /// The most rounds [default: 100, or as in the settings]
    #[arg(long, value_name = "N")]
    max_iterations: Option<NonZeroUsize>,

    #[command(flatten)]
    proof: Proof,

    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    agent: Agent,
}

#[derive(clap::Args)]
#[command(after_help = examples!("roo-ls chat --mode rooroo-idea-sparker", "roo-ls chat \"Explain src/pay.py\" --mode ask"))]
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
#[command(after_help = "Example:\n  roo-ls -C ~/shop stop")]
pub struct Stop {}

#[derive(clap::Args)]
struct Course {
    /// Stop after one task, even within a plan
    #[arg(long, conflicts_with = "all")]
    once: bool,

    /// Go on until the queue is empty
    #[arg(long)]
    all: bool,

    /// After a failure or a question, go on with the tasks that do not depend on it
    #[arg(long)]
    keep_going: bool,

    /// Work through all ready tasks, N at a time, each in a git worktree; proven work lands as commits
    #[arg(long, short, value_name = "N", conflicts_with = "once")]
    jobs: Option<NonZeroUsize>,
}

#[derive(clap::Args)]
struct Proof {
    /// The shell command that has to pass before work counts as done [default: as in the settings]
    #[arg(long, value_name = "COMMAND", value_parser = parse_command)]
    verify: Option<String>,

    /// Take the agent at its word
    #[arg(long, conflicts_with = "verify")]
    no_verify: bool,
}

#[derive(clap::Args)]
struct Limits {
    /// Stop an agent that prints nothing for S seconds; 0 for never [default: 600, or as in the settings]
    #[arg(long, value_name = "S")]
    idle_timeout: Option<u64>,

    /// Stop after S seconds in all; 0 for never [default: 14400, or as in the settings]
    #[arg(long, value_name = "S")]
    max_runtime: Option<u64>,

    /// Stop once the agents have cost more than this in all; 0 for never [default: 0, or as in the settings]
    #[arg(long, value_name = "DOLLARS", value_parser = parse_dollars)]
    max_cost: Option<f64>,
}

#[derive(clap::Args)]
struct Agent {
    /// Print the command and the prompt; start nothing and change nothing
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
    pub fn run(self) -> Outcome {
        let (root, workspace) = open()?;
        let request = self.course.request(if self.id.is_some() { Extent::Once } else { Extent::Plan });
        let settings = self.proof.applied_to(self.limits.applied_to(&workspace));
        self.agent.drive(root, settings, |runner| runner.run(request, self.id.as_deref()))
    }
}

impl Plan {
    pub fn run(self) -> Outcome {
        let (root, workspace) = open()?;
        let links = self.links.resolve(&root, &workspace)?;
        self.agent.drive(root, self.limits.applied_to(&workspace), |runner| runner.plan(&self.goal, &links))
    }
}

impl Answer {
    pub fn run(self) -> Outcome {
        let (root, workspace) = open()?;
        let (request, settings) =
            (self.course.request(Extent::Plan), self.proof.applied_to(self.limits.applied_to(&workspace)));
        let text = self.file.as_deref().map(read_prompt).transpose()?.or(self.text).unwrap_or_default();
        self.agent.drive(root, settings, |runner| runner.answer(&text, request, self.task.as_deref()))
    }
}

impl Loop {
    pub fn run(self) -> Outcome {
        let (root, workspace) = open()?;
        let prompt = self.prompt_file.as_deref().map(read_prompt).transpose()?.or(self.prompt).unwrap_or_default();
        let mut settings = self.proof.applied_to(self.limits.applied_to(&workspace));
        settings.agent.max_iterations = self.max_iterations.map_or(settings.agent.max_iterations, usize::from);
        self.agent.drive(root, settings, |runner| runner.repeat(&prompt, &self.mode))
    }
}

impl Chat {
    pub fn run(self) -> Outcome {
        let (root, workspace) = open()?;
        self.agent.drive(root, workspace.settings().clone(), |runner| runner.chat(self.prompt.as_deref(), &self.mode))
    }
}

pub fn stop() -> Outcome {
    let was_running = queue::stop::request(&context::root()?)?;
    output::line(if was_running { "The runner has stopped." } else { "No runner is at work in this workspace." })
}

impl Course {
    fn request(&self, usual: Extent) -> Request {
        let extent = match self {
            Self { once: true, .. } => Extent::Once,
            Self { all: true, .. } => Extent::All,
            Self { jobs: Some(_), .. } if usual == Extent::Plan => Extent::All,
            _ => usual,
        };
        Request { extent, keeps_going: self.keep_going, jobs: self.jobs.map(usize::from) }
    }
}

impl Proof {
    fn applied_to(self, mut settings: Settings) -> Settings {
        if self.no_verify || self.verify.is_some() {
            settings.agent.verify = Verify::ForAll(self.verify.unwrap_or_default());
        }
        settings
    }
}

/// A variable that is not set must not turn the proof off unnoticed.
fn parse_command(typed: &str) -> Result<String, &'static str> {
    if typed.trim().is_empty() {
        Err("the command is blank; --no-verify skips the proof")
    } else {
        Ok(typed.to_owned())
    }
}

fn parse_dollars(typed: &str) -> Result<f64, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|dollars: &f64| dollars.is_finite() && *dollars >= 0.0)
        .ok_or("use a number, such as 2.50")
}

impl Limits {
    fn applied_to(&self, workspace: &Workspace) -> Settings {
        let mut settings = workspace.settings().clone();
        settings.agent.idle_timeout = self.idle_timeout.unwrap_or(settings.agent.idle_timeout);
        settings.agent.max_runtime = self.max_runtime.unwrap_or(settings.agent.max_runtime);
        settings.agent.max_cost = self.max_cost.unwrap_or(settings.agent.max_cost);
        settings
    }
}

impl Agent {
    fn drive(
        self,
        root: Root,
        settings: Settings,
        work: impl FnOnce(&mut Runner) -> crate::io::Result<runner::Outcome>,
    ) -> Outcome {
        let options = runner::Options { program: self.agent, arguments: self.arguments, dry_run: self.dry_run };
        let session = Session::new(root, settings, options)?;
        Ok(match work(&mut Runner::new(&session, &mut Terminal::default()))? {
            runner::Outcome::Unusable => Status::Unusable,
            runner::Outcome::Done => Status::Fine,
            runner::Outcome::Failed => Status::Failed,
            runner::Outcome::Undecided => Status::Undecided,
            runner::Outcome::Signalled(signal) => Status::Code(128 + signal),
        })
    }
}

fn open() -> Outcome<(Root, Workspace)> {
    let root = context::root()?;
    let workspace = context::open(&root, false, Default::default())?;
    Ok((root, workspace))
}

fn read_prompt(file: &Path) -> Outcome<String> {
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
