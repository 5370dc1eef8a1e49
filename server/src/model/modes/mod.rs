//! Modes: how Roo validates each modes file, and the modes that result from all of them.

mod all;
mod declared;
mod file;
pub mod misplaced;
mod mode;
mod validate;

pub use all::Modes;
pub use declared::{Declared, DeclaredGroup};
pub use file::ModesFile;
pub use mode::{Group, Mode, Source};
pub use validate::{Fault, is_as_expected};
