//! The files that Roo runs as code. Paths are read generously, so most of those that come back do not exist.

use super::side::Side;
use crate::model::front_matter::FrontMatter;
use crate::prompt::Server;
use crate::snapshot::Role;
use crate::text::path;

const SCRIPT_ENDINGS: [&str; 9] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "json"];

/// The custom tools, the files that an MCP server is started with, and what JavaScript front matter imports.
pub fn entry_points(side: &Side) -> Vec<String> {
    let mut files = Vec::new();
    for workspace in &side.workspaces {
        files.extend(workspace.commands().tools.iter().cloned());
        files.extend(workspace.servers().all.iter().flat_map(started_with));
        for document in workspace.documents().iter().filter(|it| matches!(it.role, Role::Skill | Role::Command)) {
            let script = FrontMatter::find_script(document.text());
            files.extend(script.into_iter().flat_map(|span| imports(&document.path, span.text(document.text()))));
        }
    }
    files
}

/// The files that a server's command line names.
fn started_with(server: &Server) -> Vec<String> {
    let from_root = |word: &str| word.replace("${workspaceFolder}", ".").replace('\\', "/");
    let cwd = from_root(server.node.text("cwd").unwrap_or_default());
    let arguments = server.node.text("command").into_iter().chain(server.list("args"));
    // An argument can be a whole command line, as after `sh -c`.
    let words = arguments.flat_map(|it| it.split([' ', '=', '"', '\'', ';']).chain(it.contains(' ').then_some(it)));
    let (mut files, mut previous) = (Vec::new(), "");
    for word in words {
        let folder = if word.starts_with("${workspaceFolder}") { "" } else { &cwd };
        match std::mem::replace(&mut previous, word) {
            "-m" => files.extend(python_paths(folder, word)),
            "node" | "bun" | "tsx" => files.extend(script_paths(folder, &from_root(word))),
            _ if word.starts_with('/') => {}
            _ => files.push(path::normalize(&path::join(folder, &from_root(word)))),
        }
    }
    files
}

/// What the code in `file` may import: any path that starts with `./` or `../`, and Python's modules.
pub fn imports(file: &str, text: &str) -> Vec<String> {
    let (folder, ending) = (path::parent(file), path::split_extension(path::name(file)).1);
    let quoted = text.split(['"', '\'', '`', '\n']);
    let words = quoted.flat_map(|part| part.split_whitespace().chain([part]));
    let relative = words.filter(|word| word.starts_with("./") || word.starts_with("../"));
    let mut found: Vec<String> = relative.flat_map(|word| script_paths(folder, word)).collect();
    for line in text.lines().filter(|_| ending == "py") {
        let mut words = line.split([' ', '\t', ',', '(', ')']).filter(|word| !word.is_empty());
        let package = match words.next() {
            Some("from") => words.next().unwrap_or_default(),
            Some("import") => "",
            _ => continue,
        };
        let separator = if package.is_empty() || package.ends_with('.') { "" } else { "." };
        for module in words.map(|name| format!("{package}{separator}{name}")).chain([package.to_owned()]) {
            // An absolute import starts in some folder above the file.
            found.extend([""].into_iter().chain(path::folders(file)).flat_map(|base| python_paths(base, &module)));
        }
    }
    found
}

/// The files that `written` may mean to Node or a bundler, which try other endings and an index file.
fn script_paths(folder: &str, written: &str) -> Vec<String> {
    if written.starts_with('/') || written.len() > 1_000 {
        return Vec::new();
    }
    let file = path::normalize(&path::join(folder, written));
    let stem =
        file.rsplit_once('.').filter(|(_, ending)| SCRIPT_ENDINGS.contains(ending)).map_or(&*file, |(stem, _)| stem);
    let others =
        SCRIPT_ENDINGS.iter().flat_map(|end| [format!("{stem}.{end}"), path::join(&file, &format!("index.{end}"))]);
    others.chain([file.clone()]).collect()
}

/// The files of a Python module such as `a.b` or `..a`, and of the packages above it.
fn python_paths(folder: &str, module: &str) -> Vec<String> {
    let name = module.trim_start_matches('.');
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "._".contains(c)) {
        return Vec::new();
    }
    let up = "../".repeat((module.len() - name.len()).saturating_sub(1));
    let relative = name.replace('.', "/");
    let stems =
        path::with_folders(&relative).take(20).map(|stem| path::normalize(&path::join(folder, &format!("{up}{stem}"))));
    stems.flat_map(|stem| [".py", "/__init__.py", "/__main__.py"].map(|ending| format!("{stem}{ending}"))).collect()
}
