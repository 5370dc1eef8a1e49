//! Keeps a summary of the activity log current, by reading only what was appended.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::time::SystemTime;

use super::queue::Lock;
use super::{Context, Result, Root};
use crate::syntax::jsonl::Bookmark;
use crate::tasks::{LOG, LogSummary};

/// How many bytes at the start of the log, and before the bookmark, have to be as they were.
const SAMPLE: u64 = 4096;

#[derive(Clone, Default)]
pub struct LogReader {
    pub summary: Arc<LogSummary>,
    /// The length of the file when it was read, and its samples.
    seen: (u64, Vec<u8>),
    /// The size and the time of the file when [`Self::follow`] last looked.
    stamp: Option<(u64, SystemTime)>,
}

impl LogReader {
    /// Brings the summary in line with the disk. A log that does not exist is empty.
    pub fn refresh(&mut self, root: &Root) -> Result<&LogSummary> {
        let earlier = std::mem::take(self);
        if let Some(file) = root.open(LOG)? {
            *self = earlier.read(&file).cannot("read", LOG)?;
        }
        self.look_for_runner(root);
        Ok(&self.summary)
    }

    /// As [`Self::refresh`], for a caller that asks again and again without knowing whether anything has changed.
    pub fn follow(&mut self, root: &Root) -> Result<Arc<LogSummary>> {
        let stamp = root.join(LOG).metadata().and_then(|found| Ok((found.len(), found.modified()?))).ok();
        if stamp.is_none() || stamp != self.stamp {
            self.refresh(root)?;
            self.stamp = stamp;
        }
        Ok(self.summary.clone())
    }

    /// Notes whether a runner lives. One that is killed leaves no word in the log.
    pub fn look_for_runner(&mut self, root: &Root) {
        let is_gone = !Lock::has_runner(root);
        if self.summary.is_runner_gone != is_gone {
            Arc::make_mut(&mut self.summary).is_runner_gone = is_gone;
        }
    }

    /// A model appends by writing the whole file anew, so the bytes tell an append, and not the file's identity.
    fn read(self, mut file: &File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        let (summary, from) = match self.summary.bookmark.filter(|_| length > self.seen.0) {
            Some(from) if samples(file, from)? == self.seen.1 && is_line_end(file, from)? => (self.summary, from),
            _ => (Arc::default(), Bookmark::START),
        };
        file.seek(SeekFrom::Start(from.offset))?;
        let summary = Arc::unwrap_or_clone(summary).resume(file, from)?;
        let samples = samples(file, summary.bookmark.unwrap_or(Bookmark::START))?;
        Ok(Self { summary: summary.into(), seen: (length, samples), stamp: None })
    }
}

fn samples(file: &File, end: Bookmark) -> io::Result<Vec<u8>> {
    let size = SAMPLE.min(end.offset);
    Ok([bytes_at(file, 0, size)?, bytes_at(file, end.offset - size, size)?].concat())
}

/// Text that is appended to the last line changes that row.
fn is_line_end(file: &File, at: Bookmark) -> io::Result<bool> {
    Ok(matches!(bytes_at(file, at.offset, 1)?[..], [b'\r' | b'\n']))
}

fn bytes_at(mut file: &File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(size).read_to_end(&mut bytes).map(|_| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn follows_appends_and_starts_over_after_any_other_change() {
        let (fixture, mut reader) = (Fixture::default(), LogReader::default());
        let mut ids_after = |text: String| {
            let log = reader.refresh(&fixture.write(LOG, text).root).unwrap();
            let mut ids: Vec<String> = log.histories().map(|(id, _)| id.to_owned()).collect();
            ids.sort();
            (ids.concat(), log.faults.len())
        };
        let lines = |ids: &str| ids.chars().map(|id| format!("{{\"task_id\": \"{id}\"}}\n")).collect::<String>();
        for ids in ["A", "AB", "AC", "BCD", "B", ""] {
            assert_eq!(ids_after(lines(ids)), (ids.into(), 0));
        }
        assert_eq!(ids_after(lines("A").trim_end().into()), ("A".into(), 0));
        assert_eq!(ids_after(lines("AB").replace('\n', "")), ("AB".into(), 1));

        // Only a reader that goes on from its bookmark can miss a change that far from both of its samples.
        let padded = |ids: &str, more| lines(ids).replace('\n', &"\n".repeat(5000)) + &lines(more);
        ids_after(padded("ABC", ""));
        assert_eq!(ids_after(padded("AXC", "D")), ("ABCD".into(), 0));
    }
}
