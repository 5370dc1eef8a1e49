//! Extracts the links and code blocks of a Markdown text.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, Tag, TagEnd};

use crate::text::{BOM, Span};

/// The maximum number of line endings and markup characters that are parsed. Each costs the parser up to 100 bytes.
pub const MAX_MARKUP_CHARS: usize = 2_000_000;
/// The maximum number of links that are kept. Each one causes a lookup on disk.
pub const MAX_LINKS: usize = 50_000;

#[derive(Debug, Default)]
pub struct Markdown {
    pub links: Vec<Link>,
    pub blocks: Vec<CodeBlock>,
    /// Where reading stopped, in a text with more than [`MAX_MARKUP_CHARS`] or [`MAX_LINKS`].
    pub unparsed_from: Option<usize>,
}

/// An inline link, an image, an autolink or a link definition.
#[derive(Debug)]
pub struct Link {
    pub span: Span,
    /// The target as written, without angle brackets.
    pub target_span: Span,
    /// The target with Markdown's escapes resolved.
    pub target: String,
}

impl Link {
    pub fn shifted(&self, by: usize) -> Self {
        Self { span: self.span.shifted(by), target_span: self.target_span.shifted(by), target: self.target.clone() }
    }
}

#[derive(Debug)]
pub struct CodeBlock {
    /// From the opening fence to the closing one, without a final line end.
    pub span: Span,
    /// From the first line of code to the last.
    pub body: Span,
    /// The first word after the opening fence. `None` for a block that is only indented.
    pub language: Option<String>,
    /// The code, without the indentation of the list or quote around it.
    pub code: String,
}

pub fn parse(text: &str) -> Markdown {
    let origin = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
    let mut found = Markdown { unparsed_from: markup_limit_offset(text), ..Markdown::default() };
    let readable = without_lone_returns(&text[origin..found.unparsed_from.unwrap_or(text.len())]);
    let parser = Parser::new(&readable);
    for (_, definition) in parser.reference_definitions().iter() {
        let span = Span::from(definition.span.clone()).shifted(origin);
        found.links.extend(link(text, span, span.start, "]:", &definition.dest));
    }

    let mut open_links = Vec::new();
    let mut is_in_block = false;
    // The end of the previous event. A link's target comes after all the events for its text.
    let mut previous_end = 0;
    for (event, range) in parser.into_offset_iter() {
        let span = Span::from(range).shifted(origin);
        match event {
            Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
                open_links.push((link_type, dest_url));
                previous_end = span.start;
                continue;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => found.links.extend(match open_links.pop() {
                Some((LinkType::Inline, target)) => link(text, span, previous_end, "](", &target),
                Some((LinkType::Autolink, target)) => link(text, span, span.start, "", &target),
                _ => None,
            }),
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = match kind {
                    CodeBlockKind::Fenced(info) => {
                        Some(info.split([' ', ',', ':']).next().unwrap_or("").to_lowercase())
                    }
                    CodeBlockKind::Indented => None,
                };
                let span = Span::new(span.start, span.start + span.text(text).trim_end().len());
                found.blocks.push(CodeBlock { span, body: Span::at(span.end), language, code: String::new() });
                is_in_block = true;
            }
            Event::End(TagEnd::CodeBlock) => is_in_block = false,
            Event::Text(code) if is_in_block => {
                if let Some(block) = found.blocks.last_mut() {
                    block.body = if block.code.is_empty() { span } else { block.body.to(span) };
                    block.code.push_str(&code);
                }
            }
            _ => {}
        }
        previous_end = span.end;
    }
    found.links.sort_by_key(|link| link.target_span);
    found.unparsed_from = found.links.get(MAX_LINKS).map(|link| link.span.start).or(found.unparsed_from);
    found.links.truncate(MAX_LINKS);
    found
}

