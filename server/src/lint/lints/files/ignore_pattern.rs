use crate::lint::prelude::*;
use crate::model::rooignore::{self, MAX_LINES};
use crate::target::IgnoreDialect;
use crate::text::{BOM, line_ending};

declare_lint! {
    /// A line of `.rooignore` does not match what its author intended.
    ///
    /// The files that it should hide stay readable. The matcher does not support `./` or `{a,b}`, treats a trailing
    /// `# comment` and leading spaces as part of the name, and needs `/` between folders. `!` cannot unblock anything
    /// inside a blocked folder.
    ///
    /// Roo's matcher does not negate `[!a]`. It passes an unknown escape or bracket on to a regex, and roo-ls treats
    /// such a line as blocking nothing. Zoo's matcher reads these as git does, and keeps a tab at the end of a line.
    LINT = {
        id: "ignore-pattern", level: Warning, run: Each(&[Role::RooIgnore], check),
        bad: "@@ .rooignore\n./secrets\n*.{pem,key}",
        good: "@@ .rooignore\n/secrets\n*.pem\n*.key",
    }
}

const NOTHING_BEFORE: &str =
    "`!` only unblocks what an earlier line blocks, and there is none; it blocks nothing itself";

/// What is wrong with a pattern, and the lines that should replace it.
type Problem = (String, Vec<String>);

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let (text, dialect) = (document.text(), workspace.target().behavior().ignore_dialect);
    if document.content.is_garbled() {
        return;
    }
    if let Some((_, span, _)) = rooignore::lines(text).nth(MAX_LINES) {
        let limit = words::thousands(MAX_LINES);
        let message = format!("from here on the file is past the limit of {limit} lines, and roo-ls does not apply it");
        findings.add(document.at(span), message).cause(Cause::Limit);
    }
    let mut has_blocked = false;
    for (number, _, whole) in rooignore::lines(text).take(MAX_LINES) {
        let line = if number == 1 { whole.trim_start_matches(BOM) } else { whole };
        let span = Span::of(line, text);
        if line.trim_end().contains('\r') {
            let meant = line.replace('\r', "\n");
            let message =
                "a lone carriage return does not end a line for Roo, so this is all one line, and blocks nothing";
            let shown = Span::new(span.start, span.start + line.find('\r').unwrap_or(0));
            findings.add(document.at(shown), message).unsafe_edit("Use line feeds", [Edit::replace(span, meant)]);
            continue;
        }
        if !rooignore::is_pattern(line.trim_start()) {
            continue;
        }
        let is_first_exception = line.starts_with('!') && !has_blocked;
        has_blocked |= !line.starts_with('!');
        let problem = common_mistake(line, dialect)
            .or_else(|| unsupported(line, dialect))
            .or_else(|| is_first_exception.then(|| (NOTHING_BEFORE.into(), vec![])))
            .or_else(|| ineffective_exception(workspace, number, line.trim_end()));
        let Some((message, meant)) = problem else { continue };
        let finding = findings.add(document.at(span), message);
        if !meant.is_empty() {
            let title =
                format!("Write {}", words::list(meant.iter().map(|line| words::excerpt(line, 40)).take(4), "and"));
            finding.unsafe_edit(title, [Edit::replace(span, meant.join(line_ending(document.text())))]);
        }
    }
}

fn unsupported(line: &str, dialect: IgnoreDialect) -> Option<Problem> {
    let reason = rooignore::unsupported_syntax(line, dialect)?;
    Some((format!("{reason}, so roo-ls cannot tell what this line matches for Roo"), Vec::new()))
}

fn common_mistake(line: &str, dialect: IgnoreDialect) -> Option<Problem> {
    let tests = [leading_space, trailing_comment, dot_slash, backslashes, braces];
    let mistake = tests.iter().find_map(|test| test(line.trim_end())).or_else(|| match dialect {
        IgnoreDialect::Regex => negated_class(line),
        IgnoreDialect::Git => trailing_tab(line).or_else(|| escaped_letter(line)),
    });
    mistake.map(|(message, meant)| (message.to_owned(), meant))
}

