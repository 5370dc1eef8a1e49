//! The baseline: the findings that a repository had when the baseline was written, which later checks leave out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Cause, Finding, Selection, check};
use crate::edits::change::{Change, Plan};
use crate::edits::moves;
use crate::model::settings::Level;
use crate::snapshot::{Content, layout};
use crate::text::{BOM, line_ending, path};
use crate::workspace::Workspace;

const VERSION: u64 = 1;
/// How many bytes of each text go into a digest.
const DIGEST_BYTES: usize = 1_000;
/// The lints whose findings are too dangerous to be put off.
const NEVER_COVERED: [&str; 4] = ["secret", "hidden-character", "script-front-matter", "modes-not-synced"];

/// One finding in the baseline. Texts are stored as digests, since they may contain secrets.
///
/// `context` only decides which of several findings an entry covers, so rewording a message does not invalidate a
/// stored baseline.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Entry {
    pub path: String,
    pub code: String,
    /// The digest of the first line of the text that the finding marks.
    mark: String,
    /// The digest of the finding's source line and its message.
    context: String,
    /// The digest of what the finding is about, whatever the format of its file. Without it, any cause is covered.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<usize>,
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
    /// The entries that it takes to cover `finding` and those that were merged into it.
    pub fn all_of(workspace: &Workspace, finding: &Finding) -> Vec<Self> {
        [finding].into_iter().chain(&finding.merged).filter_map(|finding| Self::of(workspace, finding)).collect()
    }

    /// The entry for `finding`, unless no baseline may cover it.
    fn of(workspace: &Workspace, finding: &Finding) -> Option<Self> {
        let location = &finding.location;
        let (named, size) = match &finding.cause {
            _ if finding.level == Level::Error || NEVER_COVERED.contains(&finding.lint.id) => return None,
            Cause::Limit => return None,
            Cause::Marked => ("", None),
            Cause::Named(name) => (&**name, None),
            Cause::Size(size) => ("", Some(*size)),
        };
        let [marked, line] = [location.span, location.content.line_at(location.span.start)]
            .map(|span| if location.is_whole_file { "" } else { span.text(&location.content.text) });
        let marked = marked.lines().next().unwrap_or_default();
        // Drop numbers from the message, because counts and line numbers change with unrelated edits.
        let wording = finding.message.replace(|c: char| c.is_ascii_digit() || c == ',', "");
        let link =
            location.is_whole_file.then(|| workspace.probe.link_text(&location.path)).flatten().unwrap_or_default();
        let owner = finding.owner(workspace).unwrap_or_default();
        // A harmless finding that turns into a warning is new.
        let harm = if finding.is_harmless() { "info" } else { "" };
        Some(Self {
            path: location.path.clone(),
            code: finding.lint.id.to_owned(),
            mark: digest(&[marked]),
            context: digest(&[line, &wording]),
            cause: Some(digest(&[&owner, &link, named, harm, &finding.marked_text()])),
            size,
        })
    }

    /// The same entry for another file.
    pub fn at(&self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self.clone() }
    }

    /// Whether it hides more than `earlier`, which covers it.
    pub fn covers_more_than(&self, earlier: &Self) -> bool {
        earlier.size.is_some_and(|size| self.size > Some(size))
    }

    /// The file and the lint. A mode's findings stay the same when it moves between the modes files.
    fn key(&self) -> (&str, &str) {
        (if path::is_within(&self.path, layout::MODES) { layout::ROOMODES } else { &self.path }, &self.code)
    }

    /// Whether an amount is no larger than recorded. There is some slack, so that ordinary edits do not fail a check.
    fn has_room_for(&self, other: &Self) -> bool {
        self.size.is_none_or(|size| other.size.is_some_and(|now| now.saturating_sub(size) <= 100 + size / 10))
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
    pub fn write(workspace: &Workspace, mut entries: Vec<Entry>) -> Result<String, String> {
        if let Some(link) = path::with_folders(layout::BASELINE).find(|at| workspace.probe.link_text(at).is_some()) {
            return Err(format!("{link} is a link, and the baseline is never written through one; remove the link"));
        }
        entries.sort();
        let lines: Vec<String> =
            entries.iter().flat_map(serde_json::to_string).map(|line| format!("\n    {line}")).collect();
        let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","));
        Ok(text.replace('\n', workspace.snapshot.content(layout::BASELINE).map_or("\n", |old| line_ending(&old.text))))
    }

    /// For each of `wanted`, the stored entry that covers it. No entry covers two.
    pub fn assign(&self, wanted: &[Entry]) -> Vec<Option<&Entry>> {
        let (mut covering, mut unused) = (vec![None; wanted.len()], Vec::from_iter(&self.entries));
        // Entries whose context matches too are handed out first. Those without a cause go by their mark.
        for (has_cause, is_exact) in [(true, true), (false, true), (true, false), (false, false)] {
            let identity = |entry: &'_ Entry| {
                let subject = if has_cause { entry.cause.clone() } else { Some(entry.mark.clone()) };
                (subject, is_exact.then(|| entry.context.clone()))
            };
            let mut waiting = BTreeMap::<_, Vec<&Entry>>::new();
            for entry in unused.extract_if(.., |entry| entry.cause.is_some() == has_cause) {
                waiting.entry((entry.key(), identity(entry))).or_default().push(entry);
            }
            for (entry, found) in wanted.iter().zip(&mut covering).filter(|(_, found)| found.is_none()) {
                let candidates = waiting.get_mut(&(entry.key(), identity(entry)));
                *found = candidates.and_then(|stored| stored.pop_if(|stored| stored.has_room_for(entry)));
            }
            unused.extend(waiting.into_values().flatten());
        }
        covering
    }

    /// Sets `is_baselined` on the findings that the baseline covers.
    pub(super) fn mark(&self, workspace: &Workspace, findings: &mut [Finding]) {
        if self.entries.is_empty() {
            return;
        }
        let (entries, findings): (Vec<_>, Vec<_>) =
            findings.iter_mut().filter_map(|finding| Some((Entry::of(workspace, finding)?, finding))).unzip();
        for (finding, covering) in findings.into_iter().zip(self.assign(&entries)) {
            finding.is_baselined = covering.is_some();
        }
    }
}

