//! The activity log. It grows without limit, so it is read as a stream and only a summary is kept.

mod event;
mod fault;
mod history;
mod record;
mod spending;
mod summary;

pub use event::{Event, OWN_SLUG, Severity, Status, kind};
pub use fault::{Fault, FaultyLine};
pub use history::{EventSummary, Exchange, Handover, History, Parked};
pub use record::{LONGEST_TASK, Record};
pub use spending::{Cost, Spending, Turn, Usage, dollars, duration};
pub use summary::LogSummary;
