use crate::lint::prelude::*;
use crate::model::editor::ALLOWED_COMMANDS;
use crate::target::Target;

declare_lint! {
    /// A setting in `.vscode/settings.json` has no effect, or lets the agent run any command without approval.
    ///
    /// Zoo Code reads only keys that start with `zoo-code.`, so with `target: zoo` a `roo-cline.` key has no effect. It
    /// is not reported if the matching `zoo-code.` key is there too, since a team that uses both programs needs both.
    /// `*` among the allowed commands approves any command for everyone who opens the workspace with auto-approval of
    /// commands turned on.
    LINT = {
        id: "editor-setting", level: Warning, run: Each(&[Role::EditorSettings], check),
        bad: "@@ .roo/roo-ls.yaml\ntarget: zoo\n@@ .vscode/settings.json\n{\"roo-cline.allowedCommands\": [\"npm test\"]}",
        good: "@@ .roo/roo-ls.yaml\ntarget: zoo\n@@ .vscode/settings.json\n{\"zoo-code.allowedCommands\": [\"npm test\"]}",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    for program in workspace.possible_targets() {
        let settings = workspace.editor_settings(program);
        let allowed = settings.get(ALLOWED_COMMANDS).into_iter().flat_map(Node::items);
        for star in allowed.filter(|command| command.as_str().is_some_and(|command| command.trim() == "*")) {
            let message = format!("`*` lets {program} run any command without approval; list the commands instead");
            findings.add(document.at(star.span), message);
        }
    }
    if workspace.target() == Target::Zoo {
        let (old, new) = (workspace.editor_settings(Target::Roo), workspace.editor_settings(Target::Zoo));
        let known: rustc_hash::FxHashSet<&str> = new.written().map(|entry| &*entry.name).collect();
        for entry in old.written() {
            let zoo_key = entry.name.replacen(Target::Roo.settings_prefix(), Target::Zoo.settings_prefix(), 1);
            if known.contains(&*zoo_key) {
                continue;
            }
            let name = words::excerpt(&zoo_key, 80);
            let finding = findings.add(document.at(entry.key.span), format!("Zoo ignores this key; it reads `{name}`"));
            finding
                .unsafe_edit(format!("Rename it to `{name}`"), [Edit::replace(entry.key.span, edit::quoted(&zoo_key))]);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_lint;

    #[test]
    fn renames_a_roo_key_unless_the_zoo_key_exists() {
        let fixture = r#"
@@ .roo/roo-ls.yaml
target: zoo
@@ .vscode/settings.json
{"roo-cline.useAgentRules": false, // off
 ^^^^^^^^^^^^^^^^^^^^^^^^^ it reads `zoo-code.useAgentRules`
 "roo-cline.allowedCommands": ["*"], "zoo-code.allowedCommands": []}
"#;
        assert_lint(&super::LINT, fixture).fixes_line_to(r#"{"zoo-code.useAgentRules": false, // off"#);
    }

    #[test]
    fn a_star_counts_for_either_program_while_none_is_named() {
        let fixture = r#"
@@ .vscode/settings.json
{"zoo-code.allowedCommands": ["ls *", "*"]}
                                      ^^^ lets Zoo run any command
"#;
        assert_lint(&super::LINT, fixture);
    }
}
