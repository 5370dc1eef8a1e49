//! A mode's first request to the model, without the user's message: the whole system prompt and the tools.

use serde::Serialize;

use super::skills::Offer;
use super::{Kind, ModeList, Origin, Prompt, Section, Skill};
use crate::model::modes::Mode;
use crate::target::Target;
use crate::target::prose::{self, Fixed};
use crate::target::tools::{self, TOOLS};
use crate::text::{Span, path, words};
use crate::tokens;

/// The kinds of part, in request order. `BuiltIn` is Roo's own text, which is spread throughout the system prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PartKind {
    Role,
    Modes,
    Skills,
    Instructions,
    BuiltIn,
    Tools,
}

impl PartKind {
    pub const ALL: [Self; 6] = [Self::Role, Self::Modes, Self::Skills, Self::Instructions, Self::BuiltIn, Self::Tools];
}

/// What one source puts into a request.
#[derive(Clone, Debug)]
pub struct Part<'a> {
    pub kind: PartKind,
    /// The file that it comes from. `None` for Roo's own text and for text from Roo's settings.
    pub path: Option<&'a str>,
    /// For a field of a mode, its name and its key in the modes file.
    pub field: Option<(&'static str, Span)>,
    pub tokens: usize,
}

impl<'a> Part<'a> {
    fn new(kind: PartKind, path: Option<&'a str>, tokens: usize) -> Self {
        Self { kind, path, field: None, tokens }
    }

    pub fn of_skill(skill: &'a Skill) -> Self {
        Self::new(PartKind::Skills, Some(&skill.path), skill.tokens())
    }

    /// `None` for a section that comes from no file.
    pub fn of_section(section: &'a Section) -> Option<Self> {
        let Origin { path, key, .. } = section.origin.as_ref()?;
        let field = key.map(|key| ("customInstructions", key));
        Some(Self { field, ..Self::new(PartKind::Instructions, Some(path), section.tokens()) })
    }
}

pub struct Request<'a> {
    pub mode: &'a Mode,
    pub target: Target,
    /// The workspace's absolute path.
    pub root: &'a str,
    pub modes: &'a ModeList,
    pub skills: &'a Offer,
    pub instructions: Prompt<'a>,
}

