//! What a lint reports.

use std::cell::LazyCell;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::suppress::Suppressions;
use super::{Lint, Run};
use crate::edits::change::Change;
use crate::model::mcp::McpFile;
use crate::model::modes::ModesFile;
use crate::model::settings::Level;
use crate::prompt::Origin;
use crate::snapshot::{Content, Role, layout, limits};
use crate::syntax::SyntaxError;
use crate::target::servers;
use crate::text::{Edit, Span, Unit, path, secrets, words};
use crate::workspace::{Document, GitIgnore, Workspace};

/// A span in a file, together with the text that it refers to.
#[derive(Clone, Debug)]
pub struct Location {
    pub path: String,
    pub span: Span,
    pub content: Arc<Content>,
    /// Whether the finding is about the file as a whole. The span is then its first line.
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

    /// The file at `path`, or the first file in the folder at `path`. `None` for a folder without files.
    pub fn first_file(workspace: &Workspace, path: &str) -> Option<Self> {
        let snapshot = &workspace.snapshot;
        let is_file = !snapshot.entry(path)?.is_folder();
        let first = if is_file { path } else { snapshot.descendants(path).find(|(_, entry)| !entry.is_folder())?.0 };
        Some(Self::file(workspace, first))
    }

    /// The source of a section of the prompt.
    pub fn of_origin(workspace: &Workspace, origin: &Origin) -> Self {
        Self::of_source(workspace, &origin.path, origin.key)
    }

    /// A file, or a key in it.
    pub fn of_source(workspace: &Workspace, path: &str, key: Option<Span>) -> Self {
        let file = Self::file(workspace, path);
        key.map_or(file.clone(), |span| Self { span, is_whole_file: false, ..file })
    }

    /// The start line, start column, end line and exclusive end column. All count from 1, and columns count characters.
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
    /// Whether the fix certainly does what the author intended. Only safe fixes are applied by default.
    pub is_safe: bool,
    /// The changes, which are applied together or not at all.
    pub changes: Arc<[Change]>,
}

impl Fix {
    /// An unsafe fix, which has to guess what the author intended.
    pub fn new_unsafe(title: impl Into<String>, changes: impl Into<Arc<[Change]>>) -> Self {
        Self { title: title.into(), is_safe: false, changes: changes.into() }
    }

