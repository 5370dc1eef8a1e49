//! The words that the terminal and the page share.

use super::inspection::{Common, Inspection, Section, Server};
use crate::prompt::PartKind;
use crate::snapshot::layout;
use crate::target::Target;
use crate::text::words::{count, excerpt};
use crate::workspace::Workspace;

pub fn kind(kind: PartKind, target: Target) -> String {
    match kind {
        PartKind::Role => "role".into(),
        PartKind::Modes => "list of modes".into(),
        PartKind::Skills => "list of skills".into(),
        PartKind::Instructions => "instructions".into(),
        PartKind::BuiltIn => format!("{target}'s own text"),
        PartKind::Tools => "tools".into(),
    }
}

pub fn source(section: &Section, of: &Inspection<'_>) -> String {
    match (&section.path, section.field, section.kind) {
        (Some(path), Some(field), _) => format!("{path} ({field})"),
        (Some(path), ..) => path.clone(),
        (_, _, PartKind::Tools) => count(of.tools.len(), "built-in tool"),
        (_, _, PartKind::Instructions) => "the instructions for all modes".into(),
        _ => "built in".into(),
    }
}

/// Where a mode is defined.
pub fn origin(of: &Inspection<'_>) -> String {
    of.path.as_ref().zip(of.line).map_or("built in".into(), |(path, line)| format!("{path}:{line}"))
}

/// What bears on whether other modes ever pick this one.
pub fn choice(workspace: &Workspace, of: &Inspection<'_>) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if let Some(purpose) = of.of.purpose() {
        facts.push(("others read", format!("\"{}\"", excerpt(purpose, 300))));
        let twins =
            workspace.modes().all.iter().filter(|mode| &*mode.slug != of.mode && mode.purpose() == Some(purpose));
        let twins: Vec<&str> = twins.map(|mode| &*mode.slug).collect();
        facts.extend(
            (!of.of.has_when_to_use())
                .then(|| ("mind", "it has no `whenToUse`, so that is its role up to the first dot".into())),
        );
        facts.extend((!twins.is_empty()).then(|| ("mind", format!("they read the same of {}", names(&twins)))));
    }
    if workspace.modes().is_out_of_sync(of.of) {
        facts.push(("mind", format!("{} reads only .roomodes, where this mode is missing or different", of.target)));
    }
    facts.push((
        "named by",
        if of.named_by.is_empty() { "no other mode's own text".into() } else { names(&of.named_by) },
    ));
    facts.extend((!of.hands_over_to.is_empty()).then(|| ("hands over to", names(&of.hands_over_to))));
    facts
}

/// What a mode may do and may not, each with whether it may.
pub fn abilities(workspace: &Workspace, of: &Inspection<'_>) -> Vec<(&'static str, bool, String)> {
    let hidden = if workspace.rooignore().is_some() {
        format!(" that {} does not block", layout::ROOIGNORE)
    } else {
        String::new()
    };
    let edits = of.file_regex.map_or("any file".into(), |pattern| format!("files matching {}", excerpt(pattern, 200)));
    let servers = match &of.mcp_servers[..] {
        [] if of.common.servers.is_empty() => vec![(false, "no server is set up".into())],
        [] => vec![(false, "`allowedMcpServers` allows none of the servers".into())],
        servers => servers.iter().map(|each| (true, server(each))).collect(),
    };
    let by_group = [
        ("read", "read", vec![(true, format!("any file{hidden}"))]),
        ("edit", "edit", vec![(true, format!("{edits}{hidden}; protected files need approval"))]),
        ("run commands", "command", vec![(true, approval(of.common))]),
        ("use MCP", "mcp", servers),
    ];
    let rows = by_group.into_iter().flat_map(|(label, group, rows)| {
        let rows = if of.groups.contains(&group) { rows } else { vec![(false, format!("it has no `{group}` group"))] };
        rows.into_iter().map(move |(may, text)| (label, may, text))
    });
    rows.collect()
}

fn approval(common: &Common<'_>) -> String {
    let lists = [("allowed", &common.allowed_commands), ("denied", &common.denied_commands)];
    let said =
        lists.iter().filter(|(_, list)| !list.is_empty()).map(|(label, list)| format!("{label}: {}", names(list)));
    let said = said.collect::<Vec<_>>().join("; ");
    if said.is_empty() { "any; the workspace approves none in advance".into() } else { format!("any; {said}") }
}

fn server(server: &Server<'_>) -> String {
    let lists = [("without approval", &server.always_allow), ("disabled", &server.disabled_tools)];
    let said =
        lists.iter().filter(|(_, list)| !list.is_empty()).map(|(label, list)| format!("; {label}: {}", names(list)));
    format!("{} ({}){}", excerpt(server.name, 60), excerpt(&server.launch, 80), said.collect::<String>())
}

/// What the count of tokens leaves out, if anything.
pub fn uncounted(inspections: &[Inspection<'_>]) -> Option<String> {
    let servers = inspections.iter().any(|of| !of.mcp_servers.is_empty()).then_some("the MCP servers' tools");
    let custom = inspections.iter().any(|of| !of.common.custom_tools.is_empty()).then_some("the custom tools");
    let unknown: Vec<&str> = servers.into_iter().chain(custom).collect();
    (!unknown.is_empty())
        .then(|| format!("The size of {} is unknown, since roo-ls starts nothing.", unknown.join(" and ")))
}

/// The first names of a list, and a count of the others.
pub fn names(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 30;
    let shown = names.iter().take(MOST).map(|name| excerpt(name.as_ref(), 60));
    let more = (names.len() > MOST).then(|| format!("and {} more", names.len() - MOST));
    shown.chain(more).collect::<Vec<_>>().join(", ")
}
