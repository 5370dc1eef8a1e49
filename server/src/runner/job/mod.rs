//! A job: agents that work on one thing, one after another, in one folder. It knows nothing of the queue or the screen,
//! and reports [`Event`]s.

mod effects;
mod in_place;
mod isolated;
mod landing;
mod transcript;
mod turns;
mod work;

pub use effects::Effects;
pub use in_place::{InPlace, prove};
pub use isolated::Isolated;
pub use landing::Trunk;
pub use turns::{Event, Job, Proof, Reply};
pub use work::{Finish, Site, Verdict, work};
