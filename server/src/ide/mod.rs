//! What an editor can ask, answered in byte offsets from a [`crate::workspace::Workspace`]. One file for each feature.

pub mod actions;
pub mod changes;
pub mod completion;
pub mod enqueue;
pub mod goals;
pub mod hints;
pub mod hover;
pub mod lenses;
pub mod moves;
pub mod navigation;
pub mod preview;
pub mod rename;
pub mod symbols;
mod vocabulary;

use crate::workspace::mentions;