/// The change to the baseline with which it covers, after `plan`, what it covered before. `None` if it needs none.
pub fn carry_over(workspace: &Workspace, plan: &Plan) -> Result<Option<Change>, String> {
    let stored = Baseline::of(workspace);
    if stored.entries.is_empty() || plan.is_empty() {
        return Ok(None);
    }
    let entries_of = |workspace: &Workspace| -> Vec<Entry> {
        check(workspace, &Selection::default()).iter().flat_map(|finding| Entry::all_of(workspace, finding)).collect()
    };
    let mut before = entries_of(workspace);
    let covering = stored.assign(&before);
    for entry in &mut before {
        entry.path = moves::moved(&entry.path, &plan.moves).unwrap_or_else(|| entry.path.clone());
    }
    let (covered, shown): (Vec<_>, Vec<_>) = before.iter().zip(&covering).partition(|(_, by)| by.is_some());
    let covered: FxHashSet<_> = covered.iter().map(|(entry, _)| entry.key()).collect();
    let shown: FxHashSet<_> = shown.iter().map(|(entry, _)| (entry.key(), &entry.cause)).collect();

    let mut entries = entries_of(&workspace.with_snapshot(plan.snapshot.clone()));
    entries.retain(|entry| covered.contains(&entry.key()) && !shown.contains(&(entry.key(), &entry.cause)));
    if stored.assign(&entries).iter().all(Option::is_some) {
        return Ok(None);
    }
    let replaced: BTreeSet<&Entry> = covering.into_iter().flatten().collect();
    entries.extend(stored.entries.iter().filter(|entry| !replaced.contains(entry)).cloned());
    Ok(Some(Change::Rewrite { path: layout::BASELINE.into(), text: Baseline::write(workspace, entries)? }))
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
    use crate::testing::Fixture;

    fn record(fixture: &Fixture) {
        let workspace = fixture.workspace();
        let findings = check(&workspace, &Selection::default());
        let entries = findings.iter().flat_map(|finding| Entry::all_of(&workspace, finding)).collect();
        fixture.write(layout::BASELINE, Baseline::write(&workspace, entries).unwrap());
    }

    fn uncovered(fixture: &Fixture) -> impl Iterator<Item = Finding> {
        check(&fixture.workspace(), &Selection::default()).into_iter().filter(|finding| !finding.is_baselined)
    }

    /// The lines of the findings that are new once `before` has become `after`.
    fn new_lines(path: &str, before: &str, after: &str) -> Vec<usize> {
        let fixture = Fixture::new("@@ .roo/roo-ls.yaml\ntoken-budgets: {ask: 500}");
        record(fixture.write(path, before));
        uncovered(fixture.write(path, after)).map(|finding| finding.location.line()).collect()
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
        assert_eq!(new_lines(".roomodes", &modes(&["b"]), &modes(&["a"])), [2]);
    }

    #[test]
    fn an_entry_covers_no_other_cause_and_no_secret() {
        let rule = |before: &str, after: &str| new_lines(".roo/rules/a.md", before, after);
        assert_eq!(rule(&"word ".repeat(600), &"word ".repeat(650)), [0; 0]);
        assert_eq!(rule(&"word ".repeat(600), &"word ".repeat(1200)), [1]);
        for dangerous in [concat!("token=m4Tq8Wz1", "Rk6Vn3Jd"), "A \u{202e}b."] {
            assert_eq!(rule(dangerous, dangerous), [1]);
        }
        let skill = |key| format!("---\n{key}: a\n---\n");
        assert_eq!(new_lines(".roo/skills/a/SKILL.md", &skill("name"), &skill("description")), [1]);
    }

    #[test]
    fn a_migration_keeps_covered_what_was_and_nothing_else() {
        let fixture = Fixture::new(
            r#"@@ .roorules
See [a](a1.md).
@@ .roomodes
{"customModes": [{"slug": "qa", "name": "QA", "roleDefinition": "You are QA.", "groups": ["browser"]}]}"#,
        );
        record(&fixture);
        // Entries of the first release have no cause, so they depend on the quotes of JSON.
        let entries =
            Baseline::of(&fixture.workspace()).entries.iter().map(|it| Entry { cause: None, ..it.clone() }).collect();
        fixture.write(layout::BASELINE, Baseline::write(&fixture.workspace(), entries).unwrap());
        let workspace = fixture.write(".roorules", "See [a](a1.md).\nSee [b](b1.md).").workspace();
        let options = crate::edits::MigrateOptions { modes: true, split: true, yaml: true };
        let mut plan = crate::edits::migrate(&workspace, options).unwrap().plan;
        plan.apply(&carry_over(&workspace, &plan).unwrap().unwrap());
        fixture.root.apply(&plan).unwrap();
        assert_eq!(uncovered(&fixture).map(|finding| finding.message).collect::<Vec<_>>(), ["`b1.md` does not exist"]);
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
        assert_eq!(Baseline::write(&Fixture::default().workspace(), parse(stored).unwrap()).unwrap(), stored);
        let fixture =
            Fixture::new(&format!("@@ .roo/rules/a.md\nSee [a](gone.md).\n@@ {}\n{stored}", layout::BASELINE));
        let is_covered = || check(&fixture.workspace(), &Selection::default())[0].is_baselined;
        assert!(is_covered());
        fixture.write(layout::SETTINGS, "lints: {dead-reference: error}");
        assert!(!is_covered());
    }

    #[test]
    fn a_merged_warning_is_recorded_for_each_mode_and_covers_no_new_one() {
        let mode = |slug| format!("  - {{slug: {slug}, name: N, roleDefinition: You are Roo., groups: []}}\n");
        let fixture = Fixture::default();
        record(fixture.write(".roomodes", format!("customModes:\n{}{}", mode("a"), mode("b"))));
        assert_eq!(uncovered(&fixture).count(), 0);
        fixture.write(".roomodes", fixture.read(".roomodes") + &mode("c"));
        assert_eq!(uncovered(&fixture).map(|finding| finding.location.line()).collect::<Vec<_>>(), [4]);
    }
}
