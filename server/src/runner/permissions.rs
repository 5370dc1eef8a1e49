//! Which files an agent may change: those that its mode may edit, unless they are protected.

use std::path::PathBuf;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex_syntax::hir::{Look, literal::Extractor};
use walkdir::WalkDir;

use super::scripts;
use super::session::{Session, load_config};
use crate::git::Repository;
use crate::io::{Error, Result, Root, read_limited};
use crate::model::modes::{Mode, Source};
use crate::snapshot::layout::SETTINGS;
use crate::tasks::FOLDER;
use crate::text::path;
use crate::workspace::{Access, GitIgnore, Workspace};

/// Folders of installed packages and of build output. The keys and `AGENTS.md` files in them are not the user's.
const GENERATED_FOLDERS: [&str; 6] = ["node_modules", "target", "site-packages", "vendor", "dist", "build"];
const KEY_ENDINGS: [&str; 7] = [".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".env"];
/// What tells git which programs to run, below a git directory.
const GIT_CONTROLS: [&str; 6] = ["hooks", "config", "config.worktree", "commondir", "info/attributes", "info/exclude"];

/// Why a path is protected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    RooConfig,
    Script,
    Setting,
    Git,
    /// These two apply to existing files only. An agent may create a repository, or a file of secrets.
    NestedGit,
    Secret,
}

pub struct Permissions {
    /// The configuration before the first agent, which must not be able to widen its own rights.
    pub config: Workspace,
    pub mode: String,
    /// Those of `agent.protect`, and the start of each up to its first wildcard.
    globs: GlobSet,
    glob_starts: Vec<String>,
    /// Protected files and folders that no pattern describes. They may be outside the workspace.
    listed: Vec<(String, Protection)>,
    /// The protected paths that the user has opened with `--allow-write`.
    opened: Vec<String>,
}

impl Protection {
    pub fn describe(self) -> &'static str {
        match self {
            Self::RooConfig => "it is protected as part of Roo's configuration",
            Self::Script => "it is protected as a script that `verify` or `setup` runs",
            Self::Setting => "it is protected by `agent.protect`",
            Self::Git | Self::NestedGit => "it is protected as part of git's hooks and configuration",
            Self::Secret => "it is protected as a file of secrets",
        }
    }

    pub fn applies_to_new_files(self) -> bool {
        !matches!(self, Self::NestedGit | Self::Secret)
    }
}

impl Permissions {
    pub fn new(session: &Session, mode: &str) -> Result<Self> {
        let (root, agent) = (&session.root, &session.settings.agent);
        let config = load_config(root);
        let mut globs = GlobSetBuilder::new();
        let mut glob_starts = Vec::new();
        let refuse = |error| Error::Refused(format!("{SETTINGS}: `agent.protect` has an {error}"));
        for glob in agent.protect.iter().map(|glob| glob.trim_start_matches("./").trim_matches('/')) {
            globs.add(GlobBuilder::new(glob).case_insensitive(!cfg!(target_os = "linux")).build().map_err(refuse)?);
            glob_starts.extend(glob.split(['*', '?', '[', '{']).next().map(str::to_owned));
        }

        let mut listed = Vec::new();
        let mut git_ignore = GitIgnore::new(&*config.probe);
        for script in
            agent.verify.commands().into_iter().chain([&agent.setup]).flat_map(|command| scripts::run_by(command))
        {
            let script = root.key(&root.join(&script));
            // A program that is built or installed in the workspace is no script of the user's.
            let is_binary =
                read_limited(&root.join(&script), 1 << 20).is_ok_and(|bytes| bytes.is_none_or(|at| at.contains(&0)));
            let is_installed = git_ignore.ignores(path::parent(&script)) && !path::parent(&script).is_empty();
            if !is_binary && !is_installed && !root.join(&script).is_dir() {
                listed.extend([root.real(&script), script].map(|path| (path, Protection::Script)));
            }
        }
        let protected_links = config.symlinks().filter(|(link, _)| config.protection(link).is_some());
        listed.extend(protected_links.map(|(link, _)| (root.real(link), Protection::RooConfig)));
        for file in session.repository.iter().flat_map(git_controls) {
            let file = root.key(&file);
            listed.extend([root.real(&file), file].map(|path| (path, Protection::Git)));
        }
        // A link to the workspace or to a folder above it would protect everything.
        listed.retain(|(path, _)| !root.path().starts_with(root.join(path)) && !root.join(path).starts_with("/dev"));
        listed.dedup();

        let globs = globs.build().map_err(refuse)?;
        let mut permissions = Self { config, mode: mode.to_owned(), globs, glob_starts, listed, opened: Vec::new() };
        let allowed = session.sandbox.allow_write.iter().map(|path| root.key(path));
        let is_protected =
            |path: &String| permissions.protection(path).or(permissions.folder_protection(path)).is_some();
        permissions.opened = allowed.filter(is_protected).collect();
        Ok(permissions)
    }

