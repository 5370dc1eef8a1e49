//! The one way in which `git` is started, and the ways in which it fails.

use std::ffi::OsString;
use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::io::queue::Lock;
use crate::io::{self, Context, Root, find_program};
use crate::tasks::log::ObjectId;
use crate::text::path;

#[derive(Debug)]
pub enum Error {
    NotInstalled,
    /// git finds no repository in the folder or above it.
    NoRepository,
    /// git ran and failed. Has its own message.
    Failed(String),
    Io(io::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Settings of the user's that would hide changes, or start work in the background.
const OVERRIDES: [&str; 9] = [
    "core.ignoreStat=false",
    "core.trustctime=true",
    "core.checkStat=default",
    "core.untrackedCache=keep",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.longpaths=true",
    "maintenance.auto=false",
    "gc.auto=0",
];

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotInstalled => f.write_str("`git` is not on PATH; install it"),
            Self::NoRepository => f.write_str("the workspace is not in a git repository"),
            Self::Failed(message) => write!(f, "git: {message}"),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => error,
            other => Self::Refused(other.to_string()),
        }
    }
}

/// `git` in `folder`, such that no committed file can make it start a program.
pub fn command(folder: &Path) -> Result<Command> {
    // A clone can hold a folder that looks like a bare repository, and git would obey the `config` in it.
    let mut below_top = folder.ancestors().take_while(|folder| !folder.join(path::GIT).exists());
    let is_bare =
        |at: &&Path| at.join("HEAD").exists() && ["objects", "commondir"].iter().any(|name| at.join(name).exists());
    if let Some(bare) = below_top.find(is_bare) {
        let reason = "looks like a bare git repository, so git is not run in it; rename its file HEAD";
        return Err(io::Error::Refused(format!("{} {reason}", bare.display())).into());
    }
    let mut command = Command::new(find_program("git").ok_or(Error::NotInstalled)?);
    command.args(["-c", "core.fsmonitor=false", "--no-optional-locks"]).current_dir(folder).stdin(Stdio::null());
    Ok(command)
}

/// Runs `git` in the workspace, and returns what it prints.
pub fn run(root: &Root, args: &[&str]) -> Result<Vec<u8>> {
    stdout_of(command(root.path())?.args(args).output().cannot("start", "git")?)
}

fn stdout_of(output: Output) -> Result<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    // git has no exit status for this, so its message is the only way to tell.
    if stderr.starts_with("fatal: not a git repository (or any") {
        return Err(Error::NoRepository);
    }
    let lines = stderr.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("hint:"));
    let lines = lines.map(|line| line.trim_start_matches("fatal: ").trim_start_matches("error: "));
    let message = lines.take(4).collect::<Vec<_>>().join(" ");
    Err(Error::Failed(if message.is_empty() { format!("it ended with {}", output.status) } else { message }))
}

