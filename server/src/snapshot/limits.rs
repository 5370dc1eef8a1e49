//! Limits on how much is read and reported.

use std::fmt;

pub const FILE_BYTES: u64 = 16 << 20;
pub const TOTAL_BYTES: u64 = 256 << 20;
/// A larger prompt is only streamed. It is not put into JSON, compared or sent to an editor.
pub const PROMPT_BYTES: usize = 32 << 20;
/// The maximum total number of sources, summed over the modes, when all modes are inspected at once.
pub const INSPECTED_SOURCES: usize = 2_000_000;
pub const FOLDER_FILES: usize = 20_000;
/// The maximum number of files and folders in one snapshot. A few symbolic links can multiply them endlessly.
pub const ENTRIES: usize = 500_000;
/// A larger file is not searched for code that a briefing has copied.
pub const SOURCE_BYTES: u64 = 1 << 20;
/// The maximum number of findings kept per lint. Any more are only counted, since a hostile file can have millions.
pub const LISTED_FINDINGS: usize = 25_000;
/// The number of findings at which a lint may stop counting.
pub const COUNTED_FINDINGS: usize = 2 * LISTED_FINDINGS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    FileBytes,
    TotalBytes,
    FolderFiles,
}

/// Writes the rest of a sentence that starts with the name of the file or folder.
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FileBytes => "is larger than the limit of 16 MiB; split it, or move the bulk elsewhere",
            Self::TotalBytes => "takes the configuration past the limit of 256 MiB in all; move large files elsewhere",
            Self::FolderFiles => "leads to more than the limit of 20,000 files; keep only rules in it",
        })
    }
}
