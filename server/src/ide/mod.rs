//! What an editor can ask, answered in byte offsets from a [`crate::workspace::Workspace`]. One file for each feature.

pub mod actions;
pub mod changes;
pub mod preview;

use crate::lint::Location;
use crate::text::Span;

/// Text that leads somewhere.
pub struct Link {
    pub span: Span,
    pub target: Location,
}
