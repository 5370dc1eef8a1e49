//! A reference to a file, and how a link's target is read.

use percent_encoding::percent_decode_str;

use super::passage::Passage;
use crate::syntax::markdown;
use crate::text::{Span, path};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileForm {
    /// The target of a Markdown link. Web links, and links to headings in the same text, are not included.
    Link,
    /// A mention, `@/path`, which is relative to the root.
    Mention,
    /// A word with a `/` in it, which may not be a path at all, or a file's name that the agent is told to read or run.
    Word,
    /// Such a word in the text of a link.
    Label,
}

#[derive(Debug)]
pub struct FileReference {
    pub span: Span,
    pub target_span: Span,
    /// The part of the target before `:12` or `#L3-L9`.
    pub path_span: Span,
    /// The text of `path_span`, percent-decoded and with `/` separators. A `#` in it is usually part of a task id.
    pub path: String,
    /// Whether the path is written like a link's target, where a space has to be `%20`.
    pub is_encoded: bool,
    /// The first and the last line, counted from 1.
    pub lines: Option<(usize, usize)>,
    pub is_file_url: bool,
    pub form: FileForm,
    pub is_fenced: bool,
    /// The span of the file, or of the mode's field, that contains the reference.
    pub passage: Span,
}

impl FileReference {
    pub(super) fn of_link(link: &markdown::Link, passage: &Passage) -> Option<Self> {
        let text = passage.text;
        // Cursor's `mdc:` stands for the workspace root.
        let whole = link.target.trim_start_matches("mdc:");
        let (target, lines) = split_lines(whole);
        let suffix = &whole[target.len()..];
        let written = link.target_span.text(text).trim_start_matches("mdc:");
        let path_span = Span::of(written.strip_suffix(suffix).unwrap_or(written), text);

        let in_url = target.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("file:")).map(|_| &target[5..]);
        let is_scheme =
            |name: &str| name.len() > 1 && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-".contains(c));
        let is_external =
            whole.split_once(':').is_some_and(|(scheme, rest)| is_scheme(scheme) && rest.len() + 1 != suffix.len())
                || ["#", "//", "www."].iter().any(|start| target.starts_with(start));
        if target.is_empty() || (is_external && in_url.is_none()) {
            return None;
        }
        let local = in_url.map_or(target, |rest| rest.trim_start_matches("//localhost").trim_start_matches("//"));
        // In a Windows path a backslash is a separator, even where Markdown reads `\.` or `\_` as an escape.
        let is_windows = in_url.is_none()
            && written.match_indices('\\').any(|(at, _)| written[at + 1..].starts_with(char::is_alphanumeric));
        let local = if is_windows { path_span.text(text) } else { local };
        let decoded = percent_decode_str(local).decode_utf8().unwrap_or(local.into()).replace('\\', "/");
        let path = decoded.strip_prefix('/').filter(|rest| path::has_drive(rest)).unwrap_or(&decoded).to_owned();
        Some(Self {
            span: link.span,
            target_span: link.target_span,
            path_span,
            path,
            lines,
            is_encoded: true,
            is_file_url: in_url.is_some(),
            form: FileForm::Link,
            is_fenced: passage.is_fenced(link.span.start),
            passage: passage.span,
        })
    }

    /// The paths that may be meant: the whole of [`Self::path`], and that without a fragment or a query.
    pub fn interpretations(&self) -> impl Iterator<Item = &str> {
        let whole = self.path.strip_prefix("{{workspace}}/").unwrap_or(&self.path);
        let name = path::name(whole);
        let cut = name.rfind(['#', '?']).filter(|&at| at > 0 && !name[..at].ends_with("ROO"));
        [whole].into_iter().chain(cut.map(|at| &whole[..whole.len() - name.len() + at]))
    }

    /// Whether the target looks like an absolute path, which is valid on only one machine.
    pub fn looks_absolute(&self) -> bool {
        const FOLDERS: [&str; 16] = [
            "home",
            "Users",
            "root",
            "tmp",
            "var",
            "etc",
            "usr",
            "opt",
            "mnt",
            "media",
            "srv",
            "private",
            "Volumes",
            "Library",
            "workspace",
            "workspaces",
        ];
        let top = self.path.strip_prefix('/').and_then(|rest| rest.split('/').next());
        self.is_file_url
            || path::has_drive(&self.path)
            || ["~/", "$HOME/"].iter().any(|home| self.path.starts_with(home))
            || top.is_some_and(|top| FOLDERS.contains(&top))
    }
}

/// Splits `#L3-L9`, `#L3`, `:3-9`, `:3:14` or `:3` off a target. Line 0 means no line.
pub fn split_lines(target: &str) -> (&str, Option<(usize, usize)>) {
    let number = |text: &str| text.trim_start_matches('L').split(['C', ':']).next()?.parse::<usize>().ok();
    let is_position = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || "LC:-".contains(c));
    let start = target.len() - path::name(target).len();
    let mut marks = target[start..].match_indices(['#', ':']).map(|(at, _)| start + at).take(8);
    let split = marks.find_map(|at| {
        let rest = Some(&target[at + 1..])
            .filter(|rest| is_position(rest) && (target[at..].starts_with(':') || rest.starts_with('L')))?;
        let (first, last) = rest.split_once('-').unwrap_or((rest, rest));
        Some((at, number(first)?, number(last)?))
    });
    split.map_or((target, None), |(at, first, last)| (&target[..at], (first > 0).then_some((first, last.max(first)))))
}

#[cfg(test)]
mod tests {
    use crate::model::references::References;
    use crate::snapshot::Content;

    fn read(text: &str) -> Option<(String, Option<(usize, usize)>)> {
        References::in_markdown(&Content::new(text)).links().next().map(|link| (link.path.clone(), link.lines))
    }

    #[test]
    fn reads_targets_as_models_write_them() {
        for (target, path, lines) in [
            ("Makefile:12", "Makefile", Some((12, 12))),
            ("a.py:0", "a.py", None),
            ("mdc:src/a.py:3", "src/a.py", Some((3, 3))),
            ("a.py:3:14", "a.py", Some((3, 3))),
            ("t/ROO#1/a.md#L3-L9", "t/ROO#1/a.md", Some((3, 9))),
            ("t/ROO%231/a%20b.md", "t/ROO#1/a b.md", None),
            ("t/ROO#12", "t/ROO#12", None),
            (r"C:\app\.env", "C:/app/.env", None),
            ("file:///c:/app/a.py#L2", "c:/app/a.py", Some((2, 2))),
        ] {
            assert_eq!(read(&format!("[a]({target})")), Some((path.into(), lines)), "{target}");
        }
        for target in ["https://example.com/a.md", "http://localhost:3000", "mailto:a@example.com", "#goal", ""] {
            assert_eq!(read(&format!("[a]({target})")), None, "{target}");
        }
    }
}
