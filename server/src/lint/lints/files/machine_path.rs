use std::cell::LazyCell;

use crate::lint::prelude::*;
use crate::model::mcp::{self, McpFile};
use crate::workspace::{GitIgnore, PathKind};

declare_lint! {
    /// A server in `.roo/mcp.json` has a path that exists on one person's machine.
    ///
    /// Its `command`, `cwd`, an argument or a value in `env` starts with a home folder or a drive letter, so the server
    /// fails for everyone else. `${workspaceFolder}` and `${env:NAME}` work everywhere. In a disabled server, or a file
    /// that git ignores, this is an info.
    LINT = {
        id: "machine-path", level: Warning, run: Each(&[Role::Mcp], check),
        bad: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"db": {"command": "node", "args": ["/Users/ann/shop/tools/db.js"]}}}"#),
        good: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"db": {"command": "node", "args": ["${workspaceFolder}/tools/db.js"]}}}"#),
    }
}

const HOMES: [&str; 5] = ["/Users/", "/home/", "/var/home/", "/mnt/c/Users/", "/c/Users/"];
/// User names whose home folder is the same on every machine, or in every container of an image.
const SHARED_USERS: [&str; 9] =
    ["Shared", "app", "appuser", "codespace", "gitpod", "linuxbrew", "node", "runner", "vscode"];
/// Finding a fix needs lookups on disk, so only this many paths get one.
const MAX_FIXES: usize = 200;

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    // The global file belongs to one user, so it may have such paths.
    if path::name(&document.path) != path::name(layout::MCP) {
        return;
    }
    let is_private = LazyCell::new(|| GitIgnore::new(&*workspace.probe).ignores(&document.path));
    let mut count = 0;
    for server in McpFile::of(&document.content).servers() {
        let is_disabled = mcp::is_disabled(&server.value);
        for (node, text) in super::texts_of(&server.value, &["command", "cwd", "args", "env"]) {
            let (option, written) = text.split_at(start_of_path(text));
            let whole = written.trim_start_matches("file://").replace('\\', "/");
            let Some(rest) = strip_personal_prefix(&whole) else { continue };
            let message = format!(
                "this path is one machine's, so server `{}` fails on others; start it with `${{workspaceFolder}}` or `${{env:NAME}}`",
                words::excerpt(&server.name, 60)
            );
            let finding = findings.add(document.at(node.span), message).info_if(is_disabled || *is_private);
            count += 1;
            let can_fix = count <= MAX_FIXES && !written.starts_with("file:");
            if can_fix && let Some(inside) = in_workspace(workspace, &whole, rest) {
                let meant = format!("${{workspaceFolder}}/{inside}");
                let meant = meant.trim_end_matches('/');
                let title = format!("Change it to `{}`", words::excerpt(meant, 100));
                finding.unsafe_edit(title, [edit::set_string(document.text(), node, &format!("{option}{meant}"))]);
            }
            if findings.is_over_limit() {
                return;
            }
        }
    }
}

/// The offset at which a path starts in an argument: after the `=` of `--config=…`, or else 0.
fn start_of_path(text: &str) -> usize {
    text.split_once('=').filter(|(option, _)| option.starts_with('-')).map_or(0, |(option, _)| option.len() + 1)
}

/// The rest of a path that starts with a personal home folder or a drive letter.
fn strip_personal_prefix(whole: &str) -> Option<&str> {
    let on_drive =
        [whole, whole.trim_start_matches('/')].into_iter().find(|form| path::has_drive(form)).map(|form| &form[2..]);
    let in_homes = HOMES.iter().find_map(|home| on_drive.unwrap_or(whole).strip_prefix(home));
    let Some((user, rest)) = in_homes.map(|rest| rest.split_once('/').unwrap_or((rest, ""))) else { return on_drive };
    let is_personal = !user.is_empty() && !user.contains("${") && !SHARED_USERS.contains(&user);
    (is_personal || (on_drive.is_some() && !user.contains("${"))).then_some(rest)
}

/// The workspace path that `whole` refers to, if it points into some checkout of this workspace. `rest` is the part of
/// `whole` after the home folder.
fn in_workspace(workspace: &Workspace, whole: &str, rest: &str) -> Option<String> {
    const INNER_FOLDERS: [&str; 7] = ["bin", "build", "dist", "lib", "node_modules", "site-packages", "src"];
    if let Some(inside) = workspace.below_root(&format!("{whole}/")) {
        return Some(inside);
    }
    let parts: Vec<&str> = rest.split('/').filter(|part| !part.is_empty()).collect();
    // A path inside a hidden or package folder belongs to another project or to an installed package.
    let can_hold_root = |part: &&&str| !part.starts_with('.') && !["node_modules", "site-packages"].contains(part);
    let roots = parts.iter().take(20).take_while(can_hold_root).enumerate();
    roots.filter(|(_, root)| !INNER_FOLDERS.contains(root)).find_map(|(at, root)| {
        let inside = parts[at + 1..].join("/");
        let is_meant = match workspace.kind_of(&inside).filter(|_| !path::leaves_root(&inside)) {
            Some(_) if *root == path::name(workspace.probe.root()) => true,
            Some(kind) => kind == PathKind::File || inside.contains('/'),
            None => false,
        };
        is_meant.then_some(inside)
    })
}

#[cfg(test)]
mod tests {
    use crate::model::settings::Level;
    use crate::testing::Fixture;

    /// The level of the finding on this argument, and the argument after its fix.
    fn level_and_fix(argument: &str, is_disabled: bool) -> Option<(Level, String)> {
        let fixture = Fixture::new("@@ tools/db.js\n@@ index.js\n");
        let root = fixture.workspace().probe.root().to_owned();
        let argument = argument.replace("NAME", crate::text::path::name(&root));
        let server = serde_json::json!({ "command": "node", "args": [argument], "disabled": is_disabled });
        fixture.write(".roo/mcp.json", serde_json::json!({ "mcpServers": { "a": server } }).to_string());
        let level = fixture.findings_of(&super::LINT).first()?.level;
        let fixed: serde_json::Value = serde_json::from_str(&fixture.fix(&super::LINT).read(".roo/mcp.json")).unwrap();
        Some((level, fixed["mcpServers"]["a"]["args"][0].as_str()?.to_owned()))
    }

    #[test]
    fn a_path_into_another_checkout_is_fixed() {
        for (argument, fixed) in [
            ("/home/ann/src/shop/tools/db.js", "${workspaceFolder}/tools/db.js"),
            (r"--script=D:\shop\tools\db.js", "--script=${workspaceFolder}/tools/db.js"),
            ("/Users/ann/tools/index.js", "${workspaceFolder}/index.js"),
        ] {
            assert_eq!(level_and_fix(argument, false), Some((Level::Warning, fixed.into())));
        }
    }

    #[test]
    fn a_file_that_git_ignores_is_for_one_machine() {
        let fixture = Fixture::new(&format!("@@ .gitignore\nmcp.json\n{}", super::LINT.bad));
        assert_eq!(fixture.findings_of(&super::LINT)[0].level, Level::Info);
    }

    #[test]
    fn a_path_into_something_else_is_left() {
        for argument in ["/home/ann", "/Users/ann/db/dist/index.js", "C:/node_modules/db/index.js", "file:///C:/a.db"] {
            assert_eq!(level_and_fix(argument, true), Some((Level::Info, argument.into())));
        }
        for argument in ["/usr/bin/env", "/home/node/app", "/home/${env:USER}/a", "./home/ann", "https://a.example"] {
            assert_eq!(level_and_fix(argument, false), None, "{argument}");
        }
    }
}
