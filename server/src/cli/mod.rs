//! The command line: arguments in, text and an exit status out.

#![allow(clippy::disallowed_methods)]

mod check;
mod context;
mod diff;
mod failure;
mod inspect;
mod modes;
mod output;
mod preview;
mod roo_settings;
mod rule;
mod scaffold;
mod tasks;

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};
use failure::{CommandResult, Failure};

use crate::io::{Context, Exit, matcher};

const EXAMPLES: &str = "\
Examples:
  roo-ls --check                     Lint the workspace
  roo-ls --check --fix               Apply the safe fixes
  roo-ls inspect code                See what a mode is sent, and what is not loaded
  roo-ls preview code                Read a mode's instructions as they are sent
  roo-ls modes --can-edit src/a.ts   See which modes may edit a file
  roo-ls diff main                   See what a branch changes for each mode

Exit status:
  0  Success
  1  Errors were found, or a task failed
  2  Bad usage, bad settings or an I/O failure
  3  A decision or an answer is needed";

/// Shows what Roo Code sends to each mode, checks Roo's configuration, and queues and runs tasks.
#[derive(Parser)]
#[command(name = "roo-ls", version, after_help = EXAMPLES, max_term_width = 120)]
struct Arguments {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR", display_order = 900)]
    folder: Option<PathBuf>,

    /// When to use colour; `auto` uses it on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value_t, display_order = 901)]
    color: clap::ColorChoice,

    /// Print only results, warnings and errors: no progress, summaries or notes
    #[arg(long, short, global = true, display_order = 902)]
    quiet: bool,

    /// Run the language server (the default, unless stdin is a terminal)
    #[arg(long)]
    stdio: bool,

    /// Some language clients add this.
    #[arg(long = "clientProcessId", hide = true)]
    _client_process: Option<u32>,

    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Lint Roo's configuration
    #[command(long_flag = "check")]
    Check(check::Arguments),
    /// Show everything that a mode gets, what it costs, and what is not loaded
    Inspect(inspect::Arguments),
    /// Print a mode's custom instructions as Roo sends them
    Preview(preview::Arguments),
    /// List the modes that Roo loads
    Modes(modes::Arguments),
    /// Show how the modes' prompts and permissions have changed since a git revision
    Diff(diff::Arguments),
    /// List the lints, or explain one
    Rule(rule::Arguments),
    /// Create a .roo folder with settings; never overwrites
    Init(scaffold::Init),
    /// Move .roorules* and .clinerules* into .roo/rules*/
    Migrate(scaffold::Migrate),
    /// Update .roomodes from .roo/modes
    Sync(scaffold::Sync),
    /// Add the modes and rules of an export to this workspace
    Import(scaffold::Import),
    /// Print a mode with its rules, in Roo's format for sharing
    Export(scaffold::Export),
    #[command(flatten)]
    Tasks(tasks::Command),
    /// Print the JSON Schema of the settings
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  roo-ls completions bash > ~/.local/share/bash-completion/completions/roo-ls")]
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let mut words: Vec<OsString> = env::args_os().collect();
    if words.get(1).is_some_and(|word| word == matcher::FLAG) {
        return ExitCode::from(u8::from(matcher::serve().is_err()));
    }
    // `--check` is a command that looks like a flag, so people put it anywhere among its options.
    let is_flag = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    let check = words.iter().take_while(|word| *word != "--").position(|word| word == "--check");
    if let Some(at) = check.filter(|_| words.get(1).is_some_and(is_flag)) {
        words[1..=at].rotate_right(1);
    }
    let arguments = Arguments::try_parse_from(&words).unwrap_or_else(|error| with_check_tip(error, &words).exit());
    ExitCode::from(dispatch(arguments).unwrap_or_else(output::failure).code())
}

/// Adds a tip to the error if the first argument is an option that only `--check` has, as in `roo-ls --fix`.
fn with_check_tip(mut error: clap::Error, words: &[OsString]) -> clap::Error {
    let tip = match words.get(1).and_then(|word| word.to_str()) {
        Some("--fix" | "--diff") => "this option needs `--check`, as in `roo-ls --check --fix`",
        Some("--unsafe-fixes") => {
            "this option needs `--check` and `--fix`, as in `roo-ls --check --fix --unsafe-fixes`"
        }
        _ => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}

fn dispatch(arguments: Arguments) -> CommandResult {
    output::configure(arguments.color, arguments.quiet);
    if let Some(folder) = &arguments.folder {
        env::set_current_dir(folder).cannot("enter", folder.display())?;
    }
    let Some(command) = arguments.command else {
        if arguments.stdio || !io::stdin().is_terminal() {
            return Ok(if crate::lsp::serve() == 0 { Exit::Success } else { Exit::Failed });
        }
        return output::exact(&Arguments::command().render_help().ansi().to_string());
    };
    match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Preview(arguments) => preview::run(arguments),
        Command::Modes(arguments) => modes::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Rule(arguments) => rule::run(&arguments),
        Command::Init(arguments) => scaffold::init(&arguments),
        Command::Migrate(arguments) => scaffold::migrate(&arguments),
        Command::Sync(arguments) => scaffold::sync(&arguments),
        Command::Import(arguments) => scaffold::import(&arguments),
        Command::Export(arguments) => scaffold::export(&arguments),
        Command::Tasks(command) => tasks::run(command),
        Command::Schema => output::json(&rule::settings_schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "roo-ls", &mut script);
            output::exact(&String::from_utf8_lossy(&script))
        }
    }
}
