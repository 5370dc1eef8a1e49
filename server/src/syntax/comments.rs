//! Finds the comments in a YAML text.

use super::layout::{is_space, line_end};
use super::{Node, Style, Value};
use crate::text::{BOM, Span};

/// The span of each comment, from its `#` to the end of its line. `root` is the tree that was parsed from `text`.
pub fn comments(text: &str, root: Option<&Node>) -> Vec<Span> {
    let mut scalars = Vec::new();
    if let Some(root) = root {
        list_scalars(text, root, &mut scalars);
    }
    let mut scalars = scalars.into_iter().peekable();
    let mut found: Vec<Span> = Vec::new();
    for at in memchr::memchr_iter(b'#', text.as_bytes()) {
        while scalars.next_if(|scalar| scalar.end <= at).is_some() {}
        let is_in_scalar_or_comment =
            scalars.peek().is_some_and(|next| next.start <= at) || found.last().is_some_and(|last| at < last.end);
        let before = text[..at].chars().next_back();
        if !is_in_scalar_or_comment && before.is_none_or(|c| is_space(c) || matches!(c, '\n' | '\r' | BOM)) {
            found.push(Span::new(at, line_end(text, at)));
        }
    }
    found
}

fn list_scalars(text: &str, node: &Node, scalars: &mut Vec<Span>) {
    match (&node.value, node.style) {
        (_, Style::Alias) => {}
        (Value::List(_) | Value::Map(_), _) => {
            let children =
                node.items().iter().chain(node.entries().iter().flat_map(|entry| [&entry.key, &entry.value]));
            children.for_each(|child| list_scalars(text, child, scalars));
        }
        // The header of a block scalar may have a comment.
        (_, Style::Block) => scalars.push(Span::new(line_end(text, node.span.start).min(node.span.end), node.span.end)),
        _ => scalars.push(node.span),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hash_in_a_text_is_no_comment() {
        let text = "# one # 1\na: &x 'b # c' # two\r\nd: | # three\n  # e\nf: [g#h, *x, # four\n  i]\n#five";
        let found = super::comments(text, crate::syntax::yaml::parse(text).root.as_ref());
        let found: Vec<_> = found.iter().map(|span| span.text(text)).collect();
        assert_eq!(found, ["# one # 1", "# two", "# three", "# four", "#five"]);
    }
}