    /// The mode as roo loads it. `None` for one that is defined outside the workspace.
    pub fn loaded_mode(&self) -> Option<&Mode> {
        let modes = self.config.modes();
        modes.released(&self.mode).or_else(|| modes.get(&self.mode).filter(|mode| mode.source == Source::BuiltIn))
    }

    /// For each path from the workspace, why the agent may not change it, or `None` if it may.
    pub fn forbidden(&self, paths: &[&str]) -> Vec<Option<String>> {
        let by_mode = match self.loaded_mode().filter(|_| !paths.is_empty()) {
            Some(mode) => self.config.access(mode, paths).iter().map(Access::obstacle).collect(),
            None => vec![None; paths.len()],
        };
        let reason = |(path, obstacle): (&&str, Option<String>)| match self.protection(path) {
            Some(protection) => Some(protection.describe().to_owned()),
            None => obstacle.map(|obstacle| format!("`{}` may not edit it: {obstacle}", self.mode)),
        };
        paths.iter().zip(by_mode).map(reason).collect()
    }

    pub fn is_opened(&self, path: &str) -> bool {
        self.opened.iter().any(|opened| path::is_within(path, opened))
    }

    pub fn protection(&self, path: &str) -> Option<Protection> {
        if self.is_opened(path) {
            return None;
        }
        if let Some((_, protection)) = self.listed.iter().find(|(listed, _)| path::is_within(path, listed)) {
            return Some(*protection);
        }
        if !self.globs.is_empty() && path::with_folders(path).any(|at| self.globs.is_match(at)) {
            Some(Protection::Setting)
        } else if path::leaves_root(path) {
            None
        } else if self.config.protection(path).is_some() {
            Some(Protection::RooConfig)
        } else {
            (is_secret_name(path::name(path)) && self.config.blocked(path, false).is_some())
                .then_some(Protection::Secret)
        }
    }

    /// The protection that everything in `folder` has, tried with names that no pattern would single out.
    fn folder_protection(&self, folder: &str) -> Option<Protection> {
        self.protection(&path::join(folder, "\u{1}")).and(self.protection(&path::join(folder, "\u{2}/\u{3}")))
    }

    /// The protected files and folders, as paths from `workspace`, which is the workspace or its counterpart in a
    /// worktree. Some that do not exist are among them.
    pub fn protected_paths(&self, workspace: &Root) -> Vec<(String, Protection)> {
        let mut found: Vec<_> = self.listed.iter().filter(|(path, _)| !self.is_opened(path)).cloned().collect();
        let mut git_ignore = GitIgnore::new(&*self.config.probe);
        let mut entries = WalkDir::new(workspace.path()).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let path = workspace.key(entry.path());
            let is_folder = entry.file_type().is_dir();
            let protection = if is_folder { self.folder_protection(&path) } else { self.protection(&path) };
            if entry.file_name() == path::GIT && entry.depth() > 1 {
                let controls = nested_git_controls(entry.path().into()).into_iter().map(|file| workspace.key(&file));
                found.extend(controls.map(|path| (path, Protection::NestedGit)));
            } else if let Some(protection) = protection.filter(|kind| !found.contains(&(path.clone(), *kind))) {
                found.push((path.clone(), protection));
            }
            if is_folder && (protection.is_some() || !self.may_hold_protected(&path, &mut git_ignore)) {
                entries.skip_current_dir();
            }
        }
        found
    }

    fn may_hold_protected(&self, folder: &str, git_ignore: &mut GitIgnore) -> bool {
        let inside = format!("{folder}/");
        if self
            .glob_starts
            .iter()
            .any(|start| start.starts_with(&inside) || (!start.is_empty() && inside.starts_with(start)))
        {
            return true;
        }
        let name = path::name(folder);
        if name == path::GIT || name == "node_modules" || folder == FOLDER {
            return false;
        }
        // Of what git ignores, only a folder that the agent may not read is searched, for secrets.
        !git_ignore.ignores(folder)
            || (!GENERATED_FOLDERS.contains(&name) && self.config.blocked(folder, true).is_some())
    }

    /// Whether the mode certainly may edit nothing outside `.rooroo/`.
    pub fn edits_only_task_files(&self) -> bool {
        self.loaded_mode()
            .is_some_and(|mode| mode.group("edit").is_none() || mode.edit_pattern().is_some_and(stays_in_rooroo))
    }
}

