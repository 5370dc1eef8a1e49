//! Reads the queue from disk, and appends to files.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use crate::io::{Context, Error, Result, Root, busy};
use crate::snapshot::limits::{FILE_BYTES, Limit};
use crate::snapshot::{Content, Misencoding};
use crate::tasks::{QUEUE, QueueFile};

/// The queue at one moment. One that does not exist is empty.
pub struct Opened {
    pub file: QueueFile,
    /// Stays with the old file when a new one takes its name.
    handle: Option<File>,
}

impl Opened {
    /// A queue that is still as in `earlier` is not parsed again.
    pub fn read(root: &Root, earlier: Option<&Arc<Content>>) -> Result<Self> {
        let (handle, bytes) = read_queue(root)?;
        let content = earlier.filter(|old| old.bytes() == bytes).cloned().unwrap_or_else(|| Content::from_bytes(bytes));
        let file = QueueFile::new(content);
        // A stray NUL spoils only its line, which `queue repair` can set aside.
        let is_wide = file.queue.tasks.is_empty() && file.content.text.contains("\"\0");
        if let Some(fault) = file
            .content
            .misencoding()
            .filter(|fault| *fault == Misencoding::Utf16 || (is_wide && *fault == Misencoding::Nul))
        {
            return Err(Error::Refused(format!(
                "{QUEUE} {}, so the Navigator cannot read it; save it as UTF-8",
                fault.describe()
            )));
        }
        // Windows does not replace a file that is open, so there nobody is left writing to the old one.
        Ok(Self { file, handle: handle.filter(|_| cfg!(unix)) })
    }

    pub fn is_current(&self, root: &Root) -> Result<bool> {
        Ok(read_queue(root)?.1 == self.file.content.bytes())
    }

    /// What another program has done to this very file since it was read.
    pub fn late_write(self) -> Option<LateWrite> {
        let mut file = self.handle?;
        let is_complete = wait_for_writers(&file);
        let (old, mut now) = (self.file.content.bytes(), Vec::new());
        // If this fails there is nothing to rescue.
        file.rewind().and_then(|()| file.take(FILE_BYTES).read_to_end(&mut now)).ok()?;
        // A text that ends amid an object was read while it was being written.
        let was_whole = self.file.queue.flawed.last().is_none_or(|row| row.span.end < self.file.content.text.len());
        match now.strip_prefix(old) {
            Some([]) => None,
            Some(more) if was_whole => Some(LateWrite::Appended(more.to_vec())),
            _ if is_complete => Some(LateWrite::Rewritten(now)),
            _ => Some(LateWrite::Unfinished(now)),
        }
    }
}

/// What a program that takes no lock wrote to a queue that had just been replaced.
pub enum LateWrite {
    Appended(Vec<u8>),
    Rewritten(Vec<u8>),
    /// The program still has the file open.
    Unfinished(Vec<u8>),
}

/// Waits a moment for programs that have opened `file` and not yet written to it, and tells whether all are done. Linux
/// grants a read lease only on a file that nobody has open for writing.
#[cfg(target_os = "linux")]
fn wait_for_writers(file: &File) -> bool {
    use std::os::fd::AsRawFd;
    /// Chooses the signal that tells of a rival for the lease. The default would end this program; SIGURG is ignored.
    const F_SETSIG: libc::c_int = 10;
    // SAFETY: these commands take an integer, and the descriptor is open.
    let control = |command, value: libc::c_int| unsafe { libc::fcntl(file.as_raw_fd(), command, value) } == 0;
    for _ in 0..200 {
        if control(F_SETSIG, libc::SIGURG) && control(libc::F_SETLEASE, libc::F_RDLCK) {
            control(libc::F_SETLEASE, libc::F_UNLCK);
            return true;
        }
        if std::io::Error::last_os_error().kind() != std::io::ErrorKind::WouldBlock {
            return true;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    false
}

/// Other systems do not tell who has a file open. An empty one may just have been truncated.
#[cfg(not(target_os = "linux"))]
fn wait_for_writers(file: &File) -> bool {
    file.metadata().is_ok_and(|found| found.len() > 0)
}

fn read_queue(root: &Root) -> Result<(Option<File>, Vec<u8>)> {
    let Some(file) = root.open(QUEUE)? else { return Ok((None, Vec::new())) };
    let mut bytes = Vec::new();
    (&file).take(FILE_BYTES + 1).read_to_end(&mut bytes).cannot("read", QUEUE)?;
    if bytes.len() as u64 > FILE_BYTES {
        return Err(Error::Refused(format!("{QUEUE} {}", Limit::FileBytes)));
    }
    Ok((Some(file), bytes))
}

/// Appends `lines` in one write, on a line of their own, and sees them onto the disk.
pub fn append(root: &Root, path: &str, lines: &[u8]) -> Result<()> {
    let target = root.writable(path)?;
    let attempt = || {
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = busy::with_retries(|| File::options().read(true).append(true).create(true).open(&target))?;
        let length = file.metadata()?.len();
        let mut last = [b'\n'];
        if length > 0 {
            file.seek(SeekFrom::Start(length - 1))?;
            file.read_exact(&mut last)?;
        }
        let bytes = [if last == [b'\n'] { &b""[..] } else { b"\n" }, lines].concat();
        file.write_all(&bytes).inspect_err(|_| {
            // Half a line would be reported for ever. It stays if another program has written after it.
            if file.metadata().is_ok_and(|now| now.len() < length + bytes.len() as u64) {
                // Windows lets no handle that appends shorten its file.
                let _ = File::options().write(true).open(&target).and_then(|file| file.set_len(length));
            }
        })?;
        file.sync_data()
    };
    attempt().cannot("append to", path)
}
