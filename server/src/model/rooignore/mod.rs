//! `.rooignore`: gitignore syntax as the npm package `ignore` reads it.

mod class;
#[cfg(test)]
#[path = "../../../tests/differential/ignore.rs"]
mod differential;
mod pattern;

use pattern::{Name, Pattern};

use crate::snapshot::layout;
use crate::target::IgnoreDialect;
use crate::text::{BOM, Span, is_blank, path, words};

/// Each path is tried against every line, so only this many are read.
pub const MAX_LINES: usize = 10_000;

/// The line that stops Roo from touching a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The one-based line number. `None` for `.rooignore` itself, which Roo blocks without it being listed.
    pub line: Option<usize>,
    pub pattern: String,
    /// The path itself, or the folder above it that the pattern matches.
    pub matched: String,
}

#[derive(Debug)]
struct Rule {
    line: Option<usize>,
    text: String,
    is_exception: bool,
    pattern: Pattern,
}

#[derive(Debug, Default)]
pub struct RooIgnore {
    rules: Vec<Rule>,
}

/// The lines as Roo splits them, with their numbers. A lone carriage return does not end a line.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, Span, &str)> {
    text.lines().zip(1..).map(move |(line, number)| (number, Span::of(line, text), line))
}

/// The patterns that Roo applies, with their line numbers. The last, by which the file blocks itself, has no number.
pub fn patterns(text: &str, dialect: IgnoreDialect) -> impl Iterator<Item = (Option<usize>, &str)> {
    // Only the newer matcher sees a `!` or a `#` behind a byte order mark.
    let text = text.strip_prefix(BOM).filter(|_| dialect == IgnoreDialect::Git).unwrap_or(text);
    let written = lines(text).filter(|(.., line)| is_pattern(line)).map(|(number, _, line)| (Some(number), line));
    written.chain((!text.is_empty()).then_some((None, layout::ROOIGNORE)))
}

pub fn is_pattern(line: &str) -> bool {
    !is_blank(line) && !line.starts_with('#')
}

/// Why roo-ls cannot match `line` as Roo does, if that is the case. It treats such a line as blocking nothing.
pub fn unsupported_syntax(line: &str, dialect: IgnoreDialect) -> Option<&'static str> {
    Pattern::parse(line.strip_prefix('!').unwrap_or(line), dialect).err()
}

/// `line` in the syntax of the `regex` crate, for a whole path in lower case. A folder's path ends with `/`.
pub fn to_regex(line: &str, dialect: IgnoreDialect) -> Option<String> {
    Some(Pattern::parse(line.strip_prefix('!').unwrap_or(line), dialect).ok()?.to_regex())
}

impl RooIgnore {
    pub fn parse(text: &str, dialect: IgnoreDialect) -> Self {
        Self::of(patterns(text, dialect).filter(|(number, _)| number.is_none_or(|at| at <= MAX_LINES)), dialect)
    }

    /// Builds the rules from `lines`, each with its line number if it comes from a file.
    pub fn of<'a>(lines: impl Iterator<Item = (Option<usize>, &'a str)>, dialect: IgnoreDialect) -> Self {
        let rules = lines.filter(|(_, text)| is_pattern(text)).filter_map(|(line, text)| {
            let pattern = Pattern::parse(text.strip_prefix('!').unwrap_or(text), dialect).ok()?;
            Some(Rule { line, text: text.trim_end().to_owned(), is_exception: text.starts_with('!'), pattern })
        });
        Self { rules: rules.collect() }
    }

    /// The line that blocks `path`, if any. As in git, an exception cannot unblock anything inside a blocked folder.
    pub fn blocks(&self, path: &str, is_folder: bool) -> Option<Block> {
        if self.rules.is_empty() || path.is_empty() || path::leaves_root(path) {
            return None;
        }
        let names: Vec<Name> = path.split('/').map(Name::new).collect();
        path::with_folders(path).zip(1..).find_map(|(matched, depth)| {
            let is_folder = is_folder || depth < names.len();
            let rule = self.rules.iter().rfind(|rule| rule.pattern.matches(&names[..depth], is_folder))?;
            (!rule.is_exception).then(|| Block { line: rule.line, pattern: rule.text.clone(), matched: matched.into() })
        })
    }
}

impl Block {
    /// Describes the line for a message, such as "`secrets/` (.rooignore:3)".
    pub fn describe(&self) -> String {
        let pattern = words::excerpt(&self.pattern, 60);
        self.line.map_or("Roo's protection of .rooignore".into(), |line| format!("`{pattern}` (.rooignore:{line})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_roo_does() {
        let ignore = RooIgnore::parse(
            "\u{feff}Build/\r\n!build/a\n*.{pem,key}\n./x\n[!a].c\nd/*\n!d/keep\nÉ?.txt\t\ne/**/\nf/ \n\\d.md\ng\rh\n",
            IgnoreDialect::Regex,
        );
        let line = |path| ignore.blocks(path, false).map(|block| block.line);
        let blocked =
            [("web/BUILD/a", 1), ("build/a", 1), ("a.c", 5), ("d/b", 6), ("x/éü.txt", 8), ("e/a", 9), ("f/a", 10)];
        for (path, by) in blocked {
            assert_eq!(line(path), Some(Some(by)), "{path}");
        }
        assert_eq!(line(".rooignore"), Some(None));
        for allowed in ["a.pem", "x", "b.c", "d/keep", "../build/a", "x/f/a", "d.md", "g", "h"] {
            assert_eq!(line(allowed), None, "{allowed}");
        }
    }

    #[test]
    fn a_long_file_applies_from_its_first_line_to_its_last() {
        let ignore = RooIgnore::parse(
            &(0..MAX_LINES).map(|n| format!("data/{n}.csv\n")).collect::<String>(),
            IgnoreDialect::Regex,
        );
        assert!(ignore.blocks("data/0.csv", false).is_some() && ignore.blocks("data/9999.csv", false).is_some());
    }

    #[test]
    fn the_two_dialects_differ_where_the_newer_follows_git() {
        for (text, path, expected) in [
            ("[!a]", "a", [true, false]),
            ("[^a]", "b", [false, true]),
            ("[[:digit:]]", "1", [false, true]),
            ("[]a]", "]", [false, true]),
            (r"\?", "?", [false, true]),
            ("a\t", "a", [true, false]),
            ("docs/**/", "docs/a.md", [true, false]),
            ("docs/**/", "docs/b/a.md", [true, true]),
            ("docs/[^/]*.md", "docs/a.md", [false, true]),
            ("a\n!", "a", [false, true]),
        ] {
            let blocks = |dialect| RooIgnore::parse(text, dialect).blocks(path, false).is_some();
            assert_eq!([IgnoreDialect::Regex, IgnoreDialect::Git].map(blocks), expected, "{text} on {path}");
        }
    }
}
