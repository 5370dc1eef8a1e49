//! `roo-ls log --task ID --transcript`.

use serde_json::json;

use crate::cli::Outcome;
use crate::cli::output::{self, BOLD, DIM, Format};
use crate::io::{Root, transcripts};
use crate::text::Page;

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
    let mut page = Page::default();
    for (index, (number, steps)) in turns.iter().enumerate() {
        if index > 0 {
            page.line("");
        }
        page.styled_line(BOLD, format!("Turn {number}"));
        for step in steps {
            for (label, line) in [step.kind.as_str()].into_iter().chain(std::iter::repeat("")).zip(step.text.lines()) {
                page.part(DIM, if line.is_empty() { String::new() } else { format!("  {label:<8}") }).line(line);
            }
        }
    }
    output::print(page)
}
