//! Writes briefings, and reads the goal back out of one.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::model::briefing::link;
use crate::text::safe;

/// A file or folder that a briefing points to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkTarget {
    /// Normalized, and relative to the root.
    pub path: String,
    /// The first and the last line, counted from 1.
    pub lines: Option<(usize, usize)>,
}

/// A briefing that passes every lint, whatever the goal says. A blank goal leaves room for one.
pub fn compose(goal: &str, links: &[LinkTarget]) -> String {
    let lines: Vec<String> = crate::text::lines(goal.trim()).map(|(_, line)| escaped(line.trim())).collect();
    let paragraphs = lines.split(String::is_empty).filter(|lines| !lines.is_empty());
    // A backslash keeps a line break that Markdown would otherwise drop.
    let goal = paragraphs.map(|lines| lines.join("\\\n")).collect::<Vec<_>>().join("\n\n");
    let goal = if goal.is_empty() { "<!-- Say here what is wanted, and why. -->" } else { &goal };
    let links: String = links.iter().map(|link| format!("- {}\n", link.to_markdown())).collect();
    let links =
        if links.is_empty() { "<!-- Link to the files to read, from the workspace root. -->\n" } else { &links };
    format!(
        "# Goal\n\n{goal}\n\n## Links\n\n{links}\n## Acceptance criteria\n\n\
         - The goal is met, and nothing unrelated has changed.\n\n<!-- Add what else must hold in the end. -->\n"
    )
}

/// The goal that a briefing states: the paragraph after a heading or label that says "goal", or else the first
/// paragraph or title. `None` for a draft whose goal is still open.
pub fn goal_of(briefing: &str) -> Option<String> {
    let blocks = blocks(briefing);
    let is_label = |text: &str| text.len() <= 30 && text.trim_end_matches(':').to_lowercase().ends_with("goal");
    if let Some(at) =
        blocks.iter().position(|(is_heading, text)| (*is_heading || text.ends_with(':')) && is_label(text))
    {
        return blocks.get(at + 1).filter(|(is_heading, _)| !is_heading).map(|(_, text)| text.clone());
    }
    let labelled = blocks.iter().find_map(|(_, text)| text.split_once(": ").filter(|(label, _)| is_label(label)));
    let first = || blocks.iter().find(|(is_heading, _)| !is_heading).or(blocks.first()).map(|(_, text)| text.as_str());
    labelled.map(|(_, goal)| goal).or_else(first).map(str::to_owned)
}

/// The text of each heading, paragraph and list item, and whether it is a heading.
fn blocks(markdown: &str) -> Vec<(bool, String)> {
    let mut blocks = Vec::new();
    let mut text = String::new();
    for event in Parser::new(markdown.trim_start_matches(crate::text::BOM)) {
        match event {
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::SoftBreak => text.push(' '),
            Event::HardBreak => text.push('\n'),
            Event::End(TagEnd::CodeBlock) => text.clear(),
            Event::End(TagEnd::Heading(_)) => blocks.push((true, std::mem::take(&mut text))),
            Event::End(TagEnd::Paragraph | TagEnd::Item) | Event::Start(Tag::List(_)) if !text.is_empty() => {
                blocks.push((false, std::mem::take(&mut text)));
            }
            _ => {}
        }
    }
    blocks
}

impl LinkTarget {
    fn to_markdown(&self) -> String {
        link(if self.path.is_empty() { "." } else { &self.path }, self.lines)
    }
}

/// One line as Markdown that shows this text and means nothing else. Only what has to be is escaped, because the
/// expert reads the source.
fn escaped(line: &str) -> String {
    let line = line.replace('\t', " ");
    let chars: Vec<char> = safe::escaped(&line).chars().collect();
    let marker = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    let mut markdown = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let next = chars.get(at + 1);
        let is_markup = match c {
            '`' | '*' | '[' | ']' | '<' | '~' | '|' => true,
            '\\' => next.is_none_or(char::is_ascii_punctuation),
            '&' => next.is_some_and(|next| next.is_ascii_alphabetic() || *next == '#'),
            '_' => !(at > 0 && chars[at - 1].is_alphanumeric() && next.is_some_and(|next| next.is_alphanumeric())),
            '#' | '>' | '-' | '+' | '=' => at == 0,
            '.' | ')' => at > 0 && at == marker && next.is_none_or(|next| *next == ' '),
            _ => false,
        };
        markdown.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    markdown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_goal_reads_back_as_the_same_text() {
        let parts =
            ["a", "1", ". ", ")", "```", "*", "_", "[", "](x)", "<!--", "&amp;", "\\", "#", "-", "=", ">", "\n"];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..3000 {
            let goal: String = (0..random.usize(1..9)).map(|_| parts[random.usize(..parts.len())]).collect();
            let goal = goal.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
            assert_eq!(goal_of(&compose(&goal, &[])).unwrap_or_default(), goal);
        }
    }

    #[test]
    fn finds_the_goal_of_a_briefing_that_a_model_wrote() {
        for briefing in [
            "# Task ROO#A\n\nFrom a plan.\n\n## User's goal\n\nAdd `refund`\nto the API.\n",
            "# Context\n\n- **Task:** ROO#A\n- **Goal:** Add refund to the API.\n",
            "\u{feff}# Add refund to the API.\r\n",
        ] {
            assert_eq!(goal_of(briefing).as_deref(), Some("Add refund to the API."), "{briefing}");
        }
    }
}
