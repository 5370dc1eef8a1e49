//! Reads and writes a workspace's baseline for a check.

use super::targets::Target;
use crate::cli::{Outcome, context, output};
use crate::edits::change::fits_limit;
use crate::lint::baseline::{Baseline, Entry, Fault};
use crate::lint::{Finding, Selection};
use crate::report;
use crate::snapshot::layout::BASELINE;
use crate::text::{line_ending, path, words};
use crate::workspace::Workspace;

/// The part of a baseline that one check has a say in.
pub struct Reach<'a> {
    pub target: &'a Target,
    pub workspace: &'a Workspace,
    pub selection: &'a Selection,
    /// Whether that is all of it.
    pub is_total: bool,
}

impl Reach<'_> {
    fn holds(&self, entry: &Entry) -> bool {
        self.is_total || (self.selection.includes(&entry.code) && self.target.covers(self.workspace, &entry.path))
    }

    fn file(&self) -> Outcome<String> {
        Ok(report::shown(BASELINE, self.target.root.text(), context::current()?.text()))
    }

    /// Stops the check if the baseline cannot be used. One that `is_replaced` whole may be malformed.
    pub fn vet(&self, is_replaced: bool) -> Outcome<()> {
        context::require_readable(self.workspace, BASELINE)?;
        match &Baseline::of(self.workspace).fault {
            Some(Fault::Malformed(_)) if is_replaced && self.is_total => Ok(()),
            Some(fault) => Err(format!("{} {}", self.file()?, fault.describe()).into()),
            None => Ok(()),
        }
    }

    pub fn count_entries(&self) -> usize {
        Baseline::of(self.workspace).entries.iter().filter(|entry| self.holds(entry)).count()
    }

    /// Puts `findings` in the place of the entries within reach, and marks those that it records.
    pub fn write(&self, findings: &mut [Finding]) -> Outcome<()> {
        let (snapshot, old) = (&self.workspace.snapshot, Baseline::of(self.workspace));
        let mut entries: Vec<Entry> = old.entries.iter().filter(|entry| !self.holds(entry)).cloned().collect();
        for finding in findings {
            // The baseline is shared, and the user's own files are not.
            let is_ours = |entry: &Entry| !path::leaves_root(&entry.path) && !snapshot.is_in_home(&entry.path);
            let entry = Entry::of(finding).filter(is_ours);
            finding.is_baselined = entry.is_some();
            entries.extend(entry);
        }
        let (count, before) = (words::count(entries.len(), "finding"), snapshot.content(BASELINE));
        // Without configuration, a new `.roo` would make a workspace of the folder.
        if entries.is_empty() && before.is_none() && (self.target.is_found || !self.target.root.is_configured()) {
            return Ok(());
        }
        let text = Baseline::write(entries).replace('\n', before.map_or("\n", |old| line_ending(&old.text)));
        if !fits_limit(text.len()) {
            return Err(format!("{count} are too many for {}; switch the noisiest lint off", self.file()?).into());
        }
        if before.is_none_or(|old| old.bytes() != text.as_bytes()) {
            self.target.root.stage(BASELINE, text.as_bytes())?.commit()?;
        }
        output::say(&format!("Recorded {count} in {}.", self.file()?));
        Ok(())
    }
}
