//! Reads and writes a workspace's baseline for a check.

use super::targets::Target;
use crate::cli::{CommandResult, context, output};
use crate::edits::change::fits_limit;
use crate::lint::baseline::{Baseline, Entry, Fault};
use crate::lint::{Finding, Selection};
use crate::report;
use crate::snapshot::layout::BASELINE;
use crate::text::{line_ending, path, words};
use crate::workspace::Workspace;

/// The part of a workspace's baseline that one check covers, given its paths and its selection of lints.
pub struct BaselineScope<'a> {
    pub target: &'a Target,
    pub workspace: &'a Workspace,
    pub selection: &'a Selection,
    /// Whether the check covers the whole baseline.
    pub is_everything: bool,
}

impl BaselineScope<'_> {
    fn contains(&self, entry: &Entry) -> bool {
        self.is_everything || (self.selection.includes(&entry.code) && self.target.covers(self.workspace, &entry.path))
    }

    fn file(&self) -> CommandResult<String> {
        Ok(report::shown(BASELINE, self.target.root.text(), context::current()?.text()))
    }

    /// Fails if the baseline cannot be used. A malformed one is accepted if it is about to be replaced completely.
    pub fn require_usable(&self, is_replaced: bool) -> CommandResult<()> {
        context::require_readable(self.workspace, BASELINE)?;
        match &Baseline::of(self.workspace).fault {
            Some(Fault::Malformed(_)) if is_replaced && self.is_everything => Ok(()),
            Some(fault) => Err(format!("{} {}", self.file()?, fault.describe()).into()),
            None => Ok(()),
        }
    }

    pub fn count_entries(&self) -> usize {
        Baseline::of(self.workspace).entries.iter().filter(|entry| self.contains(entry)).count()
    }

    /// Replaces the covered entries with `findings`, and marks the findings that it records.
    pub fn write(&self, findings: &mut [Finding]) -> CommandResult<()> {
        let (snapshot, old) = (&self.workspace.snapshot, Baseline::of(self.workspace));
        let mut entries: Vec<Entry> = old.entries.iter().filter(|entry| !self.contains(entry)).cloned().collect();
        for finding in findings {
            // The baseline is shared with the team, so it must not list the user's global files.
            let is_ours = |entry: &Entry| !path::leaves_root(&entry.path) && !snapshot.is_in_home(&entry.path);
            let entry = Entry::of(finding).filter(is_ours);
            finding.is_baselined = entry.is_some();
            entries.extend(entry);
        }
        let (count, before) = (words::count(entries.len(), "finding"), snapshot.content(BASELINE));
        // In a folder without configuration, creating `.roo` would turn it into a workspace.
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
