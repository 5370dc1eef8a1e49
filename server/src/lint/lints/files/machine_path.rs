use std::cell::LazyCell;

use crate::lint::prelude::*;
use crate::model::mcp::{self, McpFile};
use crate::workspace::GitIgnore;

declare_lint! {
    /// A server in `.roo/mcp.json` has a path that exists on one person's machine.
    ///
    /// Its `command`, `cwd`, an argument or a value in `env` is an absolute path outside the system's standard folders,
    /// so the server fails for everyone else. `${workspaceFolder}` and `${env:NAME}` work everywhere. A switch such as
    /// `/c`, the path of a URL and a path inside a container are not reported. In a disabled server, or a file that git
    /// ignores, this is an info.
    ///
    /// There is a fix only if the path clearly leads into a checkout of this workspace, since Roo starts what it names.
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
/// The top folders whose content is much the same on every machine, or in every container, in lower case.
const STANDARD_FOLDERS: &str = "app applications bin dev etc lib lib64 library nix opt private proc programdata \
                                programfiles programfiles(x86) run sbin snap sys system tmp usr var windows workspace \
                                workspaces";
/// The usual first parts of a URL's path.
const ROUTES: [&str; 11] = ["api", "auth", "graphql", "health", "mcp", "oauth", "rest", "sse", "v1", "v2", "ws"];
/// An option or a variable whose name has one of these holds the path of a URL.
const ROUTE_NAMES: [&str; 6] = ["url", "uri", "endpoint", "route", "prefix", "callback"];
/// Programs whose arguments are paths in a container or on another machine, apart from what they mount.
const LAUNCHERS: [&str; 6] = ["docker", "podman", "nerdctl", "kubectl", "ssh", "wsl"];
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
        let program = path::split_extension(path::name(server.value.text("command").unwrap_or_default())).0;
        for (name, node, text) in super::named_texts(&server.value, &["command", "cwd", "args", "env"]) {
            let (option, written) = text.split_at(start_of_path(text));
            let whole = written.trim_start_matches("file://").replace('\\', "/");
            let place = Place::of(if option.is_empty() { name } else { option }, program);
            let Some(rest) = strip_personal_prefix(&whole, place) else { continue };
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

/// What a value that starts with `/` can be, judging by where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Only a path on this machine.
    Path,
    /// A path, but also a switch or the path of a URL.
    Unknown,
    /// Something other than a path on this machine.
    Elsewhere,
}

impl Place {
    /// `name` is the key, the variable or the option whose value it is, and `program` is the server's command.
    fn of(name: &str, program: &str) -> Self {
        let name = name.trim_end_matches('=').to_ascii_lowercase();
        let is_route = name.split(['-', '_']).any(|word| ROUTE_NAMES.contains(&word));
        match &*name {
            "command" | "cwd" => Self::Path,
            "-v" | "--volume" | "--env-file" => Self::Unknown,
            _ if is_route || LAUNCHERS.contains(&program) => Self::Elsewhere,
            _ => Self::Unknown,
        }
    }
}

/// If `whole` is a path that only one machine has, the part of it after the home folder or the drive.
fn strip_personal_prefix(whole: &str, place: Place) -> Option<&str> {
    let on_drive =
        [whole, whole.trim_start_matches('/')].into_iter().find(|form| path::has_drive(form)).map(|form| &form[2..]);
    let from_top = on_drive.unwrap_or(whole);
    if let Some(in_homes) = HOMES.iter().find_map(|home| from_top.strip_prefix(home)) {
        let (user, rest) = in_homes.split_once('/').unwrap_or((in_homes, ""));
        let is_shared = on_drive.is_none() && (user.is_empty() || SHARED_USERS.contains(&user));
        return (!is_shared && !user.contains("${")).then_some(rest);
    }
    // A volume has the path on this machine before its `:`.
    let local = from_top.strip_prefix('/')?.split(':').next()?;
    let top = words::folded(path::top(local));
    let is_path = match place {
        _ if on_drive.is_some() => true,
        Place::Path => !local.is_empty(),
        Place::Unknown => {
            local.trim_end_matches('/').contains('/') && !ROUTES.contains(&&*top) && !top.contains(['^', '*'])
        }
        Place::Elsewhere => false,
    };
    (is_path && !STANDARD_FOLDERS.split(' ').any(|standard| standard == top)).then_some(from_top)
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
            Some(_) => path::is_distinctive(&inside),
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
        let fixture = Fixture::new("@@ tools/db.js\n@@ index.js\n@@ src/index.js\n");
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
            ("/bigdisk/NAME/index.js", "${workspaceFolder}/index.js"),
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
        for argument in [
            "/home/ann",
            "/Users/ann/tools/index.js",
            "/srv/db/src/index.js",
            "/Users/ann/db/dist/index.js",
            "C:/node_modules/db/index.js",
            "file:///C:/a.db",
        ] {
            assert_eq!(level_and_fix(argument, true), Some((Level::Info, argument.into())));
        }
        for argument in [
            "/usr/bin/env",
            "/home/node/app",
            "/home/${env:USER}/a",
            "./home/ann",
            "https://a.example",
            "/c",
            "/api/v1/mcp",
            r"C:\Program Files\nodejs\node.exe",
            "--endpoint=/shop/mcp",
        ] {
            assert_eq!(level_and_fix(argument, false), None, "{argument}");
        }
    }

    #[test]
    fn a_container_has_its_own_paths() {
        let fixture = r#"
@@ .roo/mcp.json
{"mcpServers": {"a": {"command": "docker", "env": {"DB": "/data/db/a.db"}, "args": [
  "-v", "/bigdisk/db:/data/db", "-v", "/tmp/a:/data/a", "image", "/data/db/a.db"
        ^^^^^^^^^^^^^^^^^^^^^^ fails on others
]}}}
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
