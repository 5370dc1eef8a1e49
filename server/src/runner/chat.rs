//! `chat`: Roo's own interactive screen.

use std::process::{Child, ExitStatus};

use super::agent;
use super::assignment::check_mode;
use super::permissions::Permissions;
use super::process::{Watchdog, ask_to_end};
use super::reporter::Console;
use super::session::{Options, Session};
use crate::io::scratch::PrivateDir;
use crate::io::{Context, Exit, Result, Root};
use crate::model::Settings;

/// Prompts that `roo` would take for one of its subcommands.
const SUBCOMMANDS: [&str; 4] = ["auth", "help", "list", "upgrade"];

pub fn chat(
    root: Root,
    settings: Settings,
    options: Options,
    console: Box<dyn Console>,
    prompt: Option<&str>,
    mode: &str,
) -> Result<Exit> {
    // A chat tracks no changes, so it does not depend on git.
    let session = Session::in_repository(None, root, settings, options, console);
    check_mode(&session, &Permissions::new(&session, mode)?)?;
    // roo writes the API key into its state, which `--ephemeral` puts into this folder.
    let private = PrivateDir::new(&session.root, "chat")?;
    let _watchdog = Watchdog::new(Some(private.path()));
    let mut arguments: Vec<String> = ["--ephemeral", "--mode", mode].map(str::to_owned).into();
    arguments.extend(session.extra_arguments(mode));
    // The prompt comes last, since roo ignores flags after it.
    match prompt {
        Some(prompt) if needs_file(prompt) => {
            let file = private.write("prompt.md", prompt.as_bytes())?;
            arguments.extend(["--prompt-file".to_owned(), file.to_string_lossy().into_owned()]);
        }
        _ => arguments.extend(prompt.map(str::to_owned)),
    }
    if session.options.dry_run {
        session.reporter.result(&session.describe_command(&arguments));
        return Ok(Exit::Success);
    }
    session.signals.catch().cannot("catch", "signals")?;
    agent::check_program(&session.options.program, || session.signals.caught())?;
    let program = agent::locate(&session.options.program)?;
    // It stays in this process group, because it needs the terminal.
    let mut command = agent::command(&program, session.root.path());
    command.args(arguments).envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, private.path())));
    let status = wait_for(command.spawn().cannot("start", program.display())?, &session)
        .cannot("wait for", program.display())?;
    drop(private);
    Ok(if status.success() { Exit::Success } else { session.signals.caught().map_or(Exit::Failed, Exit::Signal) })
}

/// Whether `prompt` cannot be an argument. On Windows `roo` is a `.cmd` file, whose arguments are one short line.
fn needs_file(prompt: &str) -> bool {
    let is_too_much = cfg!(windows) && (prompt.contains(['\n', '\r']) || prompt.len() > 2000);
    is_too_much || prompt.starts_with('-') || SUBCOMMANDS.contains(&prompt)
}

/// Ctrl-C reaches the agent from the terminal, and is left to it. Any other signal is passed on.
fn wait_for(mut child: Child, session: &Session) -> std::io::Result<ExitStatus> {
    let mut has_asked = false;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if !has_asked && session.signals.caught().is_some_and(|signal| i32::from(signal) != signal_hook::consts::SIGINT)
        {
            has_asked = ask_to_end(&child) || child.kill().is_ok();
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}
