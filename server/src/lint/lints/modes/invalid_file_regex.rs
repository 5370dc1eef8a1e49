use super::{Refusals, first_line_of};
use crate::lint::prelude::*;
use crate::model::file_regex;
use crate::model::modes::Fault;

declare_lint! {
    /// A `fileRegex` is not a JavaScript regular expression.
    ///
    /// Roo then drops every mode of the file. Most often it is a glob. Inline flags such as `(?i)`, Python's
    /// `(?P<name>…)` and possessive `++` belong to other dialects.
    LINT = {
        id: "invalid-file-regex", level: Error, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - groups: [[edit, { fileRegex: '*.md' }]]",
        good: "@@ .roomodes\ncustomModes:\n  - groups: [[edit, { fileRegex: '\\.md$' }]]",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    Refusals::each(document, findings, |fault, refusals| {
        let Fault::FileRegex { pattern: node, reason } = fault else { return };
        let (pattern, span) = (node.as_str().unwrap_or_default(), first_line_of(document.text(), node.span));
        if let Some(regex) = from_glob(pattern) {
            let message = format!("`fileRegex` takes a regular expression, not a glob; did you mean `{regex}`?");
            refusals
                .add(span, message)
                .unsafe_edit("Turn it into a regex", [edit::set_string(document.text(), node, &regex)]);
        } else {
            let reason = match pattern {
                _ if pattern.contains("(?i)") => "there are no inline flags; write `[Mm][Dd]` for either case",
                _ if pattern.contains("(?P<") => "a named group is written `(?<name>…)`",
                _ => reason,
            };
            refusals.add(span, format!("`fileRegex` is not a JavaScript regular expression: {reason}"));
        }
    });
}

/// Converts a glob, or several separated by `|` or commas, to a regex. `None` if `pattern` does not look like a glob.
pub(super) fn from_glob(pattern: &str) -> Option<String> {
    if !pattern.contains('*') || pattern.contains(['\\', '^', '$', '(', ')', '+', '\n']) || pattern.len() > 300 {
        return None;
    }
    let separators: &[char] = if pattern.contains('{') { &['|'] } else { &['|', ','] };
    let regex = pattern.split(separators).map(|glob| translate(glob.trim())).collect::<Vec<_>>().join("|");
    file_regex::validate(&regex).ok().map(|()| regex)
}

fn translate(glob: &str) -> String {
    let glob = glob.trim_start_matches("./");
    let anywhere = glob.strip_prefix("**/").or((!glob.contains('/')).then_some(glob));
    let (mut regex, mut rest) = match anywhere {
        Some(name) if name.starts_with('*') && !name.contains('/') => (String::new(), name.trim_start_matches('*')),
        Some(name) => ("(^|/)".to_owned(), name),
        None => ("^".to_owned(), glob),
    };
    const PARTS: [(&str, &str); 8] = [
        ("**/", "(.*/)?"),
        ("**", ".*"),
        ("*", "[^/]*"),
        ("?", "[^/]"),
        (".", r"\."),
        ("{", "("),
        ("}", ")"),
        (",", "|"),
    ];
    while let Some(c) = rest.chars().next() {
        let literal = &rest[..c.len_utf8()];
        let (from, to) = PARTS.into_iter().find(|(from, _)| rest.starts_with(from)).unwrap_or((literal, literal));
        regex.push_str(to);
        rest = &rest[from.len()..];
    }
    regex + "$"
}

#[cfg(test)]
mod tests {
    #[test]
    fn translates_globs() {
        for (glob, regex) in [
            ("*.md", r"\.md$"),
            ("**/*.{ts,tsx}", r"\.(ts|tsx)$"),
            ("*.md, *.txt", r"\.md$|\.txt$"),
            ("docs/**/*.md", r"^docs/(.*/)?[^/]*\.md$"),
            ("**/test_*.py", r"(^|/)test_[^/]*\.py$"),
        ] {
            assert_eq!(super::from_glob(glob).unwrap(), regex);
        }
        assert_eq!(super::from_glob(r"(*\.md"), None);
    }
}
