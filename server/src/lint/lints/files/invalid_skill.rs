use super::{broken_front_matter, documents, unknown_mode};
use crate::lint::prelude::*;
use crate::model::skill::{self, Fault, SkillFile};

declare_lint! {
    /// Roo skips a skill, or offers it to other modes than were meant.
    ///
    /// A skill is `.roo/skills/<name>/SKILL.md`. Its front matter needs a `name` that equals the folder's (lower-case
    /// letters and digits, joined by single hyphens, at most 64 characters) and a `description` of at most 1,024
    /// characters. `modeSlugs` is a list of modes.
    LINT = {
        id: "invalid-skill", level: Warning, run: Once(check),
        bad: "@@ .roo/skills/pdf-tools/SKILL.md\n---\nname: pdf\ndescription: Reads PDF files.\n---",
        good: "@@ .roo/skills/pdf-tools/SKILL.md\n---\nname: pdf-tools\ndescription: Reads PDF files.\n---",
    }
}

const SKIPPED: &str = "Roo skips this skill";

fn check(workspace: &Workspace, findings: &mut Findings) {
    for document in documents(workspace, Role::Skill) {
        if document.content.is_garbled() {
            continue;
        }
        let file = SkillFile::read(&document.path, document.text());
        for fault in &file.faults {
            report(workspace, document, fault, findings).stake(SKIPPED);
        }
        if let Some(span) = file.ignored_mode_slugs {
            findings.add(document.at(span), "`modeSlugs` must be a list such as `[code]`; Roo ignores anything else");
        }
        for mode in &file.modes {
            unknown_mode(workspace, document, mode, "the skill is not offered there", findings);
        }
    }
    for (file, folder) in skill::strays(&workspace.snapshot) {
        let message = format!("a skill must be exactly {folder}/<name>/SKILL.md");
        findings.add(Location::file(workspace, file), message).stake(SKIPPED);
    }
}

fn report<'a>(
    workspace: &Workspace,
    document: &Document,
    fault: &Fault,
    findings: &'a mut Findings,
) -> &'a mut Finding {
    let (span, message) = match *fault {
        Fault::FrontMatter(ref fault) => return broken_front_matter(document, fault, findings),
        Fault::NoFrontMatter => {
            (None, "a skill must start with front matter that has its `name` and `description`".into())
        }
        Fault::NoText(key, span) => (span, format!("a skill needs a `{key}`, as text")),
        Fault::OtherName(span) => (
            Some(span),
            format!("`name` must be that of the skill's folder, `{}`", path::name(path::parent(&document.path))),
        ),
        Fault::InvalidName(span) => {
            let most = skill::LONGEST_NAME;
            (
                Some(span),
                format!("a skill's name has at most {most} lower-case letters and digits, joined by single hyphens"),
            )
        }
        Fault::LongDescription(span) => (
            Some(span),
            format!("`description` is longer than {}", words::count(skill::LONGEST_DESCRIPTION, "character")),
        ),
    };
    findings.add(span.map_or_else(|| Location::file(workspace, &document.path), |span| document.at(span)), message)
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_each_reason() {
        let fixture = "
@@ .roo/skills/a/SKILL.md
---
name: a
description: A.
modeSlugs: [code, debugg]
                  ^^^^^^ did you mean `debug`?
---
@@ .roo/skills/a/examples/skill.md
@@ .roo/skills/My_Skill/SKILL.md
---\r
name: My_Skill\r
      ^^^^^^^^ lower-case letters
description: [a]\r
             ^^^ needs a `description`
---\r
@@ .roo/skills/group/b/SKILL.md
Text.
^ must be exactly .roo/skills/<name>/SKILL.md
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
