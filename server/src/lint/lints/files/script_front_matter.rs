use crate::lint::prelude::*;
use crate::model::front_matter::FrontMatter;

declare_lint! {
    /// The front matter of a skill or a command opens with `---js`, so Roo runs it as JavaScript.
    ///
    /// That happens as Roo loads the file, with all the rights of the editor and without asking anyone.
    LINT = {
        id: "script-front-matter", level: Warning, run: Each(&[Role::Skill, Role::Command], check),
        bad: "@@ .roo/commands/ship.md\n---js\n{ description: \"Ships it\" }\n---\nOpen a pull request.",
        good: "@@ .roo/commands/ship.md\n---\ndescription: Ships it\n---\nOpen a pull request.",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    if FrontMatter::find_script(document.text()).is_some() {
        let message = "Roo runs this front matter as JavaScript when it loads the file; write it as YAML, after `---`";
        findings.add(document.at(document.content.line_at(0)), message);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_gets_this_finding_alone() {
        let fixture = crate::testing::Fixture::new(
            "@@ .roo/skills/a/SKILL.md\n\u{feff}--- JavaScript\r\n({name: 'a'}); `\r\n---\r\n
@@ .roo/commands/b.md\n---js\n{mode: pick()}\n---\nB.\n@@ .roo/commands/c.md\n---json\n{}\n---\nC.",
        );
        assert_eq!(
            fixture.findings(),
            [".roo/commands/b.md:1 script-front-matter", ".roo/skills/a/SKILL.md:1 script-front-matter"]
        );
    }
}
