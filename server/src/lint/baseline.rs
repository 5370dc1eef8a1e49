//! The baseline: findings that a repository had when it was written, and that later checks leave out.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::model::settings::Level;
use crate::snapshot::{Content, layout};
use crate::text::BOM;
use crate::workspace::Workspace;

const VERSION: u64 = 1;
/// How much of a text counts, in bytes.
const TELLING: usize = 1_000;

/// One finding. Texts are stored as digests, since they may be secrets.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Entry {
    pub path: String,
    pub code: String,
    /// Of the text that is marked.
    mark: String,
    /// Of its line and the message. This only tells apart findings that are otherwise alike.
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
    /// `None` for an error, which no baseline covers.
    pub fn of(finding: &Finding) -> Option<Self> {
        let at = &finding.location;
        let text = &at.content.text;
        let [marked, line] = [at.span, at.content.line_at(at.span.start)]
            .map(|span| if at.is_whole_file { "" } else { span.text(text) });
        // Counts and line numbers change with edits elsewhere.
        let wording = finding.message.replace(|c: char| c.is_ascii_digit() || c == ',', "");
        (finding.level != Level::Error).then(|| Self {
            path: at.path.clone(),
            code: finding.lint.id.to_owned(),
            mark: digest(&[marked.lines().next().unwrap_or_default()]),
            context: digest(&[line, &wording]),
        })
    }

    fn kind(&self) -> [&str; 3] {
        [&self.path, &self.code, &self.mark]
    }
}

/// FNV-1a, which stays the same from one version of Rust to the next. Spaces and line ends do not count.
fn digest(texts: &[&str]) -> String {
    let bytes = |text: &&str| -> Vec<u8> {
        text.trim_start_matches(BOM).bytes().filter(|byte| !byte.is_ascii_whitespace()).take(TELLING).collect()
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
                format!("is malformed ({cause}); `roo-ls --check --write-baseline` writes it anew")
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

    /// The text of a baseline. It has one line for each entry, in order, so that two branches' changes merge.
    pub fn write(mut entries: Vec<Entry>) -> String {
        entries.sort();
        let lines: Vec<String> =
            entries.iter().flat_map(serde_json::to_string).map(|line| format!("\n    {line}")).collect();
        format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","))
    }

    /// Marks the findings that it covers, each with an entry of its own. Those on unchanged lines go first.
    pub(super) fn mark(&self, findings: &mut [Finding]) {
        if self.entries.is_empty() {
            return;
        }
        let entries: Vec<Option<Entry>> = findings.iter().map(Entry::of).collect();
        // For each entry, and for each kind of entry, how many are still free.
        let (mut exact, mut alike) = (BTreeMap::new(), BTreeMap::new());
        for is_exact in [true, false] {
            for (finding, entry) in findings.iter_mut().zip(&entries).filter(|(finding, _)| !finding.is_baselined) {
                let Some(entry) = entry else { continue };
                let of_kind = &self.entries[self.entries.partition_point(|at| at.kind() < entry.kind())..];
                let of_kind = &of_kind[..of_kind.partition_point(|at| at.kind() == entry.kind())];
                let same = || of_kind.partition_point(|at| at <= entry) - of_kind.partition_point(|at| at < entry);
                let (exact, alike) =
                    (exact.entry(entry).or_insert_with(same), alike.entry(entry.kind()).or_insert(of_kind.len()));
                if *alike > 0 && (*exact > 0 || !is_exact) {
                    (*exact, *alike, finding.is_baselined) = (exact.saturating_sub(1), *alike - 1, true);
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
    let malformed = |error: serde_json::Error| match text.contains("\n=======") {
        true => Fault::Malformed("it has git's conflict markers".into()),
        false => Fault::Malformed(error.to_string()),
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
