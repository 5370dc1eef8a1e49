use crate::lint::prelude::*;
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
type Problem = (String, Vec<String>);

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    for (span, line) in lines(document.text()) {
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

fn misspelt(line: &str) -> Option<Problem> {
    let (bang, pattern) = line.strip_prefix('!').map_or(("", line), |rest| ("!", rest));
    let problem = |message: &str, meant: Vec<String>| Some((message.to_owned(), meant));
    let is_separator = |(at, _): (usize, &str)| {
        !pattern[at + 1..].starts_with([' ', '#', '!', '[', ']', '?', '\\', '{', '}', '(', ')', '$'])
            && (at > 0 || !pattern[1..].starts_with('*'))
    };
    if line.starts_with([' ', '\t']) {
        problem("the leading space is part of the name to match", vec![line.trim_start().into()])
    } else if let Some(at) = line.find(" #").or(line.find("\t#")).filter(|&at| !line[..at].ends_with('\\')) {
        problem(
            "a comment needs a line of its own: here it is part of the name to match",
            vec![line[at + 1..].into(), line[..at].trim_end().into()],
        )
    } else if let Some(rest) = pattern.strip_prefix("./") {
        problem("a pattern that starts with `./` matches nothing; `/` means the root", vec![format!("{bang}/{rest}")])
    } else if !pattern.contains('/') && pattern.match_indices('\\').any(is_separator) && !pattern.contains("\\.")
        || pattern.starts_with(".\\")
    {
        problem(
            "`\\` escapes the next character; folders are set apart by `/`, on Windows too",
            vec![line.replace('\\', "/")],
        )
    } else if let Some((before, (choices, after))) =
        line.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        && choices.contains(',')
        && !before.ends_with('\\')
    {
        let expanded = choices.split(',').map(|choice| format!("{before}{}{after}", choice.trim()));
        problem(
            "`{a,b}` is matched literally; write one line for each",
            if line.len() < 200 && line.matches('{').count() < 4 { expanded.collect() } else { Vec::new() },
        )
    } else if ["[!", "[^"].iter().any(|class| pattern.find(class).is_some_and(|at| !pattern[..at].ends_with('\\'))) {
        problem(
            "Roo's matcher does not negate a class: this matches the very characters that it should leave out",
            Vec::new(),
        )
    } else {
        None
    }
}

/// `!build/notes.md` after `build/`.
fn futile_exception(workspace: &Workspace, line: &str) -> Option<Problem> {
    let folder = path::parent(line.strip_prefix('!')?.trim_matches('/'));
    let literal =
        folder.split('/').take_while(|part| !part.contains(['*', '?', '[', '\\'])).collect::<Vec<_>>().join("/");
    let block = workspace.rooignore()?.blocks(&literal, true)?;
    // Let each folder on the way back in, and block what else is in it.
    let on_the_way = literal
        .match_indices('/')
        .map(|(at, _)| &literal[..at])
        .chain([&*literal])
        .filter(|at| at.len() >= block.matched.len());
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
            "@@ .rooignore\n  a.txt\nb.txt # mine\nsrc\\gen\nbuild/\n!build/docs/notes.md\n\\#c\nmy\\ file\n",
        );
        assert_eq!(fixture.findings_of(&super::LINT).len(), 4);
        let rooignore = fixture.fix(&super::LINT).workspace().rooignore().unwrap();
        for blocked in ["a.txt", "b.txt", "src/gen/a", "build/a", "build/docs/a", "web/build/a", "#c", "my file"] {
            assert!(rooignore.blocks(blocked, false).is_some(), "{blocked}");
        }
        assert_eq!(rooignore.blocks("build/docs/notes.md", false), None);
    }
}
