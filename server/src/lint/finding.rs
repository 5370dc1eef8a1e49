//! What a lint reports.

use std::fmt;
use std::sync::Arc;

use super::suppress::Suppressions;
use super::{Lint, Run};
use crate::edits::change::Change;
use crate::model::settings::Level;
use crate::prompt::Origin;
use crate::snapshot::Content;
use crate::syntax::SyntaxError;
use crate::text::{Edit, Span, Unit, secrets, words};
use crate::workspace::{Document, Workspace};

/// A place in a file, with the text that its span refers to.
#[derive(Clone, Debug)]
pub struct Location {
    pub path: String,
    pub span: Span,
    pub content: Arc<Content>,
    /// The file as a whole is meant. The span is then its first line.
    pub is_whole_file: bool,
}

impl Location {
    pub fn new(path: &str, content: &Arc<Content>, span: Span) -> Self {
        Self { path: path.to_owned(), span, content: content.clone(), is_whole_file: false }
    }

    /// A file as a whole, whether or not its text was read.
    pub fn file(workspace: &Workspace, path: &str) -> Self {
        let content = workspace.snapshot.content(path).cloned().unwrap_or_default();
        Self { is_whole_file: true, ..Self::new(path, &content, crate::text::line_around(&content.text, 0)) }
    }

    /// A file, or the first file of a folder. `None` for a folder without any.
    pub fn first_file(workspace: &Workspace, path: &str) -> Option<Self> {
        let snapshot = &workspace.snapshot;
        let is_closed = !snapshot.entry(path)?.is_folder();
        let first = if is_closed { path } else { snapshot.descendants(path).find(|(_, entry)| !entry.is_folder())?.0 };
        Some(Self::file(workspace, first))
    }

    /// Where a section of the prompt is written.
    pub fn of_origin(workspace: &Workspace, origin: &Origin) -> Self {
        Self::of_source(workspace, &origin.path, origin.key)
    }

    /// A file, or a key in it.
    pub fn of_source(workspace: &Workspace, path: &str, key: Option<Span>) -> Self {
        let file = Self::file(workspace, path);
        key.map_or(file.clone(), |span| Self { span, is_whole_file: false, ..file })
    }

    /// Line, column, last line and the column after the end. All count from 1, columns in characters.
    pub fn extent(&self) -> [usize; 4] {
        let [start, end] = [self.span.start, self.span.end].map(|at| self.content.position(at, Unit::Char));
        [start.line + 1, start.column + 1, end.line + 1, end.column + 1]
    }

    pub fn line(&self) -> usize {
        self.content.line_number(self.span.start)
    }
}

impl Document {
    pub fn at(&self, span: Span) -> Location {
        Location::new(&self.path, &self.content, span)
    }
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    /// Whether the author's intent is certain.
    pub is_safe: bool,
    /// Applied together or not at all.
    pub changes: Arc<[Change]>,
}

impl Fix {
    /// A fix that guesses the intent.
    pub fn risky(title: impl Into<String>, changes: impl Into<Arc<[Change]>>) -> Self {
        Self { title: title.into(), is_safe: false, changes: changes.into() }
    }

    /// Converts a file from the encoding that its byte order mark names, if it has one.
    pub fn transcoding(document: &Document) -> Option<Self> {
        let text = document.content.transcoded()?;
        Some(Self::risky("Convert it to UTF-8", [Change::Rewrite { path: document.path.clone(), text }]))
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub lint: &'static Lint,
    pub level: Level,
    pub location: Location,
    /// What is wrong and what was probably meant: in lower case, without a final stop.
    pub message: String,
    /// What it costs, if the message does not say.
    pub stake: Option<String>,
    pub related: Vec<(Location, String)>,
    pub fix: Option<Fix>,
    /// Whether the baseline records it. Such a finding is old, and counts only where all are asked for.
    pub is_baselined: bool,
    has_chosen_level: bool,
}

impl Finding {
    pub fn stake(&mut self, stake: impl Into<String>) -> &mut Self {
        self.stake = Some(stake.into());
        self
    }

    /// Marks a finding that is true and does no harm. A level that the settings name holds all the same.
    pub fn info(&mut self) -> &mut Self {
        if !self.has_chosen_level {
            self.level = Level::Info;
        }
        self
    }

    /// [`Self::info`], if the finding `is_harmless`.
    pub fn info_if(&mut self, is_harmless: bool) -> &mut Self {
        if is_harmless { self.info() } else { self }
    }

    pub fn related(&mut self, location: Location, label: impl Into<String>) -> &mut Self {
        self.related.push((location, label.into()));
        self
    }

    pub fn fix(&mut self, fix: Fix) -> &mut Self {
        self.fix = Some(fix);
        self
    }

    /// A fix by edits to the finding's own file. No edits, no fix.
    pub fn edit(&mut self, is_safe: bool, title: impl Into<String>, edits: impl Into<Vec<Edit>>) -> &mut Self {
        let edits = edits.into();
        if edits.is_empty() {
            return self;
        }
        let changes = [Change::Edit { path: self.location.path.clone(), edits }].into();
        self.fix(Fix { title: title.into(), is_safe, changes })
    }

    /// [`Self::edit`] where the intent is certain.
    pub fn safe_edit(&mut self, title: impl Into<String>, edits: impl Into<Vec<Edit>>) -> &mut Self {
        self.edit(true, title, edits)
    }

