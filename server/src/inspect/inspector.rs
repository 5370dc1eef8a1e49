//! Gathers an [`Inspection`] from a workspace.

use rustc_hash::FxHashMap;

use super::inspection::{Command, Common, InForce, Inspection, Listed, Section, Server, Skill, Skipped, Tokens};
use super::unread;
use crate::model::editor::{ALLOWED_COMMANDS, DENIED_COMMANDS};
use crate::model::modes::Mode;
use crate::prompt::{self, Part, Reason};
use crate::snapshot::limits;
use crate::text::words;
use crate::workspace::Workspace;

pub struct Inspector<'a> {
    pub workspace: &'a Workspace,
    pub common: Common<'a>,
    /// For each mode, those whose own text refers to it.
    named_by: FxHashMap<String, Vec<&'a str>>,
}

impl<'a> Inspector<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        let modes = workspace.modes().all.iter();
        let commands = workspace.commands().all.iter().map(|command| Command {
            name: &command.name,
            path: workspace.shown(&command.path),
            description: command.description.as_deref(),
            mode: command.mode.as_deref(),
        });
        let servers = workspace.servers().all.iter().map(|server| Server {
            name: &server.name,
            path: workspace.shown(&server.path),
            launch: server.launch(),
            always_allow: server.list("alwaysAllow").collect(),
            disabled_tools: server.list("disabledTools").collect(),
        });
        let editor = workspace.editor_settings(workspace.target());
        let common = Common {
            modes: modes
                .map(|mode| Listed { slug: &mode.slug, name: &mode.name, says: mode.indented_purpose() })
                .collect(),
            commands: commands.collect(),
            custom_tools: workspace.commands().tools.iter().map(|file| workspace.shown(file)).collect(),
            allowed_commands: editor.commands(ALLOWED_COMMANDS).map(str::to_owned).collect(),
            denied_commands: editor.commands(DENIED_COMMANDS).map(str::to_owned).collect(),
            servers: servers.collect(),
            skipped: unread::by_every_mode(workspace)
                .iter()
                .map(|skipped| describe_skipped(workspace, skipped))
                .collect(),
        };
        let mut named_by = FxHashMap::<String, Vec<&str>>::default();
        for mode in &workspace.modes().all {
            for to in workspace.hand_overs(mode) {
                named_by.entry(to).or_default().push(&mode.slug);
            }
        }
        Self { workspace, common, named_by }
    }

    /// Inspects the mode with this slug, or all modes for `None`. Fails if the result would be too large.
    pub fn select(&self, slug: Option<&str>) -> Result<Vec<Inspection<'_>>, String> {
        let (workspace, modes) = (self.workspace, self.workspace.modes());
        if let Some(slug) = slug {
            return Ok(vec![self.inspect(modes.get(slug).ok_or_else(|| modes.explain_unknown(slug))?)?]);
        }
        let shared =
            workspace.shared_prompt().sections().len() + workspace.skills().all.len() + self.common.skipped.len();
        if modes.all.len() * shared > limits::INSPECTED_SOURCES {
            return Err(self.too_many());
        }
        modes.all.iter().map(|mode| self.inspect(mode)).collect()
    }

    /// Fails if `inspections` are too large for a format that writes out each in full.
    pub fn check_size(&self, inspections: &[Inspection<'_>]) -> Result<(), String> {
        let size = |inspection: &Inspection<'_>| serde_json::to_string(inspection).map_or(0, |json| json.len());
        let mut sums = inspections.iter().scan(0, |sum, inspection| {
            *sum += size(inspection);
            Some(*sum)
        });
        if inspections.len() > 1 && sums.any(|sum| sum > limits::PROMPT_BYTES) { Err(self.too_many()) } else { Ok(()) }
    }

    fn too_many(&self) -> String {
        let count = words::count(self.common.modes.len(), "mode");
        format!("all that {count} get is too much to show at once; name one, as in `roo-ls inspect code`")
    }

    fn inspect(&'a self, mode: &'a Mode) -> Result<Inspection<'a>, String> {
        let (workspace, common) = (self.workspace, &self.common);
        let request = workspace.request(mode);
        if let Some(refusal) = request.instructions.refusal() {
            return Err(refusal);
        }
        let (mcp_servers, disallowed): (Vec<_>, Vec<_>) =
            common.servers.iter().partition(|s| mode.may_use_server(s.name));
        let sections: Vec<_> = request.parts(!mcp_servers.is_empty()).iter().map(|part| self.section(part)).collect();
        let skills = workspace.skills().offer(&mode.slug).skills.iter().map(|skill| Skill {
            name: &skill.name,
            description: &skill.description,
            path: workspace.shown(&skill.location),
        });
        let rules = workspace.rules().by_mode.get(&*mode.slug).into_iter().flat_map(|set| set.skipped.iter().cloned());
        let own =
            rules.chain(workspace.skills().withheld(&mode.slug)).map(|skipped| describe_skipped(workspace, &skipped));
        let disallowed = disallowed.iter().filter(|_| mode.group("mcp").is_some()).map(|server| Skipped {
            path: server.path.clone(),
            reason: format!(
                "the server `{}` is not in this mode's `allowedMcpServers`",
                words::excerpt(server.name, 60)
            ),
        });
        let (path, line) = workspace.definition_of(mode).unzip();
        let in_force = workspace.hidden_version(mode).map(|loaded| InForce {
            loaded,
            groups: loaded.group_names().collect(),
            file_regex: loaded.edit_pattern(),
            tools: workspace.request(loaded).tools().map(|(name, _)| name).collect(),
            mcp_servers: common.servers.iter().filter(|server| loaded.may_use_server(server.name)).collect(),
        });
        Ok(Inspection {
            loaded: mode,
            mode: &mode.slug,
            name: &mode.name,
            target: workspace.target(),
            source: mode.source.name(),
            path: path.map(|path| workspace.shown(path)),
            line,
            role: mode.role_definition.as_deref(),
            groups: mode.group_names().collect(),
            file_regex: mode.edit_pattern(),
            skills: skills.collect(),
            tools: request.tools().map(|(name, _)| name).collect(),
            mcp_servers,
            in_force,
            common,
            hands_over_to: workspace.hand_overs(mode),
            named_by: self.named_by.get(&*mode.slug).cloned().unwrap_or_default(),
            tokens: Tokens {
                instructions: request.instructions.tokens(),
                yours: request.user_tokens(),
                total: workspace.total_tokens(mode),
                budget: workspace.settings().budget_of(&mode.slug),
            },
            sections,
            skipped: own.chain(disallowed).chain(common.skipped.iter().cloned()).collect(),
        })
    }

    fn section(&self, part: &Part<'_>) -> Section {
        let (field, key) = part.field.unzip();
        let line = key.and_then(|key| Some(self.workspace.snapshot.content(part.path?)?.line_number(key.start)));
        Section {
            kind: part.kind,
            path: part.path.map(|file| self.workspace.shown(file)),
            field,
            line,
            tokens: part.tokens,
        }
    }
}

fn describe_skipped(workspace: &Workspace, skipped: &prompt::Skipped) -> Skipped {
    let reason = match &skipped.reason {
        Reason::Shadowed { by, folder } => Reason::Shadowed {
            by: workspace.shown(by),
            folder: folder.as_deref().map(|folder| workspace.shown(folder).into()),
        },
        other => other.clone(),
    };
    Skipped {
        path: workspace.shown(&skipped.path),
        reason: workspace.target().reword(&reason.to_string()).into_owned(),
    }
}
