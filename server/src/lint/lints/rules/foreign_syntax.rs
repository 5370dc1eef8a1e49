use super::{and_elsewhere, instructions, is_unsent};
use crate::lint::prelude::*;
use crate::model::front_matter::FrontMatter;
use crate::syntax::Value;
use crate::text::{BOM, lines};
use crate::workspace::PathKind;

declare_lint! {
    /// Instructions use another agent's syntax, which Roo sends as plain text.
    ///
    /// A line such as `@docs/style.md` imports nothing: tell the model to read the file, or link it into a rules
    /// folder. In a command, `$ARGUMENTS` is not expanded and `` !`git status` `` is not run. In a skill,
    /// `disable-model-invocation` has no effect. An import is an info if every mode gets that file anyway, or if no mode
    /// gets the line.
    LINT = {
        id: "foreign-syntax", level: Warning, run: Each(super::INSTRUCTING, check),
        bad: "@@ .roo/commands/fix.md\nFix issue $ARGUMENTS.",
        good: "@@ .roo/commands/fix.md\nFix the issue that the user names.",
    }
}

/// The maximum number of possible imports that are checked, since each needs a lookup on disk.
const MAX_IMPORTS: usize = 1000;
/// The key with which other agents keep the model from starting a skill.
const MANUAL_ONLY: &str = "disable-model-invocation";

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    // In a modes file, a quoted string has its line endings written as `\n`.
    let is_modes = document.role == Role::Modes;
    let spans = instructions(document).into_iter().map(|(span, _)| span.text(text)).filter(|text| text.contains('@'));
    let candidates = spans.flat_map(prose_lines).filter(|line| line.contains('@'));
    let parts = candidates.flat_map(|line| line.splitn(if is_modes { usize::MAX } else { 1 }, "\\n"));
    let alone = parts.map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == BOM || (is_modes && c == '"')));
    for line in alone.filter(|line| line.starts_with('@') && !line.contains(char::is_whitespace)).take(MAX_IMPORTS) {
        check_import(workspace, document, line, findings);
    }
    if document.role == Role::Skill
        && text.contains(MANUAL_ONLY)
        && let Some(matter) = FrontMatter::parse(text)
        && let Some(entry) = matter.parsed.root.as_ref().and_then(|root| root.entry(MANUAL_ONLY))
        && !matches!(entry.value.value, Value::Bool(false) | Value::Null)
    {
        let message = format!(
            "Roo ignores `{MANUAL_ONLY}`, and offers this skill to the model all the same; make it a command in .roo/commands/ if only a person should start it"
        );
        findings.add(document.at(matter.locate(entry.key.span)), message);
    }
    if document.role == Role::Command {
        let body = &text[FrontMatter::find(text).filter(|span| span.end < text.len()).map_or(0, |span| span.end)..];
        let advice = "Roo does not fill in `$ARGUMENTS`; refer to what the user typed, in words";
        report_once(document, body.matches("$ARGUMENTS"), advice, findings);
        let advice = "Roo does not run this command, and sends it as text; tell the model to run it";
        report_once(document, prose_lines(body).filter_map(inline_command), advice, findings);
    }
}

fn check_import(workspace: &Workspace, document: &Document, line: &str, findings: &mut Findings) {
    let target = &line[1..];
    // `@/path` is Roo's own way to mention a file. Words such as `@property` are not files.
    if target.starts_with('/') || target.len() > 1000 || !target.contains(['.', '/']) {
        return;
    }
    let places = [path::parent(&document.path), ""].map(|folder| path::normalize(&path::join(folder, target)));
    let file = places.iter().find(|file| !path::leaves_root(file) && workspace.kind_of(file) == Some(PathKind::File));
    let is_path = ["./", "../", "~/"].iter().any(|start| target.starts_with(start))
        || ["md", "mdc", "markdown", "txt"].contains(&path::split_extension(path::name(target)).1);
    if file.is_none() && !is_path {
        return;
    }
    let is_sent = |file: &String| {
        let (rules, snapshot) = (workspace.rules(), &workspace.snapshot);
        let sets = [&rules.agents, &rules.general].into_iter().chain(rules.of(document.mode.as_deref()));
        sets.flat_map(|set| &set.files).any(|sent| snapshot.real_path(&sent.path) == snapshot.real_path(file))
    };
    let is_needless = file.is_some_and(is_sent);
    let advice = if is_needless { "it sends that file anyway" } else { "tell the model to read the file" };
    let message =
        format!("Roo imports nothing for `{}`, and sends the line as text; {advice}", words::excerpt(line, 80));
    let location = document.at(Span::of(line, document.text()));
    findings.add(location, message).info_if(is_needless || is_unsent(workspace, document));
}

/// The lines outside code fences.
fn prose_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_fenced = false;
    lines(text).map(|(_, line)| line).filter(move |line| {
        let is_fence = matches!(line.trim_ascii_start().get(..3), Some("```" | "~~~"));
        is_fenced ^= is_fence;
        !is_fenced && !is_fence
    })
}

/// The first `` !`command` `` of a line.
fn inline_command(line: &str) -> Option<&str> {
    let mut parts = line.split('`');
    loop {
        let (prose, code) = (parts.next()?, parts.next()?);
        let end = Span::of(code, line).end + 1;
        let starts_word = |before: &str| before.ends_with([' ', '\t', '(', ':']) || Span::of(before, line).end == 0;
        if let Some(before) = prose.strip_suffix('!').filter(|before| starts_word(before) && !code.is_empty()) {
            return line.get(Span::of(before, line).end..end);
        }
    }
}

fn report_once<'a>(
    document: &Document,
    mut all: impl Iterator<Item = &'a str>,
    message: &str,
    findings: &mut Findings,
) {
    if let Some(first) = all.next() {
        let at = document.at(Span::of(first, document.text()));
        findings.add(at, format!("{message}{}", and_elsewhere(1 + all.count())));
    }
}

#[cfg(test)]
mod tests {
    use crate::model::settings::Level;
    use crate::testing::assert_lint;

    #[test]
    fn an_import_names_a_file_and_stands_alone() {
        let fixture = r#"
@@ .roo/rules/a.md
@AGENTS.md
^^^^^^^^^^ sends that file anyway
@package.json
^^^^^^^^^^^^^ tell the model to read the file
Ask @docs/team.md or $ARGUMENTS.
@types/node
@pytest.fixture
@/package.json
```
@docs/a.md
```
@@ .roomodes
{"customModes": [{"customInstructions": "Read:\n@~/mine.md"}]}
                                                ^^^^^^^^^^ imports nothing
@@ AGENTS.md
Be brief.
@@ package.json
"#;
        assert_eq!(assert_lint(&super::LINT, fixture).findings[0].level, Level::Info);
    }

    #[test]
    fn each_kind_is_reported_once_per_command() {
        let fixture = "
@@ .roo/commands/a.md
---
description: Takes $ARGUMENTS
---
Never write `a !` or `!`, nor shout!`x`. An open !`quote
Status: !`git status`
        ^^^^^^^^^^^^^ does not run this command
Fix $ARGUMENTS, all of $ARGUMENTS.
    ^^^^^^^^^^ (2 mentions here)
";
        assert_lint(&super::LINT, fixture);
    }

    #[test]
    fn a_skill_cannot_be_kept_from_the_model() {
        let fixture = "
@@ .roo/skills/a/SKILL.md
---
disable-model-invocation: true
^^^^^^^^^^^^^^^^^^^^^^^^ offers this skill to the model
---
@@ .roo/skills/b/SKILL.md
---
disable-model-invocation: false
---
";
        assert_lint(&super::LINT, fixture);
    }
}
