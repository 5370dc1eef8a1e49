//! Reads and writes a workspace's baseline for a check.

use super::targets::Target;
use crate::cli::{CommandResult, context, output};
use crate::edits::change::fits_limit;
use crate::lint::baseline::{Baseline, Entry, Fault};
use crate::lint::{Finding, Selection};
use crate::model::settings::Level;
use crate::snapshot::layout::BASELINE;
use crate::text::{path, words};
use crate::workspace::{GitIgnore, Workspace};
use crate::{git, report};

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
        // The baseline is shared with the team, so it must not list one person's own files.
        let mut git = GitIgnore::new(&*self.workspace.probe);
        let ignored = git::ignored_files(&self.target.root).ok();
        let mut is_personal = |file: &str| match &ignored {
            _ if path::leaves_root(file) || snapshot.is_in_home(file) => true,
            Some(is_ignored) => is_ignored(file),
            None => git.ignores(file),
        };
        let mut left_out = 0;
        for finding in findings.iter_mut().filter(|finding| finding.level != Level::Error) {
            let mut own = Entry::all_of(self.workspace, finding);
            own.retain(|entry| !is_personal(&entry.path));
            finding.is_baselined = !own.is_empty();
            left_out += usize::from(own.is_empty());
            entries.append(&mut own);
        }
        if left_out > 0 {
            let count = words::count(left_out, "finding");
            output::note(&format!(
                "{count} cannot be recorded: too dangerous, past a limit, or in a file that git ignores"
            ));
        }
        let (count, before) = (words::count(entries.len(), "finding"), snapshot.content(BASELINE));
        // In a folder without configuration, creating `.roo` would turn it into a workspace.
        if entries.is_empty() && before.is_none() && (self.target.is_found || !self.target.root.is_configured()) {
            return Ok(());
        }
        let text = Baseline::write(self.workspace, entries)?;
        if !fits_limit(text.len()) {
            return Err(format!("{count} are too many for {}; switch the noisiest lint off", self.file()?).into());
        }
        if before.is_none_or(|old| old.bytes() != text.as_bytes()) {
            self.target.root.stage(BASELINE, text.as_bytes())?.commit()?;
        }
        output::status(&format!("Recorded {count} in {}.", self.file()?));
        Ok(())
    }
}
