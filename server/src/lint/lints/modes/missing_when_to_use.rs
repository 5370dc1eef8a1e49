use crate::lint::prelude::*;
use crate::model::modes::Mode;
use crate::text::is_blank;

declare_lint! {
    /// A mode has no `whenToUse`, or a blank one.
    ///
    /// Other modes choose where to hand work by this text. Without it they see the `roleDefinition` up to its first
    /// dot, wherever that is: "You are a Node.js expert" becomes "You are a Node".
    LINT = {
        id: "missing-when-to-use", level: Warning, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - slug: api\n    roleDefinition: You are a Node.js expert.",
        good: "@@ .roomodes\ncustomModes:\n  - slug: api\n    roleDefinition: You are a Node.js expert.\n    whenToUse: For changes to the HTTP API.",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    for mode in document.modes().declared() {
        let Some(role) = mode.node.text("roleDefinition") else { continue };
        let given = mode.node.get("whenToUse");
        // A wrong type and a misspelt key have their own lints.
        let is_misspelt =
            || mode.node.entries().iter().any(|entry| words::nearest(&entry.name, ["whenToUse"]).is_some());
        if given.map_or_else(is_misspelt, |value| !value.as_str().is_some_and(is_blank)) {
            continue;
        }
        let seen = words::excerpt(Mode::cut_role(role), 80);
        let message = format!("{} has no `whenToUse`, so other modes choose it by \"{seen}\"", mode.title());
        let finding = findings.add(document.at(mode.anchor()), message);

        let description = mode.node.text("description").filter(|text| !is_blank(text));
        let (draft, origin) = description.map_or((first_sentence(role), "role"), |text| (text.trim(), "description"));
        let after = mode.node.entries().iter().position(|entry| &*entry.name == "roleDefinition").unwrap_or(0);
        let edits = match given {
            _ if is_blank(draft) => continue,
            Some(blank) => vec![edit::set_string(text, blank, draft)],
            None => edit::insert_entry(text, mode.node, after, "whenToUse", &edit::quoted(draft)),
        };
        finding.risky_edit(format!("Draft `whenToUse` from the {origin}"), edits);
    }
}

fn first_sentence(role: &str) -> &str {
    let line = role.trim().lines().next().unwrap_or_default();
    line.split_inclusive(". ").next().unwrap_or_default().trim()
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_the_cut_role_and_drafts_a_whole_sentence() {
        let fixture = r#"
@@ .roomodes
customModes:
  - slug: api
          ^^^ other modes choose it by "You are a Node"
    roleDefinition: You are a Node.js expert. Be brief.
  - { slug: web, roleDefinition: R., when_to_use: Always. }
"#;
        crate::testing::assert_lint(&super::LINT, fixture).fixes_line_to(r#"whenToUse: "You are a Node.js expert.""#);
    }
}
