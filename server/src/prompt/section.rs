//! One paragraph of the instructions, and its tokens.

use std::sync::{Arc, Mutex, OnceLock};

use crate::snapshot::{Content, lock};
use crate::text::Span;
use crate::tokens::{self, Saving, Search};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Roo's own headings and introduction.
    Framing,
    Language,
    GlobalInstructions,
    /// A mode's `customInstructions`.
    Instructions,
    /// The placeholder for a built-in mode's own instructions.
    BuiltInInstructions,
    ModeRule,
    RooIgnore,
    AgentRule,
    GeneralRule,
}

/// Where a section's text comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    pub path: String,
    /// For a field of a mode, its key in the modes file.
    pub key: Option<Span>,
    /// The span in the section's heading that names this origin.
    pub label: Span,
}

/// A heading or other fixed text (`lead`), an optional part of a file (`body`), and a separator (`tail`).
///
/// Every section ends with a line ending, and the next starts with a heading. No token spans such a boundary, so the
/// token count of the whole prompt is exactly the sum of the counts of its sections.
#[derive(Debug)]
pub struct Section {
    pub kind: Kind,
    pub origin: Option<Origin>,
    pub(super) lead: String,
    pub(super) body: Option<(Arc<Content>, Span)>,
    pub(super) tail: String,
    tokens: OnceLock<usize>,
}

/// Cached counts for the [stable part](tokens::stable_part) of a file, whose tokens no surrounding heading changes.
struct StablePart {
    span: Option<Span>,
    tokens: OnceLock<usize>,
    saving: Mutex<Saving>,
}

impl Section {
    pub(super) fn new(kind: Kind, lead: String) -> Self {
        Self { kind, origin: None, lead, body: None, tail: "\n\n".into(), tokens: OnceLock::new() }
    }

    /// A section whose heading is given in three parts. The second part is the label of its origin.
    pub(super) fn from_origin(kind: Kind, path: &str, key: Option<Span>, heading: [&str; 3]) -> Self {
        let label = Span::new(0, heading[1].len()).shifted(heading[0].len());
        Self { origin: Some(Origin { path: path.to_owned(), key, label }), ..Self::new(kind, heading.concat()) }
    }

    /// `body` is a slice of the text of `content`.
    pub(super) fn with_body(self, content: &Arc<Content>, body: &str) -> Self {
        Self { body: Some((content.clone(), Span::of(body, &content.text))), ..self }
    }

    /// The file that this section comes from, if any.
    pub fn path(&self) -> Option<&str> {
        self.origin.as_ref().map(|origin| origin.path.as_str())
    }

    /// Maps `offset` in this section to an offset in its file. `None` if it is in the heading.
    pub fn offset_in_file(&self, offset: usize) -> Option<usize> {
        let (_, body) = self.body.as_ref().filter(|(_, body)| !body.is_empty())?;
        Some(body.end.min(body.start + offset.checked_sub(self.lead.len())?))
    }

    pub fn parts(&self) -> [&str; 3] {
        [&self.lead, self.body.as_ref().map_or("", |(content, span)| span.text(&content.text)), &self.tail]
    }

    /// The length in bytes, which is an upper bound on the number of tokens.
    pub fn size(&self) -> usize {
        self.parts().iter().map(|part| part.len()).sum()
    }

    pub fn tokens(&self) -> usize {
        *self.tokens.get_or_init(|| {
            let Some(([before, middle, after], stable)) = self.split_body() else {
                return tokens::count(&self.parts().concat());
            };
            let ends = [[&self.lead, before], [after, &self.tail]].map(|parts| tokens::count(&parts.concat()));
            ends[0] + stable.tokens.get_or_init(|| tokens::count(middle)) + ends[1]
        })
    }

    /// A lower bound on [`Self::size`] minus [`Self::tokens`]. The search stops once the bound reaches `wanted`.
    pub fn saving(&self, wanted: usize, search: Search) -> usize {
        let of_parts = |parts: &[&str], wanted| Saving::default().reach(&parts.concat(), wanted, search);
        let Some(([before, middle, after], stable)) = self.split_body() else { return of_parts(&self.parts(), wanted) };
        let saved = lock(&stable.saving).reach(middle, wanted, search);
        let ends = [[&self.lead, before], [after, &self.tail]];
        ends.iter().fold(saved, |saved, end| saved + of_parts(end, wanted.saturating_sub(saved)))
    }

    /// Splits the body into the text before the file's stable part, that part, and the text after it.
    fn split_body(&self) -> Option<([&str; 3], Arc<StablePart>)> {
        let (content, body) = self.body.as_ref()?;
        let stable = content.memo(|text| StablePart {
            span: tokens::stable_part(text),
            tokens: OnceLock::new(),
            saving: Mutex::default(),
        });
        let span = stable.span.filter(|span| body.start <= span.start && span.end < body.end)?;
        let parts = [body.start..span.start, span.range(), span.end..body.end];
        Some((parts.map(|part| &content.text[part]), stable))
    }
}
