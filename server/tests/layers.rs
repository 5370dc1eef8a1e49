//! A module imports only the modules that are listed before it.

#![allow(clippy::disallowed_methods)]

use std::fs;
use std::path::Path;

const LAYERS: [&str; 17] = [
    "text",
    "snapshot",
    "syntax",
    "tokens",
    "model",
    "tasks",
    "prompt",
    "workspace",
    "edits",
    "lint",
    "report",
    "compare",
    "ide",
    "io",
    "runner",
    "lsp",
    "cli",
];
/// Not part of the program.
const SCAFFOLDING: [&str; 4] = ["lib", "main", "testing", "fuzz"];

/// Each source file's path, top-level module, and code without its tests.
fn sources() -> Vec<(String, String, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&src).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let read = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(&src).unwrap();
        let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
        let text = fs::read_to_string(entry.path()).unwrap();
        let code =
            text.split("\nmod tests {").next().unwrap().lines().filter(|line| !line.trim_start().starts_with("//"));
        let is_test = path.iter().any(|part| ["tests", "tests.rs", "testing.rs"].iter().any(|name| part == *name));
        (!is_test && !SCAFFOLDING.contains(&module))
            .then(|| (path.display().to_string(), module.to_owned(), code.collect::<Vec<_>>().join("\n")))
    };
    files.filter_map(read).collect()
}

#[test]
fn imports_point_downwards() {
    let rank = |module: &str| LAYERS.iter().position(|layer| *layer == module);
    for (path, module, code) in sources() {
        let own = rank(&module).unwrap_or_else(|| panic!("`{module}` has no place among the layers"));
        for rest in code.split("crate::").skip(1) {
            let used = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            assert!(rank(used).is_some_and(|used| used <= own), "{path} may not use `crate::{used}`");
        }
    }
}

#[test]
fn only_the_server_knows_the_protocol() {
    for (path, module, code) in sources().into_iter().filter(|(_, module, _)| module != "lsp") {
        let used = ["lsp_types", "tower_lsp", "tokio::"].into_iter().find(|name| code.contains(name));
        assert_eq!(used, None, "{path} belongs to `{module}`");
    }
}
