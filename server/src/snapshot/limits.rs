//! How much is read.

use std::fmt;

pub const FILE_BYTES: u64 = 16 << 20;
pub const TOTAL_BYTES: u64 = 256 << 20;
/// A prompt that is larger is only streamed: it is not put into JSON, compared or sent to an editor.
pub const PROMPT_BYTES: usize = 32 << 20;
/// Modes times the sources that each of them has, when all modes are inspected at once.
pub const INSPECTED_SOURCES: usize = 2_000_000;
pub const FOLDER_FILES: usize = 20_000;
/// Files and folders that are listed for one snapshot. A few links can multiply them without end.
pub const ENTRIES: usize = 500_000;
/// A larger file is not searched for the source of a copy.
pub const SOURCE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    FileBytes,
    TotalBytes,
    FolderFiles,
}

/// Completes a sentence that starts with the name of the file or folder.
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FileBytes => "is larger than the limit of 16 MiB; split it, or move the bulk elsewhere",
            Self::TotalBytes => "takes the configuration past the limit of 256 MiB in all; move large files elsewhere",
            Self::FolderFiles => "leads to more than the limit of 20,000 files; keep only rules in it",
        })
    }
}
