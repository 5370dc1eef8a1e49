//! One paragraph of the instructions, and its tokens.

use std::sync::{Arc, OnceLock};

use crate::snapshot::Content;
use crate::text::Span;
use crate::tokens;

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

/// The tokens of a file between its first and its last seam, which no heading around it can change. Either their
/// count, or a number that it does not exceed.
struct Inside<const IS_EXACT: bool> {
    span: Span,
    tokens: usize,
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
        *self.tokens.get_or_init(|| self.measure::<true>())
    }

    /// A number that [`Self::tokens`] does not exceed, and that is quicker to find.
    pub fn most_tokens(&self) -> usize {
        self.measure::<false>()
    }

    fn measure<const IS_EXACT: bool>(&self) -> usize {
        if let Some((content, body)) = &self.body
            && let Some(inside) = &*content.memo(Inside::<IS_EXACT>::count)
            && body.start <= inside.span.start
            && inside.span.end < body.end
        {
            let before = [&self.lead, &content.text[body.start..inside.span.start]].concat();
            let after = [&content.text[inside.span.end..body.end], &self.tail].concat();
            return measure::<IS_EXACT>(&before) + inside.tokens + measure::<IS_EXACT>(&after);
        }
        measure::<IS_EXACT>(&self.parts().concat())
    }
}

fn measure<const IS_EXACT: bool>(text: &str) -> usize {
    if IS_EXACT { tokens::count(text) } else { tokens::at_most(text) }
}

impl<const IS_EXACT: bool> Inside<IS_EXACT> {
    fn count(text: &str) -> Option<Self> {
        let is_seam =
            |at: &usize| text.as_bytes().get(*at).is_some_and(|byte| byte.is_ascii_graphic() && *byte != b'/');
        let mut seams = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).filter(is_seam);
        let span = Span::new(seams.next()?, seams.next_back()?);
        Some(Self { span, tokens: measure::<IS_EXACT>(span.text(text)) })
    }
}
