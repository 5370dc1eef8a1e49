//! How a briefing links to a file.

use percent_encoding::{AsciiSet, CONTROLS};

use super::references::split_lines;

/// `path` as the target of a link. The `#` of a task id stays as it is, as in every briefing that rooroo writes.
pub fn target(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'%').add(b'\\').add(b'&').add(b':').add(b'`');
    let escape = |c: char| match c.is_ascii() {
        true => percent_encoding::utf8_percent_encode(&c.to_string(), ESCAPED).to_string(),
        false => c.to_string(),
    };
    let mut escaped: String = path.chars().map(escape).collect();
    // A name that ends like `#L3` would be read as a line.
    let end = split_lines(&escaped).0.len();
    if end < escaped.len() {
        escaped.replace_range(end..=end, "%23");
    }
    if escaped.starts_with('#') || escaped.starts_with("www.") { format!("./{escaped}") } else { escaped }
}

/// A link to a file of the workspace, or to some of its lines.
pub fn link(path: &str, lines: Option<(usize, usize)>) -> String {
    let (remark, fragment) = match lines {
        None => <_>::default(),
        Some((first, last)) if first == last => (format!(", line {first}"), format!("#L{first}")),
        Some((first, last)) => (format!(", lines {first}-{last}"), format!("#L{first}-L{last}")),
    };
    let escape = |c: char| "\\[]`*<&".contains(c).then_some('\\').into_iter().chain([c]);
    let label: String = crate::text::safe::escaped(path).chars().flat_map(escape).collect();
    format!("[{label}{remark}]({}{fragment})", target(path))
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
