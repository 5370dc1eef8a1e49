//! What an editor needs around a run, which it starts itself.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::request::Request;
use crate::io::{queue, transcripts};
use crate::lsp::convert::failure;
use crate::model::settings::Verify;
use crate::text::is_blank;

/// The shell commands that a run would take from the workspace's settings. A runner reads the disk, and so does this.
pub fn commands(request: &Request) -> Result<Value> {
    let (_, saved) = request.saved()?;
    let agent = &saved.settings().agent;
    let mut commands = match &agent.verify {
        Verify::ForAll(command) => vec![("verify".to_owned(), command)],
        Verify::ByMode(commands) => commands.iter().map(|(mode, at)| (format!("verify for {mode}"), at)).collect(),
    };
    commands.push(("setup".into(), &agent.setup));
    commands.retain(|(_, command)| !is_blank(command));
    let shown = commands.iter().map(|(name, command)| json!({ "name": name, "command": command.trim() }));
    Ok(json!({ "commands": shown.collect::<Value>(), "data": json!(commands).to_string() }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OfTask {
    task_id: String,
}

pub fn transcript(request: &Request) -> Result<Value> {
    let turns = transcripts::read(&request.view.site.root, &request.params::<OfTask>()?.task_id).map_err(failure)?;
    Ok(json!({ "text": transcripts::page(&turns).render(false) }))
}

/// As `roo-ls stop`.
pub fn stop(request: &Request) -> Result<Value> {
    let was_running = queue::stop::request(&request.view.site.root).map_err(failure)?;
    request.reload();
    Ok(json!({ "wasRunning": was_running }))
}
