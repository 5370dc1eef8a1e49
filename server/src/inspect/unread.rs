//! What reaches no mode, and why. That includes files which only look meant for Roo.

use rustc_hash::FxHashSet;

use crate::lint::{self, Selection};
use crate::prompt::{Reason, Skipped};
use crate::snapshot::{Role, layout};
use crate::target::Target;
use crate::text::path;
use crate::workspace::Workspace;

const ANOTHER_AGENTS_RULES: &str = "it is another agent's; Roo reads AGENTS.md and .roo/rules/";
const ANOTHER_AGENTS_SKILLS: &str = "it is another agent's; Roo reads .roo/skills/ and .agents/skills/";
const ANOTHER_AGENTS_COMMANDS: &str = "it is another agent's; Roo reads .roo/commands/";
const ANOTHER_AGENTS_SERVERS: &str = "it is another agent's; Roo reads .roo/mcp.json";
const HOME_RULES: &str = "in the home folder, Roo reads rules only from ~/.roo/rules/";
const HOME_MODES: &str = "Roo reads global modes only from custom_modes.yaml in the editor's storage";

const IN_ROOT: [(&str, &str); 10] = [
    ("CLAUDE.md", ANOTHER_AGENTS_RULES),
    (".claude/rules", ANOTHER_AGENTS_RULES),
    (".claude/skills", ANOTHER_AGENTS_SKILLS),
    (".claude/commands", ANOTHER_AGENTS_COMMANDS),
    (".cursorrules", ANOTHER_AGENTS_RULES),
    (".cursor/rules", ANOTHER_AGENTS_RULES),
    (".github/copilot-instructions.md", ANOTHER_AGENTS_RULES),
    (".github/skills", ANOTHER_AGENTS_SKILLS),
    (".mcp.json", ANOTHER_AGENTS_SERVERS),
    (".vscode/mcp.json", ANOTHER_AGENTS_SERVERS),
];

const IN_HOME: [(&str, &str); 9] = [
    ("AGENTS.md", HOME_RULES),
    (".roorules", HOME_RULES),
    (".roo/AGENTS.md", HOME_RULES),
    (".agents/AGENTS.md", HOME_RULES),
    (".roomodes", HOME_MODES),
    (".roo/custom_modes.yaml", HOME_MODES),
    (".roo/modes", HOME_MODES),
    (".roo/mcp.json", "Roo reads global servers only from mcp_settings.json in the editor's storage"),
    (".claude/skills", "it is another agent's; Roo reads ~/.roo/skills/ and ~/.agents/skills/"),
];

pub fn by_every_mode(workspace: &Workspace) -> Vec<Skipped> {
    let mut all = modes_files(workspace);
    all.extend_from_slice(workspace.shared_prompt().skipped());
    for (slug, set) in workspace.rules().by_mode.iter().filter(|(slug, _)| workspace.modes().get(slug).is_none()) {
        all.extend(set.files.iter().map(|file| Skipped::new(&file.found_at, Reason::NoSuchMode(slug.clone()))));
    }
    let (skills, commands, servers) = (workspace.skills(), workspace.commands(), workspace.servers());
    all.extend([&skills.skipped, &commands.skipped, &servers.skipped].into_iter().flatten().cloned());
    all.extend(other_programs_settings(workspace));

    let misplaced = lint::check(workspace, &Selection { select: vec![lint::MISPLACED], ..<_>::default() });
    all.extend(misplaced.into_iter().map(|found| Skipped::new(&found.location.path, Reason::Other(found.message))));
    all.extend(look_alikes(workspace).into_iter().filter(|skipped| !is_read_anyway(workspace, &skipped.path)));

    let mut seen = FxHashSet::default();
    all.retain(|skipped| seen.insert((skipped.path.clone(), skipped.reason.to_string())));
    all
}

fn other(at: &str, cause: impl Into<String>) -> Skipped {
    Skipped::new(at, Reason::Other(cause.into()))
}

fn modes_files(workspace: &Workspace) -> Vec<Skipped> {
    let refused = workspace.modes().files.iter().filter(|file| !file.loads()).map(|file| {
        let flag = if workspace.snapshot.is_in_home(&file.path) { " --home" } else { "" };
        other(&file.path, format!("Roo refuses it, and loads none of its modes; `roo-ls --check{flag}` says why"))
    });
    let mut skipped: Vec<Skipped> = refused.collect();
    workspace.modes().unread.iter().for_each(|at| drop(Skipped::list(&workspace.snapshot, at, &mut skipped)));
    skipped
}

fn other_programs_settings(workspace: &Workspace) -> Vec<Skipped> {
    let mut skipped = Vec::new();
    Skipped::read(&workspace.snapshot, layout::EDITOR_SETTINGS, &mut skipped);
    let has_keys = |program: &Target| workspace.editor_settings(*program).written().next().is_some();
    let others = Target::ALL.into_iter().filter(|program| *program != workspace.target()).filter(has_keys);
    let cause = |program: Target| format!("Roo ignores its `{}.*` keys", program.settings_prefix());
    skipped.extend(others.map(|program| other(layout::EDITOR_SETTINGS, cause(program))));
    skipped
}

fn look_alikes(workspace: &Workspace) -> Vec<Skipped> {
    let home = workspace.snapshot.places.home.as_deref().filter(|home| workspace.options.home && !home.is_empty());
    let in_home = home.into_iter().flat_map(|home| IN_HOME.map(|(at, cause)| other(&path::join(home, at), cause)));
    let known = IN_ROOT.into_iter().map(|(at, cause)| other(at, cause)).chain(in_home);
    let mut found: Vec<_> = known.filter(|skipped| workspace.probe.kind(&skipped.path).is_some()).collect();
    let files = workspace.probe.files();
    found.extend(
        files.iter().filter(|at| !layout::is_of_interest(path::top(at))).filter_map(|at| in_subfolder(workspace, at)),
    );
    found
}

/// A package's own configuration. Of a folder with many files, the folder is named.
fn in_subfolder(workspace: &Workspace, file: &str) -> Option<Skipped> {
    let (base, place_match) = path::folders(file).find_map(|base| {
        let rest = path::below(file, base).filter(|rest| rest.starts_with(['.', 'A']))?;
        Some((base, layout::Base::Root.spots(rest).find(layout::PlaceMatch::is_read)?))
    })?;
    let at = file.strip_suffix(place_match.rest)?.trim_end_matches('/');
    let is_searched = workspace.snapshot.places.subfolders.iter().any(|folder| folder == base);
    let could_count = layout::Base::Subfolder.spots(path::below(file, base)?).next().is_some();
    Some(match place_match.place.role {
        Role::Settings | Role::EditorSettings | Role::Briefing | Role::Queue | Role::Log => return None,
        _ if !could_count => other(at, format!("Roo reads it only where {base}/ itself is opened as the workspace")),
        _ if is_searched && workspace.options.subfolder_rules => return None,
        _ if workspace.options.subfolder_rules => {
            other(at, "Roo reads a subfolder's rules only if it finds a .roo there")
        }
        _ => Skipped::new(at, Reason::SubfolderRulesOff),
    })
}

/// Whether a link, either way, makes the file or folder count under another name.
fn is_read_anyway(workspace: &Workspace, at: &str) -> bool {
    let (snapshot, real) = (&workspace.snapshot, workspace.probe.real(at));
    let mut targets = snapshot.links().filter_map(|(_, entry)| entry.real.as_deref());
    (real != at && (snapshot.role(&real).is_some() || layout::is_entered(&real)))
        || targets.any(|target| path::is_within(target, &real) || path::is_within(&real, target))
}
