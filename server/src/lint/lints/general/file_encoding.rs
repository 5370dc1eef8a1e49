use crate::lint::prelude::*;
use crate::snapshot::Misencoding;

declare_lint! {
    /// A file other than a rule is not UTF-8, or contains NUL characters.
    ///
    /// Roo reads all its files as UTF-8. Windows PowerShell 5 writes UTF-16 with `>` and `>>`, and a `.rooignore` made
    /// that way blocks nothing. No other lint's fix changes such a file. This lint's fix converts it only if a byte
    /// order mark identifies the encoding.
    LINT = {
        id: "file-encoding", level: Warning, run: Each(ROLES, check),
        bad: "@@ .rooignore (saved as UTF-16)",
        good: "@@ .rooignore\n.env",
    }
}

const ROLES: &[Role] =
    &[Role::Modes, Role::Mcp, Role::RooIgnore, Role::Skill, Role::Command, Role::Briefing, Role::Queue, Role::Settings];

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let Some(misencoding) = document.content.misencoding() else { return };
    let first = document.text().find([char::REPLACEMENT_CHARACTER, '\0']).unwrap_or(0);
    let line = document.content.line_number(first);
    let effect = match (misencoding, document.role) {
        (Misencoding::NotUtf8, _) => format!("some characters are read as `\u{fffd}`, first on line {line}"),
        _ if super::has_syntax_error(workspace, document) => return,
        (Misencoding::Utf16, Role::RooIgnore) => "it blocks nothing".into(),
        (Misencoding::Nul, Role::RooIgnore) => format!("the lines with them, first line {line}, block nothing"),
        _ => "it is read as garbage".into(),
    };
    let message = format!("this file {}, so {effect}; save it as UTF-8", misencoding.describe());
    findings
        .add(Location::file(workspace, &document.path), message)
        .consequence("no other fix changes it until then")
        .fix = Fix::transcoding(document);
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn one_finding_names_the_cause_in_each_kind_of_file() {
        let fixture = Fixture::new(
            "@@ .roo/commands/a.md (saved as UTF-16)\n@@ .roo/skills/a/SKILL.md (saved as UTF-16)\n@@ .roo/mcp.json (saved as UTF-16)",
        );
        fixture.write(".rooignore", b"dist/\r\n.\0e\0n\0v\0\r\0\n\0");
        fixture.write(
            ".roomodes",
            b"customModes:\n- {slug: a, name: A, roleDefinition: Tu \xe9cris., whenToUse: W., groups: []}",
        );
        assert_eq!(
            fixture.findings(),
            [
                ".roo/commands/a.md:1 file-encoding",
                ".roo/mcp.json:1 mcp-syntax",
                ".roo/skills/a/SKILL.md:1 file-encoding",
                ".rooignore:1 file-encoding",
                ".roomodes:1 file-encoding"
            ]
        );
    }
}
