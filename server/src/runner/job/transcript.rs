//! Keeps the steps of one turn, masked and bounded: a long turn keeps its start and its end.

use std::collections::VecDeque;

use crate::io::Result;
use crate::io::transcripts::{Step, Writer};
use crate::runner::agent::stream::Message;
use crate::runner::process::Tail;
use crate::runner::redact::Redactor;
use crate::text::words;

const LONGEST_STEP: usize = 8 * 1024;
/// How many bytes of a turn's start are kept, and as many of its end.
const HALF: usize = 256 * 1024;

pub struct Transcript<'a> {
    /// `None` once writing has failed.
    writer: Option<Writer>,
    redactor: &'a Redactor,
    /// A command's output comes in pieces, which could split a key.
    output: Tail,
    written: usize,
    /// The steps after the start, with their size, and how many have dropped out of them.
    end: (VecDeque<Step>, usize),
    dropped: usize,
}

impl<'a> Transcript<'a> {
    pub fn new(writer: Option<Writer>, redactor: &'a Redactor) -> Self {
        Self { writer, redactor, output: Tail::default(), written: 0, end: <_>::default(), dropped: 0 }
    }

    pub fn hear(&mut self, message: &Message) -> Result<()> {
        match message {
            Message::Alive | Message::Thinking => Ok(()),
            Message::Said(text) => self.add("says", text),
            Message::Tool(name, subject) => self.add("tool", &format!("{name} {subject}")),
            Message::Output(piece, is_last) => {
                self.output.push(piece.as_bytes());
                if *is_last { self.add_output() } else { Ok(()) }
            }
            Message::Question(question, _) => self.add("asks", question),
            Message::MistakeLimit => self.add("error", "The limit of consecutive mistakes is reached."),
            Message::Error(error) => self.add("error", error),
            Message::Result(answer) => self.add("answer", &answer.text),
        }
    }

    pub fn add_output(&mut self) -> Result<()> {
        let output = self.output.take();
        self.add("output", &output)
    }

    pub fn add(&mut self, kind: &str, text: &str) -> Result<()> {
        if self.writer.is_none() || text.trim().is_empty() {
            return Ok(());
        }
        let step = Step { kind: kind.into(), text: words::abridged(self.redactor.hide(text).trim_end(), LONGEST_STEP) };
        let size = |step: &Step| step.text.len() + 32;
        if self.written < HALF {
            self.written += size(&step);
            return self.write(&step);
        }
        self.end.1 += size(&step);
        self.end.0.push_back(step);
        while let Some(oldest) = self.end.0.pop_front_if(|_| self.end.1 > HALF) {
            (self.end.1, self.dropped) = (self.end.1 - size(&oldest), self.dropped + 1);
        }
        Ok(())
    }

    fn write(&mut self, step: &Step) -> Result<()> {
        self.writer.as_mut().map_or(Ok(()), |writer| writer.add(step)).inspect_err(|_| self.writer = None)
    }
}

impl Drop for Transcript<'_> {
    fn drop(&mut self) {
        let gap = Step { kind: "gap".into(), text: format!("{} left out", words::count(self.dropped, "step")) };
        for step in (self.dropped > 0).then_some(gap).into_iter().chain(std::mem::take(&mut self.end.0)) {
            // A disk that is full shows in the log, which is written next.
            let _ = self.write(&step);
        }
    }
}
