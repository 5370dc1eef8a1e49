//! A mode and its groups as they are written, valid or not.

use crate::syntax::{Node, Parsed};
use crate::target::fields;
use crate::text::{Span, words};

/// A mode as it is written.
#[derive(Clone, Copy, Debug)]
pub struct Declared<'a> {
    pub node: &'a Node,
}

impl<'a> Declared<'a> {
    /// The modes among `items`, valid or not, except those affected by a syntax error.
    pub(super) fn all(parsed: &'a Parsed, items: &'a [Node]) -> impl Iterator<Item = Self> {
        let is_sure = |node: &&Node| !parsed.is_unsure(node.span);
        items.iter().filter(|node| node.as_map().is_some()).filter(is_sure).map(|node| Self { node })
    }

    pub fn slug(self) -> Option<&'a str> {
        self.node.text("slug")
    }

    /// The span for a finding about the whole mode: its slug, or else its first key.
    pub fn anchor(self) -> Span {
        let first_key = || self.node.entries().first().map_or(self.node.span, |entry| entry.key.span);
        self.node.get("slug").map_or_else(first_key, |slug| slug.span)
    }

    /// How a message names the mode: "mode `review`", or "this mode" if it has no slug.
    pub fn title(self) -> String {
        self.slug().map_or("this mode".into(), |slug| format!("mode `{}`", words::excerpt(slug, 60)))
    }

    /// The names in `allowedMcpServers`, if it is there.
    pub fn servers(self) -> Option<impl Iterator<Item = &'a str>> {
        Some(self.node.get(fields::SERVERS_KEY)?.items().iter().filter_map(Node::as_str))
    }

    pub fn groups(self) -> impl Iterator<Item = DeclaredGroup<'a>> {
        let list = self.node.get("groups");
        list.into_iter().flat_map(|list| (0..list.items().len()).map(move |index| DeclaredGroup { list, index }))
    }
}

/// One item of a mode's `groups`, as it is written.
#[derive(Clone, Copy, Debug)]
pub struct DeclaredGroup<'a> {
    pub list: &'a Node,
    pub index: usize,
}

impl<'a> DeclaredGroup<'a> {
    pub fn item(self) -> &'a Node {
        &self.list.items()[self.index]
    }

    /// The item itself, or the first of `[name, options]`.
    pub fn name_node(self) -> &'a Node {
        self.item().items().first().unwrap_or(self.item())
    }

    pub fn name(self) -> Option<&'a str> {
        self.name_node().as_str()
    }

    pub fn options(self) -> Option<&'a Node> {
        self.item().items().get(1).filter(|options| options.as_map().is_some())
    }

    pub fn file_regex(self) -> Option<&'a Node> {
        self.options()?.get("fileRegex")
    }

    pub fn is_removed(self) -> bool {
        self.name() == Some(fields::REMOVED_GROUP)
    }
}
