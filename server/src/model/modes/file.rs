//! One modes file: what it declares, and what Roo loads from it.

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::validate::{self, Fault};
use super::{Declared, Mode, Source};
use crate::model::garbled;
use crate::snapshot::{Content, layout};
use crate::syntax::{self, Node, Parsed};
use crate::target::{Target, fields};
use crate::text::{path, words};

#[derive(Clone, Debug)]
pub struct ModesFile {
    pub content: Arc<Content>,
    verdict: Arc<Verdict>,
}

/// The result of parsing and validating a modes file.
#[derive(Debug)]
pub struct Verdict {
    pub path: String,
    pub parsed: Parsed,
    /// Whether the file's encoding makes even its slugs unreadable.
    pub is_garbled: bool,
    /// Why Roo's validation rejects the file, with a limited number of each kind of fault. After a syntax error, this
    /// has only the faults that are certain.
    pub faults: Vec<Fault>,
    /// The modes that load: all of the file's modes, or none if it is rejected.
    pub modes: Vec<Arc<Mode>>,
    by_slug: FxHashMap<Arc<str>, usize>,
}

impl Deref for ModesFile {
    type Target = Verdict;

    fn deref(&self) -> &Verdict {
        &self.verdict
    }
}

impl ModesFile {
    /// Parses and validates the file as Roo does.
    pub fn read(path: &str, content: &Arc<Content>) -> Self {
        let mut verdict = content.memo(|_| Verdict::new(path, content));
        if verdict.path != path {
            verdict = Arc::new(Verdict::new(path, content));
        }
        Self { content: content.clone(), verdict }
    }

    /// The same file, validated as `target` does it. `self` must come from [`Self::read`].
    pub fn for_target(self, target: Target) -> Self {
        /// `None` where Zoo agrees with Roo.
        struct ZooVerdict(Option<Arc<Verdict>>);
        let validate_for_zoo = || {
            let differs = self.declared().any(|mode| mode.servers().is_some());
            differs
                .then(|| Arc::new(Verdict::validate_for(&self.path, self.parsed.clone(), self.is_garbled, Target::Zoo)))
        };
        if !target.behavior().reads_allowed_servers {
            return self;
        }
        let verdict = match self.content.memo(|_| ZooVerdict(validate_for_zoo())).0.clone() {
            Some(verdict) if verdict.path != self.path => validate_for_zoo(),
            verdict => verdict,
        };
        Self { verdict: verdict.unwrap_or(self.verdict), content: self.content }
    }

    pub fn text(&self) -> &str {
        &self.content.text
    }

    /// Whatever follows a `slug` key in the text, whether or not the file parses.
    pub fn mentioned_slugs(&self) -> impl Iterator<Item = &str> {
        let in_tree = self.items().iter().filter_map(|node| node.text("slug"));
        let in_text = memchr::memmem::find_iter(self.text().as_bytes(), "slug").filter_map(|at| {
            let after = &self.text()[at + "slug".len()..];
            let value = after.trim_start_matches(['"', '\'', ' ']).strip_prefix(':')?;
            value.trim_start_matches(['"', '\'', ' ', '\t']).split(['"', '\'', ' ', ',', '}', ':', '\r', '\n']).next()
        });
        in_tree.chain(in_text)
    }

    /// The consequence of an error in this file, to be appended to its message.
    pub fn consequence(&self) -> String {
        let count = if self.parsed.errors.is_empty() && !self.items().is_empty() {
            self.items().len()
        } else {
            self.mentioned_slugs().collect::<rustc_hash::FxHashSet<_>>().len()
        };
        let will = if self.is_unreleased() { "would" } else { "will" };
        match count {
            0 => format!("Roo {will} load no modes from this file"),
            1 => format!("Roo {will} not load the mode in this file"),
            _ => format!("Roo {will} load none of the {} in this file", words::count(count, "mode")),
        }
    }
}

