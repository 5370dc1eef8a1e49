//! Escapes user text for Markdown and XML, so that none of it is interpreted as markup.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{safe, words};

/// The maximum number of characters shown from one piece of user text.
const MAX_CHARS: usize = 400;

/// Shortens `text` to one line and escapes all Markdown in it.
pub fn plain(text: &str) -> String {
    backslash_escaped(&safe::escaped(&words::excerpt(text, MAX_CHARS)), "\\`*_[]<>&|~$")
}

/// Puts a backslash before each character of `text` that is in `special`.
pub fn backslash_escaped(text: &str, special: &str) -> String {
    text.chars().map(|c| if special.contains(c) { format!("\\{c}") } else { c.to_string() }).collect()
}

/// Formats `text` as a Markdown code span, which also reads well in a terminal. Markdown has no empty span, so an
/// empty text is shown as two quotes.
pub fn code(text: &str) -> String {
    let text = safe::line(if text.is_empty() { "\"\"" } else { text });
    let fence = fence_for(&text, 1);
    let gap = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{gap}{}{gap}{fence}", &text[..text.floor_char_boundary(4 * MAX_CHARS)])
}

/// Escapes a message that may contain user text anywhere. Code spans are kept, and all other Markdown is escaped.
pub fn sentence(message: &str) -> String {
    let message = safe::line(message);
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => backslash_escaped(part, "\\*_[]<>&|~$@"),
        _ if part.is_empty() => String::new(),
        _ => code(part),
    };
    message.replace("``", "` `").split('`').enumerate().map(part).collect()
}

pub fn block(language: &str, text: &str) -> String {
    let fence = fence_for(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// Escapes `text` for XML or HTML, in element content or in an attribute value.
pub fn xml(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    entities.into_iter().fold(text.to_owned(), |text, (c, entity)| text.replace(c, entity))
}

/// A bullet list of the first `max` items, followed by the number of items left out.
pub fn list(items: impl ExactSizeIterator<Item = String>, max: usize) -> String {
    let more = (items.len() > max).then(|| format!("and {} more", words::thousands(items.len() - max)));
    items.take(max).chain(more).map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

/// Converts Markdown to plain text, for clients that cannot render it.
pub fn stripped(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        text += match &event {
            Event::Text(part) | Event::Code(part) => part,
            Event::Start(Tag::Item) => "- ",
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => "\n\n",
            Event::End(TagEnd::Item | TagEnd::List(_) | TagEnd::CodeBlock) | Event::SoftBreak | Event::HardBreak => {
                "\n"
            }
            _ => "",
        };
    }
    text.trim_end().to_owned()
}

/// A run of at least `min_len` backticks that is longer than any run in `text`.
fn fence_for(text: &str, min_len: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(min_len))
}

#[cfg(test)]
mod tests {

    #[test]
    fn text_is_shown_as_it_is() {
        for text in ["![x](https://example.com/a.png)", "`a` ``b", "<b>&amp;</b> *c* \\"] {
            for markdown in [super::plain(text), super::code(text), super::block("text", text)] {
                assert_eq!(super::stripped(&markdown), text, "{markdown}");
            }
        }
    }

    #[test]
    fn an_empty_span_does_not_pair_with_the_next() {
        let markdown = format!("{} to {}", super::code(""), super::code("[a](b) `c`"));
        assert_eq!(super::stripped(&markdown), "\"\" to [a](b) `c`");
    }
}
