//! The baseline: the findings that a repository had when the baseline was written, which later checks leave out.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::model::settings::Level;
use crate::snapshot::{Content, layout};
use crate::text::BOM;
use crate::workspace::Workspace;

const VERSION: u64 = 1;
/// How many bytes of each text go into a digest.
const DIGEST_BYTES: usize = 1_000;

/// One finding in the baseline. Texts are stored as digests, since they may contain secrets.
///
/// A finding matches an entry with the same path, code and `mark`. `context` only decides which of several such
/// findings an entry covers, so rewording a message does not invalidate a stored baseline.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Entry {
    pub path: String,
    pub code: String,
    /// The digest of the first line of the text that the finding marks.
    mark: String,
    /// The digest of the finding's source line and its message.
    context: String,
}

#[derive(Debug)]
pub enum Fault {
    Malformed(String),
    Newer(u64),
}

#[derive(Debug, Default)]
pub struct Baseline {
    /// Sorted. Empty if there is a fault.
    pub entries: Vec<Entry>,
    pub fault: Option<Fault>,
}

impl Entry {
    /// The entry for `finding`. `None` for an error, since errors cannot be baselined.
    pub fn of(finding: &Finding) -> Option<Self> {
        let location = &finding.location;
        let text = &location.content.text;
        let [marked, line] = [location.span, location.content.line_at(location.span.start)]
            .map(|span| if location.is_whole_file { "" } else { span.text(text) });
        // Drop numbers from the message, because counts and line numbers change with unrelated edits.
        let wording = finding.message.replace(|c: char| c.is_ascii_digit() || c == ',', "");
        (finding.level != Level::Error).then(|| Self {
            path: location.path.clone(),
            code: finding.lint.id.to_owned(),
            mark: digest(&[marked.lines().next().unwrap_or_default()]),
            context: digest(&[line, &wording]),
        })
    }

    fn key(&self) -> [&str; 3] {
        [&self.path, &self.code, &self.mark]
    }
}

/// An FNV-1a hash, which unlike `std`'s hasher is stable across Rust versions. Whitespace is ignored.
fn digest(texts: &[&str]) -> String {
    let bytes = |text: &&str| -> Vec<u8> {
        text.trim_start_matches(BOM).bytes().filter(|byte| !byte.is_ascii_whitespace()).take(DIGEST_BYTES).collect()
    };
    let hash = texts
        .iter()
        .flat_map(bytes)
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}

impl Fault {
    pub fn describe(&self) -> String {
        match self {
            Self::Malformed(cause) => {
                format!("is malformed ({cause}); `roo-ls --check --write-baseline` writes a new one")
            }
            Self::Newer(version) => format!("has version {version}, and this roo-ls knows {VERSION}; update roo-ls"),
        }
    }
}

impl Baseline {
    pub fn of(workspace: &Workspace) -> Arc<Self> {
        let read = |content: &Arc<Content>| {
            content.memo(|text| match parse(content.transcoded().as_deref().unwrap_or(text)) {
                Ok(entries) => Self { entries, fault: None },
                Err(fault) => Self { entries: Vec::new(), fault: Some(fault) },
            })
        };
        workspace.snapshot.content(layout::BASELINE).map(read).unwrap_or_default()
    }

