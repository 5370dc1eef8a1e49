//! Reads the queue and the log from disk, and appends to files.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use crate::io::{Context, Error, Result, Root, open_regular};
use crate::snapshot::limits::{FILE_BYTES, Limit};
use crate::tasks::{LOG, LogSummary, QUEUE};

/// A byte that is not UTF-8 is read as this private character plus its value, so that it can be written back as it was.
const RAW_BYTES: u32 = 0x10_ff00;

/// The queue file at one moment. One that does not exist is empty.
pub struct Stored {
    pub text: String,
    bytes: Vec<u8>,
    /// Stays with the old file when a new one takes its name.
    file: Option<File>,
}

impl Stored {
    pub fn read(root: &Root) -> Result<Self> {
        let (file, bytes) = read_queue(root)?;
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(Error(format!("{QUEUE} is in UTF-16, which the Navigator cannot read; save it as UTF-8")));
        }
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(RAW_BYTES + u32::from(byte))));
        }
        Ok(Self { text, bytes, file })
    }

    /// The text for showing, in which a byte that is not UTF-8 is U+FFFD.
    pub fn lossy(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    /// The bytes for a text that was made from [`Self::text`].
    pub fn encode(&self, text: &str) -> Vec<u8> {
        if self.text.len() == self.bytes.len() {
            return text.into();
        }
        let mut bytes = Vec::with_capacity(text.len());
        for c in text.chars() {
            match u32::from(c).checked_sub(RAW_BYTES) {
                Some(byte) => bytes.push(byte as u8),
                None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
        bytes
    }

    pub fn is_current(&self, root: &Root) -> Result<bool> {
        Ok(read_queue(root)?.1 == self.bytes)
    }

    /// What another program has appended to this very file since it was read.
    pub fn appended(self) -> Vec<u8> {
        let mut more = Vec::new();
        if let Some(file) = self.file {
            wait_for_writers(&file);
            // If this fails there is nothing to rescue.
            let _ = file.take(FILE_BYTES).read_to_end(&mut more);
        }
        more
    }
}

/// Waits a moment for programs that have opened `file` and not yet written to it. Linux grants a read lease only on a
/// file that nobody has open for writing.
#[cfg(target_os = "linux")]
fn wait_for_writers(file: &File) {
    use std::os::fd::AsRawFd;
    /// Chooses the signal that tells of a rival for the lease. The default would end this program; SIGURG is ignored.
    const F_SETSIG: libc::c_int = 10;
    // SAFETY: these commands take an integer, and the descriptor is open.
    let control = |command, value: libc::c_int| unsafe { libc::fcntl(file.as_raw_fd(), command, value) } == 0;
    for _ in 0..200 {
        if control(F_SETSIG, libc::SIGURG) && control(libc::F_SETLEASE, libc::F_RDLCK) {
            control(libc::F_SETLEASE, libc::F_UNLCK);
            return;
        }
        if io::Error::last_os_error().kind() != io::ErrorKind::WouldBlock {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

/// Other systems do not tell who has a file open.
#[cfg(not(target_os = "linux"))]
fn wait_for_writers(_: &File) {}

fn read_queue(root: &Root) -> Result<(Option<File>, Vec<u8>)> {
    let Some(file) = open(root, QUEUE)? else { return Ok((None, Vec::new())) };
    let mut bytes = Vec::new();
    (&file).take(FILE_BYTES + 1).read_to_end(&mut bytes).cannot("read", QUEUE)?;
    if bytes.len() as u64 > FILE_BYTES {
        return Err(Error(format!("{QUEUE} {}", Limit::FileBytes)));
    }
    Ok((Some(file), bytes))
}

/// Opens a file of the workspace for reading, if it is there.
pub fn open(root: &Root, path: &str) -> Result<Option<File>> {
    match open_regular(&root.join(path)) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        opened => opened.map(Some).cannot("read", path),
    }
}

pub fn read_log(root: &Root) -> Result<LogSummary> {
    open(root, LOG)?
        .map_or(Ok(LogSummary::default()), |file| LogSummary::read(BufReader::new(file)))
        .cannot("read", LOG)
}

/// Appends `lines` in one write, on a line of their own, and sees them onto the disk.
pub fn append(root: &Root, path: &str, lines: &[u8]) -> Result<()> {
    let target = root.writable(path)?;
    let attempt = || {
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::options().read(true).append(true).create(true).open(&target)?;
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
                let _ = file.set_len(length);
            }
        })?;
        file.sync_data()
    };
    attempt().cannot("append to", path)
}