/// `git` for the runner's own bookkeeping. It runs no hook, and a Ctrl-C does not cut it short.
#[derive(Clone, Debug)]
pub struct Git {
    pub folder: PathBuf,
    variables: Vec<(&'static str, OsString)>,
    settings: Vec<&'static str>,
}

/// Where git keeps the data of a checkout. The two differ for a linked worktree.
#[derive(Clone, Debug)]
pub struct GitDirs {
    pub own: PathBuf,
    pub common: PathBuf,
}

impl Git {
    /// A git that looks for its repository from `folder`.
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), variables: Vec::new(), settings: Vec::new() }
    }

    /// The top of the checkout that git finds from its folder, and its git directories.
    pub fn discover(&self) -> Result<(Root, GitDirs)> {
        let text = self.text(&["rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir"])?;
        let [top, own, common] = text.lines().collect::<Vec<_>>()[..] else {
            return Err(Error::Failed("the repository's path has a line break in it".into()));
        };
        let resolve = |path: &str| Root::at(&self.folder.join(path));
        let dirs = GitDirs { own: resolve(own)?.path().into(), common: resolve(common)?.path().into() };
        Ok((resolve(top)?, dirs))
    }

    pub fn with(&self, variable: &'static str, value: impl Into<OsString>) -> Self {
        let mut git = self.clone();
        git.variables.push((variable, value.into()));
        git
    }

    pub fn with_settings(&self, settings: &[&'static str]) -> Self {
        let mut git = self.clone();
        git.settings.extend(settings);
        git
    }

    /// The same repository and configuration, with the files of `folder`.
    pub fn in_work_tree(&self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self.with("GIT_WORK_TREE", folder) }
    }

    /// A command for the caller to run, with the user's hooks in force.
    pub fn command(&self) -> Result<Command> {
        let mut git = command(&self.folder)?;
        // A runner that a hook has started inherits these.
        for name in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            git.env_remove(name);
        }
        for setting in OVERRIDES.iter().chain(&self.settings) {
            git.args(["-c", setting]);
        }
        git.envs(self.variables.iter().cloned());
        Ok(git)
    }

    fn command_without_hooks(&self, args: &[&str]) -> Result<Command> {
        let mut git = self.command()?;
        git.args(["-c", "core.hooksPath=/dev/null"]).args(args).env("LANGUAGE", "en");
        git.stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut git, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut git,
            windows::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP.0,
        );
        Ok(git)
    }

    /// Runs a command that holds `lock` until it ends, even if roo-ls is killed first.
    pub fn run_locked(&self, lock: &Lock, args: &[&str]) -> Result<String> {
        let mut git = self.command_without_hooks(args)?;
        let output = lock.as_input().and_then(|input| git.stdin(input).output()).cannot("start", "git")?;
        Ok(String::from_utf8_lossy(&stdout_of(output)?).into_owned())
    }

    fn output(&self, args: &[&str], input: &[u8]) -> Result<Output> {
        let mut git = self.command_without_hooks(args)?;
        if input.is_empty() {
            return Ok(git.output().cannot("start", "git")?);
        }
        let mut child = git.stdin(Stdio::piped()).spawn().cannot("start", "git")?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            // If git stops reading, its status says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            Ok(child.wait_with_output().cannot("wait for", "git")?)
        })
    }

    /// Runs git with `input`, and returns what it prints.
    pub fn run(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        stdout_of(self.output(args, input)?)
    }

    /// For a command that answers "no" or "none" with the exit status 1, which gives `None`.
    pub fn query(&self, args: &[&str], input: &[u8]) -> Result<Option<Vec<u8>>> {
        let output = self.output(args, input)?;
        if output.status.code() == Some(1) { Ok(None) } else { stdout_of(output).map(Some) }
    }

    /// What git prints, without the last line end.
    pub fn text(&self, args: &[&str]) -> Result<String> {
        let text = String::from_utf8_lossy(&self.run(args, b"")?).into_owned();
        Ok(text.strip_suffix('\n').map(str::to_owned).unwrap_or(text))
    }

    /// The object id that git prints.
    pub fn id(&self, args: &[&str]) -> Result<ObjectId> {
        parse_id(self.text(args)?.as_bytes())
    }

    /// The object that `revision` names, if there is one.
    pub fn resolve(&self, revision: &str) -> Result<Option<ObjectId>> {
        self.query(&["rev-parse", "--verify", "--quiet", revision], b"")?.map(|id| parse_id(&id)).transpose()
    }

    pub fn is_ancestor(&self, ancestor: &ObjectId, of: &ObjectId) -> Result<bool> {
        Ok(self.query(&["merge-base", "--is-ancestor", ancestor.as_str(), of.as_str()], b"")?.is_some())
    }

    /// Makes a commit on no branch. It only keeps work safe, so it is not signed.
    pub fn commit_tree(&self, tree: &ObjectId, parent: &ObjectId, subject: &str) -> Result<ObjectId> {
        let arguments = ["commit-tree", "--no-gpg-sign", "-p", parent.as_str(), tree.as_str()];
        let message = format!("{subject}\n");
        let commit = self.run(&arguments, message.as_bytes()).or_else(|_| {
            // A submodule, or a repository that is only being cleaned up, may have no identity.
            self.with_settings(&["user.name=roo-ls", "user.email=roo-ls@localhost"]).run(&arguments, message.as_bytes())
        });
        parse_id(&commit?)
    }
}

pub fn parse_id(text: &[u8]) -> Result<ObjectId> {
    ObjectId::try_from(String::from_utf8_lossy(text).trim().to_owned()).map_err(Error::Failed)
}

/// The fields of what git prints with `-z`.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.strip_suffix(b"\0").into_iter().flat_map(|fields| fields.split(|byte| *byte == 0))
}

/// Input for `-z --stdin`.
pub fn nul_terminated<T: AsRef<[u8]>>(fields: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut input = Vec::new();
    for field in fields {
        input.extend(field.as_ref());
        input.push(0);
    }
    input
}
