//! Assembles a mode's custom instructions, byte for byte as Roo does.

use std::sync::OnceLock;

use super::{Kind, Options, Reason, RuleFile, RuleSet, Rules, Section, Skipped};
use crate::model::modes::Mode;
use crate::snapshot::{Snapshot, layout, limits};
use crate::target::language;
use crate::text::{js_trim, path};
use crate::tokens::Search;

const OPENING: &str = "\n====\n\nUSER'S CUSTOM INSTRUCTIONS\n\nThe following additional instructions are provided by the \
    user, and should be followed to the best of your ability.";

const ROOIGNORE_NOTICE: &str = "\n\n(The following is provided by a root-level .rooignore file where the \
    user has specified files and directories that should not be accessed. When using list_files, you'll notice a 🔒 \
    next to files that are blocked. Attempting to access the file's contents e.g. through read_file will result in an \
    error.)\n\n";

/// The end of the instructions, which is the same for every mode and so is built and counted once.
#[derive(Debug)]
pub struct Shared {
    sections: Vec<Section>,
    skipped: Vec<Skipped>,
    size: usize,
    tokens: OnceLock<(usize, usize)>,
    saving: OnceLock<usize>,
}

impl Shared {
    pub fn new(snapshot: &Snapshot, rules: &Rules) -> Self {
        let mut sections = Vec::new();
        let mut rooignore = RuleSet::default();
        if let Some(content) = rooignore.read(snapshot, layout::ROOIGNORE).filter(|content| !content.text.is_empty()) {
            let heading = ["# ", layout::ROOIGNORE, ROOIGNORE_NOTICE];
            let section = Section::from_origin(Kind::RooIgnore, layout::ROOIGNORE, None, heading);
            let mut section = section.with_body(&content, &content.text);
            section.tail.insert_str(0, "\n.rooignore");
            sections.push(section);
        }
        sections.extend(rules.agents.files.iter().map(agent_section));
        add_rules(&mut sections, &rules.general, Kind::GeneralRule, layout::ROO);
        if let Some(last) = sections.last_mut() {
            // Roo trims the general rules as a whole, so an empty last file loses the line end after its heading.
            if last.parts()[1].is_empty() {
                last.lead.pop();
            }
            last.tail.pop();
        }
        let skipped = [&rooignore, &rules.agents, &rules.general].iter().flat_map(|set| set.skipped.clone()).collect();
        let size = sections.iter().map(Section::size).sum();
        Self { size, sections, skipped, tokens: OnceLock::new(), saving: OnceLock::new() }
    }

    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    pub fn tokens(&self) -> usize {
        self.counts().0
    }

    /// The bound from [`Section::saving`]. Either kind of search gives a valid bound, so the first result is cached.
    fn saving(&self, search: Search) -> usize {
        *self.saving.get_or_init(|| self.sections.iter().map(|section| section.saving(usize::MAX, search)).sum())
    }

    /// The tokens of all sections, and of those that come from a file.
    fn counts(&self) -> (usize, usize) {
        *self.tokens.get_or_init(|| (self.sections.iter().map(Section::tokens).sum(), from_files(&self.sections)))
    }
}

/// The custom instructions of one mode.
#[derive(Debug)]
pub struct Prompt<'a> {
    own: Vec<Section>,
    own_skipped: &'a [Skipped],
    shared: &'a Shared,
}

