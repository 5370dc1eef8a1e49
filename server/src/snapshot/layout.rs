//! The table of the files that Roo and roo-ls read. Everything here is decided from paths alone, without the disk.

use crate::text::path;

pub const ROO: &str = ".roo";
pub const RULES: &str = ".roo/rules";
pub const COMMANDS: &str = ".roo/commands";
pub const SKILLS: &str = ".roo/skills";
/// Both kinds of skills folder, in the order in which Roo reads them.
pub const SKILL_FOLDERS: [&str; 2] = [".agents/skills", SKILLS];
pub const SKILL_FILE: &str = "SKILL.md";
pub const ROOMODES: &str = ".roomodes";
pub const MODES: &str = ".roo/modes";
pub const GLOBAL_MODES_NAME: &str = "custom_modes.yaml";
pub const MCP: &str = ".roo/mcp.json";
pub const GLOBAL_SERVERS_NAME: &str = "mcp_settings.json";
pub const TOOLS: &str = ".roo/tools";
pub const EDITOR_SETTINGS: &str = ".vscode/settings.json";
pub const SETTINGS: &str = ".roo/roo-ls.yaml";
pub const BASELINE: &str = ".roo/roo-ls.baseline.json";
/// A folder name that has been proposed for Zoo. Neither program reads it.
pub const ZOO: &str = ".zoo";
pub const ROOROO: &str = ".rooroo";
pub const QUEUE: &str = ".rooroo/queue.jsonl";
pub const LOG: &str = ".rooroo/logs/activity.jsonl";
/// Holds one folder for each task, named by its id.
pub const TASKS: &str = ".rooroo/tasks";
pub const ROOIGNORE: &str = ".rooignore";
/// The single rule files, in order of precedence.
pub const SINGLE_FILES: [&str; 2] = [".roorules", ".clinerules"];
/// The standard agent files, in order of precedence.
pub const AGENT_FILES: [&str; 2] = ["AGENTS.md", "AGENT.md"];
pub const LOCAL_AGENT_FILE: &str = "AGENTS.local.md";

/// What a configuration file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Modes,
    /// A file in a rules folder, a single rule file or an agent file.
    Rule,
    Mcp,
    RooIgnore,
    Skill,
    /// Another Markdown file in a skill's folder. This depends on the files around it, so [`Role::of`] never returns it.
    SkillPage,
    Command,
    /// The code of a custom tool.
    Tool,
    EditorSettings,
    Briefing,
    /// The briefing of a finished task. This depends on the task's state, so [`Role::of`] never returns it.
    History,
    Queue,
    Log,
    Settings,
}

/// A file or folder that Roo or roo-ls reads.
#[derive(Debug)]
pub struct Place {
    /// Its path relative to the base folder, without any `-<slug>` suffix.
    pub stem: &'static str,
    pub role: Role,
    pub shape: Shape,
    /// Whether `<stem>-<slug>` is read too, for that mode.
    is_per_mode: bool,
    /// The base folders in which it is read, in addition to the root.
    also_in: &'static [Base],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    File,
    /// A folder of files with these endings.
    Files(&'static [&'static str]),
    /// A folder of folders, each with a file of this name.
    Folders(&'static str),
    /// A folder that is read recursively, except for junk files (see [`is_junk`]).
    Tree,
}

/// A kind of folder in which Roo looks for configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Root,
    Home,
    Subfolder,
}

static PLACES: [Place; 20] = [
    for_all_modes(ROOMODES, Role::Modes, Shape::File, &[]),
    for_all_modes(MODES, Role::Modes, Shape::File, &[]),
    for_all_modes(MODES, Role::Modes, Shape::Files(&[".yaml", ".yml"]), &[]),
    per_mode(RULES, Role::Rule, Shape::Tree, &[Base::Home, Base::Subfolder]),
    per_mode(SINGLE_FILES[0], Role::Rule, Shape::File, &[]),
    per_mode(SINGLE_FILES[1], Role::Rule, Shape::File, &[]),
    for_all_modes(AGENT_FILES[0], Role::Rule, Shape::File, &[Base::Subfolder]),
    for_all_modes(AGENT_FILES[1], Role::Rule, Shape::File, &[Base::Subfolder]),
    for_all_modes(LOCAL_AGENT_FILE, Role::Rule, Shape::File, &[Base::Subfolder]),
    per_mode(SKILL_FOLDERS[0], Role::Skill, Shape::Folders(SKILL_FILE), &[Base::Home]),
    per_mode(SKILLS, Role::Skill, Shape::Folders(SKILL_FILE), &[Base::Home]),
    for_all_modes(COMMANDS, Role::Command, Shape::Files(&[".md", ".MD", ".Md", ".mD"]), &[Base::Home]),
    for_all_modes(TOOLS, Role::Tool, Shape::Files(&[".ts", ".js"]), &[Base::Home]),
    for_all_modes(MCP, Role::Mcp, Shape::File, &[]),
    for_all_modes(EDITOR_SETTINGS, Role::EditorSettings, Shape::File, &[]),
    for_all_modes(ROOIGNORE, Role::RooIgnore, Shape::File, &[]),
    for_all_modes(SETTINGS, Role::Settings, Shape::File, &[]),
    for_all_modes(TASKS, Role::Briefing, Shape::Folders("context.md"), &[]),
    for_all_modes(QUEUE, Role::Queue, Shape::File, &[]),
    for_all_modes(LOG, Role::Log, Shape::File, &[]),
];

