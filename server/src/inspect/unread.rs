//! Finds the files that reach no mode, with the reasons. That includes files which only look intended for Roo.

use rustc_hash::FxHashSet;

use crate::lint::{self, Selection};
use crate::prompt::{Reason, Skipped};
use crate::snapshot::{Role, layout};
use crate::target::Target;
use crate::text::path;
use crate::workspace::Workspace;

const HOME_RULES: &str = "in the home folder, Roo reads rules only from ~/.roo/rules/";
const HOME_MODES: &str = "Roo reads global modes only from custom_modes.yaml in the editor's storage";

const IN_HOME: [(&str, &str); 9] = [
    ("AGENTS.md", HOME_RULES),
    (".roorules", HOME_RULES),
    (".roo/AGENTS.md", HOME_RULES),
    (".agents/AGENTS.md", HOME_RULES),
    (".roomodes", HOME_MODES),
    (".roo/custom_modes.yaml", HOME_MODES),
    (".roo/modes", HOME_MODES),
    (".roo/mcp.json", "Roo reads global servers only from mcp_settings.json in the editor's storage"),
    (".claude/skills", "it belongs to another agent; Roo reads ~/.roo/skills/ and ~/.agents/skills/"),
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

    let misplaced = lint::check(workspace, &Selection { select: vec![lint::MISPLACED], ..Selection::default() });
    all.extend(misplaced.into_iter().map(|found| Skipped::new(&found.location.path, Reason::Other(found.message))));
    all.extend(workspace.other_agents_files().map(|(entry_path, cause)| other(entry_path, cause)));
    all.extend(look_alikes(workspace).into_iter().filter(|skipped| !workspace.is_read_through_link(&skipped.path)));

    let mut seen = FxHashSet::default();
    all.retain(|skipped| seen.insert((skipped.path.clone(), skipped.reason.to_string())));
    all
}

fn other(entry_path: &str, cause: impl Into<String>) -> Skipped {
    Skipped::new(entry_path, Reason::Other(cause.into()))
}

fn modes_files(workspace: &Workspace) -> Vec<Skipped> {
    let refused = workspace.modes().files.iter().filter(|file| !file.loads()).map(|file| {
        let flag = if workspace.snapshot.is_in_home(&file.path) { " --home" } else { "" };
        other(&file.path, format!("Roo refuses it, and loads none of its modes; `roo-ls --check{flag}` says why"))
    });
    let mut skipped: Vec<Skipped> = refused.collect();
    skipped.extend(workspace.modes().hidden_global_modes().filter_map(|mode| {
        Some(other(&mode.site.as_ref()?.path, format!("the project's mode `{}` takes precedence", mode.slug)))
    }));
    for file in &workspace.modes().unread {
        Skipped::list(&workspace.snapshot, file, &mut skipped);
    }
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
    let in_home = home
        .into_iter()
        .flat_map(|home| IN_HOME.map(|(entry_path, cause)| other(&path::join(home, entry_path), cause)));
    let mut found: Vec<_> = in_home.filter(|skipped| workspace.probe.kind(&skipped.path).is_some()).collect();
    let files = workspace.probe.files();
    found.extend(
        files
            .iter()
            .filter(|entry_path| !layout::looks_like_config(path::top(entry_path)))
            .filter_map(|entry_path| in_subfolder(workspace, entry_path)),
    );
    found
}

/// Why Roo does not read `file`, if it is a subfolder's own configuration. Files in one folder are reported as it.
fn in_subfolder(workspace: &Workspace, file: &str) -> Option<Skipped> {
    let (base, matched) = path::folders(file).find_map(|base| {
        let rest = path::below(file, base).filter(|rest| rest.starts_with(['.', 'A']))?;
        Some((base, layout::Base::Root.matching_places(rest).find(layout::PlaceMatch::is_read)?))
    })?;
    let entry_path = file.strip_suffix(matched.rest)?.trim_end_matches('/');
    let is_searched = workspace.snapshot.places.subfolders.iter().any(|folder| folder == base);
    let could_count = layout::Base::Subfolder.matching_places(path::below(file, base)?).next().is_some();
    Some(match matched.place.role {
        Role::Settings | Role::EditorSettings | Role::Briefing | Role::Queue | Role::Log => return None,
        _ if !could_count => {
            other(entry_path, format!("Roo reads it only where {base}/ itself is opened as the workspace"))
        }
        _ if is_searched && workspace.options.subfolder_rules => return None,
        _ if workspace.options.subfolder_rules => {
            other(entry_path, "Roo reads a subfolder's rules only if it finds a .roo there")
        }
        _ => Skipped::new(entry_path, Reason::SubfolderRulesOff),
    })
}
