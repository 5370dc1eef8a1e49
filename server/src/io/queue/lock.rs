//! Locks between processes. The system releases one when its holder ends, however it ends, and none puts a file into
//! the workspace.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::io::{Context, Error, Result, Root};
use crate::tasks::FOLDER;

/// Held until it is dropped.
pub struct Lock(platform::Held);

impl Lock {
    /// The right to change the queue and to append to the log. Creates `.rooroo` if there is none.
    pub fn for_writing(root: &Root) -> Result<Self> {
        let folder = root.writable(FOLDER)?;
        std::fs::create_dir_all(&folder).cannot("create", FOLDER)?;
        Self::acquire(&folder, Duration::from_secs(60)).cannot("lock", FOLDER)?.ok_or_else(|| {
            Error::Refused(
                "another roo-ls has kept the queue locked for a minute; end or resume it, and try again".into(),
            )
        })
    }

    /// The right to run agents in this workspace.
    pub fn for_running(root: &Root) -> Result<Self> {
        Self::acquire(root.path(), Duration::from_millis(500)).cannot("lock", root.text())?.ok_or_else(|| {
            Error::Refused(
                "another roo-ls is running an agent in this workspace; wait for it, or end it with `roo-ls stop`"
                    .into(),
            )
        })
    }

    /// Whether some process has that right now.
    pub fn has_runner(root: &Root) -> bool {
        platform::is_taken(root.path())
    }

    /// The right to change the worktrees and the checked-out branch of the repository whose `.git` is `git`.
    pub fn for_git(git: &Path) -> Result<Self> {
        Self::acquire(git, Duration::from_secs(600)).cannot("lock", git.display())?.ok_or_else(|| {
            Error::Refused("a `git` that roo-ls started has been running for ten minutes; end it, and try again".into())
        })
    }

    /// An empty input for a child. On Unix it holds the lock until that child ends, even if this program dies first.
    pub fn as_input(&self) -> io::Result<Stdio> {
        platform::as_input(&self.0)
    }

    fn acquire(folder: &Path, patience: Duration) -> io::Result<Option<Self>> {
        let deadline = Instant::now() + patience;
        loop {
            match platform::try_take(folder)? {
                None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(fastrand::u64(1..20))),
                held => return Ok(held.map(Self)),
            }
        }
    }
}

/// The folder itself is locked.
#[cfg(unix)]
mod platform {
    use std::fs::{File, TryLockError};
    use std::io;
    use std::path::Path;
    use std::process::Stdio;

    pub type Held = File;

    pub fn try_take(folder: &Path) -> io::Result<Option<Held>> {
        let file = File::open(folder)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub fn is_taken(folder: &Path) -> bool {
        let Ok(file) = File::open(folder) else { return false };
        let is_taken = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        // A child that another thread is just starting would otherwise keep the lock for a moment.
        let _ = file.unlock();
        is_taken
    }

    pub fn as_input(held: &Held) -> io::Result<Stdio> {
        held.try_clone().map(Stdio::from)
    }
}

/// Windows cannot lock a folder. The lock is an event that is named after it for the whole machine: whoever creates that
/// has the lock, and it goes with its last handle.
#[cfg(windows)]
mod platform {
    use std::io;
    use std::os::windows::io::{FromRawHandle, OwnedHandle};
    use std::path::Path;
    use std::process::Stdio;

    use windows::Win32::Foundation::{E_ACCESSDENIED, ERROR_ALREADY_EXISTS, GetLastError};
    use windows::Win32::System::Threading::{CreateEventW, OpenEventW, SYNCHRONIZATION_SYNCHRONIZE};
    use windows::core::HSTRING;

    use crate::tasks::ids;

    pub type Held = OwnedHandle;

    fn name(folder: &Path) -> HSTRING {
        format!(r"Global\roo-ls-{:08x}", ids::checksum(&folder.to_string_lossy().to_lowercase())).into()
    }

    pub fn try_take(folder: &Path) -> io::Result<Option<Held>> {
        let name = name(folder);
        // SAFETY: the name outlives the call, and the handle that it returns has no other owner.
        unsafe {
            match CreateEventW(None, true, false, &name) {
                Ok(event) => {
                    let is_new = GetLastError() != ERROR_ALREADY_EXISTS;
                    Ok(is_new.then_some(OwnedHandle::from_raw_handle(event.0)))
                }
                // Another user has it.
                Err(error) if error.code() == E_ACCESSDENIED => Ok(None),
                Err(error) => Err(error.into()),
            }
        }
    }

    pub fn is_taken(folder: &Path) -> bool {
        // SAFETY: as above.
        let opened = unsafe {
            OpenEventW(SYNCHRONIZATION_SYNCHRONIZE, false, &name(folder))
                .map(|event| OwnedHandle::from_raw_handle(event.0))
        };
        opened.err().is_none_or(|error| error.code() == E_ACCESSDENIED)
    }

    pub fn as_input(_: &Held) -> io::Result<Stdio> {
        Ok(Stdio::null())
    }
}
