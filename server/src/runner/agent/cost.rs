//! Reads what an agent has cost from roo's own state, since its output does not tell.
//!
//! Each of roo's tasks and subtasks has a file that roo rewrites after every request, and deletes when it ends.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::io::read_limited;
use crate::syntax::jsonl::Fields;
use crate::tasks::log::Cost;

const TOKENS: [&str; 4] = ["tokensIn", "tokensOut", "cacheReads", "cacheWrites"];
/// The limit is generous, because the file also holds the prompt.
const MAX_FILE_BYTES: u64 = 32 << 20;

pub struct CostMeter<'a> {
    /// The agent's `TMPDIR`.
    folder: &'a Path,
    /// The highest figures that each file has had. One that is half written or gone keeps them.
    seen: BTreeMap<PathBuf, (f64, [Option<u64>; 4])>,
}

impl<'a> CostMeter<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, seen: BTreeMap::new() }
    }

    /// Looks at the files again, and returns the cost so far if any is known.
    pub fn read(&mut self) -> Option<Cost> {
        let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let states =
            list(self.folder.into()).filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"roo-cli-"));
        for task in states.flat_map(|state| list(state.path().join("global-storage/tasks"))).map(|task| task.path()) {
            let Ok(Some(bytes)) = read_limited(&task.join("history_item.json"), MAX_FILE_BYTES) else { continue };
            let text = String::from_utf8_lossy(&bytes);
            let item = Fields::of(text.trim());
            let known = self.seen.get(&task).map_or(0.0, |(dollars, _)| *dollars);
            if let Some(dollars) = item.parsed("totalCost").filter(|dollars| *dollars >= known) {
                self.seen.insert(task, (dollars, TOKENS.map(|name| item.parsed(name))));
            }
        }
        let count =
            |index: usize| self.seen.values().filter_map(|(_, tokens)| tokens[index]).reduce(u64::saturating_add);
        let tokens = TOKENS.iter().enumerate().filter_map(|(index, name)| Some(((*name).into(), count(index)?.into())));
        let dollars = self.seen.values().map(|(dollars, _)| *dollars).reduce(|a, b| a + b)?;
        Some(Cost { dollars: (dollars * 1e9).round() / 1e9, tokens: tokens.collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn sums_subtasks_and_outlasts_a_file_that_is_half_written_or_gone() {
        let fixture = Fixture::default();
        let mut meter = CostMeter::new(fixture.root.path());
        let mut after = |task: &str, text: &str| {
            fixture.write(&format!("roo-cli-1/global-storage/tasks/{task}/history_item.json"), text);
            meter.read().map(|cost| serde_json::to_string(&cost).unwrap()).unwrap_or_default()
        };
        assert_eq!(after("a", r#"{"totalCost": 9"#), "");
        assert_eq!(after("a", r#"{"totalCost": 0.1, "tokensIn": 5}"#), r#"{"totalCost":0.1,"tokensIn":5}"#);
        assert_eq!(after("b", r#"{"totalCost": 0.2, "tokensIn": 6}"#), r#"{"totalCost":0.3,"tokensIn":11}"#);
        for bad in ["", r#"{"totalCost": -1}"#, r#"{"totalCost": "9"}"#] {
            assert_eq!(after("a", bad), r#"{"totalCost":0.3,"tokensIn":11}"#);
        }
        fs::remove_dir_all(fixture.root.join("roo-cli-1")).unwrap();
        assert_eq!(meter.read().unwrap().dollars, 0.3);
    }
}
