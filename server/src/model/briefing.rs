//! Writes the Markdown links with which a briefing refers to files.

use percent_encoding::{AsciiSet, CONTROLS};

use super::references::split_lines;
use crate::text::{markup, safe};

/// Percent-encodes `path` for use as a link target. The `#` in a task id is kept, as in the briefings rooroo writes.
pub fn target(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'%').add(b'\\').add(b'&').add(b':').add(b'`');
    let escape = |c: char| {
        if c.is_ascii() {
            percent_encoding::utf8_percent_encode(&c.to_string(), ESCAPED).to_string()
        } else {
            c.to_string()
        }
    };
    let mut escaped: String = path.chars().map(escape).collect();
    // A file name that ends in something like `#L3` would be read as a line number.
    let end = split_lines(&escaped).0.len();
    if end < escaped.len() {
        escaped.replace_range(end..=end, "%23");
    }
    if escaped.starts_with('#') || escaped.starts_with("www.") { format!("./{escaped}") } else { escaped }
}

/// A link to a file of the workspace, or to some of its lines.
pub fn link(path: &str, lines: Option<(usize, usize)>) -> String {
    let (line_label, fragment) = match lines {
        None => (String::new(), String::new()),
        Some((first, last)) if first == last => (format!(", line {first}"), format!("#L{first}")),
        Some((first, last)) => (format!(", lines {first}-{last}"), format!("#L{first}-L{last}")),
    };
    let label = markup::backslash_escaped(&safe::escaped(path), "\\[]`*<&");
    format!("[{label}{line_label}]({}{fragment})", target(path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::references::References;
    use crate::snapshot::Content;

    fn read(text: &str) -> Option<(String, Option<(usize, usize)>)> {
        References::in_markdown(&Content::new(text)).links().next().map(|link| (link.path.clone(), link.lines))
    }

    #[test]
    fn a_name_that_ends_like_a_line_stays_a_name() {
        assert_eq!(read(&link("notes#L2", None)), Some(("notes#L2".into(), None)));
    }

    #[test]
    fn a_written_link_reads_back() {
        for path in ["src/my app/pay (v2).py", "app/[id]/`é`&amp;%20.ts", ".rooroo/tasks/ROO#A/a.md", "c:d"] {
            assert_eq!(read(&link(path, Some((2, 4)))), Some((path.into(), Some((2, 4)))));
        }
    }
}
