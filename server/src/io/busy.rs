//! Windows refuses to replace, move or remove a file that another program has open. Virus scanners and indexers open
//! each new file briefly, so these functions wait and retry.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

const RETRY_TIMEOUT: Duration = Duration::from_secs(5);
const SHARING_VIOLATION: i32 = 32;
const LOCK_VIOLATION: i32 = 33;

/// Whether Windows says that another program is using the file.
pub fn is_in_use(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}

/// On Windows, retries `attempt` while another program may have the file open, which a rename reports as a denial.
pub fn with_retries<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let may_be_temporary = |error: &io::Error| is_in_use(error) || error.kind() == io::ErrorKind::PermissionDenied;
    let began = Instant::now();
    loop {
        match attempt() {
            Err(error) if cfg!(windows) && may_be_temporary(&error) && began.elapsed() < RETRY_TIMEOUT => {
                std::thread::sleep(Duration::from_millis(fastrand::u64(1..30)));
            }
            outcome => return outcome,
        }
    }
}

/// Waits until no other program keeps `file` from being replaced.
pub fn await_release(file: &Path) -> io::Result<()> {
    if cfg!(windows) && file.is_file() { with_retries(|| claim(file)).map(drop) } else { Ok(()) }
}

/// Marks a file as being written, so that it cannot be [`claim`]ed. On Windows having it open is enough, and a lock
/// would block readers.
pub fn hold(file: &File) -> io::Result<()> {
    if cfg!(windows) { Ok(()) } else { file.lock() }
}

/// Opens a file unless a writer [`hold`]s it. The file can be removed while it is open.
#[cfg(unix)]
pub fn claim(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    file.try_lock()?;
    Ok(file)
}

#[cfg(windows)]
pub fn claim(path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_DELETE: u32 = 4;
    File::options().read(true).share_mode(FILE_SHARE_DELETE).open(path)
}
