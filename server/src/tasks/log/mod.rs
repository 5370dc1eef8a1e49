//! The activity log. It grows without limit, so it is read as a stream and only a summary is kept.

mod changes;
mod entry;
mod event;
mod history;
mod record;
mod summary;

pub use changes::{BranchName, Changes, FlaggedFile, KeptWork, Landed, ObjectId, PendingWork, ReportSummary, Trees};
pub use entry::{Entry, ReportStatus, Severity};
pub use event::{Event, Question, ReportDetails, Start, WorkKind};
pub use history::{EventSummary, Exchange, History, TaskBranch, Work};
pub use record::{MAX_TASK_BYTES, Record};
pub use summary::{Fault, FaultyLine, LogSummary};

pub use super::usage::{Cost, Turn, Usage, dollars, duration};
