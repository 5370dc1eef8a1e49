//! Puts users' text into Markdown or XML so that it stays text.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{safe, words};

/// The most characters of a user's text that are shown in one piece.
const LONGEST: usize = 400;

/// Text on one line, in which nothing is markup.
pub fn plain(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>&|~$".contains(c).then_some('\\').into_iter().chain([c]);
    safe::escaped(&words::excerpt(text, LONGEST)).chars().flat_map(escape).collect()
}

/// A code span, which also reads well on a terminal.
pub fn code(text: &str) -> String {
    let text = safe::line(text);
    let fence = fence_for(&text, 1);
    let gap = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{gap}{}{gap}{fence}", &text[..text.floor_char_boundary(4 * LONGEST)])
}

/// A message that may quote users' text anywhere. Its own code spans stay, and nothing else in it is markup.
pub fn sentence(message: &str) -> String {
    let escape = |c: char| "\\*_[]<>&|~$@".contains(c).then_some('\\').into_iter().chain([c]);
    let message = safe::line(message);
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.chars().flat_map(escape).collect(),
        _ if part.is_empty() => String::new(),
        _ => code(part),
    };
    message.replace("``", "` `").split('`').enumerate().map(part).collect()
}

pub fn block(language: &str, text: &str) -> String {
    let fence = fence_for(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// Text in XML or HTML, also as the value of an attribute.
pub fn xml(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    entities.into_iter().fold(text.to_owned(), |text, (c, entity)| text.replace(c, entity))
}

/// A list of the first `most` items, and a count of the others.
pub fn list(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().checked_sub(most + 1).map(|extra| format!("and {} more", words::thousands(extra + 1)));
    items.take(most).chain(more).map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

/// Markdown as plain text, for a reader that would show the marks.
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

/// A run of backticks that `text` cannot close.
fn fence_for(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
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
}