const fn for_all_modes(stem: &'static str, role: Role, shape: Shape, also_in: &'static [Base]) -> Place {
    Place { stem, role, shape, is_per_mode: false, also_in }
}

const fn per_mode(stem: &'static str, role: Role, shape: Shape, also_in: &'static [Base]) -> Place {
    Place { is_per_mode: true, ..for_all_modes(stem, role, shape, also_in) }
}

/// How a path matches a [`Place`]: it is that place, or is inside it.
#[derive(Clone, Copy, Debug)]
pub struct PlaceMatch<'a> {
    pub place: &'static Place,
    /// The mode's slug, if the place's name has a `-<slug>` suffix.
    pub mode: Option<&'a str>,
    /// The rest of the path below the place. Empty for the place itself.
    pub rest: &'a str,
}

impl PlaceMatch<'_> {
    /// Whether a file at this path is read.
    pub fn is_read(&self) -> bool {
        match self.place.shape {
            Shape::File => self.rest.is_empty(),
            Shape::Files(endings) => !self.rest.contains('/') && endings.iter().any(|end| self.rest.ends_with(end)),
            Shape::Folders(name) => self.rest.split_once('/').is_some_and(|(_, file)| file == name),
            Shape::Tree => !self.rest.is_empty() && !is_junk(path::name(self.rest)),
        }
    }

    /// Whether a folder at this path is searched for files.
    pub fn is_entered(&self) -> bool {
        match self.place.shape {
            Shape::File => false,
            Shape::Files(_) => self.rest.is_empty(),
            Shape::Folders(_) => !self.rest.contains('/'),
            Shape::Tree => !is_junk(path::name(self.rest)),
        }
    }
}

impl Base {
    /// The places that are read in this kind of folder.
    pub fn places(self) -> impl Iterator<Item = &'static Place> {
        PLACES.iter().filter(move |place| self == Self::Root || place.also_in.contains(&self))
    }

    /// The top-level names that are read in this kind of folder, without the per-mode variants.
    pub fn top_names(self) -> impl Iterator<Item = &'static str> {
        self.places().map(|place| path::top(place.stem))
    }

    /// Matches `path`, which is relative to a folder of this kind, against every place.
    pub fn matching_places(self, path: &str) -> impl Iterator<Item = PlaceMatch<'_>> {
        self.places().filter_map(|place| {
            let after = path.strip_prefix(place.stem)?;
            let (suffix, rest) = after.split_once('/').unwrap_or((after, ""));
            let mode = mode_in(suffix, "").filter(|mode| place.is_per_mode || mode.is_none())?;
            Some(PlaceMatch { place, mode, rest })
        })
    }
}

/// Whether the folder at `path`, relative to the root, is searched for files.
pub fn is_entered(path: &str) -> bool {
    Base::Root.matching_places(path).any(|place_match| place_match.is_entered())
        || PLACES.iter().any(|place| path::folders(place.stem).any(|folder| folder == path))
}

