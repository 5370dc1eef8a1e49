//! `chat`: Roo's own interactive screen.

use std::process::ExitStatus;

use super::agent::program;
use super::front::Runner;
use super::outcome::Outcome;
use super::process::ask_to_end;
use crate::io::{Context, Result, scratch};

/// Prompts that `roo` would take for one of its commands.
const COMMANDS: [&str; 4] = ["auth", "help", "list", "upgrade"];

/// Whether `prompt` has to go in a file. On Windows `roo` is a `.cmd` file, whose arguments are one line of limited length.
fn is_awkward(prompt: &str) -> bool {
    let is_too_much = cfg!(windows) && (prompt.contains(['\n', '\r']) || prompt.len() > 2000);
    is_too_much || prompt.starts_with('-') || COMMANDS.contains(&prompt)
}

impl Runner<'_> {
    pub fn chat(&mut self, prompt: Option<&str>, mode: &str) -> Result<Outcome> {
        let session = self.session;
        self.check_mode(&session.configuration(), mode)?;
        self.check_program()?;
        let mut arguments: Vec<String> = ["--mode", mode].map(str::to_owned).into();
        arguments.extend(session.further_arguments(mode));
        // The prompt comes last, since roo ignores flags after it.
        let awkward = prompt.filter(|prompt| is_awkward(prompt));
        let file = awkward.map(|prompt| scratch::file("roo-ls-prompt-", prompt)).transpose()?;
        match &file {
            Some(file) => arguments.extend(["--prompt-file".to_owned(), file.to_string_lossy().into_owned()]),
            None => arguments.extend(prompt.map(str::to_owned)),
        }
        if session.options.dry_run {
            return Ok(self.show_command(&arguments, ""));
        }
        let program = program::locate(&session.options.program)?;
        // It stays in this process group, because it needs the terminal.
        let mut command = program::command(&program, session.root.path());
        let child = command.args(arguments).spawn().cannot("start", program.display())?;
        let status = self.wait_for(child).cannot("wait for", program.display())?;
        Ok(match self.session.signals.caught() {
            _ if status.success() => Outcome::Done,
            Some(signal) => Outcome::Signalled(signal),
            None => Outcome::Failed,
        })
    }

    /// Ctrl-C reaches the agent from the terminal, and is its own affair. Any other signal is passed on.
    fn wait_for(&self, mut child: std::process::Child) -> std::io::Result<ExitStatus> {
        let mut has_asked = false;
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            if !has_asked
                && self.session.signals.caught().is_some_and(|signal| i32::from(signal) != signal_hook::consts::SIGINT)
            {
                has_asked = ask_to_end(&child) || child.kill().is_ok();
            }
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    }
}
