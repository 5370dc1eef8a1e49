use super::invalid_file_regex::from_glob;
use crate::lint::prelude::*;
use crate::model::file_regex::{self, atoms};

declare_lint! {
    /// A `fileRegex` compiles, but does not match what its author intended.
    ///
    /// A doubled backslash in single quotes or unquoted YAML matches a real backslash. Slashes around the pattern
    /// are matched as slashes. `\p{L}`, `\A`, `\z` and `[[:alpha:]]` are plain letters to JavaScript. In each case the
    /// mode can edit the wrong files, or none. Syntax that only newer versions of Node accept is reported too,
    /// because an older editor refuses the whole file. So is a pattern that is too long or too deeply nested to check.
    LINT = {
        id: "suspicious-file-regex", level: Warning, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - groups: [[edit, { fileRegex: '\\\\.md$' }]]",
        good: "@@ .roomodes\ncustomModes:\n  - groups: [[edit, { fileRegex: '\\.md$' }]]",
    }
}

/// What is wrong, and the pattern that was probably meant.
type Problem = (String, Option<String>);

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let file = document.modes();
    for group in file.declared().flat_map(|mode| mode.groups()).filter(|group| !group.is_removed()) {
        let Some((node, pattern)) = group.file_regex().and_then(|node| Some((node, node.as_str()?))) else { continue };
        let location = document.at(super::first_line_of(document.text(), node.span));
        if let Some(reason) = file_regex::exceeded_limit(pattern) {
            let message = format!("this pattern could not be checked, because {reason}; simplify it");
            findings
                .add(location, message)
                .cause(Cause::Limit)
                .consequence("if it is invalid, Roo loads no mode of this file");
            continue;
        }
        let is_in_force = |_: &_| group.name() == Some("edit") && file_regex::validate(pattern).is_ok();
        let Some((problem, meant)) = find_problem(pattern).filter(is_in_force) else {
            continue;
        };
        let meant = meant.filter(|meant| file_regex::validate(meant).is_ok());
        let hint = words::did_you_mean(meant.as_deref().filter(|meant| meant.len() <= 60));
        let finding = findings.add(location, problem + &hint);
        if let Some(meant) = meant {
            finding.unsafe_edit("Correct the pattern", [edit::set_string(document.text(), node, &meant)]);
        }
    }
}

pub(super) fn find_problem(pattern: &str) -> Option<Problem> {
    [stray_whitespace, over_escaped, in_slashes, other_dialect, glob, needs_new_node]
        .iter()
        .find_map(|test| test(pattern))
}

fn stray_whitespace(pattern: &str) -> Option<Problem> {
    let problem = "the pattern holds a line break, which no path does";
    pattern.contains('\n').then(|| (problem.into(), Some(pattern.lines().map(str::trim).collect())))
}

