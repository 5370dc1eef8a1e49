//! `.rooignore`: gitignore syntax as the npm package `ignore` reads it.

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::snapshot::layout;
use crate::text::{lines, path};

/// All patterns are compiled into one matcher, so only this many lines are read.
pub const MOST_LINES: usize = 10_000;

/// The line that stops Roo from touching a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Counted from 1. `None` for the file itself, which is blocked without being listed.
    pub line: Option<usize>,
    pub pattern: String,
    /// The path itself, or the folder above it that the pattern matches.
    pub matched: String,
}

#[derive(Debug)]
pub struct RooIgnore {
    matcher: Gitignore,
    patterns: Vec<String>,
}

impl RooIgnore {
    pub fn parse(text: &str) -> Self {
        let mut patterns: Vec<String> = lines(text).take(MOST_LINES).map(|(_, line)| line.to_owned()).collect();
        if !text.is_empty() {
            patterns.push(layout::ROOIGNORE.into());
        }
        let mut builder = GitignoreBuilder::new("");
        builder.case_insensitive(true).ok();
        for (index, pattern) in patterns.iter().enumerate() {
            // A glob remembers the file it came from, so the index goes there. A malformed line matches nothing.
            builder.add_line(Some(index.to_string().into()), &as_glob(pattern)).ok();
        }
        Self { matcher: builder.build().unwrap_or_else(|_| Gitignore::empty()), patterns }
    }

    /// What blocks `path`. As in git, nothing below a blocked folder can be let back in.
    pub fn blocks(&self, path: &str, is_folder: bool) -> Option<Block> {
        if self.matcher.is_empty() || path.is_empty() || path::leaves_root(path) {
            return None;
        }
        let folders = path::folders(path).map(|folder| (folder, true));
        folders.chain([(path, is_folder)]).find_map(|(matched, is_folder)| {
            let Match::Ignore(glob) = self.matcher.matched(matched, is_folder) else { return None };
            let index: usize = glob.from()?.to_str()?.parse().ok()?;
            let line = (index + 1 < self.patterns.len()).then_some(index + 1);
            Some(Block { line, pattern: self.patterns[index].trim_end().to_owned(), matched: matched.to_owned() })
        })
    }
}

impl Block {
    /// "`secrets/` (.rooignore:3)".
    pub fn describe(&self) -> String {
        let pattern = crate::text::words::excerpt(&self.pattern, 60);
        self.line.map_or("Roo's protection of .rooignore".into(), |line| format!("`{pattern}` (.rooignore:{line})"))
    }
}

/// Takes from a line the two things that globset knows and Roo's matcher does not: `{a,b}` and `[!a]`.
fn as_glob(pattern: &str) -> String {
    let mut glob = String::new();
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => glob.extend([c].into_iter().chain(chars.next())),
            '{' | '}' => glob.extend(['\\', c]),
            '[' => {
                // No path holds a NUL, so one in front only keeps `!` from negating.
                let lead = if matches!(chars.peek(), Some('!' | '^')) { "[\0" } else { "[" };
                glob.push_str(lead);
            }
            _ => glob.push(c),
        }
    }
    glob
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_roo_does() {
        let ignore = RooIgnore::parse("\u{feff}Build/\r\n!build/a\n*.{pem,key}\n./x\n[!a].c\nd/*\n!d/keep\n");
        let line = |path| ignore.blocks(path, false).map(|block| block.line);
        assert_eq!(line("web/BUILD/a"), Some(Some(1)));
        assert_eq!(line("build/a"), Some(Some(1)));
        assert_eq!(line("a.c"), Some(Some(5)));
        assert_eq!(line("d/other"), Some(Some(6)));
        assert_eq!(line(".rooignore"), Some(None));
        for allowed in ["a.pem", "x", "b.c", "d/keep", "../build/a"] {
            assert_eq!(line(allowed), None, "{allowed}");
        }
    }
}