    /// [`Self::edit`] where the intent is a guess.
    pub fn risky_edit(&mut self, title: impl Into<String>, edits: impl Into<Vec<Edit>>) -> &mut Self {
        self.edit(false, title, edits)
    }

    /// The parser's guess at how to mend a syntax error, if it has one.
    pub fn repair(&mut self, error: &SyntaxError) -> &mut Self {
        let Some(repair) = &error.repair else { return self };
        self.risky_edit(&repair.title, repair.edits.clone())
    }

    /// The message with its stake, for formats that have one line for both.
    pub fn full_message(&self) -> String {
        self.stake.as_ref().map_or_else(|| self.message.clone(), |stake| format!("{} ({stake})", self.message))
    }

    /// Whether [`super::check_document`] would find this again.
    pub fn is_local(&self) -> bool {
        matches!(self.lint.run, Run::Each(..))
    }
}

impl fmt::Debug for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}

/// A hostile file can be wrong in millions of places. Past this many, a lint's findings are only counted.
const MOST_OF_ONE_LINT: usize = 25_000;

/// Collects the findings of one lint after another.
#[derive(Default)]
pub struct Findings {
    /// The lint, its level, and whether the settings name that.
    current: Option<(&'static Lint, Level, bool)>,
    found: Vec<Finding>,
    /// How many findings the current lint has added.
    added: usize,
    /// The latest of those that are only counted.
    surplus: Option<Finding>,
}

impl Findings {
    pub fn add(&mut self, location: Location, message: impl Into<String>) -> &mut Finding {
        let (lint, level, has_chosen_level) = self.current.expect("a lint runs only after `begin`");
        let (message, (stake, related, fix)) = (message.into(), Default::default());
        let finding =
            Finding { lint, level, location, message, stake, related, fix, is_baselined: false, has_chosen_level };
        self.added += 1;
        if self.added > MOST_OF_ONE_LINT { self.surplus.insert(finding) } else { self.found.push_mut(finding) }
    }

    /// Whether even counting further findings of the current lint is a waste of time. A lint that can have millions
    /// stops then.
    pub fn is_swamped(&self) -> bool {
        self.added >= 2 * MOST_OF_ONE_LINT
    }

    /// Makes `lint` the author of what is added next, and tells whether it is switched on.
    pub(super) fn begin(&mut self, lint: &'static Lint, level: Level, workspace: &Workspace) -> bool {
        self.count_surplus();
        self.current = Some((lint, level, workspace.settings().lints.contains_key(lint.id)));
        level != Level::Off
    }

    fn count_surplus(&mut self) {
        let surplus = std::mem::take(&mut self.added).saturating_sub(MOST_OF_ONE_LINT);
        let message = || format!("at least {} more findings of this kind are not listed", words::thousands(surplus));
        self.found.extend(self.surplus.take().map(|last| Finding {
            message: message(),
            related: Vec::new(),
            fix: None,
            ..last
        }));
    }

    /// Takes over what other lints have found.
    pub(super) fn append(&mut self, mut other: Self) {
        other.count_surplus();
        self.found.append(&mut other.found);
    }

    pub(super) fn into_vec(self) -> Vec<Finding> {
        self.found
    }

    /// Drops what is silenced or said twice and the fixes that cannot be applied, masks secrets, and sorts.
    pub(super) fn finish(mut self, workspace: &Workspace) -> Vec<Finding> {
        self.count_surplus();
        if self.found.is_empty() {
            return self.found;
        }
        let suppressions = Suppressions::new(workspace);
        self.found.retain(|finding| !suppressions.silences(finding));
        for finding in &mut self.found {
            finding.fix.take_if(|fix| !fix.changes.iter().all(|change| change.check(workspace).is_ok()));
            let quoting = [&mut finding.message].into_iter().chain(finding.fix.as_mut().map(|fix| &mut fix.title));
            quoting.for_each(|text| hide_secrets(text, &finding.location.content));
            for text in [&mut finding.message].into_iter().chain(&mut finding.stake) {
                *text = workspace.target().reword(text).into_owned();
            }
        }
        fn key(finding: &Finding) -> impl Ord {
            let at = &finding.location;
            (&at.path, at.content.first_line(), at.span, finding.lint.id, &finding.message)
        }
        self.found.sort_by(|a, b| key(a).cmp(&key(b)));
        self.found.dedup_by(|a, b| key(a) == key(b));
        self.found
    }
}

/// The credentials in one file.
pub struct Secrets(pub Vec<secrets::Secret>);

impl Content {
    pub fn secrets(&self) -> Arc<Secrets> {
        self.memo(|text| Secrets(secrets::find(text)))
    }
}

/// Masks each credential of `source` in a text that may quote it, whole or cut short.
fn hide_secrets(text: &mut String, source: &Content) {
    const TELLING: usize = 6;
    for secret in source.secrets().0.iter().take(100) {
        let value = secret.span.text(&source.text);
        let Some(start) = value.get(..TELLING) else { continue };
        while let Some(at) = text.find(start).filter(|_| !start.contains('*')) {
            let same: usize =
                text[at..].chars().zip(value.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
            text.replace_range(at..at + same, "***");
        }
    }
}