impl<'a> Prompt<'a> {
    pub fn new(mode: &Mode, options: &Options, rules: &'a Rules, shared: &'a Shared) -> Self {
        let mut own = vec![Section::new(Kind::Framing, OPENING.into())];
        if !options.language.is_empty() {
            let (tag, name) = (&options.language, language::name(&options.language));
            own.push(Section::new(Kind::Language, format!(
                "Language Preference:\nYou should always speak and think in the \"{name}\" ({tag}) language unless the \
                 user gives you instructions below to do otherwise."
            )));
        }
        let global = non_blank(&options.global_instructions);
        own.extend(global.map(|text| Section::new(Kind::GlobalInstructions, format!("Global Instructions:\n{text}"))));
        own.extend(instructions(mode));

        let set = rules.by_mode.get(&*mode.slug);
        if set.is_some_and(|set| !set.files.is_empty()) || !shared.sections.is_empty() {
            own.push(Section::new(Kind::Framing, "Rules:".into()));
        }
        if let Some(set) = set {
            add_rules(&mut own, set, Kind::ModeRule, &format!("rules-{}", mode.slug));
        }
        if let (Some(last), []) = (own.last_mut(), &shared.sections[..]) {
            last.tail.pop();
        }
        Self { own, own_skipped: set.map(|set| &set.skipped[..]).unwrap_or_default(), shared }
    }

    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.own.iter().chain(&self.shared.sections)
    }

    /// The sections that only this mode gets.
    pub fn own_sections(&self) -> &[Section] {
        &self.own
    }

    /// The files that are sent, in order, each with its section.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &Section)> {
        self.sections().filter_map(|section| Some((section.path()?, section)))
    }

    pub fn skipped(&self) -> impl Iterator<Item = &Skipped> {
        self.own_skipped.iter().chain(&self.shared.skipped)
    }

    /// Why the text cannot be given exactly, which is when a source exceeds a limit.
    pub fn refusal(&self) -> Option<String> {
        self.skipped().find_map(|skipped| match skipped.reason {
            Reason::TooLarge(limit) => Some(format!("{} {limit}", skipped.path)),
            _ => None,
        })
    }

    /// Like [`Self::refusal`], but also limits the total size, for callers that keep several copies in memory.
    pub fn refusal_if_oversized(&self) -> Option<String> {
        let too_large =
            || "the instructions are larger than the limit of 32 MiB; keep only rules in the rules folders".into();
        self.refusal().or_else(|| (self.size() > limits::PROMPT_BYTES).then(too_large))
    }

    pub fn text(&self) -> String {
        self.sections().flat_map(Section::parts).collect()
    }

    /// The length of the text in bytes.
    pub fn size(&self) -> usize {
        self.own.iter().map(Section::size).sum::<usize>() + self.shared.size
    }

    /// Returns `false` if the prompt certainly has at most `budget` tokens. A token is at least one byte, so the search
    /// can stop as soon as the tokens so far plus the remaining bytes fit. Most prompts need no search.
    pub fn may_exceed(&self, budget: usize) -> bool {
        /// The typical ratio for ordinary text. If a text is over budget even at this ratio, no bound will help.
        const BYTES_PER_TOKEN: usize = 4;
        /// The share of ordinary text that the common tokens alone can be expected to save.
        const COMMON_SAVING_PERCENT: usize = 40;
        let size = self.size();
        if size <= budget || size / BYTES_PER_TOKEN > budget {
            return size > budget;
        }
        let search = if size - budget <= size / 100 * COMMON_SAVING_PERCENT { Search::Common } else { Search::All };
        let mut exceeded_limit = (size - budget).saturating_sub(self.shared.saving(search));
        self.own.iter().all(|section| {
            exceeded_limit = exceeded_limit.saturating_sub(section.saving(exceeded_limit, search));
            exceeded_limit > 0
        })
    }

    pub fn tokens(&self) -> usize {
        self.own.iter().map(Section::tokens).sum::<usize>() + self.shared.tokens()
    }

    /// The part of [`Self::tokens`] that comes from files, headings included.
    pub fn tokens_from_files(&self) -> usize {
        from_files(&self.own) + self.shared.counts().1
    }
}

fn from_files(sections: &[Section]) -> usize {
    sections.iter().filter(|section| section.origin.is_some()).map(Section::tokens).sum()
}

fn non_blank(text: &str) -> Option<&str> {
    Some(js_trim(text)).filter(|text| !text.is_empty())
}

