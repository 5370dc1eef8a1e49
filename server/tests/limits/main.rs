//! Every limit from both sides, and hostile input just under the limits, with 1 GiB of memory.
//!
//! Most of these tests need an optimised build, so they are ignored by default:
//!
//! ```sh
//! cargo test --release --test limits -- --ignored --nocapture --test-threads 1
//! ```
//!
//! They check results only, and print the time and memory of each run. `ROO_LS` names another binary.

#![cfg(target_os = "linux")]
#![allow(clippy::disallowed_methods)]

mod boundaries;
mod briefings;
mod capped;
#[path = "../common/isolation.rs"]
mod isolation;
mod modes;
mod rules;
#[path = "../../src/testing/sandbox.rs"]
mod sandbox;
mod tasks;

use capped::heavy;
use sandbox::Sandbox;

const MIB: usize = 1 << 20;
/// The largest file that is read.
const LARGEST: usize = 16 * MIB;

const MODES: &str = ".roomodes";
const RULE: &str = ".roo/rules/a.md";
const MCP: &str = ".roo/mcp.json";
const SETTINGS: &str = ".roo/roo-ls.yaml";
const BRIEFING: &str = ".rooroo/tasks/ROO#A/context.md";
const QUEUE: &str = ".rooroo/queue.jsonl";
const LOG: &str = ".rooroo/logs/activity.jsonl";

/// `unit` as often as it fits into the largest file, with room for a few more lines.
fn filled(unit: &str) -> String {
    unit.repeat((LARGEST - 1000) / unit.len())
}

/// As [`filled`], with units that differ.
fn filled_by(unit: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    for next in (0..).map(unit) {
        if text.len() + next.len() > LARGEST - 1000 {
            break;
        }
        text += &next;
    }
    text
}

fn numbered(count: usize, unit: impl Fn(usize) -> String) -> String {
    (0..count).map(unit).collect()
}

/// A valid item of `customModes`.
fn mode(slug: &str, groups: &str) -> String {
    format!("  - {{slug: {slug}, name: A, roleDefinition: R., whenToUse: For {slug}., groups: {groups}}}\n")
}

/// A valid line of the queue.
fn task(id: &str) -> String {
    let briefing = format!(r#""context_file_path": "{BRIEFING}""#);
    format!(r#"{{"taskId": "{id}", "suggested_mode": "rooroo-developer", "goal_for_expert": "Go.", {briefing}}}"#)
        + "\n"
}
