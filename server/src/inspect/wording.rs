//! The texts that the terminal output and the HTML page share.

use super::inspection::{Common, Inspection, Section, Server};
use crate::model::modes::Mode;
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

pub fn source(section: &Section, inspection: &Inspection<'_>) -> String {
    match (&section.path, section.field, section.kind) {
        (Some(path), Some(field), _) => format!("{path} ({field})"),
        (Some(path), ..) => path.clone(),
        (_, _, PartKind::Tools) => count(inspection.tools.len(), "built-in tool"),
        (_, _, PartKind::Instructions) => "the instructions for all modes".into(),
        _ => "built in".into(),
    }
}

/// Where a mode is defined.
pub fn origin(inspection: &Inspection<'_>) -> String {
    inspection.path.as_ref().zip(inspection.line).map_or("built in".into(), |(path, line)| format!("{path}:{line}"))
}

/// Labelled facts that affect whether other modes ever pick this one.
pub fn choice(workspace: &Workspace, inspection: &Inspection<'_>) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if let Some(purpose) = inspection.loaded.purpose() {
        facts.push(("other modes see", format!("\"{}\"", excerpt(purpose, 300))));
        let with_same_text = workspace
            .modes()
            .all
            .iter()
            .filter(|mode| &*mode.slug != inspection.mode && mode.purpose() == Some(purpose));
        let with_same_text: Vec<&str> = with_same_text.map(|mode| &*mode.slug).collect();
        if !inspection.loaded.has_when_to_use() {
            facts.push(("note", "it has no `whenToUse`, so that is its role up to the first dot".into()));
        }
        if !with_same_text.is_empty() {
            facts.push(("note", format!("other modes see the same text for {}", names(&with_same_text))));
        }
    }
    if workspace.modes().is_out_of_sync(inspection.loaded) {
        facts.push((
            "note",
            format!("{} reads only .roomodes, where this mode is missing or different", inspection.target),
        ));
    }
    facts.push((
        "named by",
        if inspection.named_by.is_empty() { "no other mode's own text".into() } else { names(&inspection.named_by) },
    ));
    if !inspection.hands_over_to.is_empty() {
        facts.push(("hands over to", names(&inspection.hands_over_to)));
    }
    facts
}

/// A label, whether it is granted, and the details.
type Permission = (&'static str, bool, String);

/// The mode's permissions, followed by those that differ in the version that is in force.
pub fn permissions(workspace: &Workspace, inspection: &Inspection<'_>) -> Vec<Permission> {
    let mut rows = permissions_of(workspace, inspection.loaded, inspection.common);
    if let Some(in_force) = &inspection.in_force {
        let mut others = permissions_of(workspace, in_force.loaded, inspection.common);
        others.retain(|row| !rows.contains(row));
        let lead = format!("in force, as {} does not read {}", inspection.target, layout::MODES);
        rows.extend(others.into_iter().map(|(label, may, text)| (label, may, format!("{lead}: {text}"))));
    }
    rows
}

fn permissions_of(workspace: &Workspace, mode: &Mode, common: &Common<'_>) -> Vec<Permission> {
    let hidden = if workspace.rooignore().is_some() {
        format!(" that {} does not block", layout::ROOIGNORE)
    } else {
        String::new()
    };
    let edits =
        mode.edit_pattern().map_or("any file".into(), |pattern| format!("files matching {}", excerpt(pattern, 200)));
    let usable: Vec<_> = common.servers.iter().filter(|server| mode.may_use_server(server.name)).collect();
    let servers = match &usable[..] {
        [] if common.servers.is_empty() => vec![(false, "no server is set up".into())],
        [] => vec![(false, "`allowedMcpServers` allows none of the servers".into())],
        servers => servers.iter().map(|each| (true, server(each))).collect(),
    };
    let by_group = [
        ("read", "read", vec![(true, format!("any file{hidden}"))]),
        ("edit", "edit", vec![(true, format!("{edits}{hidden}; protected files need approval"))]),
        ("run commands", "command", commands(common).map(|text| (true, text)).collect()),
        ("use MCP", "mcp", servers),
    ];
    let rows = by_group.into_iter().flat_map(|(label, group, rows)| {
        let rows = if mode.group(group).is_some() { rows } else { vec![(false, format!("it has no `{group}` group"))] };
        rows.into_iter().map(move |(may, text)| (label, may, text))
    });
    rows.chain([("switch mode", true, "every mode can ask to switch to another".into())]).collect()
}

/// Roo decides by the user's own lists of commands. The workspace's entries only join those when the user saves them.
fn commands(common: &Common<'_>) -> impl Iterator<Item = String> {
    let lists = [
        ("without approval, once a user saves the workspace's list", &common.allowed_commands),
        ("the workspace's denied commands are no protection until a user saves them", &common.denied_commands),
    ];
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
    let any = "any, and a command can read or write any file".to_owned();
    [any].into_iter().chain(lists.map(|(label, list)| format!("{label}: {}", names(list))))
}

fn server(server: &Server<'_>) -> String {
    let lists = [("without approval", &server.always_allow), ("disabled", &server.disabled_tools)];
    let details =
        lists.iter().filter(|(_, list)| !list.is_empty()).map(|(label, list)| format!("; {label}: {}", names(list)));
    format!("{} ({}){}", excerpt(server.name, 60), excerpt(&server.launch, 80), details.collect::<String>())
}

/// What the count of tokens leaves out, if anything.
pub fn uncounted(inspections: &[Inspection<'_>]) -> Option<String> {
    let servers =
        inspections.iter().any(|inspection| !inspection.mcp_servers.is_empty()).then_some("the MCP servers' tools");
    let custom =
        inspections.iter().any(|inspection| !inspection.common.custom_tools.is_empty()).then_some("the custom tools");
    let unknown: Vec<&str> = servers.into_iter().chain(custom).collect();
    (!unknown.is_empty())
        .then(|| format!("The size of {} is unknown, since roo-ls does not start them.", unknown.join(" and ")))
}

/// The first names of a list, and a count of the others.
pub fn names(names: &[impl AsRef<str>]) -> String {
    const MAX_NAMES: usize = 30;
    let shown = names.iter().take(MAX_NAMES).map(|name| excerpt(name.as_ref(), 60));
    let more = (names.len() > MAX_NAMES).then(|| format!("and {} more", names.len() - MAX_NAMES));
    shown.chain(more).collect::<Vec<_>>().join(", ")
}
