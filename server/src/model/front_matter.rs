//! The YAML between two `---` lines at the top of a skill or a command, as `gray-matter` finds it.

#[cfg(test)]
#[path = "../../tests/differential/front_matter.rs"]
mod differential;

use std::fmt;

use crate::syntax::{self, Node, Parsed, SyntaxError};
use crate::text::{BOM, Span, js_trim, line_around};

/// Why front matter cannot be read.
#[derive(Debug)]
pub enum Fault {
    Unclosed,
    /// A syntax error, with spans that refer to the whole file.
    Syntax(SyntaxError),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unclosed => f.write_str("the front matter has no closing `---`"),
            Self::Syntax(error) => write!(f, "the front matter is not YAML: {}", error.message),
        }
    }
}

/// A mode that front matter names.
#[derive(Debug)]
pub struct ModeName {
    pub slug: String,
    pub span: Span,
}

pub struct FrontMatter {
    /// The span of the YAML in the file. The spans in `parsed` are relative to its start.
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

    /// Where the front matter is, if it opens with `---js`. Roo then runs it as JavaScript.
    pub fn find_script(text: &str) -> Option<Span> {
        let language = js_trim(text.lines().next()?.trim_start_matches(BOM).strip_prefix("---")?);
        Self::find(text).filter(|_| ["js", "javascript"].iter().any(|name| language.eq_ignore_ascii_case(name)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::find(text).map(|span| Self { span, parsed: syntax::yaml::parse_front_matter(span.text(text)) })
    }

    /// The value of a key, which may be merged in with `<<`.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let root = self.parsed.root.as_ref()?;
        let merges = root.entries().iter().filter(|entry| &*entry.name == syntax::yaml::MERGE);
        let merged =
            merges.map(|entry| &entry.value).flat_map(|node| node.as_list().unwrap_or(std::slice::from_ref(node)));
        [root].into_iter().chain(merged).find_map(|map| map.get(key))
    }

    /// Whether the closing `---` is present. If not, the rest of `text` is parsed as YAML and there is no body.
    pub fn is_closed(&self, text: &str) -> bool {
        self.span.end < text.len()
    }

    /// Converts a span of the tree to a span of the file.
    pub fn locate(&self, span: Span) -> Span {
        span.shifted(self.span.start)
    }

    /// The first syntax error. `text` is the whole file.
    pub fn fault(&self, text: &str) -> Option<Fault> {
        let mut error = self.parsed.errors.first()?.clone();
        if !self.is_closed(text) {
            return Some(Fault::Unclosed);
        }
        error.span = self.locate(error.span);
        for edit in error.repair.iter_mut().flat_map(|repair| &mut repair.edits) {
            edit.span = self.locate(edit.span);
        }
        Some(Fault::Syntax(error))
    }

    /// The mode that `node` names, if it is a non-empty string.
    pub fn mode_name(&self, node: &Node) -> Option<ModeName> {
        let slug = node.as_str().filter(|slug| !slug.is_empty())?;
        Some(ModeName { slug: slug.to_owned(), span: self.locate(node.span) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_repeated_merges_and_tabs_as_js_yaml_does() {
        for (yaml, expected) in [("<<: {a: one}\n<<: {a: two}", "one"), ("a: >\n  b\n  \tc\n\t", "b\n\tc\n")] {
            let text = format!("---\n{yaml}\n---\n");
            let matter = FrontMatter::parse(&text).unwrap();
            assert!(matter.fault(&text).is_none(), "{yaml}");
            assert_eq!(matter.get("a").and_then(Node::as_str).map(str::trim), Some(expected.trim()), "{yaml}");
        }
    }
}