fn over_escaped(pattern: &str) -> Option<Problem> {
    let atoms = atoms(pattern);
    // `\\.*` may well mean a Windows separator and then anything.
    let is_over = |pair: &[file_regex::Atom<'_>]| {
        let after = pattern[pair[1].at + pair[1].text.len()..].chars().next();
        pair[0].text == r"\\"
            && !pair[0].in_class
            && match pair[1].text {
                "." | r"\." => !matches!(after, Some('*' | '+')),
                "d" | "w" | "s" => matches!(after, Some('*' | '+' | '{')),
                _ => false,
            }
    };
    atoms.windows(2).any(is_over).then(|| {
        let mut meant = pattern.to_owned();
        while meant.contains(r"\\") {
            meant = meant.replace(r"\\", r"\");
        }
        (r"the pattern is escaped twice: `\\` matches a real backslash in the path".into(), Some(meant))
    })
}

fn in_slashes(pattern: &str) -> Option<Problem> {
    let (inner, flags) = pattern.strip_prefix('/')?.rsplit_once('/')?;
    // `/tests/` and `/\.github/` are valid ways to match a folder.
    let dot_name = inner.strip_prefix(r"\.").filter(|name| name.chars().all(char::is_alphanumeric));
    let is_folder =
        dot_name.map_or(!inner.contains(r"\."), |name| name.len() > 4 || ["roo", "git", "ssh", "aws"].contains(&name));
    let is_anchored = inner.starts_with('^') || inner.ends_with('$');
    let is_literal = flags.chars().all(|flag| "gimsu".contains(flag)) && (is_anchored || !is_folder);
    is_literal
        .then(|| ("the slashes around the pattern are matched as part of the path".into(), Some(inner.to_owned())))
}

fn other_dialect(pattern: &str) -> Option<Problem> {
    const FOREIGN: [(&str, &str); 12] = [
        (r"\A", "^"),
        (r"\z", "$"),
        (r"\Z", "$"),
        (r"\p{L}", "[A-Za-z]"),
        (r"\p{N}", r"\d"),
        ("[:alpha:]", "A-Za-z"),
        ("[:alnum:]", "A-Za-z0-9"),
        ("[:digit:]", "0-9"),
        ("[:lower:]", "a-z"),
        ("[:upper:]", "A-Z"),
        ("[:space:]", r"\s"),
        ("[:word:]", r"\w"),
    ];
    atoms(pattern).iter().find_map(|atom| {
        let rest = &pattern[atom.at..];
        let known =
            FOREIGN.iter().find(|(foreign, _)| rest.starts_with(foreign) && foreign.starts_with('[') == atom.in_class);
        let other = [r"\p{", r"\P{", r"\Q", r"\h", r"\u{"].into_iter().find(|foreign| rest.starts_with(foreign));
        let foreign = known.map(|(foreign, _)| *foreign).or(other)?;
        let meant = known.map(|(_, native)| format!("{}{native}{}", &pattern[..atom.at], &rest[foreign.len()..]));
        Some((format!("`{foreign}` has no special meaning in a JavaScript regex without flags"), meant))
    })
}

/// Finds a glob such as `src/*.ts`, which as a regex matches `src`, any number of slashes, any character and `ts`.
fn glob(pattern: &str) -> Option<Problem> {
    let meant = from_glob(pattern).filter(|_| pattern.contains("/*.") && !pattern.contains(".*"))?;
    Some(("this is a glob: as a regular expression, `/*` means any number of slashes".into(), Some(meant)))
}

fn needs_new_node(pattern: &str) -> Option<Problem> {
    let openings = atoms(pattern).into_iter().filter(|atom| atom.text == "(" && !atom.in_class);
    let groups: Vec<&str> = openings.filter_map(|atom| pattern[atom.at..].strip_prefix("(?")).collect();
    let has_flags = groups.iter().any(|rest| rest.starts_with(['i', 'm', 's', '-']));
    let mut names: Vec<_> = groups.iter().filter_map(|rest| Some(rest.strip_prefix('<')?.split_once('>')?.0)).collect();
    names.retain(|name| !name.starts_with(['=', '!']));
    names.sort_unstable();
    let feature = if has_flags { "flags on a group" } else { "a group name that is used twice" };
    (has_flags || names.windows(2).any(|pair| pair[0] == pair[1]))
        .then(|| (format!("an editor on Node 20 refuses {feature}, and with it every mode of the file"), None))
}

#[cfg(test)]
mod tests {
    use super::find_problem;

    #[test]
    fn suggests_what_was_meant() {
        for (pattern, meant) in [
            (r"\\\\.(md|txt)$", Some(r"\.(md|txt)$")),
            (r"/\.md$/i", Some(r"\.md$")),
            (r"/\.md/", Some(r"\.md")),
            (r"\Adocs/", Some("^docs/")),
            ("[[:digit:]]+", Some("[0-9]+")),
            ("src/*.ts", Some(r"^src/[^/]*\.ts$")),
            ("\\.md$\n", Some(r"\.md$")),
            ("(?i:readme)", None),
        ] {
            assert_eq!(find_problem(pattern).unwrap().1.as_deref(), meant, "{pattern}");
        }
    }

    #[test]
    fn says_what_it_could_not_check() {
        let text = format!("customModes:\n  - groups: [[edit, {{fileRegex: '{}'}}]]", "(".repeat(5000));
        let found = crate::testing::Fixture::default().write(".roomodes", text).findings_of(&super::LINT);
        assert!(found[0].message.contains("could not be checked"));
    }

    #[test]
    fn accepts_correct_patterns() {
        for pattern in
            ["/tests/", r"/\.github/", r"docs[/\\].*\.md$", r"docs\\.*", r"src\\App", "(?<=a)(?<=a)b", "a/.*"]
        {
            assert_eq!(find_problem(pattern), None, "{pattern}");
        }
    }
}