type Mistake = Option<(&'static str, Vec<String>)>;

fn leading_space(line: &str) -> Mistake {
    line.starts_with([' ', '\t'])
        .then(|| ("the leading space is part of the name to match", vec![line.trim_start().into()]))
}

fn trailing_comment(line: &str) -> Mistake {
    let at = line.find(" #").or(line.find("\t#")).filter(|&at| !line[..at].ends_with('\\'))?;
    let meant = vec![line[at + 1..].into(), line[..at].trim_end().into()];
    Some(("a comment needs a line of its own: here it is part of the name to match", meant))
}

fn dot_slash(line: &str) -> Mistake {
    let message = "a pattern that starts with `./` matches nothing; `/` means the root";
    line.trim_start_matches('!').starts_with("./").then(|| (message, vec![line.replacen("./", "/", 1)]))
}

fn backslashes(line: &str) -> Mistake {
    const ESCAPABLE: [char; 12] = [' ', '#', '!', '[', ']', '?', '\\', '{', '}', '(', ')', '$'];
    let is_separator = |(at, _): (usize, &str)| {
        let (before, after) = (line[..at].trim_start_matches('!'), &line[at + 1..]);
        // `\*` and `*\.log` are escapes, though unnecessary ones. `logs\*` and `config\.env` are Windows paths.
        let is_escape = after.starts_with(['*', '.']) && (before.is_empty() || before.ends_with('*'));
        !after.starts_with(ESCAPABLE) && !is_escape
    };
    let message = "`\\` escapes the next character; separate folders with `/`, on Windows too";
    (!line.contains('/') && line.match_indices('\\').any(is_separator))
        .then(|| (message, vec![line.replace('\\', "/")]))
}

fn braces(line: &str) -> Mistake {
    let (before, rest) = line.split_once('{').filter(|(before, _)| !before.ends_with('\\'))?;
    let (choices, after) = rest.split_once('}').filter(|(choices, _)| choices.contains(','))?;
    // Each pair of braces multiplies the number of lines, so only short patterns are expanded.
    let is_small = line.len() < 200 && line.matches('{').count() < 4;
    let expanded = choices.split(',').filter(|_| is_small).map(|choice| format!("{before}{}{after}", choice.trim()));
    Some(("`{a,b}` is matched literally; write one line for each", expanded.collect()))
}

fn negated_class(line: &str) -> Mistake {
    let is_used = |class: &&str| line.find(class).is_some_and(|at| !line[..at].ends_with('\\'));
    let message = "Roo's matcher does not negate a class: this matches the very characters that it should leave out";
    ["[!", "[^"].iter().any(is_used).then(|| (message, Vec::new()))
}

fn trailing_tab(line: &str) -> Mistake {
    let message =
        "only plain spaces are dropped from the end of a line, so this white space is part of the name to match";
    (line.trim_end_matches([' ', '\r']) != line.trim_end()).then(|| (message, vec![line.trim_end().into()]))
}

fn escaped_letter(line: &str) -> Mistake {
    let message = "a `\\` before a letter is dropped: it separates no folders, and is no escape of a regex";
    line.split('\\').skip(1).any(|after| after.starts_with(char::is_alphanumeric)).then(|| (message, Vec::new()))
}

/// Finds an exception that has no effect, such as `!build/notes.md` after `build/`.
fn ineffective_exception(workspace: &Workspace, number: usize, line: &str) -> Option<Problem> {
    let folder = path::parent(line.strip_prefix('!')?.trim_matches('/'));
    let literal =
        folder.split('/').take_while(|part| !part.contains(['*', '?', '[', '\\'])).collect::<Vec<_>>().join("/");
    let block = workspace.rooignore()?.blocks(&literal, true)?;
    // The fix unblocks each parent folder, and blocks everything else in it.
    let parents = path::with_folders(&literal).filter(|parent_path| parent_path.len() >= block.matched.len());
    let mut meant: Vec<String> =
        parents.flat_map(|parent_path| [format!("!/{parent_path}/"), format!("/{parent_path}/*")]).collect();
    meant.push(line.into());
    let is_earlier = block.line < Some(number);
    let message = format!(
        "this unblocks nothing, because {} blocks the whole folder; block `{}/*` instead",
        block.describe(),
        block.matched
    );
    Some((message, if is_earlier && literal == folder { meant } else { Vec::new() }))
}

#[cfg(test)]
mod tests {
    use crate::testing::{Fixture, assert_lint};

    #[test]
    fn marks_each_line_that_is_not_matched_as_roo_does() {
        let fixture = r"
@@ .rooignore
!.env.example
^^^^^^^^^^^^^ and there is none
logs/\d+.txt
^^^^^^^^^^^^ escape of a regex
app/[id
^^^^^^^ write `\[`
[[:digit:]].txt
^^^^^^^^^^^^^^^ no plain class
app/\[id\]/
!keep
";
        assert_lint(&super::LINT, fixture);
        let old_mac = Fixture::new("@@ .rooignore\n# Secrets\r.env\r");
        assert!(old_mac.fix(&super::LINT).workspace().blocked(".env", false).is_some());
    }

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

    #[test]
    fn marks_what_zoos_matcher_does_not_read_as_meant() {
        let fixture = "
@@ .roo/roo-ls.yaml
target: zoo
@@ .rooignore
docs/[!R]*
[[:digit:]].txt
keys.txt\t
^^^^^^^^^ part of the name
logs/\\d.txt
^^^^^^^^^^^ before a letter
";
        assert!(assert_lint(&super::LINT, fixture).fixture.workspace().blocked("keys.txt", false).is_some());
    }
}
