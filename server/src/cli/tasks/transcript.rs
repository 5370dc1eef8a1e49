//! `roo-ls log --task ID --transcript`.

use serde_json::json;

use crate::cli::Outcome;
use crate::cli::output::{self, Format};
use crate::io::{Root, transcripts};

pub fn run(root: &Root, id: &str, format: Format) -> Outcome {
    let turns = transcripts::read(root, id)?;
    if turns.is_empty() {
        return Err(format!(
            "no transcript of a task `{id}` is kept; `roo-ls log --summary` shows the tasks that had turns"
        )
        .into());
    }
    if format == Format::Json {
        let turns: Vec<_> = turns.iter().map(|(number, steps)| json!({ "turn": number, "steps": steps })).collect();
        return output::json(&json!({ "taskId": id, "turns": turns }));
    }
    output::print(transcripts::page(&turns))
}
