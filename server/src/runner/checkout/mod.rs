//! Where an assignment is worked on: in the workspace itself, or in worktrees.

mod in_place;
mod trunk;
mod worktree;

pub use in_place::{InPlace, Tracking};
pub use trunk::Trunk;
pub use worktree::{InWorktrees, keep_work};

use super::agent::report::Report;
use super::job::{Check, Job};
use super::outcome::{Outcome, Stop};
use super::place::Place;
use crate::tasks::log::Changes;

#[derive(PartialEq, Eq)]
pub enum Landing {
    Landed,
    /// The branch has moved since the work was verified, so that has to be done again.
    HeadMoved,
}

/// The steps are called in this order. Those from `prepare` to `land` repeat for each agent.
pub trait Checkout {
    /// Returns the report on work that an earlier run has finished, and that only has to be verified and to land.
    fn begin(&mut self, job: &mut Job) -> Result<Option<Report>, Stop>;
    /// Gets a place ready for the next agent.
    fn prepare(&mut self, job: &mut Job) -> Result<Place, Stop>;
    /// Takes in what that agent has left, however it ended.
    fn collect(&mut self, job: &mut Job) -> Result<(), Stop>;
    /// Why the work could not land even if further agents tried.
    fn reason_not_to_land(&self) -> Option<String> {
        None
    }
    fn verify(&mut self, job: &mut Job, report: &Report) -> Result<Check, Stop>;
    /// Makes work that has just been verified count.
    fn land(&mut self) -> Result<Landing, Stop> {
        Ok(Landing::Landed)
    }
    fn finish(&mut self, job: &Job, outcome: &Outcome) -> Result<Changes, Stop>;
}
