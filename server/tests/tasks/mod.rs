//! `queue`, `log` and `init --team`, run as a user runs them.

mod adding;
mod faults;
mod reading;
mod rearranging;

use crate::common::{Ran, Sandbox};

const ADD: [&str; 5] = ["queue", "add", "--mode", "rooroo-developer", "--goal"];

impl Sandbox {
    /// Runs `queue add` with a goal and further arguments.
    fn try_add(&self, arguments: &[&str]) -> Ran {
        self.run(&[&ADD, arguments].concat())
    }

    /// As [`Self::try_add`]; returns the new task's id.
    #[track_caller]
    fn add(&self, arguments: &[&str]) -> String {
        self.try_add(arguments).exits(0).out.trim().to_owned()
    }
}
