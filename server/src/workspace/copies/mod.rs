//! Finds text in briefings that was copied from a file of the workspace.
//!
//! Texts are compared line by line, ignoring indentation and blank lines. Each source is reduced once to a fingerprint
//! of its pairs of significant lines. Only a source that shares a pair with some briefing is compared in full.

mod lines;
mod search;
mod select;

use rustc_hash::FxHashMap;

pub use lines::fingerprint;

use super::{Document, Workspace};
use crate::snapshot::Role;
use crate::text::Span;

/// Lines of a briefing that also appear in a source file.
#[derive(Clone, Debug)]
pub struct Copied {
    /// From the first character of the first line to the end of the last.
    pub span: Span,
    /// The number of lines, not counting blank ones.
    pub length: usize,
    pub source: String,
    /// The first and the last line in the source, counted from 1.
    pub lines: (usize, usize),
    /// Whether this is the only place that the lines can have come from.
    pub is_unique: bool,
    /// The index of the code block that holds the lines, and whether they are all of it.
    pub block: Option<(usize, bool)>,
}

/// The copies in each briefing, by its path.
pub type Copies = FxHashMap<String, Vec<Copied>>;

impl Workspace {
    /// The copies in one briefing, in order. The first call searches the sources for all briefings at once.
    pub fn copies_in(&self, briefing: &Document) -> &[Copied] {
        let find = || {
            let briefings: Vec<&Document> = self.documents().iter().filter(|d| d.role == Role::Briefing).collect();
            let max_lines = self.settings().max_embedded_lines;
            let select = |(document, found): (&&Document, _)| {
                (document.path.clone(), select::copies(document, found, max_lines))
            };
            briefings.iter().zip(search::runs(self, &briefings)).map(select).collect()
        };
        self.copies.get_or_init(find).get(&briefing.path).map(Vec::as_slice).unwrap_or_default()
    }
}
