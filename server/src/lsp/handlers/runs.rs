//! The requests that support a run. The editor starts the run itself.

use lsp_types::Url;
use serde::Serialize;
use serde_json::json;
use tower_lsp::jsonrpc::Result;

use super::request::{Request, parse};
use crate::io::{queue, transcripts};
use crate::lint;
use crate::lsp::convert::failure;
use crate::lsp::masking::Exact;
use crate::model::settings::{Agent, Verify};
use crate::snapshot::layout::SETTINGS;
use crate::text::is_blank;

/// The reply to `roo-ls/runCommands`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunCommands {
    /// The settings file, under the name by which the client has opened it.
    file: Exact<Url>,
    commands: Vec<RunCommand>,
    /// The other keys of `agent` that do not have their default, each as a line.
    settings: Vec<String>,
    max_cost: f64,
    /// All of `agent`, unmasked. The client compares this between runs, and does not show it.
    data: Exact<String>,
}

#[derive(Serialize)]
struct RunCommand {
    name: String,
    command: String,
}

/// Lists all that a run would take from the settings. Like a runner, this reads them from disk.
pub fn commands(request: &Request) -> Result<RunCommands> {
    let (view, saved) = request.saved()?;
    if let Some(problem) = lint::check_settings(&saved).first() {
        return Err(failure(format!("fix {SETTINGS} first: {}", problem.full_message())));
    }
    let agent = &saved.settings().agent;
    let mut commands = match &agent.verify {
        Verify::ForAll(command) => vec![("verify".to_owned(), command)],
        Verify::ByMode(by_mode) => {
            by_mode.iter().map(|(mode, command)| (format!("verify for {mode}"), command)).collect()
        }
    };
    commands.push(("setup".into(), &agent.setup));
    commands.retain(|(_, command)| !is_blank(command));
    let commands = commands.into_iter().map(|(name, command)| RunCommand { name, command: command.trim().into() });
    let (data, defaults) = (json!(agent), json!(Agent::default()));
    let others = data.as_object().into_iter().flatten().filter(|(key, _)| !["verify", "setup"].contains(&key.as_str()));
    let changed = others.filter(|(key, value)| defaults[key] != **value);
    let opened = view.open.iter().find(|open| open.path == SETTINGS);
    Ok(RunCommands {
        file: Exact(opened.map_or_else(|| view.uri(SETTINGS), |open| open.uri.clone())),
        commands: commands.collect(),
        settings: changed.map(|(key, value)| format!("{key}: {value}")).collect(),
        max_cost: agent.max_cost,
        data: Exact(data.to_string()),
    })
}

/// The reply to `roo-ls/transcript`.
#[derive(Serialize)]
pub struct Transcript {
    text: String,
}

pub fn transcript(request: &Request) -> Result<Transcript> {
    let task_id: String = parse(&request.params["taskId"])?;
    let turns = transcripts::read(&request.view.handle.root, &task_id).map_err(failure)?;
    Ok(Transcript { text: transcripts::page(&turns).render(false) })
}

/// The reply to `roo-ls/stop`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stopped {
    was_running: bool,
}

/// Stops the runner or one of its tasks, as `roo-ls stop` does.
pub fn stop(request: &Request) -> Result<Stopped> {
    let root = &request.view.handle.root;
    let was_running = match parse::<Option<String>>(&request.params["taskId"])? {
        Some(id) => queue::stop::request_task(root, &id).map_err(failure)?,
        None => queue::stop::request(root).map_err(failure)?,
    };
    request.reload();
    Ok(Stopped { was_running })
}
