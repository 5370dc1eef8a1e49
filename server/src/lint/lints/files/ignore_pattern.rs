use crate::lint::prelude::*;
use crate::model::rooignore::MOST_LINES;
use crate::text::{line_ending, lines};

declare_lint! {
    /// A line of `.rooignore` cannot match what it means.
    ///
    /// The files that it should hide stay readable. Roo's matcher knows no `./`, `{a,b}` or `[!a]`, takes a trailing
    /// `# comment` and leading spaces as part of the name, and needs `/` between folders. Nothing below a blocked
    /// folder can be let back in with `!`.
    LINT = {
        id: "ignore-pattern", level: Warning, run: Each(&[Role::RooIgnore], check),
        bad: "@@ .rooignore\n./secrets\n*.{pem,key}",
        good: "@@ .rooignore\n/secrets\n*.pem\n*.key",
    }
}

/// What is wrong with a pattern, and the lines that mean what it was to mean.
type Complaint = (String, Vec<String>);

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    if let Some((span, _)) = lines(document.text()).nth(MOST_LINES) {
        let limit = words::thousands(MOST_LINES);
        findings.add(
            document.at(span),
            format!("from here on the file is past the limit of {limit} lines, and is not checked"),
        );
    }
    for (span, line) in lines(document.text()).take(MOST_LINES) {
        if line.trim().is_empty() || line.trim_start().starts_with('#') {
            continue;
        }
        let Some((message, meant)) = misspelt(line.trim_end()).or_else(|| futile_exception(workspace, line.trim_end()))
        else {
            continue;
        };
        let finding = findings.add(document.at(span), message);
        if !meant.is_empty() {
            let title =
                format!("Write {}", words::list(meant.iter().map(|line| words::excerpt(line, 40)).take(4), "and"));
            finding.risky_edit(title, [Edit::replace(span, meant.join(line_ending(document.text())))]);
        }
    }
}

fn misspelt(line: &str) -> Option<Complaint> {
    let tests = [leading_space, trailing_comment, dot_slash, backslashes, braces, negated_class];
    tests.iter().find_map(|test| test(line)).map(|(message, meant)| (message.to_owned(), meant))
}

type Slip = Option<(&'static str, Vec<String>)>;

fn leading_space(line: &str) -> Slip {
    line.starts_with([' ', '\t'])
        .then(|| ("the leading space is part of the name to match", vec![line.trim_start().into()]))
}

fn trailing_comment(line: &str) -> Slip {
    let at = line.find(" #").or(line.find("\t#")).filter(|&at| !line[..at].ends_with('\\'))?;
    let meant = vec![line[at + 1..].into(), line[..at].trim_end().into()];
    Some(("a comment needs a line of its own: here it is part of the name to match", meant))
}

fn dot_slash(line: &str) -> Slip {
    let message = "a pattern that starts with `./` matches nothing; `/` means the root";
    line.trim_start_matches('!').starts_with("./").then(|| (message, vec![line.replacen("./", "/", 1)]))
}

fn backslashes(line: &str) -> Slip {
    const ESCAPABLE: [char; 12] = [' ', '#', '!', '[', ']', '?', '\\', '{', '}', '(', ')', '$'];
    let is_separator = |(at, _): (usize, &str)| {
        let (before, after) = (line[..at].trim_start_matches('!'), &line[at + 1..]);
        // `\*` and `*\.log` are escapes, if needless ones; `logs\*` and `config\.env` are paths.
        let is_escape = after.starts_with(['*', '.']) && (before.is_empty() || before.ends_with('*'));
        !after.starts_with(ESCAPABLE) && !is_escape
    };
    let message = "`\\` escapes the next character; folders are set apart by `/`, on Windows too";
    (!line.contains('/') && line.match_indices('\\').any(is_separator))
        .then(|| (message, vec![line.replace('\\', "/")]))
}

fn braces(line: &str) -> Slip {
    let (before, rest) = line.split_once('{').filter(|(before, _)| !before.ends_with('\\'))?;
    let (choices, after) = rest.split_once('}').filter(|(choices, _)| choices.contains(','))?;
    // Each pair of braces multiplies the lines.
    let is_modest = line.len() < 200 && line.matches('{').count() < 4;
    let expanded = choices.split(',').filter(|_| is_modest).map(|choice| format!("{before}{}{after}", choice.trim()));
    Some(("`{a,b}` is matched literally; write one line for each", expanded.collect()))
}

fn negated_class(line: &str) -> Slip {
    let is_used = |class: &&str| line.find(class).is_some_and(|at| !line[..at].ends_with('\\'));
    let message = "Roo's matcher does not negate a class: this matches the very characters that it should leave out";
    ["[!", "[^"].iter().any(is_used).then(|| (message, Vec::new()))
}

/// `!build/notes.md` after `build/`.
fn futile_exception(workspace: &Workspace, line: &str) -> Option<Complaint> {
    let folder = path::parent(line.strip_prefix('!')?.trim_matches('/'));
    let literal =
        folder.split('/').take_while(|part| !part.contains(['*', '?', '[', '\\'])).collect::<Vec<_>>().join("/");
    let block = workspace.rooignore()?.blocks(&literal, true)?;
    // Let each folder on the way back in, and block what else is in it.
    let on_the_way = path::with_folders(&literal).filter(|at| at.len() >= block.matched.len());
    let mut meant: Vec<String> = on_the_way.flat_map(|at| [format!("!/{at}/"), format!("/{at}/*")]).collect();
    meant.push(line.into());
    let is_earlier = workspace
        .snapshot
        .content(layout::ROOIGNORE)
        .is_some_and(|content| block.line < Some(content.line_number(Span::of(line, &content.text).start)));
    let message = format!(
        "this lets nothing back in, because {} blocks the whole folder; block `{}/*` instead",
        block.describe(),
        block.matched
    );
    Some((message, if is_earlier && literal == folder { meant } else { Vec::new() }))
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn the_fixed_lines_block_what_was_meant() {
        let fixture = Fixture::new(
            "@@ .rooignore\n  a.txt\nb.txt # mine\nsrc\\gen\nconfig\\.env\n*\\.log\nbuild/\n!build/docs/notes.md\n\\#c\nmy\\ file\n",
        );
        assert_eq!(fixture.findings_of(&super::LINT).len(), 5);
        let rooignore = fixture.fix(&super::LINT).workspace().rooignore().unwrap();
        for blocked in [
            "a.txt",
            "b.txt",
            "src/gen/a",
            "config/.env",
            "a.log",
            "build/a",
            "build/docs/a",
            "web/build/a",
            "#c",
            "my file",
        ] {
            assert!(rooignore.blocks(blocked, false).is_some(), "{blocked}");
        }
        assert_eq!(rooignore.blocks("build/docs/notes.md", false), None);
    }
}
