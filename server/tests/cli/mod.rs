//! `--check`, `preview`, `modes`, `diff`, `migrate` and `init`, run as a user runs them.

mod adopting;
mod checking;
mod comparing;
mod help;
mod inspecting;
mod output;
mod previewing;
#[cfg(target_os = "linux")]
mod recorded;
mod sharing;
mod trust;
