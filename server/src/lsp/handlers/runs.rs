//! The requests that support a run. The editor starts the run itself.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::jsonrpc::Result;

use super::request::Request;
use crate::io::{queue, transcripts};
use crate::lsp::convert::failure;
use crate::lsp::masking::Exact;
use crate::model::settings::Verify;
use crate::text::is_blank;

/// The reply to `roo-ls/runCommands`.
#[derive(Serialize)]
pub struct RunCommands {
    commands: Vec<RunCommand>,
    /// The unmasked commands. The client compares this between runs, and does not show it.
    data: Exact<String>,
}

#[derive(Serialize)]
struct RunCommand {
    name: String,
    command: String,
}

/// Lists the shell commands that a run would take from the settings. Like a runner, this reads them from disk.
pub fn commands(request: &Request) -> Result<RunCommands> {
    let (_, saved) = request.saved()?;
    let agent = &saved.settings().agent;
    let mut commands = match &agent.verify {
        Verify::ForAll(command) => vec![("verify".to_owned(), command)],
        Verify::ByMode(by_mode) => {
            by_mode.iter().map(|(mode, command)| (format!("verify for {mode}"), command)).collect()
        }
    };
    commands.push(("setup".into(), &agent.setup));
    commands.retain(|(_, command)| !is_blank(command));
    let data = Exact(json!(commands).to_string());
    let commands = commands.into_iter().map(|(name, command)| RunCommand { name, command: command.trim().into() });
    Ok(RunCommands { commands: commands.collect(), data })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TranscriptParams {
    task_id: String,
}

/// The reply to `roo-ls/transcript`.
#[derive(Serialize)]
pub struct Transcript {
    text: String,
}

pub fn transcript(request: &Request) -> Result<Transcript> {
    let TranscriptParams { task_id } = request.params()?;
    let turns = transcripts::read(&request.view.handle.root, &task_id).map_err(failure)?;
    Ok(Transcript { text: transcripts::page(&turns).render(false) })
}

/// The reply to `roo-ls/stop`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stopped {
    was_running: bool,
}

/// Stops the runner, as `roo-ls stop` does.
pub fn stop(request: &Request) -> Result<Stopped> {
    let was_running = queue::stop::request(&request.view.handle.root).map_err(failure)?;
    request.reload();
    Ok(Stopped { was_running })
}