/// Whether [`parse`] could find a link or a fenced block in `text`, or reach a limit. Most rules have neither.
pub fn may_have_links_or_fences(text: &str) -> bool {
    let is_in_scheme = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    // An autolink starts like `<file:`, and a definition has `]:`.
    let is_in_link = |colon: usize| text[..colon].trim_end_matches(is_in_scheme).ends_with(['<', ']']);
    text.len() > MAX_MARKUP_CHARS
        || ["](", "```", "~~~"].iter().any(|mark| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some())
        || memchr::memchr_iter(b':', text.as_bytes()).any(is_in_link)
}

/// Replaces each lone CR with LF, which keeps all offsets. The parser misses that line ending in code blocks.
fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if memchr::memchr_iter(b'\r', text.as_bytes()).all(|at| text[at..].starts_with("\r\n")) {
        return text.into();
    }
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into()
}

/// The offset at which `text` exceeds [`MAX_MARKUP_CHARS`], if it does.
fn markup_limit_offset(text: &str) -> Option<usize> {
    if text.len() <= MAX_MARKUP_CHARS {
        return None;
    }
    let is_markup = |(_, byte): &(usize, u8)| b"\n\r[]*_`<>&\\!-+".contains(byte);
    text.bytes().enumerate().filter(is_markup).nth(MAX_MARKUP_CHARS).map(|(offset, _)| offset)
}

/// Builds the link at `span`. Its target follows the first `opener` at or after the offset `from`.
fn link(text: &str, span: Span, from: usize, opener: &str, target: &str) -> Option<Link> {
    let (_, rest) = text.get(from..span.end)?.split_once(opener)?;
    let rest = if opener == "](" { rest.strip_suffix(')')? } else { rest }.trim_start();
    let written = match rest.strip_prefix('<') {
        Some(inner) => inner.split('>').next(),
        None => rest.split([' ', '\t', '\r', '\n']).next(),
    };
    Some(Link { span, target_span: Span::of(written?, text), target: target.to_owned() })
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_each_target_as_written() {
        let text = "\u{feff}[`a](b)`](one.md \"t\") [![i](two.png)](<th ree.md>) <file:///four>\r\n\r\n[x]: five(1).md\n`[no](six)`";
        let targets: Vec<_> = super::parse(text).links.iter().map(|link| link.target_span.text(text)).collect();
        assert_eq!(targets, ["one.md", "two.png", "th ree.md", "file:///four", "five(1).md"]);
    }

    #[test]
    fn every_link_and_fence_is_expected() {
        let pieces = ["a", "é", "[a]", "[", "]", "(b)", ":", "<", ">", "ab", ".", "@", "`", "~", " ", "\n", "\\", "!"];
        let (mut random, mut with_any) = (fastrand::Rng::with_seed(7), 0);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..12)).map(|_| random.choice(pieces).unwrap()).collect();
            let found = super::parse(&text);
            if !found.links.is_empty() || found.blocks.iter().any(|block| block.language.is_some()) {
                assert!(super::may_have_links_or_fences(&text), "{text:?}");
                with_any += 1;
            }
        }
        assert!(with_any > 100 && super::may_have_links_or_fences("<a.py:3>"));
        assert!(!super::may_have_links_or_fences("<step>Note: run `a` [now]</step>"));
    }

    #[test]
    fn stops_at_the_first_mark_past_the_limit() {
        let text = "[".repeat(super::MAX_MARKUP_CHARS) + "é";
        assert_eq!(super::markup_limit_offset(&text), None);
        assert_eq!(super::markup_limit_offset(&format!("{text}*")), Some(text.len()));
    }

    #[test]
    fn a_lone_carriage_return_ends_a_line() {
        assert_eq!(super::parse("See\r```sh\ra\r\nb\r```\r").blocks[0].code, "a\nb\n");
    }

    #[test]
    fn a_block_in_a_list_loses_the_lists_indentation() {
        let text = "1. See\n\n   ~~~Python title\n   if a:\n       b()\n   ~~~\n";
        let block = &super::parse(text).blocks[0];
        assert_eq!((block.language.as_deref(), &*block.code), (Some("python"), "if a:\n    b()\n"));
        assert!(block.span.text(text).starts_with("~~~P") && block.span.text(text).ends_with(" ~~~"));
    }
}
