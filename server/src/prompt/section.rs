//! One paragraph of the instructions, and its tokens.

use std::sync::{Arc, Mutex, OnceLock};

use crate::snapshot::{Content, lock};
use crate::text::Span;
use crate::tokens::{self, Saving, Search};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Roo's own words around the rest.
    Framing,
    Language,
    GlobalInstructions,
    /// A mode's `customInstructions`.
    Instructions,
    /// The line that stands for a built-in mode's own instructions.
    BuiltInInstructions,
    ModeRule,
    RooIgnore,
    AgentRule,
    GeneralRule,
}

/// Where a section's text is written.
#[derive(Clone, Debug)]
pub struct Origin {
    pub path: String,
    /// For a field of a mode, its key in the modes file.
    pub key: Option<Span>,
    /// The words of the section's heading that stand for this origin.
    pub label: Span,
}

/// Some fixed words, perhaps a stretch of a file, and what separates them from the next section.
///
/// Every section ends with a line end, and the next starts with a heading. No token spans such a seam, so the tokens
/// of the whole are exactly the sum of those of its sections.
#[derive(Debug)]
pub struct Section {
    pub kind: Kind,
    pub origin: Option<Origin>,
    pub(super) lead: String,
    pub(super) body: Option<(Arc<Content>, Span)>,
    pub(super) tail: String,
    tokens: OnceLock<usize>,
}

/// What is known of a file [between its seams](tokens::between_seams), where no heading around it changes a token.
struct Inside {
    span: Option<Span>,
    tokens: OnceLock<usize>,
    saving: Mutex<Saving>,
}

impl Section {
    pub(super) fn new(kind: Kind, lead: String) -> Self {
        Self { kind, origin: None, lead, body: None, tail: "\n\n".into(), tokens: OnceLock::new() }
    }

    /// A section under a heading in three parts, of which the second is the label of its origin.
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

    /// The offset in its file of the text at `offset` of this section, unless that is in the heading.
    pub fn offset_in_file(&self, offset: usize) -> Option<usize> {
        let (_, body) = self.body.as_ref().filter(|(_, body)| !body.is_empty())?;
        Some(body.end.min(body.start + offset.checked_sub(self.lead.len())?))
    }

    pub fn parts(&self) -> [&str; 3] {
        [&self.lead, self.body.as_ref().map_or("", |(content, span)| span.text(&content.text)), &self.tail]
    }

    /// The length in bytes, which no count of tokens can exceed.
    pub fn size(&self) -> usize {
        self.parts().iter().map(|part| part.len()).sum()
    }

    pub fn tokens(&self) -> usize {
        *self.tokens.get_or_init(|| {
            let Some(([before, middle, after], inside)) = self.cut() else {
                return tokens::count(&self.parts().concat());
            };
            let ends = [[&self.lead, before], [after, &self.tail]].map(|parts| tokens::count(&parts.concat()));
            ends[0] + inside.tokens.get_or_init(|| tokens::count(middle)) + ends[1]
        })
    }

    /// How far [`Self::tokens`] is sure to be below [`Self::size`]. The search stops once it has found `wanted`.
    pub fn saving(&self, wanted: usize, search: Search) -> usize {
        let of_parts = |parts: &[&str], wanted| Saving::default().reach(&parts.concat(), wanted, search);
        let Some(([before, middle, after], inside)) = self.cut() else { return of_parts(&self.parts(), wanted) };
        let saved = lock(&inside.saving).reach(middle, wanted, search);
        let ends = [[&self.lead, before], [after, &self.tail]];
        ends.iter().fold(saved, |saved, end| saved + of_parts(end, wanted.saturating_sub(saved)))
    }

    /// The body, cut at the first and the last seam of its file.
    fn cut(&self) -> Option<([&str; 3], Arc<Inside>)> {
        let (content, body) = self.body.as_ref()?;
        let inside = content.memo(|text| Inside {
            span: tokens::between_seams(text),
            tokens: OnceLock::new(),
            saving: Mutex::default(),
        });
        let span = inside.span.filter(|span| body.start <= span.start && span.end < body.end)?;
        let parts = [body.start..span.start, span.range(), span.end..body.end];
        Some((parts.map(|part| &content.text[part]), inside))
    }
}
