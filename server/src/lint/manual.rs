//! The lint reference, generated from the lints' declarations.

use super::{Lint, lints};
use crate::text::path;

impl Lint {
    /// The doc comment as Markdown.
    pub fn explanation(&self) -> String {
        self.doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }

    /// The first sentence of the doc comment.
    pub fn summary(&self) -> String {
        let paragraph = self.explanation().split("\n\n").next().unwrap_or_default().replace('\n', " ");
        paragraph.split_once(". ").map_or(paragraph.clone(), |(first, _)| format!("{first}."))
    }

    /// The whole entry, under a heading of this depth.
    pub fn manual(&self, depth: usize) -> String {
        let (heading, level) = ("#".repeat(depth), self.level.name());
        let (bad, good) = (example(self.bad), example(self.good));
        format!(
            "{heading} {}\n\nDefault level: {level}.\n\n{}\n\n**Bad**\n\n{bad}\n**Good**\n\n{good}",
            self.id,
            self.explanation()
        )
    }
}

/// The lints by the part of the configuration that they look at.
pub fn chapters() -> impl Iterator<Item = (&'static str, &'static [&'static Lint])> {
    lints::CHAPTERS.into_iter()
}

/// Splits an example or a test fixture into files: the heading of each `@@` line, and the text up to the next.
pub fn files_of(example: &str) -> Vec<(&str, String)> {
    let mut files: Vec<(&str, String)> = Vec::new();
    for line in example.split_inclusive('\n') {
        match (line.strip_prefix("@@ "), files.last_mut()) {
            (Some(heading), _) => files.push((heading.trim_end(), String::new())),
            (None, Some((_, text))) => text.push_str(line),
            (None, None) => {}
        }
    }
    files
}

fn example(example: &str) -> String {
    let show = |(heading, text): (&str, String)| {
        let language = match path::split_extension(path::name(heading)) {
            (_, "json" | "jsonl") => "json",
            (".roomodes" | "modes", _) | (_, "yaml") => "yaml",
            _ => "text",
        };
        let fence = if text.contains("```") { "````" } else { "```" };
        let text = text.trim_end_matches('\n');
        // Hidden characters are spelt out, or the reader could not see what is wrong.
        let text: String = text.chars().map(|c| if c == '\n' || c == '\t' { c.into() } else { visible(c) }).collect();
        match (heading.split_once(" -> "), heading.split_once(" (")) {
            (Some((link, target)), _) => format!("`{link}`, a link to `{target}`\n"),
            (_, Some((file, remark))) => format!("`{file}` ({remark}\n"),
            _ if text.is_empty() => format!("`{heading}`, empty\n"),
            _ => format!("`{heading}`\n{fence}{language}\n{text}\n{fence}\n"),
        }
    };
    files_of(example).into_iter().map(show).collect::<Vec<_>>().join("\n")
}

fn visible(c: char) -> String {
    crate::text::safe::escaped(&c.to_string()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::all;
    use crate::testing::{Fixture, assert_generated};

    #[test]
    fn the_reference_is_current() {
        let mut page = String::from(
            "# Lints\n\n<!-- Generated from server/src/lint/lints/ by `UPDATE=1 cargo test`. -->\n\n`roo-ls rule CODE` \
             prints one entry. [Checking](checking.md) explains levels, fixes and how to silence a lint. Examples show \
             only the lines that matter.\n",
        );
        for (title, lints) in chapters() {
            page += &format!("\n| {title} | Level | Finds |\n|---|---|---|\n");
            page.extend(
                lints.iter().map(|l| format!("| [`{0}`](#{0}) | {1} | {2} |\n", l.id, l.level.name(), l.summary())),
            );
        }
        for (title, lints) in chapters() {
            page += &format!("\n## {title}\n");
            page.extend(lints.iter().map(|lint| format!("\n{}", lint.manual(3))));
        }
        assert_generated("docs/lints.md", &page);
    }

    /// Windows lets few users make links.
    fn can_lay_out(example: &str) -> bool {
        cfg!(unix) || !example.lines().any(|line| line.starts_with("@@ ") && line.contains(" -> "))
    }

    #[test]
    fn each_bad_example_is_found_and_its_fixes_converge() {
        // Root can read every file, so the command line's tests run that example as another user.
        for lint in all().filter(|lint| lint.id != crate::lint::UNREADABLE && can_lay_out(lint.bad)) {
            let fixture = Fixture::new(lint.bad);
            assert!(!fixture.findings_of(lint).is_empty(), "{} misses its bad example", lint.id);
            fixture.fix(lint);
        }
    }

    #[test]
    fn each_good_example_passes() {
        for lint in all().filter(|lint| can_lay_out(lint.good)) {
            let found = Fixture::new(lint.good).findings_of(lint);
            assert!(found.is_empty(), "{} reports its good example: {}", lint.id, found[0].message);
        }
    }
}
