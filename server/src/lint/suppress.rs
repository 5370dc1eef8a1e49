//! What silences a finding: `exclude`, `per-file-ignores` and ignore comments.

use globset::{Glob, GlobSet};

use super::Finding;
use crate::snapshot::{Content, layout};
use crate::text::{BOM, Position, Span, Unit, path, words};
use crate::workspace::Workspace;

/// Each glob is compiled on its own, so their number is bounded.
pub const MAX_GLOBS: usize = 1_000;

pub struct Suppressions<'a> {
    /// Globs with the codes that they silence; `None` silences all.
    globs: Vec<(GlobSet, Option<&'a [String]>)>,
}

impl<'a> Suppressions<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        let settings = workspace.settings();
        let excluded = settings.exclude.iter().map(|glob| (glob, None));
        let ignored = settings.per_file_ignores.iter().map(|(glob, codes)| (glob, Some(&codes[..])));
        let globs = excluded.chain(ignored).take(MAX_GLOBS).filter_map(|(text, codes)| Some((glob(text).ok()?, codes)));
        Self { globs: globs.collect() }
    }

    pub fn silences(&self, finding: &Finding) -> bool {
        let (location, code) = (&finding.location, finding.lint.id);
        if location.path == layout::SETTINGS {
            return false;
        }
        if self.covers(&location.path, Some(code)) {
            return true;
        }
        let comments = Comments::of(&location.content);
        let is_named = |span: Span| span.text(&location.content.text) == code;
        !comments.0.is_empty() && comments.codes_for(location.line()).any(is_named)
    }

    /// Whether `exclude` matches `file`, or a folder that it is in.
    pub fn excludes(&self, file: &str) -> bool {
        self.covers(file, None)
    }

    fn covers(&self, file: &str, code: Option<&str>) -> bool {
        self.globs.iter().any(|(glob, codes)| {
            codes.is_none_or(|codes| codes.iter().any(|known| Some(&**known) == code))
                && path::with_folders(file).any(|prefix| glob.is_match(prefix))
        })
    }
}

/// Compiles a glob from the settings, which is relative to the workspace root.
pub fn glob(text: &str) -> Result<GlobSet, String> {
    const MAX_LEN: usize = 1_000;
    if text.len() > MAX_LEN {
        return Err(format!("it is longer than the limit of {} bytes", words::thousands(MAX_LEN)));
    }
    // A set reports a pattern that cannot be compiled, where a single matcher would panic.
    let glob = Glob::new(text.trim_start_matches("./").trim_matches('/'));
    glob.and_then(|glob| GlobSet::new([glob])).map_err(|error| error.kind().to_string())
}

/// `# roo-ls: ignore[code, code]`, or the same in `<!-- -->`.
pub struct Comment {
    /// The one-based lines that it applies to: its own, and if nothing precedes it there, the next without such a
    /// comment.
    lines: [usize; 2],
    pub codes: Vec<Span>,
    /// The span of the whole comment, or `None` if it also contains other text.
    pub bare: Option<Span>,
}

pub struct Comments(pub Vec<Comment>);

impl Comments {
    pub fn of(content: &Content) -> std::sync::Arc<Self> {
        content.memo(|text| {
            let marks = memchr::memmem::find_iter(text.as_bytes(), "roo-ls:");
            let mut comments: Vec<Comment> = marks.filter_map(|at| Comment::parse(content, at)).collect();
            for index in (1..comments.len()).rev() {
                if comments[index - 1].lines[1] == comments[index].lines[0] {
                    comments[index - 1].lines[1] = comments[index].lines[1];
                }
            }
            Self(comments)
        })
    }

    /// The codes that are silenced on `line`.
    pub fn codes_for(&self, line: usize) -> impl Iterator<Item = Span> {
        let near = self.0[..self.0.partition_point(|comment| comment.lines[0] <= line)].iter().rev();
        near.take_while(move |comment| comment.lines.contains(&line))
            .take(100)
            .flat_map(|comment| comment.codes.iter().copied())
    }
}

/// Each code that a comment in `content` silences, with the text of the line that it is silenced on.
pub fn ignore_comments(content: &Content) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    for comment in &Comments::of(content).0 {
        let start = content.offset(Position { line: comment.lines[1] - 1, column: 0 }, Unit::Char);
        let line = content.line_at(start).text(&content.text).trim();
        found.extend(comment.codes.iter().map(|code| (code.text(&content.text), line)));
    }
    found
}

impl Comment {
    fn parse(content: &Content, at: usize) -> Option<Self> {
        let (text, line) = (&content.text, content.line_at(at));
        let before = text[line.start..at].trim_end();
        let before = before.strip_suffix("<!--").or_else(|| before.strip_suffix('#'))?;
        let after = text[at..line.end].strip_prefix("roo-ls:")?.trim_start().strip_prefix("ignore[")?;
        let list = after[..after.floor_char_boundary(1000)].split_once(']')?.0;
        let (start, rest) = (Span::of(before, text).end, &after[list.len() + 1..]);
        let later = if text[start..].starts_with('#') {
            rest.trim_start().is_empty().then_some(rest)
        } else {
            rest.trim_start().strip_prefix("-->")
        };
        let number = content.line_number(at);
        let stands_alone = before.trim_start_matches(BOM).trim_start().is_empty();
        let codes = list.split(',').map(str::trim).filter(|code| !code.is_empty());
        Some(Self {
            lines: [number, number + usize::from(stands_alone)],
            codes: codes.map(|code| Span::of(code, text)).collect(),
            bare: later.map(|later| Span::new(start, line.end - later.len())),
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn a_comment_covers_its_own_line_or_the_next() {
        let found = Fixture::new(
            "
@@ .roo/rules/a.md
<!-- roo-ls: ignore[removed-tool] -->
<!-- roo-ls: ignore[secret] -->
Use insert_content.
Use browser_action. <!-- roo-ls: ignore[secret, removed-tool] -->
Use fetch_instructions.
",
        )
        .findings();
        assert_eq!(
            found,
            ["2 unused-ignore", "4 unused-ignore", "5 removed-tool"].map(|at| format!(".roo/rules/a.md:{at}"))
        );
    }

    #[test]
    fn globs_cover_files_and_folders() {
        let found = Fixture::new(
            "
@@ .roo/roo-ls.yaml
exclude: [.roo/rules-code/]
per-file-ignores: {'*.xml': [empty-rule]}
@@ .roo/rules-code/a.md
@@ .roo/rules/a.xml
@@ .roo/rules/b.md
",
        )
        .findings();
        assert_eq!(found, [".roo/rules/b.md:1 empty-rule"]);
    }
}
