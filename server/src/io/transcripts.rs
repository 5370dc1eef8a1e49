//! What each turn of an agent did, one file of JSON Lines for each turn.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anstyle::Style;
use serde::{Deserialize, Serialize};

use super::{Context, Result, Root, read_limited};
use crate::syntax::jsonl;
use crate::tasks::{TRANSCRIPTS, ids};
use crate::text::Page;

/// A task's oldest turns are deleted once its transcripts are larger than this.
const TASK_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Step {
    pub kind: String,
    pub text: String,
}

/// The file of one turn. Each step is written as it comes, so a kill loses none.
pub struct Writer(File);

impl Writer {
    pub fn begin(root: &Root, task_id: &str) -> Result<Self> {
        create_ignored_folder(root, TRANSCRIPTS)?;
        let folder = root.writable(&folder_of(task_id))?;
        let create = || {
            fs::create_dir_all(&folder)?;
            let earlier = turns(root, task_id);
            let mut size = 0;
            for (_, file) in earlier.iter().rev() {
                size += fs::symlink_metadata(file)?.len();
                if size > TASK_BYTES {
                    fs::remove_file(file)?;
                }
            }
            let number = earlier.last().map_or(1, |(last, _)| last.saturating_add(1));
            File::create_new(folder.join(format!("{number}.jsonl")))
        };
        create().map(Self).cannot("write to", TRANSCRIPTS)
    }

    pub fn add(&mut self, step: &Step) -> Result<()> {
        self.0.write_all((jsonl::to_line(step) + "\n").as_bytes()).cannot("write to", TRANSCRIPTS)
    }
}

/// Creates a folder with a `.gitignore` that keeps it out of git. Whoever wants it in git writes something else there.
pub fn create_ignored_folder(root: &Root, folder: &str) -> Result<()> {
    let ignore = root.writable(&format!("{folder}/.gitignore"))?;
    if fs::metadata(&ignore).is_ok_and(|found| found.len() > 0) {
        return Ok(());
    }
    fs::create_dir_all(root.writable(folder)?).and_then(|()| fs::write(ignore, "*\n")).cannot("write to", folder)
}

/// The turns that are kept of a task, each with its number.
pub fn read(root: &Root, task_id: &str) -> Result<Vec<(usize, Vec<Step>)>> {
    root.writable(&folder_of(task_id))?;
    let read_turn = |(number, file): (usize, PathBuf)| {
        let bytes = read_limited(&file, TASK_BYTES)?.ok_or(io::ErrorKind::InvalidData)?;
        // A full disk may have cut the last line short.
        let steps = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        Ok((number, steps.collect()))
    };
    turns(root, task_id).into_iter().map(read_turn).collect::<io::Result<_>>().cannot("read", folder_of(task_id))
}

pub fn exists(root: &Root, task_id: &str) -> bool {
    !turns(root, task_id).is_empty()
}

/// What [`read`] gives, laid out for people.
pub fn page(turns: &[(usize, Vec<Step>)]) -> Page {
    let mut page = Page::default();
    for (index, (number, steps)) in turns.iter().enumerate() {
        if index > 0 {
            page.line("");
        }
        page.styled_line(Style::new().bold(), format!("Turn {number}"));
        for step in steps {
            for (label, line) in [step.kind.as_str()].into_iter().chain(std::iter::repeat("")).zip(step.text.lines()) {
                let margin = if line.is_empty() { String::new() } else { format!("  {label:<8}") };
                page.part(Style::new().dimmed(), margin).line(line);
            }
        }
    }
    page
}

fn folder_of(task_id: &str) -> String {
    format!("{TRANSCRIPTS}/{}", ids::plain_name(task_id))
}

fn turns(root: &Root, task_id: &str) -> Vec<(usize, PathBuf)> {
    let entries = fs::read_dir(root.join(&folder_of(task_id))).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    let numbered =
        |entry: fs::DirEntry| Some((entry.file_name().to_str()?.strip_suffix(".jsonl")?.parse().ok()?, entry.path()));
    let mut turns: Vec<_> = files.filter_map(numbered).collect();
    turns.sort();
    turns
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn the_oldest_turns_go_first() {
        let fixture = Fixture::default();
        for _ in 0..4 {
            let step = Step { kind: "says".into(), text: "x".repeat(3 << 20) };
            Writer::begin(&fixture.root, "ROO#A").unwrap().add(&step).unwrap();
        }
        let kept: Vec<usize> = turns(&fixture.root, "ROO#A").into_iter().map(|(number, _)| number).collect();
        assert_eq!(kept, [2, 3, 4]);
    }
}
