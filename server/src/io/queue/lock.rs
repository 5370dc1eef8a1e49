//! Locks between processes. The system releases one when its holder ends, however it ends, and none puts a file into
//! the workspace.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::io::{Context, Error, Result, Root};
use crate::tasks::FOLDER;

/// Held until it is dropped.
pub struct Lock {
    file: File,
}

impl Lock {
    /// The right to change the queue and to append to the log. Creates `.rooroo` if there is none.
    pub fn for_writing(root: &Root) -> Result<Self> {
        let folder = root.writable(FOLDER)?;
        std::fs::create_dir_all(&folder).cannot("create", FOLDER)?;
        Self::acquire(&folder, Duration::from_secs(60)).cannot("lock", FOLDER)?.ok_or_else(|| {
            Error("another roo-ls has kept the queue locked for a minute; end or resume it, and try again".into())
        })
    }

    /// The right to run agents in this workspace.
    pub fn for_running(root: &Root) -> Result<Self> {
        Self::acquire(root.path(), Duration::from_millis(500)).cannot("lock", root.text())?.ok_or_else(|| {
            Error(
                "another roo-ls is running an agent in this workspace; wait for it, or end it with `roo-ls stop`"
                    .into(),
            )
        })
    }

    /// Whether some process has that right now.
    pub fn has_runner(root: &Root) -> bool {
        let Ok(file) = handle_for(root.path()) else { return false };
        let is_taken = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        // A child that another thread is just starting would otherwise keep the lock for a moment.
        let _ = file.unlock();
        is_taken
    }

    /// The right to change the worktrees and the checked-out branch of the repository whose `.git` is `git`.
    pub fn for_git(git: &Path) -> Result<Self> {
        Self::acquire(git, Duration::from_secs(600)).cannot("lock", git.display())?.ok_or_else(|| {
            Error("a `git` that roo-ls started has been at work for ten minutes; end it, and try again".into())
        })
    }

    /// Hands the lock to a child as its input. It is then held until that child ends, even if this program dies first.
    pub fn into_input(self) -> std::process::Stdio {
        self.file.into()
    }

    fn acquire(folder: &Path, patience: Duration) -> io::Result<Option<Self>> {
        let file = handle_for(folder)?;
        let deadline = Instant::now() + patience;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self { file })),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(fastrand::u64(1..20))),
            }
        }
    }
}

#[cfg(unix)]
fn handle_for(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows cannot lock a folder, so a temporary file that is named after it stands in.
#[cfg(not(unix))]
fn handle_for(folder: &Path) -> io::Result<File> {
    use std::hash::BuildHasher;
    let name = format!("roo-ls-{:x}.lock", rustc_hash::FxBuildHasher.hash_one(folder));
    File::options().create(true).truncate(false).write(true).open(std::env::temp_dir().join(name))
}
