//! Everything known about one mode, which is also the JSON of `roo-ls inspect`. Paths start at the root or at `~`.

use serde::Serialize;

use crate::model::modes::Mode;
use crate::prompt::PartKind;
use crate::target::Target;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspection<'a> {
    #[serde(skip)]
    pub loaded: &'a Mode,
    pub mode: &'a str,
    pub name: &'a str,
    pub target: Target,
    pub source: &'static str,
    pub path: Option<String>,
    pub line: Option<usize>,
    /// `None` for a built-in mode.
    pub role: Option<&'a str>,
    pub groups: Vec<&'a str>,
    pub file_regex: Option<&'a str>,
    pub skills: Vec<Skill<'a>>,
    pub tools: Vec<&'static str>,
    pub mcp_servers: Vec<&'a Server<'a>>,
    /// The version that Roo really loads, if `.roo/modes` hides one.
    pub in_force: Option<InForce<'a>>,
    #[serde(flatten)]
    pub common: &'a Common<'a>,
    /// The modes that its own text refers to.
    pub hands_over_to: Vec<String>,
    /// The modes whose own text refers to it.
    pub named_by: Vec<&'a str>,
    pub sections: Vec<Section>,
    pub tokens: Tokens,
    /// The files that only this mode does not get, followed by those of [`Common::skipped`].
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InForce<'a> {
    #[serde(skip)]
    pub loaded: &'a Mode,
    pub groups: Vec<&'a str>,
    pub file_regex: Option<&'a str>,
    pub tools: Vec<&'static str>,
    pub mcp_servers: Vec<&'a Server<'a>>,
}

/// What is the same for every mode.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Common<'a> {
    pub modes: Vec<Listed<'a>>,
    pub commands: Vec<Command<'a>>,
    pub custom_tools: Vec<String>,
    pub allowed_commands: Vec<String>,
    pub denied_commands: Vec<String>,
    #[serde(skip)]
    pub servers: Vec<Server<'a>>,
    #[serde(skip)]
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize)]
pub struct Listed<'a> {
    pub slug: &'a str,
    pub name: &'a str,
    /// The text that other modes see about this one. `None` for a built-in mode.
    pub says: Option<String>,
}

#[derive(Serialize)]
pub struct Skill<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub path: String,
}

#[derive(Serialize)]
pub struct Command<'a> {
    pub name: &'a str,
    pub path: String,
    pub description: Option<&'a str>,
    pub mode: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Server<'a> {
    pub name: &'a str,
    pub path: String,
    /// Its command line or its URL, without credentials.
    pub launch: String,
    pub always_allow: Vec<&'a str>,
    pub disabled_tools: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct Section {
    pub kind: PartKind,
    /// `None` for what comes from no file.
    pub path: Option<String>,
    /// The field of a mode that holds the text.
    pub field: Option<&'static str>,
    pub line: Option<usize>,
    pub tokens: usize,
}

#[derive(Clone, Copy, Serialize)]
pub struct Tokens {
    /// The tokens of the custom instructions, which `preview` prints.
    pub instructions: usize,
    /// The tokens that come from the user's files.
    pub yours: usize,
    /// The tokens of the whole system prompt and the built-in tools.
    pub total: usize,
    pub budget: usize,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl Inspection<'_> {
    /// The files that are skipped for this mode only.
    pub fn own_skipped(&self) -> &[Skipped] {
        &self.skipped[..self.skipped.len() - self.common.skipped.len()]
    }

    /// The tokens of each kind of part, in order. Roo's own text counts as one kind, wherever it is in the request.
    pub fn shares(&self) -> [(PartKind, usize); 6] {
        PartKind::ALL.map(|kind| {
            (kind, self.sections.iter().filter(|section| section.shown_kind() == kind).map(|s| s.tokens).sum())
        })
    }
}

impl Section {
    pub fn shown_kind(&self) -> PartKind {
        let is_built_in = self.path.is_none() && matches!(self.kind, PartKind::Role | PartKind::Modes);
        if is_built_in { PartKind::BuiltIn } else { self.kind }
    }
}