fn instructions(mode: &Mode) -> Option<Section> {
    const HEADING: &str = "Mode-specific Instructions";
    if mode.built_in().is_some_and(|mode| mode.instructions > 0) {
        let placeholder = format!("{HEADING}:\n[roo-ls: Roo's built-in instructions for `{}` stand here]", mode.slug);
        return Some(Section::new(Kind::BuiltInInstructions, placeholder));
    }
    let (site, text) = (mode.site.as_ref()?, non_blank(mode.custom_instructions.as_deref()?)?);
    let key = site.node.entry("customInstructions").map(|entry| entry.key.span);
    Some(Section::from_origin(Kind::Instructions, &site.path, key, ["", HEADING, &format!(":\n{text}")]))
}

fn add_rules(sections: &mut Vec<Section>, set: &RuleSet, kind: Kind, folders: &str) {
    if set.is_from_folders() {
        sections.push(Section::new(Kind::Framing, format!("# Rules from {folders} directories:")));
    }
    sections.extend(set.files.iter().map(|file| file_section(kind, file, "# Rules from ", &path::native(&file.path))));
}

fn agent_section(file: &RuleFile) -> Section {
    let (folder, name) = (path::parent(&file.path), path::name(&file.path));
    let kind = if name == layout::LOCAL_AGENT_FILE { "Local" } else { "Standard" };
    let from = if folder.is_empty() { String::new() } else { format!(" from {}", path::native(folder)) };
    file_section(Kind::AgentRule, file, "# ", &format!("Agent Rules {kind} ({name}){from}"))
}

fn file_section(kind: Kind, file: &RuleFile, lead: &str, label: &str) -> Section {
    Section::from_origin(kind, &file.path, None, [lead, label, ":\n"])
        .with_body(&file.content, js_trim(&file.content.text))
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;
    use crate::tokens;

    #[test]
    fn the_tokens_of_the_sections_add_up_to_those_of_the_text() {
        let pieces = ["word", " ", "\n", "\r\n", "/", "# T", ".", "\u{feff}", "\u{85}", "é", "123", "'s", "\n\n", "-"];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..100 {
            let fixture = Fixture::default();
            for path in [".roo/rules/a.md", ".roo/rules/b.md", ".roorules-code", "AGENTS.md", ".rooignore"] {
                if random.bool() {
                    let text: String = (0..random.usize(..30)).map(|_| random.choice(pieces).unwrap()).collect();
                    fixture.write(path, text);
                }
            }
            let workspace = fixture.workspace();
            let prompt = workspace.prompt(workspace.modes().get("code").unwrap());
            assert_eq!(prompt.tokens(), tokens::count(&prompt.text()), "{:?}", prompt.text());
            assert!(prompt.may_exceed(prompt.tokens() - 1) && !prompt.may_exceed(prompt.size() / 2));
            let request = workspace.request(workspace.modes().get("code").unwrap());
            let yours = request.user_tokens();
            assert!(!request.exceeds(yours) && (yours == 0 || request.exceeds(yours - 1)));
            assert_eq!(prompt.size(), prompt.text().len());
        }
    }

    #[test]
    fn ordinary_prose_is_cleared_without_a_count_and_never_wrongly() {
        let prose = "Run the tests before every commit, and keep each change small.\n".repeat(100);
        let fixture = Fixture::new(&format!("@@ AGENTS.md\n{prose}@@ .roo/rules-code/a.md\n{prose}"));
        let workspace = fixture.workspace();
        let prompt = workspace.prompt(workspace.modes().get("code").unwrap());
        // Each question goes on from where the one before stopped.
        for budget in [prompt.size() - 1, prompt.size() / 2, prompt.size() / 3] {
            assert!(!prompt.may_exceed(budget), "{budget}");
        }
        assert!(prompt.may_exceed(prompt.tokens() - 1));
    }
}