fn source_of(path: &str) -> Source {
    let is_global = path::name(path) == layout::GLOBAL_MODES_NAME && !path::is_within(path, layout::MODES);
    if is_global { Source::Global } else { Source::Project }
}

impl Verdict {
    fn new(path: &str, content: &Content) -> Self {
        let parsed = syntax::parse_modes(&content.text, source_of(path) == Source::Project);
        let garbled = garbled::diagnose(content, &parsed);
        let is_garbled = garbled.is_some();
        Self::validate_for(path, garbled.unwrap_or(parsed), is_garbled, Target::Roo)
    }

    fn validate_for(path: &str, parsed: Parsed, is_garbled: bool, target: Target) -> Self {
        let faults = validate::faults(&parsed, target);
        let mut verdict = Self {
            path: path.to_owned(),
            parsed,
            is_garbled,
            faults,
            modes: Vec::new(),
            by_slug: FxHashMap::default(),
        };
        if verdict.loads() {
            let load = |mode: Declared<'_>| {
                let servers = mode.servers().filter(|_| target.behavior().reads_allowed_servers);
                let allowed_mcp_servers = servers.map(|names| names.map(str::to_owned).collect());
                Arc::new(Mode { allowed_mcp_servers, ..Mode::from_declared(mode, path, source_of(path)) })
            };
            verdict.modes = verdict.declared().map(load).collect();
            verdict.by_slug = verdict.modes.iter().enumerate().map(|(at, mode)| (mode.slug.clone(), at)).collect();
        }
        verdict
    }

    /// The faults for which only Zoo refuses the file.
    pub fn zoo_faults(&self) -> impl Iterator<Item = Fault> {
        self.declared().filter_map(validate::zoo_fault)
    }

    /// Whether Roo accepts the file.
    pub fn loads(&self) -> bool {
        self.parsed.errors.is_empty() && self.faults.is_empty()
    }

    /// Whether this is `.roo/modes` or a file in it, which no released Roo reads.
    pub fn is_unreleased(&self) -> bool {
        path::is_within(&self.path, layout::MODES)
    }

    pub fn mode(&self, slug: &str) -> Option<&Mode> {
        self.index_of(slug).map(|index| &*self.modes[index])
    }

    /// The index of a loaded mode in `customModes`.
    pub fn index_of(&self, slug: &str) -> Option<usize> {
        self.by_slug.get(slug).copied()
    }

    /// The value of `customModes`.
    pub fn list(&self) -> Option<&Node> {
        self.parsed.root.as_ref()?.get(fields::LIST_KEY)
    }

    /// The items of `customModes`, whatever they are.
    pub fn items(&self) -> &[Node] {
        self.list().map(Node::items).unwrap_or_default()
    }

    /// The modes as written, valid or not, except those affected by a syntax error.
    pub fn declared(&self) -> impl Iterator<Item = Declared<'_>> {
        Declared::all(&self.parsed, self.items())
    }
}

#[cfg(test)]
mod tests {
    use super::{Content, Fault, ModesFile};
    use crate::snapshot::limits::COUNTED_FINDINGS;

    #[test]
    fn a_flood_of_one_fault_is_cut_and_hides_no_other() {
        let groups = "x,".repeat(COUNTED_FINDINGS + 10);
        let text = format!("customModes:\n- {{slug: a, name: A, roleDefinition: R, groups: [{groups} read, read]}}");
        let file = ModesFile::read(".roomodes", &Content::new(text));
        assert_eq!(file.faults.len(), COUNTED_FINDINGS + 1);
        assert!(matches!(file.faults.last(), Some(Fault::DuplicateGroup { .. })));
    }

    #[test]
    fn a_slug_in_a_broken_file_is_found_whole() {
        let file = ModesFile::read(".roomodes", &Content::new("]]\r\nslug: my-slug-maker\r\n{\"slug\": \"b\"}"));
        assert!(!file.loads());
        let slugs: std::collections::BTreeSet<_> = file.mentioned_slugs().collect();
        assert_eq!(Vec::from_iter(slugs), ["b", "my-slug-maker"]);
    }
}
