//! Keeps the steps of one turn, masked and bounded: a long turn keeps its start and its end.

use std::collections::VecDeque;

use super::stream::Message;
use crate::io::transcripts::{Step, Writer};
use crate::io::{Result, Root};
use crate::runner::process::Tail;
use crate::runner::reporter::Reporter;
use crate::text::words;

const MAX_STEP_BYTES: usize = 8 * 1024;
/// How many bytes of a turn's start are kept, and as many of its end.
const HALF: usize = 256 * 1024;

pub struct Transcript<'a> {
    /// `None` once writing has failed. The work goes on without a transcript.
    writer: Option<Writer>,
    reporter: &'a Reporter,
    /// A command's output comes in pieces, which could split a key.
    output: Tail,
    written_bytes: usize,
    /// The steps after the start, which are written when the turn is over.
    end: VecDeque<Step>,
    end_bytes: usize,
    dropped_steps: usize,
}

impl<'a> Transcript<'a> {
    pub fn begin(root: &Root, task_id: &str, reporter: &'a Reporter) -> Self {
        Self {
            writer: warn_on_error(Writer::begin(root, task_id), reporter),
            reporter,
            output: Tail::default(),
            written_bytes: 0,
            end: VecDeque::new(),
            end_bytes: 0,
            dropped_steps: 0,
        }
    }

    pub fn on_message(&mut self, message: &Message) {
        match message {
            Message::Alive | Message::Thinking => {}
            Message::Output(piece, is_last) => {
                self.output.push(piece.expose().as_bytes());
                if *is_last {
                    self.flush_output();
                }
            }
            Message::Said(text) => self.add("says", text.expose()),
            Message::Tool(_, text) => self.add("tool", text.expose()),
            Message::Question(question, _) => self.add("asks", question.expose()),
            Message::MistakeLimit => self.add("error", "The limit of consecutive mistakes is reached."),
            Message::Error(error) => self.add("error", error.expose()),
            Message::Result(answer, _) => self.add("answer", answer.expose()),
        }
    }

    /// Adds a step, with its keys hidden.
    pub fn add(&mut self, kind: &str, text: &str) {
        self.flush_output();
        self.add_step(kind, text);
    }

    fn flush_output(&mut self) {
        let output = self.output.take();
        self.add_step("output", output.expose());
    }

    fn add_step(&mut self, kind: &str, text: &str) {
        if self.writer.is_none() || text.trim().is_empty() {
            return;
        }
        let text = words::abridged(self.reporter.redactor.hide(text).trim_end(), MAX_STEP_BYTES);
        let step = Step { kind: kind.into(), text };
        let size = |step: &Step| step.text.len() + 32;
        if self.written_bytes < HALF {
            self.written_bytes += size(&step);
            return self.write(&step);
        }
        self.end_bytes += size(&step);
        self.end.push_back(step);
        while let Some(oldest) = self.end.pop_front_if(|_| self.end_bytes > HALF) {
            self.end_bytes -= size(&oldest);
            self.dropped_steps += 1;
        }
    }

    fn write(&mut self, step: &Step) {
        if let Some(mut writer) = self.writer.take() {
            self.writer = warn_on_error(writer.add(step), self.reporter).map(|()| writer);
        }
    }
}

impl Drop for Transcript<'_> {
    fn drop(&mut self) {
        self.flush_output();
        if self.dropped_steps > 0 {
            self.write(&Step {
                kind: "gap".into(),
                text: format!("{} left out", words::count(self.dropped_steps, "step")),
            });
        }
        for step in std::mem::take(&mut self.end) {
            self.write(&step);
        }
    }
}

fn warn_on_error<T>(result: Result<T>, reporter: &Reporter) -> Option<T> {
    result.inspect_err(|error| reporter.warn(&format!("a transcript is not kept whole: {error}"))).ok()
}
