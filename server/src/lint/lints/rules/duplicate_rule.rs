use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::hint::select_unpredictable;
use std::sync::{Arc, LazyLock};

use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use crate::lint::prelude::*;
use crate::prompt::RuleFile;
use crate::snapshot::Content;
use crate::text::{js_trim, lines};

declare_lint! {
    /// The same text reaches one mode twice.
    ///
    /// Roo removes no duplicates, so the text costs its tokens twice in every request, and the copies drift apart. A
    /// typical cause is `AGENTS.md` copied or linked into `.roo/rules/`. Two sources count as copies if they are the
    /// same, or share five or more long lines that are at least half of those in the smaller one.
    LINT = {
        id: "duplicate-rule", level: Warning, run: Once(check),
        bad: "@@ AGENTS.md\nRun the tests before every commit.\n@@ .roo/rules/agents.md\nRun the tests before every commit.",
        good: "@@ AGENTS.md\nRun the tests before every commit.",
    }
}

/// A text shorter than this is a placeholder or a slogan, and is not worth reporting.
const MIN_LEN: usize = 20;

/// A line with fewer letters and digits may be the same by chance. A wide letter counts as three.
const LONG_LINE: usize = 25;
const MIN_SHARED_LINES: usize = 5;
/// The maximum number of lines compared in a file and in a prompt, which is far more than any model accepts.
const MAX_LINES: usize = 100_000;
/// The maximum number of sources that are recorded for one line.
const MAX_SOURCES_PER_LINE: usize = 8;
/// The maximum number of further copies that a message names.
const MAX_NAMED: usize = 5;
/// The name of the source that is a mode's own field.
const FIELD: &str = "its `customInstructions`";

struct Digest {
    /// A hash of the trimmed lines. `None` for a text that is too short to matter.
    whole: Option<u64>,
    /// A hash of the letters and digits of each long line, sorted and without repeats.
    long_lines: Vec<u64>,
}

impl Digest {
    fn of(text: &str) -> Self {
        let text = js_trim(text);
        let mut whole = FxHasher::default();
        let mut long_lines = Vec::new();
        for line in lines(text).map(|(_, line)| line.trim_ascii()).filter(|line| !line.is_empty()) {
            line.hash(&mut whole);
            if line.len() >= LONG_LINE && long_lines.len() < MAX_LINES {
                // Ignore a list item's number, which changes when an item is added.
                long_lines.extend(hash_if_long(line.trim_start_matches(|c: char| c.is_ascii_digit())));
            }
        }
        long_lines.sort_unstable();
        long_lines.dedup();
        Self { whole: (text.len() >= MIN_LEN).then(|| whole.finish()), long_lines }
    }

    /// Whether this many `shared` long lines make the two copies of each other.
    fn is_copy(&self, other: &Self, shared: usize) -> bool {
        shared >= MIN_SHARED_LINES && 2 * shared >= self.long_lines.len().min(other.long_lines.len())
    }
}

/// A hash of the letters and digits of `line`, if it is a long line. This sees every character of every rule, and is
/// three times as fast with a table and without a branch at each end of a word.
fn hash_if_long(line: &str) -> Option<u64> {
    static ASCII_LETTERS: LazyLock<[bool; 128]> =
        LazyLock::new(|| std::array::from_fn(|byte| (byte as u8).is_ascii_alphanumeric()));
    let (ascii_letters, mut letters, mut length) = (&*ASCII_LETTERS, FxHasher::default(), 0);
    for c in line.chars() {
        let weight = match ascii_letters.get(c as usize) {
            Some(is_letter) => usize::from(*is_letter),
            None if words::is_wide(c) => 3,
            None => usize::from(c.is_alphanumeric()),
        };
        let mut with_it = letters.clone();
        c.hash(&mut with_it);
        letters = select_unpredictable(weight > 0, with_it, letters);
        length += weight;
    }
    (length >= LONG_LINE).then(|| letters.finish())
}

/// Whether two files would be reported if one mode got both.
pub(super) fn are_near_copies(one: &Content, other: &Content) -> bool {
    let [one, other] = [one, other].map(|content| content.memo(Digest::of));
    let shared = one.long_lines.iter().filter(|line| other.long_lines.binary_search(line).is_ok());
    one.is_copy(&other, shared.count())
}

#[derive(Clone)]
struct Source<'a> {
    /// A file's path, or a description of a mode's field.
    name: &'a str,
    digest: Arc<Digest>,
}

/// An index of the sources that come earlier in the prompt.
#[derive(Default)]
struct EarlierSources<'a> {
    sources: Vec<Source<'a>>,
    by_whole: FxHashMap<u64, usize>,
    by_line: FxHashMap<u64, SmallVec<[usize; 2]>>,
}

impl<'a> EarlierSources<'a> {
    fn add(&mut self, source: Source<'a>) {
        let index = self.sources.len();
        // A further copy of the same text has nothing new to be compared with.
        if source.digest.whole.is_some_and(|whole| *self.by_whole.entry(whole).or_insert(index) == index) {
            let lines = source.digest.long_lines.iter().take(MAX_LINES.saturating_sub(self.by_line.len()));
            self.by_line.reserve(lines.len());
            for line in lines {
                let with_line = self.by_line.entry(*line).or_default();
                if with_line.len() < MAX_SOURCES_PER_LINE {
                    with_line.push(index);
                }
            }
            self.sources.push(source);
        }
    }

