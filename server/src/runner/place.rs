//! A folder in which agents and commands run, with the sandbox's policy for it.

use std::fs;
use std::path::PathBuf;

use super::permissions::{Permissions, Protection};
use super::reporter::listing;
use super::sandbox::{Access, Layout, Policy};
use super::session::Session;
use crate::git::{GitDirs, Repository};
use crate::io::{Result, Root};
use crate::tasks::log::ObjectId;
use crate::tasks::{FOLDER, LOG, QUEUE, TASKS, plan_path};
use crate::text::path;

/// Each read-only path is a mount, and takes time. Changes to any further ones are caught afterwards.
const MAX_READ_ONLY: usize = 500;
/// What a hook may not change in the user's git directory. The rest is open to it, because lint-staged and the like
/// use the stash.
const BRANCH_FILES: [&str; 9] =
    ["HEAD", "index", "packed-refs", "refs/heads", "refs/tags", "refs/remotes", "reftable", "worktrees", "modules"];

pub struct Place {
    pub folder: PathBuf,
    /// `None` while the sandbox is off.
    pub policy: Option<Policy>,
    /// The protected paths in the folder, for telling the agent.
    pub protected: Vec<String>,
    pub is_worktree: bool,
    /// The commit of an attempt that did not land, whose patch is in the worktree.
    pub earlier_attempt: Option<ObjectId>,
}

/// What runs in a worktree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Work,
    Hooks,
}

impl Place {
    /// The workspace itself. `protected` is what [`Permissions::protected_paths`] has found in it.
    pub fn workspace(session: &Session, protected: &[(String, Protection)]) -> Self {
        let root = &session.root;
        let mut layout = Layout { writable: vec![root.path().into()], ..Layout::default() };
        if let Some(repository) = &session.repository {
            layout.checkout.push(repository.top.path().into());
            layout.writable.extend([repository.dirs.common.clone(), repository.dirs.own.clone()]);
            layout.protected.push(repository.dirs.common.join("worktrees"));
        }
        // The queue is replaced from outside while the agent works, which would lift a rule on that one file.
        let folders = fs::read_dir(root.join(FOLDER)).into_iter().flatten().flatten();
        let folders =
            folders.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path());
        layout.writable.extend(folders.chain(task_folders(root)).filter(|folder| !root.join(LOG).starts_with(folder)));
        layout.protected.push(root.join(&root.real(FOLDER)));
        layout.protected.extend(existing(protected.iter().map(|(path, _)| root.join(path))));
        let mut shown = names(root, protected);
        shown.extend([QUEUE, path::parent(LOG)].map(String::from));
        let policy = session.sandbox.policy(&layout, session.sandbox.allow_write.clone());
        Self { folder: root.path().into(), policy, protected: shown, is_worktree: false, earlier_attempt: None }
    }

    /// The workspace's counterpart in the worktree at `top`.
    pub fn worktree(
        session: &Session,
        permissions: &Permissions,
        repository: &Repository,
        top: &Root,
        dirs: &GitDirs,
        purpose: Use,
    ) -> Result<Self> {
        let folder = Root::at(&top.join(&repository.prefix))?;
        let common = &repository.dirs.common;
        // A path of the user's checkout stands for its copy. Git's own files, and all else, are where they are.
        let locate = |path: &str| {
            let original = session.root.join(path);
            let is_copied = original.starts_with(repository.top.path()) && !original.starts_with(common);
            if is_copied { folder.join(path) } else { original }
        };
        let protected = permissions.protected_paths(&folder);
        let mut layout = Layout {
            writable: vec![top.path().into(), dirs.own.clone(), common.join("objects"), common.join("lfs")],
            checkout: vec![repository.top.path().into(), common.clone()],
            protected: existing(protected.iter().map(|(path, _)| locate(path))),
        };
        layout.protected.push(top.join(path::GIT));
        layout.protected.extend(["commondir", "gitdir", "config.worktree"].map(|name| dirs.own.join(name)));
        if purpose == Use::Hooks {
            layout.writable.push(common.clone());
            layout.protected.extend(BRANCH_FILES.map(|name| common.join(name)));
        }
        let opened = |allowed: &PathBuf| {
            let path = session.root.key(allowed);
            if permissions.is_opened(&path) { locate(&path) } else { allowed.clone() }
        };
        let policy = session.sandbox.policy(&layout, session.sandbox.allow_write.iter().map(opened).collect());
        let protected = names(&folder, &protected);
        Ok(Self { folder: folder.path().into(), policy, protected, is_worktree: true, earlier_attempt: None })
    }

    /// The place of an agent that is not started. The user's checkout stands in for a worktree.
    pub fn for_dry_run(session: &Session, permissions: &Permissions, is_worktree: bool) -> Result<Self> {
        match session.repository.as_ref().filter(|_| is_worktree) {
            Some(repository) => {
                let common = repository.dirs.common.clone();
                let dirs = GitDirs { own: common.join("worktrees/TASK"), common };
                Self::worktree(session, permissions, repository, &repository.top, &dirs, Use::Work)
            }
            None => Ok(Self::workspace(session, &permissions.protected_paths(&session.root))),
        }
    }

    /// The policy in words, for `--dry-run`.
    pub fn describe_policy(&self, root: &Root) -> String {
        let Some(policy) = &self.policy else {
            return "The sandbox is off: the agent and its commands have all of your rights.".into();
        };
        let home = std::env::home_dir().unwrap_or_default();
        let with = |wanted| {
            let rules = policy.effective_rules().filter(move |(_, access)| *access == wanted);
            rules.map(|(path, _)| match (path.strip_prefix(root.path()), path.strip_prefix(&home)) {
                (Ok(inside), _) => format!("./{}", inside.display()),
                (_, Ok(inside)) => format!("~/{}", inside.display()),
                _ => path.display().to_string(),
            })
        };
        let own = self.is_worktree.then(|| "the task's worktree, in place of ./ below".to_owned());
        let writable: Vec<String> =
            own.into_iter().chain(with(Access::Write)).chain(["a private $TMPDIR".into()]).collect();
        let lists = [
            listing("Writable", &writable),
            listing("Protected", &with(Access::Read).collect::<Vec<_>>()),
            listing("Hidden", &with(Access::Hidden).collect::<Vec<_>>()),
            "Everything else is read-only. The network is open.".into(),
        ];
        let lines = lists.iter().flat_map(|list| list.lines());
        format!("The sandbox:{}", lines.map(|line| format!("\n  {line}")).collect::<String>())
    }
}

/// The folders in `.rooroo` that agents write to. They have to exist before the sandbox can open them.
pub fn task_folders(root: &Root) -> Vec<PathBuf> {
    [TASKS, path::parent(&plan_path(""))].into_iter().filter_map(|folder| root.writable(folder).ok()).collect()
}

/// Those of `paths` that exist, with links resolved.
fn existing(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.filter_map(|path| dunce::canonicalize(path).ok()).take(MAX_READ_ONLY).collect()
}

fn names(folder: &Root, protected: &[(String, Protection)]) -> Vec<String> {
    let is_named = |(path, protection): &&(String, Protection)| {
        let is_git = matches!(protection, Protection::Git | Protection::NestedGit);
        !is_git && !path::leaves_root(path) && (*protection == Protection::Script || folder.join(path).exists())
    };
    protected.iter().filter(is_named).map(|(path, _)| path.clone()).collect()
}
