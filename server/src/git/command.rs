//! The one way in which `git` is started.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::io::queue::Lock;
use crate::io::{Context, Error, Result, Root, find_program};
use crate::text::path;

/// `git` in the folder `root`, such that no committed file can make it start a program.
pub fn command(root: &Root) -> Result<Command> {
    // A clone can hold a folder that looks like a bare repository, and git would obey the `config` in it.
    let mut inner = root.path().ancestors().take_while(|folder| !folder.join(".git").exists());
    let is_bare =
        |at: &&Path| at.join("HEAD").exists() && ["objects", "commondir"].iter().any(|name| at.join(name).exists());
    if let Some(folder) = inner.find(is_bare) {
        let folder = folder.display();
        return Err(Error::Refused(format!(
            "{folder} looks like a bare git repository, so git is not run in it; rename its file HEAD"
        )));
    }
    let mut command =
        Command::new(find_program("git").ok_or_else(|| Error::Refused("`git` is not on PATH; install it".into()))?);
    command.args(["-c", "core.fsmonitor=false", "--no-optional-locks"]).current_dir(root.path()).stdin(Stdio::null());
    Ok(command)
}

/// Runs `git` in the workspace, and returns what it prints.
pub fn run(root: &Root, args: &[&str]) -> Result<Vec<u8>> {
    succeeded(command(root)?.args(args).output().cannot("start", "git")?)
}

fn succeeded(output: Output) -> Result<Vec<u8>> {
    let complaint = String::from_utf8_lossy(&output.stderr);
    let cause = complaint.lines().find_map(|line| line.strip_prefix("fatal: ").or(line.strip_prefix("error: ")));
    let cause = cause.or(complaint.lines().next()).unwrap_or("it failed");
    if output.status.success() { Ok(output.stdout) } else { Err(Error::Refused(format!("git: {cause}"))) }
}

/// `git` for the runner's own bookkeeping. It runs no hook, and a Ctrl-C does not cut it short.
#[derive(Clone)]
pub struct Git {
    pub folder: Root,
    variables: Vec<(&'static str, OsString)>,
}

impl Git {
    pub fn at(folder: &Root) -> Self {
        Self { folder: folder.clone(), variables: Vec::new() }
    }

    pub fn with(&self, variable: &'static str, value: impl Into<OsString>) -> Self {
        let mut git = self.clone();
        git.variables.push((variable, value.into()));
        git
    }

    /// The command, with the user's hooks in force.
    pub fn with_hooks(&self) -> Result<Command> {
        let mut git = command(&self.folder)?;
        // A runner that a hook has started inherits these.
        ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].iter().for_each(|name| _ = git.env_remove(name));
        for setting in ["core.splitIndex=false", "core.safecrlf=false", "maintenance.auto=false", "gc.auto=0"] {
            git.args(["-c", setting]);
        }
        if cfg!(windows) {
            // A worktree lies deeper than the workspace.
            git.args(["-c", "core.longpaths=true"]);
        }
        git.envs(self.variables.iter().cloned());
        Ok(git)
    }

    fn without_hooks(&self, args: &[&str]) -> Result<Command> {
        let mut git = self.with_hooks()?;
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

    /// For a command that no other such may overlap, not even one that has outlived its runner.
    pub fn alone(&self, args: &[&str]) -> Result<String> {
        let lock = Lock::for_git(&self.folder.join(path::GIT))?;
        let mut git = self.without_hooks(args)?;
        let output = lock.as_input().and_then(|input| git.stdin(input).output()).cannot("start", "git")?;
        Ok(String::from_utf8_lossy(&succeeded(output)?).into_owned())
    }

    pub fn output(&self, args: &[&str], input: &[u8]) -> Result<Output> {
        let mut git = self.without_hooks(args)?;
        if input.is_empty() {
            return git.output().cannot("start", "git");
        }
        let mut child = git.stdin(Stdio::piped()).spawn().cannot("start", "git")?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            // If git stops reading, its status says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output().cannot("wait for", "git")
        })
    }

    pub fn feed(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        succeeded(self.output(args, input)?)
    }

    /// What it prints, without the last line end.
    pub fn text(&self, args: &[&str]) -> Result<String> {
        let text = String::from_utf8_lossy(&self.feed(args, b"")?).into_owned();
        Ok(text.strip_suffix('\n').map(str::to_owned).unwrap_or(text))
    }

    /// What it prints with `-z`.
    pub fn names(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&self.feed(args, b"")?).split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn succeeds(&self, args: &[&str]) -> bool {
        self.feed(args, b"").is_ok()
    }

    /// Where a file of git's own folder is.
    pub fn own_file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.folder.path().join(self.text(&["rev-parse", "--git-path", name])?))
    }

    /// Makes a commit on no branch. It only keeps work safe, so it is not signed, and needs no identity.
    pub fn commit_tree(&self, tree: &str, parent: &str, message: &str) -> Result<String> {
        let arguments = ["commit-tree", "--no-gpg-sign", "-p", parent, tree];
        let nameless = ["-c", "user.name=roo-ls", "-c", "user.email=roo-ls@localhost"];
        let message = format!("{message}\n");
        let commit = self.feed(&arguments, message.as_bytes());
        let commit = commit.or_else(|_| self.feed(&[&nameless[..], &arguments].concat(), message.as_bytes()))?;
        Ok(String::from_utf8_lossy(&commit).trim().to_owned())
    }

    /// The submodules that are checked out below the folder, each with its path.
    pub fn submodules(&self) -> Vec<(String, Self)> {
        if !self.folder.path().ancestors().any(|folder| folder.join(".gitmodules").exists()) {
            return Vec::new();
        }
        let entry = |line: &String| {
            let (_, path) = line.strip_prefix("160000 ")?.split_once('\t')?;
            let folder = Root::at(&self.folder.join(path)).ok().filter(|folder| folder.join(".git").exists())?;
            (folder.path() == self.folder.join(path)).then(|| (path.to_owned(), Self::at(&folder)))
        };
        self.names(&["ls-files", "--stage", "-z"]).unwrap_or_default().iter().filter_map(entry).collect()
    }
}
