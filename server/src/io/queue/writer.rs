//! Carries out a transition on disk, safely beside other writers and if the process is killed.
//!
//! The order is: briefing, new queue under another name, log, rename. So a queued task always has its briefing, a full
//! disk is met before anything counts, and a task that a kill keeps out of the queue is in the log and shows as lost.

use std::fs;
use std::sync::Arc;

use super::Lock;
use super::files::{self, LateWrite, Opened};
use crate::io::scratch::is_staged_file;
use crate::io::{Error, Result, Root};
use crate::snapshot::Content;
use crate::snapshot::limits::FILE_BYTES;
use crate::tasks::log::Record;
use crate::tasks::{FOLDER, LOG, QUEUE, QueueFile, REJECTED, Transition};
use crate::text::path;

/// How often to start over for a writer that takes no lock.
const ATTEMPTS: usize = 200;

pub struct Writer<'a> {
    root: &'a Root,
    /// A file to create first: its path and its text.
    briefing: Option<(&'a str, &'a str)>,
    lock: Option<Lock>,
    has_created: bool,
    has_logged: bool,
    rejected: Vec<u8>,
    /// The queue as it was last read or written.
    pub known: Option<Arc<Content>>,
}

impl<'a> Writer<'a> {
    pub fn new(root: &'a Root, briefing: Option<(&'a str, &'a str)>) -> Self {
        Self { root, briefing, lock: None, has_created: false, has_logged: false, rejected: Vec::new(), known: None }
    }

    /// Works out a change from the queue as it is, and makes it. `transition` is asked again if the queue changes.
    pub fn change(&mut self, mut transition: impl FnMut(&QueueFile) -> Result<Transition>) -> Result<Transition> {
        let outcome = (0..ATTEMPTS).find_map(|_| self.attempt(&mut transition).transpose()).unwrap_or_else(|| {
            Err(Error::Refused(format!("{QUEUE} keeps changing; wait until the Navigator has finished, and try again")))
        });
        if let Some((briefing, _)) = self.briefing.filter(|_| outcome.is_err() && !self.has_logged) {
            self.remove_briefing(briefing);
        }
        outcome
    }

    /// `None` if another writer changed the queue meanwhile.
    fn attempt(&mut self, transition: &mut impl FnMut(&QueueFile) -> Result<Transition>) -> Result<Option<Transition>> {
        let stored = Opened::read(self.root, self.known.as_ref())?;
        let change = transition(&stored.file)?;
        let after = stored.file.after(&change)?;
        let bytes = after.content.bytes();
        if change.splices.is_empty() && change.records.is_empty() {
            return Ok(Some(change));
        }
        // Everything that can be refused is refused before the first thing is created.
        if self.lock.is_none() {
            self.check(&change, bytes.len())?;
            self.lock = Some(Lock::for_writing(self.root)?);
            self.sweep();
            if !stored.is_current(self.root)? {
                return Ok(None);
            }
        }
        if let Some((path, text)) = self.briefing.filter(|_| !self.has_created) {
            self.root.create(path, text.as_bytes())?;
            self.has_created = true;
        }
        let staged = self.root.write_beside(QUEUE, bytes)?;
        staged.await_release()?;
        self.keep_rejected(&change)?;
        if !self.has_logged {
            append_records(self.root, &change.records, &str::to_owned)?;
            self.has_logged = true;
        }
        if !staged.commit_if(|| stored.is_current(self.root))? {
            return Ok(None);
        }
        self.known = Some(after.content.clone());
        Ok(self.keep_late_write(stored, bytes)?.then_some(change))
    }

    /// Keeps what a writer without our lock wrote to the `replaced` file between the last look and the rename. Tells
    /// whether the queue still has our change, which made it `ours`.
    fn keep_late_write(&self, replaced: Opened, ours: &[u8]) -> Result<bool> {
        let theirs = match replaced.late_write() {
            None => return Ok(true),
            Some(LateWrite::Appended(lines)) => return files::append(self.root, QUEUE, &lines).map(|()| true),
            Some(LateWrite::Unfinished(theirs)) => theirs,
            Some(LateWrite::Rewritten(theirs)) => {
                let (staged, current) = (self.root.stage(QUEUE, &theirs)?, Opened::read(self.root, None)?);
                if current.file.content.bytes() == ours {
                    staged.commit()?;
                    return self.keep_late_write(current, &theirs).map(|_| false);
                }
                theirs
            }
        };
        files::append(self.root, REJECTED, &theirs)?;
        Err(Error::Refused(format!(
            "the change was made, but another program rewrote {QUEUE} at the same moment; its text is in {REJECTED}"
        )))
    }

    fn check(&self, change: &Transition, size: usize) -> Result<()> {
        let others = self.briefing.map(|(path, _)| path).into_iter().chain(change.rejected.first().map(|_| REJECTED));
        for path in others.chain([QUEUE, LOG]) {
            match fs::metadata(self.root.writable(path)?) {
                Ok(found) if found.is_dir() => {
                    return Err(Error::Refused(format!("{path} is a folder; move it out of the way")));
                }
                Ok(found) if found.permissions().readonly() => {
                    return Err(Error::Refused(format!(
                        "{path} is read-only, so nothing was written; make it writable"
                    )));
                }
                _ => {}
            }
        }
        if size as u64 > FILE_BYTES {
            return Err(Error::Refused(format!(
                "{QUEUE} would pass the limit of 16 MiB; run or remove some tasks first"
            )));
        }
        Ok(())
    }

    fn keep_rejected(&mut self, change: &Transition) -> Result<()> {
        if change.rejected != self.rejected {
            files::append(self.root, REJECTED, &change.rejected)?;
            self.rejected.clone_from(&change.rejected);
        }
        Ok(())
    }

    /// Removes the half-written queues of writers that were killed.
    fn sweep(&self) {
        for entry in fs::read_dir(self.root.join(FOLDER)).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(is_staged_file) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// Removes the briefing of a task that was not queued after all. The first error is the one to report.
    fn remove_briefing(&self, briefing: &str) {
        if self.has_created {
            let _ = fs::remove_file(self.root.join(briefing));
        }
        if self.lock.is_some() {
            let _ = fs::remove_dir(self.root.join(path::parent(briefing)));
        }
    }
}

/// The caller holds the lock.
pub fn append_records(root: &Root, records: &[Record], redact: &dyn Fn(&str) -> String) -> Result<()> {
    let now = jiff::Timestamp::now();
    let lines: String = records.iter().map(|record| record.to_line(now, redact) + "\n").collect();
    if lines.is_empty() { Ok(()) } else { files::append(root, LOG, lines.as_bytes()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_over_when_the_navigator_writes_meanwhile() {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::at(folder.path()).unwrap();
        let mut intrusions = vec![r#"{"taskId":"B"}"#, r#"{"taskId":"A"}"#];
        let change = Writer::new(&root, None).change(|current| {
            intrusions.pop().map_or(Ok(()), |line| files::append(&root, QUEUE, line.as_bytes()))?;
            Ok(current.add(&[r#"{"taskId":"C"}"#.into()], false)?)
        });
        assert_eq!(change.unwrap().task_id, "C");
        assert_eq!(Opened::read(&root, None).unwrap().file.queue.ids().collect::<Vec<_>>(), ["A", "B", "C"]);
        assert_eq!(fs::read_to_string(root.join(LOG)).unwrap().lines().count(), 1);
    }
}
