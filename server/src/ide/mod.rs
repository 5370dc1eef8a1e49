//! The editor features, one in each file. They work on a [`crate::workspace::Workspace`] and use byte offsets.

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
mod slug_search;
pub mod symbols;
mod vocabulary;

use crate::workspace::mentions;