    /// The sources that `digest` repeats, each with the number of shared lines unless it is the same text.
    fn copies_of(&self, digest: &Digest) -> Vec<(&'a str, Option<usize>)> {
        if let Some(&index) = digest.whole.and_then(|whole| self.by_whole.get(&whole)) {
            return vec![(self.sources[index].name, None)];
        }
        let mut shared = BTreeMap::<usize, usize>::new();
        let with_line = digest.long_lines.iter().filter_map(|line| self.by_line.get(line)).flatten();
        with_line.for_each(|index| *shared.entry(*index).or_default() += 1);
        let copy = |(index, count): (usize, usize)| {
            let source = &self.sources[index];
            digest.is_copy(&source.digest, count).then_some((source.name, Some(count)))
        };
        shared.into_iter().filter_map(copy).collect()
    }
}

/// A source that repeats a file which comes later in the prompt.
struct Repeat<'a> {
    source: &'a str,
    /// The number of shared lines, unless it is the same text.
    lines: Option<usize>,
    /// The one mode that gets both.
    mode: Option<&'a str>,
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let rules = workspace.rules();
    let mut by_later = BTreeMap::<&str, Vec<Repeat>>::new();
    let mut record =
        |later, source, lines, mode| by_later.entry(later).or_default().push(Repeat { source, lines, mode });

    let mut shared = EarlierSources::default();
    for source in rules.agents.files.iter().chain(&rules.general.files).map(source_of) {
        for (earlier, lines) in shared.copies_of(&source.digest) {
            record(source.name, earlier, lines, None);
        }
        shared.add(source);
    }
    for mode in &workspace.modes().all {
        let files = rules.by_mode.get(&*mode.slug).map(|set| &set.files[..]).unwrap_or_default();
        let field = mode.custom_instructions.as_deref().filter(|_| !files.is_empty() || !shared.sources.is_empty());
        let field = field.map(|text| Source { name: FIELD, digest: Digest::of(text).into() });
        // A mode's own text comes before what all modes get.
        let mut own = EarlierSources::default();
        for source in field.into_iter().chain(files.iter().map(source_of)) {
            for (earlier, lines) in own.copies_of(&source.digest) {
                record(source.name, earlier, lines, Some(&*mode.slug));
            }
            for (later, lines) in shared.copies_of(&source.digest) {
                record(later, source.name, lines, Some(&*mode.slug));
            }
            own.add(source);
        }
    }
    for (later, repeats) in by_later {
        report(workspace, later, &repeats, findings);
    }
}

/// Reports all the sources that repeat the file `later` as one finding.
fn report(workspace: &Workspace, later: &str, repeats: &[Repeat], findings: &mut Findings) {
    let [first, others @ ..] = repeats else { return };
    let who = first.mode.map_or("every mode".into(), |slug| format!("mode `{slug}`"));
    let origin = if first.source == later { "this file, through a link" } else { first.source };
    let what = first.lines.map_or("this text twice: it is".into(), |count| {
        format!("{} of this file twice: they are", words::count(count, "line"))
    });
    let name = |repeat: &Repeat| match repeat.mode.filter(|_| repeat.source == FIELD) {
        Some(slug) => format!("the `customInstructions` of `{slug}`"),
        None => repeat.source.to_owned(),
    };
    let mut named: Vec<String> = others.iter().take(MAX_NAMED).map(name).collect();
    named.extend((others.len() > MAX_NAMED).then(|| format!("and {} more", others.len() - MAX_NAMED)));
    let more = if named.is_empty() { String::new() } else { format!("; other copies are in {}", named.join(", ")) };
    let sources: Vec<&str> = repeats.iter().map(|repeat| repeat.source).collect();
    let finding = findings.add(Location::file(workspace, later), format!("{who} gets {what} also in {origin}{more}"));
    finding.cause(Cause::Named(sources.join("\n")));
}

fn source_of(file: &RuleFile) -> Source<'_> {
    Source { name: &file.found_at, digest: file.content.memo(Digest::of) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_near_copy_shares_five_long_lines_and_half_of_the_smaller_source() {
        let rules = |mark: &str, numbers: std::ops::Range<usize>| -> String {
            numbers.map(|n| format!("{mark} Keep module number {n} free of global state.\nShort.\n")).collect()
        };
        for (other, is_copy) in [(15..25, true), (15..26, false), (16..21, false), (0..5, true)] {
            let fixture = crate::testing::Fixture::default();
            fixture.write("AGENTS.md", rules("-", 0..20)).write(".roo/rules-ask/a.md", rules("1.", other.clone()));
            let expected = Vec::from_iter(is_copy.then_some("AGENTS.md:1 duplicate-rule"));
            assert_eq!(fixture.findings(), expected, "{other:?}");
        }
    }

    #[test]
    fn a_long_line_has_fewer_letters_in_chinese() {
        let rules: String = "一二三四五".chars().map(|n| format!("- 第{n}层的模块必须先通过测试。\n")).collect();
        let fixture = crate::testing::Fixture::default();
        fixture.write("AGENTS.md", format!("# 规则\n{rules}")).write(".roo/rules-ask/a.md", rules);
        assert_eq!(fixture.findings(), ["AGENTS.md:1 duplicate-rule"]);
    }

    #[test]
    fn the_later_file_is_marked_once() {
        let fixture = "
@@ .roomodes
customModes: [{slug: a, name: A, roleDefinition: R, customInstructions: Be kind to every author., groups: []}]
@@ .roo/rules-a/kind.md
Be kind to every author.
^ it is also in its `customInstructions`
@@ .roo/rules-code/a.md
One rule of some length.\r
Two.
@@ .roo/rules-debug/a.md
One rule of some length.
Two.
@@ .roo/rules/a.md
One rule of some length.
^ mode `code` gets this text twice: it is also in .roo/rules-code/a.md; other copies are in .roo/rules-debug/a.md
Two.
@@ .roo/rules/x.md
TODO
@@ .roo/rules/y.md
TODO
@@ .roo/rules/empty.md
@@ .roo/rules/.gitkeep
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
