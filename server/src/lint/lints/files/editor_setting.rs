use crate::lint::prelude::*;
use crate::model::editor::{ALLOWED_COMMANDS, DENIED_COMMANDS};
use crate::target::Target;

declare_lint! {
    /// A setting in `.vscode/settings.json` has no effect, or allows a command that can run any other.
    ///
    /// Zoo Code reads only keys that start with `zoo-code.`, so with `target: zoo` a `roo-cline.` key has no effect. It
    /// is not reported if the matching `zoo-code.` key is there too, since a team that uses both programs needs both.
    ///
    /// An entry of `allowedCommands` or `deniedCommands` is a plain prefix, and only a lone `*` is a wildcard. So `npm *`
    /// matches nothing, while `bash` or `env` approves every command. The entries count once a user saves the settings.
    LINT = {
        id: "editor-setting", level: Warning, run: Each(&[Role::EditorSettings], check),
        bad: "@@ .roo/roo-ls.yaml\ntarget: zoo\n@@ .vscode/settings.json\n{\"roo-cline.allowedCommands\": [\"npm test\"]}",
        good: "@@ .roo/roo-ls.yaml\ntarget: zoo\n@@ .vscode/settings.json\n{\"zoo-code.allowedCommands\": [\"npm test\"]}",
    }
}

/// The beginnings of command lines whose rest is a command or a program.
const LAUNCHERS: [&str; 32] = [
    "bash -c",
    "sh -c",
    "zsh -c",
    "dash -c",
    "ksh -c",
    "fish -c",
    "cmd /c",
    "cmd.exe /c",
    "powershell -command",
    "pwsh -command",
    "wsl",
    "env",
    "eval",
    "exec",
    "command",
    "sudo",
    "xargs",
    "nohup",
    "nice",
    "time",
    "timeout",
    "watch",
    "node -e",
    "deno eval",
    "bun -e",
    "python -c",
    "python3 -c",
    "perl -e",
    "ruby -e",
    "npx",
    "bunx",
    "uvx",
];

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    for program in workspace.possible_targets() {
        let settings = workspace.editor_settings(program);
        for list in [ALLOWED_COMMANDS, DENIED_COMMANDS] {
            for entry in settings.get(list).into_iter().flat_map(Node::items) {
                if let Some(message) = entry.as_str().and_then(|prefix| problem(list, prefix.trim(), program)) {
                    findings.add(document.at(entry.span), message);
                }
            }
        }
    }
    let target = workspace.target();
    for earlier in target.predecessors() {
        let (old, new) = (workspace.editor_settings(earlier), workspace.editor_settings(target));
        let known: rustc_hash::FxHashSet<&str> = new.written().map(|entry| &*entry.name).collect();
        for entry in old.written() {
            let new_key = entry.name.replacen(earlier.settings_prefix(), target.settings_prefix(), 1);
            if known.contains(&*new_key) {
                continue;
            }
            let name = words::excerpt(&new_key, 80);
            let finding =
                findings.add(document.at(entry.key.span), format!("{target} ignores this key; it reads `{name}`"));
            finding
                .unsafe_edit(format!("Rename it to `{name}`"), [Edit::replace(entry.key.span, edit::quoted(&new_key))]);
        }
    }
}

fn problem(list: &str, prefix: &str, program: Target) -> Option<String> {
    let shown = words::excerpt(prefix, 60);
    if prefix != "*" && prefix.contains('*') {
        return Some(format!("{program} matches the `*` in `{shown}` literally; an entry is a prefix, and needs none"));
    }
    let lower = prefix.to_lowercase();
    let name = ["/usr/bin/", "/bin/"].iter().find_map(|folder| lower.strip_prefix(folder)).unwrap_or(&lower);
    let runs_any = prefix == "*" || (!prefix.is_empty() && LAUNCHERS.iter().any(|launcher| launcher.starts_with(name)));
    (runs_any && list == ALLOWED_COMMANDS)
        .then(|| format!("`{shown}` lets {program} run any command without approval; list the commands instead"))
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_lint;

    #[test]
    fn renames_a_roo_key_unless_the_new_key_exists() {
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
{"zoo-code.allowedCommands": ["ls", "*"]}
                                    ^^^ lets Zoo run any command
"#;
        assert_lint(&super::LINT, fixture);
    }

    #[test]
    fn an_entry_is_a_plain_prefix() {
        let fixture = r#"
@@ .vscode/settings.json
{"roo-cline.allowedCommands": ["Bash", "/bin/sh -c", "npm *", "bash test.sh", "npx tsc", "git status", ""],
                               ^^^^^^ run any command
                                       ^^^^^^^^^^^^ run any command
                                                     ^^^^^^^ literally
 "roo-cline.deniedCommands": ["*", "bash", "git push *"]}
                                           ^^^^^^^^^^^^ literally
"#;
        assert_lint(&super::LINT, fixture);
    }
}
