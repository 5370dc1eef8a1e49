//! The commands that queue and run tasks.

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command) -> Outcome {
    match command {}
}