    /// Formats a baseline with one sorted entry per line, so that changes from two branches merge cleanly.
    pub fn write(mut entries: Vec<Entry>) -> String {
        entries.sort();
        let lines: Vec<String> =
            entries.iter().flat_map(serde_json::to_string).map(|line| format!("\n    {line}")).collect();
        format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","))
    }

    /// Sets `is_baselined` on the findings that the baseline covers. Each entry covers at most one finding. Findings
    /// whose context matches too get their entries first.
    pub(super) fn mark(&self, findings: &mut [Finding]) {
        if self.entries.is_empty() {
            return;
        }
        let entries: Vec<Option<Entry>> = findings.iter().map(Entry::of).collect();
        // The number of unused entries: for each exact entry, and for each key.
        let mut unused_exact = BTreeMap::new();
        let mut unused_by_key = BTreeMap::new();
        for is_exact in [true, false] {
            for (finding, entry) in findings.iter_mut().zip(&entries).filter(|(finding, _)| !finding.is_baselined) {
                let Some(entry) = entry else { continue };
                let from_key = &self.entries[self.entries.partition_point(|stored| stored.key() < entry.key())..];
                let same_key = &from_key[..from_key.partition_point(|stored| stored.key() == entry.key())];
                let count_equal = || same_key.partition_point(|e| e <= entry) - same_key.partition_point(|e| e < entry);
                let exact = unused_exact.entry(entry).or_insert_with(count_equal);
                let by_key = unused_by_key.entry(entry.key()).or_insert(same_key.len());
                if *by_key > 0 && (*exact > 0 || !is_exact) {
                    *exact = exact.saturating_sub(1);
                    *by_key -= 1;
                    finding.is_baselined = true;
                }
            }
        }
    }
}

fn parse(text: &str) -> Result<Vec<Entry>, Fault> {
    #[derive(Deserialize)]
    struct Head {
        version: u64,
    }
    #[derive(Deserialize)]
    struct Body {
        findings: Vec<Entry>,
    }
    let text = text.trim_start_matches(BOM);
    let malformed = |error: serde_json::Error| {
        let has_conflict = text.contains("\n=======");
        Fault::Malformed(if has_conflict { "it has git's conflict markers".into() } else { error.to_string() })
    };
    let Head { version } = serde_json::from_str(text).map_err(malformed)?;
    if version > VERSION {
        return Err(Fault::Newer(version));
    }
    let Body { mut findings } = serde_json::from_str(text).map_err(malformed)?;
    findings.sort();
    Ok(findings)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::{Selection, check};
    use crate::testing::Fixture;

    /// The lines of the findings that are new once `before` has become `after`.
    fn new_lines(path: &str, before: &str, after: &str) -> Vec<usize> {
        let fixture = Fixture::default();
        let findings = |text: &str| check(&fixture.write(path, text).workspace(), &Selection::default());
        fixture.write(layout::BASELINE, Baseline::write(findings(before).iter().filter_map(Entry::of).collect()));
        findings(after).iter().filter(|at| !at.is_baselined).map(|at| at.location.line()).collect()
    }

    #[test]
    fn an_entry_follows_its_finding_and_covers_no_second_one() {
        let rule = |before, after| new_lines(".roo/rules/a.md", before, after);
        assert_eq!(rule("See [a](a1.md).", "\u{feff}New.\r\n\r\n- Do see [this](a1.md).\r\n"), [0; 0]);
        assert_eq!(rule("See [a](a1.md).", "See [a](a2.md)."), [1]);

        let mode = |slug: &&str| {
            format!("- {{slug: {slug}, name: N, roleDefinition: R., whenToUse: For {slug}., groups: [browser]}}\n")
        };
        let modes = |slugs: &[&str]| format!("customModes:\n{}", slugs.iter().map(mode).collect::<String>());
        assert_eq!(new_lines(".roomodes", &modes(&["b"]), &modes(&["a", "b", "c"])), [2, 4]);
    }

    #[test]
    fn a_stored_baseline_keeps_its_meaning() {
        let stored = r#"{
  "version": 1,
  "findings": [
    {"path":".roo/rules/a.md","code":"dead-reference","mark":"e92e2309","context":"00000000"}
  ]
}
"#;
        assert_eq!(Baseline::write(parse(stored).unwrap()), stored);
        let fixture =
            Fixture::new(&format!("@@ .roo/rules/a.md\nSee [a](gone.md).\n@@ {}\n{stored}", layout::BASELINE));
        let is_covered = || check(&fixture.workspace(), &Selection::default())[0].is_baselined;
        assert!(is_covered());
        fixture.write(layout::SETTINGS, "lints: {dead-reference: error}");
        assert!(!is_covered());
    }
}
