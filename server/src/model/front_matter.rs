//! The YAML or JSON between two `---` lines at the top of a skill or a command, as `gray-matter` finds it.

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
    Syntax(Language, SyntaxError),
    /// The opening `---` is followed by a word that names no language.
    UnknownLanguage,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unclosed => f.write_str("the front matter has no closing `---`"),
            Self::Syntax(Language::Json, error) => write!(f, "the front matter is not JSON: {}", error.message),
            Self::Syntax(_, error) => write!(f, "the front matter is not YAML: {}", error.message),
            Self::UnknownLanguage => f.write_str(
                "Roo takes the text after the opening `---` for the name of a language; put `---` on a line of its own",
            ),
        }
    }
}

/// What the word after the opening `---` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Yaml,
    Json,
    JavaScript,
    Unknown,
}

impl Language {
    fn of(text: &str) -> Self {
        let opening = text.lines().next().unwrap_or_default().trim_start_matches(BOM);
        let name = js_trim(opening.strip_prefix("---").unwrap_or_default());
        match &*name.to_ascii_lowercase() {
            "" | "yaml" | "yml" => Self::Yaml,
            "js" | "javascript" => Self::JavaScript,
            // This name alone has to be in lower case.
            _ if name == "json" => Self::Json,
            _ => Self::Unknown,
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
    language: Language,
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
        Self::find(text).filter(|_| Language::of(text) == Language::JavaScript)
    }

    /// A script is read as YAML, which understands the plain objects that most scripts consist of.
    pub fn parse(text: &str) -> Option<Self> {
        let span = Self::find(text)?;
        // Roo does not look for a parser if there is nothing but comments.
        let is_empty = span.text(text).lines().map(js_trim).all(|line| line.is_empty() || line.starts_with('#'));
        let language = if is_empty { Language::Yaml } else { Language::of(text) };
        let parse = if language == Language::Json { syntax::json::parse } else { syntax::yaml::parse_front_matter };
        Some(Self { span, parsed: parse(span.text(text)), language })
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
        if self.language == Language::Unknown {
            return Some(Fault::UnknownLanguage);
        }
        let mut error = self.parsed.errors.first()?.clone();
        if !self.is_closed(text) {
            return Some(Fault::Unclosed);
        }
        error.span = self.locate(error.span);
        for edit in error.repair.iter_mut().flat_map(|repair| &mut repair.edits) {
            edit.span = self.locate(edit.span);
        }
        Some(Fault::Syntax(self.language, error))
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

    #[test]
    fn the_word_after_the_opening_line_names_the_language() {
        for (language, matter, is_valid) in [
            ("json", r#"{"a": "b"}"#, true),
            ("json", "a: b", false),
            ("JSON", r#"{"a": "b"}"#, false),
            (" YML ", "a: b", true),
            ("toml", "a: b", false),
            (" # note", "a: b", false),
            ("toml", "# nothing", true),
        ] {
            let text = format!("---{language}\r\n{matter}\r\n---\r\n");
            assert_eq!(FrontMatter::parse(&text).unwrap().fault(&text).is_none(), is_valid, "{text}");
        }
    }
}