/// The path that Roo opens, if the last component of `path` differs from it only in letter case.
pub fn with_expected_case(path: &str) -> Option<String> {
    let (parent, name) = (path::parent(path), path::name(path));
    let asked = PLACES.iter().find_map(|place| match path::below(place.stem, parent) {
        Some(rest) => {
            let (start, suffix) = name.split_at_checked(path::top(rest).len())?;
            let fits = suffix.is_empty() || (place.is_per_mode && suffix.starts_with('-') && !rest.contains('/'));
            (fits && start.eq_ignore_ascii_case(path::top(rest))).then_some((path::top(rest), suffix))
        }
        None => match place.shape {
            Shape::Folders(file) if name != file && name.eq_ignore_ascii_case(file) => {
                let is_in_place = |place_match: PlaceMatch<'_>| {
                    place_match.place.stem == place.stem && place_match.rest == path::name(parent)
                };
                Base::Root.matching_places(parent).any(is_in_place).then_some((file, ""))
            }
            _ => None,
        },
    });
    asked.filter(|(start, _)| !name.starts_with(start)).map(|(start, suffix)| path::join(parent, start) + suffix)
}

/// Whether `path` would be configuration if one of its ancestors were a subfolder with its own rules.
pub fn may_matter_in_subfolder(path: &str) -> bool {
    path.split('/').skip(1).any(|name| Base::Subfolder.top_names().any(|top| top == name))
}

/// The name of a rules folder or file for `mode`, such as `rules-code` for the stem `rules`. `None` means all modes.
pub fn for_mode(stem: &str, mode: Option<&str>) -> String {
    mode.map_or_else(|| stem.to_owned(), |slug| format!("{stem}-{slug}"))
}

/// The reverse of [`for_mode`]: `Some(None)` for `stem` itself, `Some(Some(slug))` for `stem-slug`.
pub fn mode_in<'a>(name: &'a str, stem: &str) -> Option<Option<&'a str>> {
    match name.strip_prefix(stem)? {
        "" => Some(None),
        rest => rest.strip_prefix('-').map(Some),
    }
}

/// Applies [`mode_in`] to the [`SINGLE_FILES`], which are read only in the root.
pub fn single_file_mode(path: &str) -> Option<Option<&str>> {
    SINGLE_FILES.iter().find_map(|stem| mode_in(path, stem)).filter(|_| !path.contains('/'))
}

/// Whether an entry of this name makes its folder a workspace.
pub fn marks_workspace(name: &str) -> bool {
    [ROO, ROOROO, ROOIGNORE].contains(&name)
        || SINGLE_FILES.iter().chain([&ROOMODES]).any(|stem| name.starts_with(stem))
}

/// Whether an entry of the root is configuration, or looks as if it was meant to be.
pub fn looks_like_config(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let bare = lower.trim_start_matches('.');
    marks_workspace(&lower)
        || Base::Root.top_names().any(|top| top.eq_ignore_ascii_case(name))
        || lower == ZOO
        || [".zoomode", ".zoorule", ".zooignore"].iter().any(|stem| lower.starts_with(stem))
        || ["roomode", "roorule", "roo-modes", "roo_modes", "roo-rules", "roo_rules", "rooignore", "custom_modes."]
            .iter()
            .any(|stem| bare.starts_with(stem))
}

/// Whether `diff` compares the file or folder at `path`: all that looks like configuration, apart from the tasks and
/// from the editor's other files.
pub fn is_compared(path: &str) -> bool {
    let top = path::top(path);
    let is_editors = top.eq_ignore_ascii_case(path::top(EDITOR_SETTINGS));
    (looks_like_config(top) || is_editor_workspace(path))
        && top != ROOROO
        && (!is_editors || path == top || path.eq_ignore_ascii_case(EDITOR_SETTINGS))
}

/// Whether `path` is a `.code-workspace` file in the root. Its settings apply to whoever opens the project through it.
pub fn is_editor_workspace(path: &str) -> bool {
    path::top(path) == path && path::split_extension(path).1.eq_ignore_ascii_case("code-workspace")
}

/// Like [`looks_like_config`], for a file directly in `.roo`, where users also keep many unrelated files.
pub fn looks_like_config_in_roo(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["rule", "mode", "mcp.", "mcp_", "roo-ls", "ignore", "system-prompt", "agent"]
        .iter()
        .any(|word| name.contains(word))
}

/// Whether Roo skips a file with this name in a rules folder.
pub fn is_junk(name: &str) -> bool {
    #[rustfmt::skip]
    const ENDINGS: [&str; 20] = [
        "DS_Store", "bak", "cache", "crdownload", "db", "dmp", "dump", "eslintcache", "lock", "log", "old", "part",
        "partial", "pyc", "pyo", "stackdump", "swo", "swp", "temp", "tmp",
    ];
    name.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}

impl Role {
    /// The role of a file at `path` below a workspace's root.
    pub fn of(path: &str) -> Option<Self> {
        Base::Root.matching_places(path).find(PlaceMatch::is_read).map(|place_match| place_match.place.role)
    }
}
