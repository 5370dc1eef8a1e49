use super::{broken_front_matter, readable_documents, unknown_mode};
use crate::lint::prelude::*;
use crate::model::front_matter;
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
    for document in readable_documents(workspace, Role::Skill) {
        let file = SkillFile::read(&document.path, document.text());
        for fault in &file.faults {
            report(workspace, document, fault, findings).consequence(SKIPPED);
        }
        if file.loses_body && file.faults.is_empty() {
            broken_front_matter(document, &front_matter::Fault::Unclosed, findings)
                .consequence("the skill has no steps");
        }
        if let Some(span) = file.ignored_mode_slugs {
            findings.add(document.at(span), "`modeSlugs` must be a list such as `[code]`; Roo ignores anything else");
        }
        for mode in &file.modes {
            unknown_mode(workspace, document, mode, "the skill is not offered there", findings);
        }
    }
    for (folder, _) in layout::SKILL_FOLDERS.iter().flat_map(|stem| skill::folders(&workspace.snapshot, "", stem)) {
        for file in skill::misplaced_files(&workspace.snapshot, folder) {
            findings.add(Location::file(workspace, file), skill::misplaced_reason(folder)).consequence(SKIPPED);
        }
    }
}

fn report<'a>(
    workspace: &Workspace,
    document: &Document,
    fault: &Fault,
    findings: &'a mut Findings,
) -> &'a mut Finding {
    let span = match *fault {
        Fault::FrontMatter(ref fault) => return broken_front_matter(document, fault, findings),
        Fault::NoFrontMatter => None,
        Fault::NotAString(_, span) => span,
        Fault::NameMismatch(span, _) | Fault::InvalidName(span) | Fault::LongDescription(span) => Some(span),
    };
    let location = span.map_or_else(|| Location::file(workspace, &document.path), |span| document.at(span));
    let finding = findings.add(location, fault.to_string());
    match fault {
        Fault::NotAString(key, _) => finding.cause(Cause::Named((*key).into())),
        // Quote a name that YAML would otherwise read as a number, a boolean or null.
        Fault::NameMismatch(span, folder) if skill::is_valid_name(folder) => {
            let is_word = folder.starts_with(char::is_alphabetic) && !["true", "false", "null"].contains(&&**folder);
            let name = if is_word { folder.clone() } else { edit::quoted(folder) };
            finding.unsafe_edit(format!("Name it `{folder}`"), [Edit::replace(*span, name)])
        }
        _ => finding,
    }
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
@@ .roo/skills/pdf/README.md
Text.
^ must be exactly
@@ .roo/skills/_shared/notes.md
@@ .roo/skills/tag/SKILL.md
---
name: tag
description: !important Reads PDFs
             ^^^^^^^^^^ starts a tag
---
@@ .roo/skills/date/SKILL.md
---
name: date
description: 2024-01-02
             ^^^^^^^^^^ needs a `description`
---
@@ .roo/skills/lenient/SKILL.md
---
<<: {name: lenient}
description: 'Reads PDFs
and splits them.'
metadata:
\tauthor: a
---
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }

    #[test]
    fn fixes_a_name_and_a_mode() {
        let fixture = crate::testing::Fixture::new(
            "@@ .roo/skills/a/SKILL.md\n---\nname: b\ndescription: A.\nmode: 'debugg'\n---\n",
        );
        let fixed = fixture.fix(&super::LINT).read(".roo/skills/a/SKILL.md");
        assert!(fixed.starts_with("---\nname: a\ndescription: A.\nmode: 'debug'\n---"), "{fixed}");
    }
}
