//! One paragraph of the instructions, and its tokens.

use std::sync::{Arc, OnceLock};

use crate::snapshot::Content;
use crate::text::Span;
use crate::tokens;

/// Some fixed words, perhaps a stretch of a file, and what separates them from the next section.
///
/// Every section ends with a line end, and the next starts with a heading. No token spans such a seam, so the tokens
/// of the whole are exactly the sum of those of its sections.
#[derive(Debug)]
pub struct Section {
    /// The file that this section comes from, if any.
    pub source: Option<String>,
    pub(super) lead: String,
    pub(super) body: Option<(Arc<Content>, Span)>,
    pub(super) tail: String,
    tokens: OnceLock<usize>,
}

/// The tokens of a file between its first and its last seam, which no heading around it can change.
struct Inside {
    span: Span,
    tokens: usize,
}

impl Section {
    pub(super) fn new(lead: String) -> Self {
        Self { source: None, lead, body: None, tail: "\n\n".into(), tokens: OnceLock::new() }
    }

    /// `body` is a slice of the text of `content`.
    pub(super) fn of_file(path: &str, lead: String, content: &Arc<Content>, body: &str) -> Self {
        let body = Some((content.clone(), Span::of(body, &content.text)));
        Self { source: Some(path.to_owned()), body, ..Self::new(lead) }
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
            if let Some((content, body)) = &self.body
                && let Some(inside) = &*content.memo(Inside::count)
                && body.start <= inside.span.start
                && inside.span.end < body.end
            {
                let before = [&self.lead, &content.text[body.start..inside.span.start]].concat();
                let after = [&content.text[inside.span.end..body.end], &self.tail].concat();
                return tokens::count(&before) + inside.tokens + tokens::count(&after);
            }
            tokens::count(&self.parts().concat())
        })
    }
}

impl Inside {
    fn count(text: &str) -> Option<Self> {
        let is_seam =
            |at: &usize| text.as_bytes().get(*at).is_some_and(|byte| byte.is_ascii_graphic() && *byte != b'/');
        let mut seams = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).filter(is_seam);
        let span = Span::new(seams.next()?, seams.next_back()?);
        Some(Self { span, tokens: tokens::count(span.text(text)) })
    }
}
