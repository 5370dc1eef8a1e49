//! The direction of imports, between the layers and between the files of one layer.

#![allow(clippy::disallowed_methods)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};

/// A layer imports only those before it.
const LAYERS: &str = "text snapshot syntax tokens target model tasks prompt workspace edits lint report inspect compare ide io git runner lsp cli";

/// Modules whose files may use each other: recursive parsers, one type with parts that it works out on demand, and
/// registries whose members use what their module shares.
const UNITS: [&str; 5] = ["syntax", "tokens", "workspace", "lint", "ide::completion"];

/// The calls that change files.
const WRITING: [&str; 9] = [
    "fs::write",
    "fs::rename",
    "fs::copy",
    "fs::create_dir",
    "fs::remove_",
    "fs::set_permissions",
    "File::create",
    "File::options",
    "tempfile",
];

/// What one file says, apart from its tests.
#[derive(Default)]
struct Module {
    /// Every path that it imports or spells out.
    paths: Vec<Vec<String>>,
    /// What it imports or hands on, by name.
    names: BTreeMap<String, Vec<String>>,
}

impl Module {
    fn add(&mut self, tree: &syn::UseTree, above: &[String], is_export: bool) {
        let below = |name: &syn::Ident| [above, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(step) => self.add(&step.tree, &below(&step.ident), is_export),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add(item, above, is_export)),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.names.insert(ident.to_string(), below(ident));
                self.paths.extend((!is_export).then(|| below(ident)));
            }
            syn::UseTree::Glob(_) => self.paths.push(above.to_vec()),
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add(&item.tree, &[], !matches!(item.vis, syn::Visibility::Inherited));
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident != "tests" {
            visit::visit_item_mod(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// The files of the program, by their module's path.
struct Program(BTreeMap<Vec<String>, Module>);

impl Program {
    fn read() -> Self {
        let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let files = walkdir::WalkDir::new(&src).into_iter().map(Result::unwrap);
        let files = files.filter(|at| at.path().extension().is_some_and(|ending| ending == "rs"));
        let read = |file: walkdir::DirEntry| {
            let stem = file.path().strip_prefix(&src).unwrap().with_extension("");
            let name: Vec<String> =
                stem.iter().map(|at| at.to_str().unwrap().into()).filter(|at| at != "mod").collect();
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&fs::read_to_string(file.path()).unwrap()).unwrap());
            let is_scaffolding = name.iter().any(|part| ["lib", "main", "fuzz", "testing", "tests"].contains(&&**part));
            (!is_scaffolding).then_some((name, module))
        };
        Self(files.filter_map(read).collect())
    }

    /// The file that defines what `path` names in the file `from`. `None` for something of another crate.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<Vec<String>> {
        let mut at = from.to_vec();
        for step in path {
            let child = [&at[..], std::slice::from_ref(step)].concat();
            match &**step {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ => {
                    return self
                        .0
                        .get(&at)?
                        .names
                        .get(step)
                        .filter(|to| to[0] != *step)
                        .map_or(Some(at.clone()), |to| self.resolve(&at, to));
                }
            }
        }
        Some(at)
    }

    /// Each file with each other that it uses.
    fn imports(&self) -> BTreeSet<(String, String)> {
        let all = self.0.iter().flat_map(|(name, module)| module.paths.iter().map(move |path| (name, path)));
        let resolved = all.filter_map(|(name, path)| Some((name.join("::"), self.resolve(name, path)?.join("::"))));
        resolved.filter(|(from, to)| from != to).collect()
    }

    /// The files outside `layers` that spell one of `names`.
    fn users_outside(&self, layers: &[&str], names: &[&str]) -> Vec<String> {
        let uses =
            |module: &Module| module.paths.iter().any(|at| names.iter().any(|name| at.join("::").contains(name)));
        self.0
            .iter()
            .filter(|(name, module)| !layers.contains(&&*name[0]) && uses(module))
            .map(|(name, _)| name.join("::"))
            .collect()
    }
}

#[test]
fn imports_point_downwards() {
    let rank = |module: &str| {
        let rank = LAYERS.split(' ').position(|layer| module.split("::").next() == Some(layer));
        rank.unwrap_or_else(|| panic!("`{module}` has no place among the layers"))
    };
    let upwards: Vec<_> = Program::read().imports().into_iter().filter(|(from, to)| rank(to) > rank(from)).collect();
    assert_eq!(upwards, []);
}

#[test]
fn files_form_no_cycle() {
    let unit = |module: String| {
        UNITS
            .iter()
            .find(|unit| format!("{module}::").starts_with(&format!("{unit}::")))
            .map_or(module, |&unit| unit.into())
    };
    let imports = Program::read().imports().into_iter().map(|(from, to)| (unit(from), unit(to)));
    let imports: BTreeSet<_> = imports.filter(|(from, to)| from != to).collect();
    assert!(imports.contains(&("lsp::handlers::backend".into(), "lsp::state::server".into())));
    let leads_back = |(from, to): &&(String, String)| {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![to]);
        while let Some(at) = waiting.pop() {
            let used = imports.range((at.clone(), String::new())..).take_while(|(user, _)| user == at);
            waiting.extend(used.map(|(_, used)| used).filter(|used| seen.insert(*used)));
        }
        seen.contains(from)
    };
    let cycles: Vec<_> = imports.iter().filter(leads_back).map(|(from, to)| format!("{from} uses {to}")).collect();
    assert_eq!(cycles, [""; 0]);
}

#[test]
fn the_servers_state_knows_no_handler() {
    let is_forbidden = |(from, to): &(String, String)| {
        from.starts_with("lsp::state") && ["lsp::handlers", "lsp::worker"].iter().any(|above| to.starts_with(above))
    };
    assert_eq!(Program::read().imports().into_iter().find(is_forbidden), None);
}

#[test]
fn only_the_server_knows_the_protocol() {
    assert_eq!(Program::read().users_outside(&["lsp"], &["lsp_types", "tower_lsp", "tokio"]), [""; 0]);
}

#[test]
fn only_io_and_git_write_files() {
    assert_eq!(Program::read().users_outside(&["io", "git"], &WRITING), [""; 0]);
}
