use crate::lint::prelude::*;
use crate::model::placeholders::*;
use crate::text::lines;

declare_lint! {
    /// A mode, a skill, a command or a rule still has the text that a snippet or a template put there.
    ///
    /// Roo sends it to the model as if you had written it.
    LINT = {
        id: "unfilled-placeholder", level: Warning,
        run: Each(&[Role::Modes, Role::Skill, Role::Command, Role::Rule], check),
        bad: "@@ .roo/commands/fix.md\nWrite the prompt of this command here.",
        good: "@@ .roo/commands/fix.md\nFix the failing tests.",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    let mut report = |span| {
        findings.add(document.at(span), "this is still the placeholder; write your own text");
    };
    let starts: &[&str] = match document.role {
        Role::Skill => &[SKILL_DESCRIPTION, SKILL_BODY],
        Role::Command => &[COMMAND_DESCRIPTION, COMMAND_BODY],
        Role::Rule => &[ZOO_RULE],
        _ => {
            let file = document.modes();
            for (key, placeholder) in [("name", MODE_NAME), ("roleDefinition", ROLE), ("whenToUse", WHEN_TO_USE)] {
                let values = file.items().iter().filter_map(|mode| mode.get(key));
                values.filter(|value| value.as_str() == Some(placeholder)).for_each(|value| report(value.span));
            }
            return;
        }
    };
    if starts.iter().all(|start| memchr::memmem::find(text.as_bytes(), start.as_bytes()).is_none()) {
        return;
    }
    let values = lines(text).map(|(_, line)| line.strip_prefix("description:").unwrap_or(line).trim());
    let left = values.filter(|value| starts.iter().any(|start| value.starts_with(start)));
    left.for_each(|value| report(Span::of(value, text)));
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_each_text_that_was_left() {
        let fixture = "
@@ .roomodes
customModes:
  - name: Review
    roleDefinition: You are an expert in this project. You review.
    whenToUse: Say when another mode should hand work to this one.
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ still the placeholder
@@ .roo/skills/pdf/SKILL.md
---
description: Say when the model should use this skill.
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ still the placeholder
---
@@ .roo/rules/a.md
Add Zoo Code rule guidance here.
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ still the placeholder
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
