//! The YAML between two `---` lines at the top of a skill or a command, as `gray-matter` finds it.

use crate::syntax::{self, Node, Parsed};
use crate::text::{BOM, Edit, Span, line_around};

pub struct FrontMatter {
    /// The YAML. The spans of `parsed` count from its start.
    pub span: Span,
    pub parsed: Parsed,
}

impl FrontMatter {
    /// Where the front matter is. Without a closing line it runs to the end of the text.
    pub fn find(text: &str) -> Option<Span> {
        let after = text.strip_prefix(BOM).unwrap_or(text).strip_prefix("---").filter(|rest| !rest.starts_with('-'))?;
        let start = line_around(text, text.len() - after.len()).end;
        Some(Span::new(start, text[start..].find("\n---").map_or(text.len(), |at| start + at + 1)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::find(text).map(|span| Self { span, parsed: syntax::yaml::parse(span.text(text)) })
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.parsed.root.as_ref()?.get(key)
    }

    /// A span of the tree, as one of the file.
    pub fn locate(&self, span: Span) -> Span {
        span.shifted(self.span.start)
    }

    /// Edits of the YAML, as edits of the file.
    pub fn relocate(&self, edits: &[Edit]) -> Vec<Edit> {
        edits.iter().map(|edit| Edit::replace(self.locate(edit.span), &edit.text)).collect()
    }
}