fn stays_in_rooroo(pattern: &str) -> bool {
    // A leading `.` is nearly always meant as a dot. A pattern that this parser does not take is not known to stay there.
    let pattern = pattern.strip_prefix("^.rooroo").map_or(pattern.to_owned(), |rest| format!(r"^\.rooroo{rest}"));
    let Ok(parsed) = regex_syntax::parse(&pattern) else { return false };
    let is_inside = |start: &[u8]| start.strip_prefix(b"./").unwrap_or(start).starts_with(b".rooroo/");
    parsed.properties().look_set_prefix().contains(Look::Start)
        && Extractor::new()
            .extract(&parsed)
            .literals()
            .is_some_and(|starts| starts.iter().all(|start| is_inside(start.as_bytes())))
}

fn git_controls(repository: &Repository) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = repository.config_files.iter().cloned().collect();
    files.push(repository.hook_sources().into());
    for folder in [&repository.dirs.common, &repository.dirs.own] {
        files.extend(GIT_CONTROLS.map(|name| folder.join(name)));
    }
    files.extend(Some(repository.top.join(path::GIT)).filter(|link| link.is_file()));
    files
}

/// The same for a repository or submodule inside the workspace, given its `.git`.
fn nested_git_controls(dot_git: PathBuf) -> Vec<PathBuf> {
    let link = read_limited(&dot_git, 4096).ok().flatten().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let linked = link
        .as_deref()
        .and_then(|text| dunce::canonicalize(dot_git.with_file_name(text.strip_prefix("gitdir:")?.trim())).ok());
    let folder = linked.as_ref().unwrap_or(&dot_git);
    ["hooks", "config"].map(|name| folder.join(name)).into_iter().chain(link.map(|_| dot_git.clone())).collect()
}

fn is_secret_name(name: &str) -> bool {
    let is_ssh_key = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].contains(&name);
    name.starts_with(".env") || is_ssh_key || KEY_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether `path` is named as test files usually are, in any language.
pub fn is_test_file(path: &str) -> bool {
    let is_test_folder =
        |name: &str| ["test", "tests", "__tests__", "spec", "specs", "e2e"].contains(&name.to_lowercase().as_str());
    let (stem, _) = path::split_extension(path::name(path));
    let endings = ["_test", "_tests", "-test", ".test", "_spec", ".spec", "Test", "Tests", "Spec", ".cy"];
    let has_test_name = ["test", "tests", "conftest"].contains(&stem)
        || ["test_", "test-"].iter().any(|start| stem.starts_with(start))
        || endings.iter().any(|ending| stem.ends_with(ending));
    !path::is_within(path, FOLDER) && (has_test_name || path::parent(path).split('/').any(is_test_folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_stays_in_rooroo_only_if_every_match_does() {
        for pattern in
            [r"^(\./)?\.rooroo/tasks/", r"^\.rooroo/(plans|tasks)/.*\.md$", "^.rooroo/", r"^\.rooroo/a|^\.rooroo/b"]
        {
            assert!(stays_in_rooroo(pattern), "{pattern}");
        }
        for pattern in [r"\.rooroo/", r"^\.rooroo/|\.md$", r"^\.rooroo", r"^(\.rooroo/)?", r"^(?!src)\.rooroo/", ""] {
            assert!(!stays_in_rooroo(pattern), "{pattern}");
        }
    }

    #[test]
    fn test_files_are_known_by_their_usual_names() {
        for path in [
            "tests/a.rs",
            "a/test_b.py",
            "a_test.go",
            "src/a.spec.ts",
            "src/__tests__/a.js",
            "PayTest.java",
            "src/tests.rs",
        ] {
            assert!(is_test_file(path), "{path}");
        }
        for path in ["src/latest.py", "contest/a.c", "testing.md", ".rooroo/tasks/A/test_a.py"] {
            assert!(!is_test_file(path), "{path}");
        }
    }
}