impl Request<'_> {
    /// The built-in tools that it has under default settings, with their tokens.
    pub fn tools(&self) -> impl Iterator<Item = (&'static str, usize)> {
        TOOLS.iter().filter(|tool| self.mode.has(tool)).filter_map(|tool| match tool.offer {
            tools::Offer::ByDefault(tokens) => Some((tool.name, tokens)),
            tools::Offer::If(_) => None,
        })
    }

    pub fn role(&self) -> Part<'_> {
        let site = self.mode.site.as_ref();
        let key = site.and_then(|site| site.node.entry("roleDefinition"));
        let tokens = self.mode.role_definition.as_deref().map(tokens::count);
        Part {
            kind: PartKind::Role,
            path: site.map(|site| &*site.path),
            field: key.map(|entry| ("roleDefinition", entry.key.span)),
            tokens: tokens.or(self.mode.built_in().map(|mode| mode.role)).unwrap_or_default(),
        }
    }

    /// What the prompt says about the files that a custom mode may edit, if the target says anything.
    fn edit_restriction(&self) -> Option<String> {
        let is_stated = self.target.behavior().states_edit_restriction && self.mode.site.is_some();
        let pattern = self.mode.edit_pattern().filter(|_| is_stated)?;
        let description = self.mode.group("edit")?.description.as_deref().filter(|text| !text.is_empty());
        let description = description.map(|text| format!(" — {text}")).unwrap_or_default();
        Some(format!("(in this mode only files matching '{pattern}' can be edited{description})"))
    }

    fn edit_restriction_part(&self) -> Option<Part<'_>> {
        let (text, site) = (self.edit_restriction()?, self.mode.site.as_ref()?);
        let field = site.node.entry("groups").map(|entry| ("groups", entry.key.span));
        Some(Part { field, ..Part::new(PartKind::Role, Some(&site.path), tokens::count(&text)) })
    }

    pub fn listings(&self) -> impl Iterator<Item = Part<'_>> {
        self.modes.sources().map(|(path, tokens)| Part::new(PartKind::Modes, Some(path), tokens))
    }

    /// All parts in order. `has_servers` says whether the mode can use an MCP server, which adds to Roo's own text.
    pub fn parts(&self, has_servers: bool) -> Vec<Part<'_>> {
        let settings = self.tokens_of_kind(|kind| kind == Kind::GlobalInstructions);
        let mut parts = vec![self.role()];
        parts.extend(self.edit_restriction_part());
        parts.push(Part::new(PartKind::Modes, None, self.modes.built_in_tokens()));
        parts.extend(self.listings());
        parts.extend(self.skills.skills.iter().map(|skill| Part::of_skill(skill)));
        if settings > 0 {
            parts.push(Part::new(PartKind::Instructions, None, settings));
        }
        parts.extend(self.instructions.sections().filter_map(Part::of_section));
        parts.push(Part::new(PartKind::BuiltIn, None, self.built_in_text_tokens(has_servers) - settings));
        parts.push(Part::new(PartKind::Tools, None, self.tools().map(|(_, tokens)| tokens).sum()));
        parts
    }

    /// The sum of [`Self::parts`], at a cost that does not grow with their number.
    pub fn total(&self, has_servers: bool) -> usize {
        let role = self.mode.built_in().map_or(0, |mode| mode.role);
        let tools: usize = self.tools().map(|(_, tokens)| tokens).sum();
        self.user_tokens() + role + self.modes.built_in_tokens() + self.built_in_text_tokens(has_servers) + tools
    }

    /// The tokens that come from the user's files.
    pub fn user_tokens(&self) -> usize {
        let role = Some(self.role()).filter(|role| role.path.is_some());
        let own = role.into_iter().chain(self.edit_restriction_part());
        let modes: usize = own.chain(self.listings()).map(|part| part.tokens).sum();
        modes + self.skills.tokens() + self.instructions.tokens_from_files()
    }

    /// Whether [`Self::user_tokens`] exceeds `budget`. A token is at least one byte, so this usually needs no counting.
    pub fn exceeds(&self, budget: usize) -> bool {
        let role = self.mode.role_definition.as_deref().map_or(0, str::len);
        let restriction = self.edit_restriction().map_or(0, |text| text.len());
        let room = budget.checked_sub(role + restriction + self.modes.size() + self.skills.size);
        room.is_none_or(|room| self.instructions.may_exceed(room)) && self.user_tokens() > budget
    }

    fn tokens_of_kind(&self, is_wanted: impl Fn(Kind) -> bool) -> usize {
        self.instructions.own_sections().iter().filter(|section| is_wanted(section.kind)).map(Section::tokens).sum()
    }

    /// The tokens of the system prompt that come neither from a file, nor from the role or the list of modes.
    fn built_in_text_tokens(&self, has_servers: bool) -> usize {
        let skills = self.skills.skills.len();
        let fixed: usize = prose::BEFORE_MODES.iter().chain(&prose::AFTER_SKILLS).map(|fixed| fixed.tokens).sum();
        // The sizes in `prose` were measured in a folder whose path is one token long.
        let paths = tokens::count(self.root).saturating_sub(1) * (prose::ROOT_MENTIONS + skills);
        let framing = self.instructions.tokens() - self.instructions.tokens_from_files();
        let built_in = self.mode.built_in().map_or(0, |mode| mode.instructions);
        let extras = usize::from(has_servers) * prose::MCP_TOKENS + usize::from(skills > 0) * prose::SKILLS_TOKENS;
        fixed + paths + extras + framing + built_in - self.tokens_of_kind(|kind| kind == Kind::BuiltInInstructions)
    }

    /// The system prompt up to the custom instructions, with a placeholder line for each piece of Roo's own text.
    pub fn opening(&self) -> String {
        let placeholder = |tokens| {
            format!("[roo-ls: {}'s own text stands here, about {}]", self.target, words::count(tokens, "token"))
        };
        let section = |fixed: &Fixed| format!("====\n\n{}\n\n{}", fixed.heading, placeholder(fixed.tokens));
        let mut sections =
            vec![self.mode.role_definition.as_deref().map_or_else(|| placeholder(self.role().tokens), Into::into)];
        sections.extend(prose::BEFORE_MODES.iter().map(section));
        if let Some((capabilities, restriction)) = sections.last_mut().zip(self.edit_restriction()) {
            capabilities.extend(["\n", &restriction]);
        }
        sections.push(self.modes.text(&format!("[roo-ls: {}'s own text stands here]", self.target)));
        if !self.skills.skills.is_empty() {
            let entry = |skill: &Skill| skill.entry(&path::native(&path::absolute(&skill.location, self.root)));
            let entries: String = self.skills.skills.iter().map(|skill| entry(skill)).collect();
            let after = placeholder(prose::SKILLS_TOKENS);
            sections.push(format!(
                "====\n\nAVAILABLE SKILLS\n\n<available_skills>\n{entries}</available_skills>\n\n{after}"
            ));
        }
        sections.extend(prose::AFTER_SKILLS.iter().map(section));
        sections.join("\n\n") + "\n\n"
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_zoo_states_what_a_mode_may_edit() {
        let mode = "{slug: a, name: A, roleDefinition: R., groups: [[edit, {fileRegex: md$, description: Prose}]]}";
        let [roo, zoo] = ["roo", "zoo"].map(|target| {
            let fixture = format!("@@ .roomodes\ncustomModes: [{mode}]\n@@ .roo/roo-ls.yaml\ntarget: {target}");
            let workspace = crate::testing::Fixture::new(&fixture).workspace();
            let request = workspace.request(workspace.modes().get("a").unwrap());
            assert_eq!(request.parts(false).iter().map(|part| part.tokens).sum::<usize>(), request.total(false));
            (request.opening(), request.user_tokens())
        });
        assert!(zoo.0.contains("]\n(in this mode only files matching 'md$' can be edited — Prose)\n\n====\n\nMODES"));
        assert!(!roo.0.contains("Prose") && roo.1 < zoo.1);
    }
}
