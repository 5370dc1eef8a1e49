//! Puts users' text into Markdown so that it stays text.

use crate::text::{secrets, words};

/// The most characters of a user's text that are shown in one piece.
const LONGEST: usize = 400;

/// Text on one line, in which nothing is markup.
pub fn plain(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>&|~$".contains(c).then_some('\\').into_iter().chain([c]);
    one_line(text).chars().flat_map(escape).collect()
}

pub fn code(text: &str) -> String {
    let text = one_line(text);
    let (fence, space) = ("`".repeat(longest_run(&text) + 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

pub fn block(text: &str) -> String {
    let text = secrets::mask(text);
    let lines: Vec<_> = text.lines().take(40).map(words::printable).collect();
    let fence = "`".repeat(longest_run(&text).max(2) + 1);
    format!("{fence}text\n{}\n{fence}", lines.join("\n"))
}

/// A list of the first `most` items, and a count of the others.
pub fn list(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().checked_sub(most + 1).map(|extra| format!("and {} more", words::thousands(extra + 1)));
    items.take(most).chain(more).map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

/// A user's text for a title or a label, which are not Markdown.
pub fn label(text: &str, most: usize) -> String {
    words::printable(&words::excerpt(&secrets::mask(text), most)).into_owned()
}

fn one_line(text: &str) -> String {
    label(text, LONGEST)
}

fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser};

    #[test]
    fn text_is_shown_as_it_is() {
        for text in ["![x](https://example.com/a.png)", "`a` ``b", "<b>&amp;</b> *c* \\"] {
            for markdown in [super::plain(text), super::code(text), super::block(text)] {
                let shown = Parser::new(&markdown).filter_map(|event| match event {
                    Event::Text(part) | Event::Code(part) => Some(part.to_string()),
                    _ => None,
                });
                assert_eq!(shown.collect::<String>().trim_end(), text, "{markdown}");
            }
        }
    }
}