    /// Converts a file from the encoding that its byte order mark names, if it has one.
    pub fn transcoding(document: &Document) -> Option<Self> {
        let text = document.content.transcoded()?;
        Some(Self::new_unsafe("Convert it to UTF-8", [Change::Rewrite { path: document.path.clone(), text }]))
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub lint: &'static Lint,
    pub level: Level,
    pub location: Location,
    /// What is wrong and what was probably meant, in lower case and without a final period.
    pub message: String,
    /// The consequence of the problem, if the message does not state it.
    pub consequence: Option<String>,
    pub related: Vec<(Location, String)>,
    pub fix: Option<Fix>,
    /// The findings of the same lint that are reported as a part of this one.
    pub merged: Vec<Finding>,
    /// Whether the baseline covers this finding, which hides it unless the user asks for all findings.
    pub is_baselined: bool,
    /// What the baseline must know besides the place, to tell this finding from one with another cause.
    pub cause: Cause,
    is_level_configured: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Cause {
    /// The marked text says it all.
    #[default]
    Marked,
    /// Something that the marked text does not show, such as another file. It must not depend on any wording.
    Named(String),
    /// An amount that is too large. A baseline covers it only until it has grown.
    Size(usize),
    /// roo-ls has reached a limit, so the finding stands for others that are unknown. No baseline covers it.
    Limit,
}

impl Finding {
    pub fn consequence(&mut self, consequence: impl Into<String>) -> &mut Self {
        self.consequence = Some(consequence.into());
        self
    }

    /// Lowers a harmless finding to `info`, unless the settings give the lint a level.
    pub fn info(&mut self) -> &mut Self {
        if !self.is_level_configured {
            self.level = Level::Info;
        }
        self
    }

    /// Calls [`Self::info`] if `is_harmless`.
    pub fn info_if(&mut self, is_harmless: bool) -> &mut Self {
        if is_harmless { self.info() } else { self }
    }

    pub fn cause(&mut self, cause: Cause) -> &mut Self {
        self.cause = cause;
        self
    }

    /// The first line of the text that it marks, without the quotes and escapes in which JSON and YAML differ.
    pub fn marked_text(&self) -> String {
        let text = if self.location.is_whole_file { "" } else { self.location.span.text(&self.location.content.text) };
        text.lines().next().unwrap_or_default().replace(['"', '\'', '\\'], "")
    }

    /// Whether [`Self::info`] has lowered it.
    pub fn is_harmless(&self) -> bool {
        self.level < self.lint.level && !self.is_level_configured
    }

    /// The slug of the mode, or the name of the MCP server, whose definition holds the finding.
    pub fn owner(&self, workspace: &Workspace) -> Option<String> {
        let Location { path, content, span, .. } = &self.location;
        match workspace.snapshot.role(path)? {
            Role::Modes => {
                let file = ModesFile::read(path, content);
                let mode = file.items().get(file.items().partition_point(|mode| mode.span.end < span.start))?;
                mode.text("slug").filter(|_| mode.span.touches(span.start)).map(str::to_owned)
            }
            Role::Mcp => {
                let file = McpFile::of(content);
                let servers = file.parsed.root.as_ref()?.get(servers::LIST_KEY)?.entries();
                let server = servers.get(servers.partition_point(|server| server.span().end < span.start))?;
                server.span().touches(span.start).then(|| server.name.to_string())
            }
            _ => None,
        }
    }

    pub fn related(&mut self, location: Location, label: impl Into<String>) -> &mut Self {
        self.related.push((location, label.into()));
        self
    }

    pub fn fix(&mut self, fix: Fix) -> &mut Self {
        self.fix = Some(fix);
        self
    }

    /// Attaches a fix that edits the finding's own file. Does nothing if `edits` is empty.
    pub fn edit(&mut self, is_safe: bool, title: impl Into<String>, edits: impl Into<Vec<Edit>>) -> &mut Self {
        let edits = edits.into();
        if edits.is_empty() {
            return self;
        }
        let changes = [Change::Edit { path: self.location.path.clone(), edits }].into();
        self.fix(Fix { title: title.into(), is_safe, changes })
    }

    /// [`Self::edit`] for a safe fix.
    pub fn safe_edit(&mut self, title: impl Into<String>, edits: impl Into<Vec<Edit>>) -> &mut Self {
        self.edit(true, title, edits)
    }

    /// [`Self::edit`] for an unsafe fix.
    pub fn unsafe_edit(&mut self, title: impl Into<String>, edits: impl Into<Vec<Edit>>) -> &mut Self {
        self.edit(false, title, edits)
    }

    /// Attaches the parser's suggested repair of a syntax error as an unsafe fix, if there is one.
    pub fn repair(&mut self, error: &SyntaxError) -> &mut Self {
        let Some(repair) = &error.repair else { return self };
        self.unsafe_edit(&repair.title, repair.edits.clone())
    }

    /// The message followed by its consequence, for formats that have only one line for both.
    pub fn full_message(&self) -> String {
        self.consequence
            .as_ref()
            .map_or_else(|| self.message.clone(), |consequence| format!("{} ({consequence})", self.message))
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

/// Collects the findings of one lint after another.
#[derive(Default)]
pub struct Findings {
    /// The running lint, its level, and whether that level comes from the settings.
    current: Option<(&'static Lint, Level, bool)>,
    found: Vec<Finding>,
    /// How many findings the current lint has added.
    added: usize,
    /// The most recent finding that was over the limit.
    overflow: Option<Finding>,
}

impl Findings {
    pub fn add(&mut self, location: Location, message: impl Into<String>) -> &mut Finding {
        let (lint, level, is_level_configured) = self.current.expect("a lint runs only after `begin`");
        let finding = Finding {
            lint,
            level,
            location,
            message: message.into(),
            consequence: None,
            related: Vec::new(),
            fix: None,
            merged: Vec::new(),
            is_baselined: false,
            cause: Cause::default(),
            is_level_configured,
        };
        self.added += 1;
        if self.added > limits::LISTED_FINDINGS { self.overflow.insert(finding) } else { self.found.push_mut(finding) }
    }

    /// Whether the current lint has so many findings that it should stop instead of counting more.
    pub fn is_over_limit(&self) -> bool {
        self.added >= limits::COUNTED_FINDINGS
    }

    /// Attributes the findings added from now on to `lint`. Returns whether the lint is enabled.
    pub(super) fn begin(&mut self, lint: &'static Lint, level: Level, workspace: &Workspace) -> bool {
        self.summarize_overflow();
        self.current = Some((lint, level, workspace.settings().lints.contains_key(lint.id)));
        level != Level::Off
    }

    fn summarize_overflow(&mut self) {
        let overflow = std::mem::take(&mut self.added).saturating_sub(limits::LISTED_FINDINGS);
        if let Some(last) = self.overflow.take() {
            let message = format!("at least {} more findings of this kind are not listed", words::thousands(overflow));
            self.found.push(Finding { message, related: Vec::new(), fix: None, cause: Cause::Limit, ..last });
        }
    }

    /// Adds the findings that another thread has collected.
    pub(super) fn append(&mut self, mut other: Self) {
        other.summarize_overflow();
        self.found.append(&mut other.found);
    }

    pub(super) fn into_vec(self) -> Vec<Finding> {
        self.found
    }

    /// Drops suppressed and duplicate findings and fixes that cannot be applied, masks secrets, and sorts.
    pub(super) fn finish(mut self, workspace: &Workspace) -> Vec<Finding> {
        self.summarize_overflow();
        if self.found.is_empty() {
            return self.found;
        }
        let suppressions = Suppressions::new(workspace);
        self.found.retain(|finding| !suppressions.silences(finding));
        let mut git = LazyCell::new(|| GitIgnore::with_personal_files(&*workspace.probe));
        let mut is_harmful = |change: &Change| {
            change.check(workspace).is_err()
                || matches!(change, Change::Move { from, to } if git.would_expose(from, to))
        };
        // Many findings may share one large fix.
        let mut verdicts = FxHashMap::default();
        for finding in &mut self.found {
            finding.fix.take_if(|fix| {
                *verdicts.entry(fix.changes.as_ptr()).or_insert_with(|| fix.changes.iter().any(&mut is_harmful))
            });
            hide_secrets(&mut finding.message, &finding.location.content);
            if let Some(fix) = &mut finding.fix {
                hide_secrets(&mut fix.title, &finding.location.content);
            }
            for text in [&mut finding.message].into_iter().chain(&mut finding.consequence) {
                *text = workspace.target().reword(text).into_owned();
            }
        }
        fn key(finding: &Finding) -> impl Ord {
            let location = &finding.location;
            (&location.path, location.content.first_line(), location.span, finding.lint.id, &finding.message)
        }
        self.found.sort_by(|a, b| key(a).cmp(&key(b)));
        self.found.dedup_by(|a, b| key(a) == key(b));
        // A report that is limited to `.roomodes` must have all of its findings.
        if workspace.snapshot.entry(layout::MODES).is_some() && !workspace.named.contains(layout::ROOMODES) {
            self.merge_synced_copies(workspace);
        }
        self.found
    }

    /// Reports a fault that is in both `.roo/modes` and `.roomodes` once, in the first, which is the source.
    fn merge_synced_copies(&mut self, workspace: &Workspace) {
        let identity = |finding: &Finding| {
            // The rest of a message can count the mentions in the whole file.
            let statement = finding.message.split(['(', ';']).next().unwrap_or_default().trim_end().to_owned();
            (finding.lint.id, finding.owner(workspace), finding.marked_text(), statement)
        };
        let copies: Vec<_> = self.found.extract_if(.., |finding| finding.location.path == layout::ROOMODES).collect();
        let position = self.found.partition_point(|finding| &*finding.location.path < layout::ROOMODES);
        let mut sources = FxHashMap::<_, Vec<&mut Finding>>::default();
        for finding in self.found.iter_mut().rev().filter(|it| path::is_within(&it.location.path, layout::MODES)) {
            sources.entry(identity(finding)).or_default().push(finding);
        }
        let mut unmatched = Vec::new();
        for copy in copies {
            match sources.get_mut(&identity(&copy)).and_then(Vec::pop) {
                Some(source) => {
                    source.related(copy.location, "also in the copy that Roo reads").consequence = copy.consequence
                }
                None => unmatched.push(copy),
            }
        }
        self.found.splice(position..position, unmatched);
    }
}

/// The credentials in one file.
pub struct Secrets(pub Vec<secrets::Secret>);

impl Content {
    pub fn secrets(&self) -> Arc<Secrets> {
        self.memo(|text| Secrets(secrets::find(text)))
    }
}

/// Masks each credential of `source` that `text` quotes, even if the quote is truncated.
fn hide_secrets(text: &mut String, source: &Content) {
    const PREFIX_LEN: usize = 6;
    for secret in source.secrets().0.iter().take(100) {
        let value = secret.span.text(&source.text);
        let Some(start) = value.get(..PREFIX_LEN) else { continue };
        while let Some(at) = text.find(start).filter(|_| !start.contains('*')) {
            let same: usize =
                text[at..].chars().zip(value.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
            text.replace_range(at..at + same, "***");
        }
    }
}
