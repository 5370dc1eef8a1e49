//! Everything that is known about one snapshot. Each part is computed on first use.

mod access;
pub mod copies;
mod documents;
mod file_name_index;
mod git_ignore;
pub mod mentions;
mod other_agents;
mod probe;
mod references;
mod tool_use;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

pub use access::Access;
pub use documents::Document;
pub use file_name_index::FileNameIndex;
pub use git_ignore::{GitIgnore, left_out_by_sparse_checkout};
pub use probe::{PathKind, Probe};
pub use references::Candidate;

use crate::model::Settings;
use crate::model::editor::EditorSettings;
use crate::model::modes::{Mode, Modes};
use crate::model::rooignore::RooIgnore;
use crate::model::settings::SettingsFile;
use crate::prompt::{Commands, ModeList, Options, Prompt, Request, Rules, Server, Servers, Shared, Skills};
use crate::snapshot::{Kind, Snapshot, layout};
use crate::target::Target;
use crate::tasks::{self, LogSummary, Queue, TaskBoard};
use crate::text::path;

/// A snapshot with lazily computed views of it. Creating one is cheap, so each edit gets a new one.
pub struct Workspace {
    pub snapshot: Snapshot,
    pub options: Options,
    pub probe: Arc<dyn Probe>,
    /// Files that the user asked about by name.
    pub named: BTreeSet<String>,
    settings: Arc<SettingsFile>,
    released: OnceLock<Box<Self>>,
    modes: OnceLock<Modes>,
    rules: OnceLock<Rules>,
    shared: OnceLock<Shared>,
    mode_list: OnceLock<ModeList>,
    skills: OnceLock<Skills>,
    commands: OnceLock<Commands>,
    servers: OnceLock<Servers>,
    queue: OnceLock<Arc<Queue>>,
    log: OnceLock<Arc<LogSummary>>,
    documents: OnceLock<Vec<Document>>,
    copies: OnceLock<copies::Copies>,
    symlinks: OnceLock<Vec<(String, String)>>,
}

impl Workspace {
    pub fn new(snapshot: Snapshot, probe: Arc<dyn Probe>, mut options: Options) -> Self {
        let settings = snapshot.content(layout::SETTINGS).map(|content| SettingsFile::of(content));
        let settings = settings.unwrap_or_default();
        options.subfolder_rules |= settings.settings.subfolder_rules;
        let target = options.target.or(settings.settings.target).unwrap_or_default();
        // As in the editor, the workspace's settings take precedence over the user's.
        let files = [Some(layout::EDITOR_SETTINGS), snapshot.places.user_settings.as_deref().filter(|_| options.home)];
        let is_set =
            files.into_iter().flatten().find_map(|file| editor_settings(&snapshot, file, target).uses_agent_rules());
        options.agent_rules &= is_set.unwrap_or(true);
        Self {
            snapshot,
            options,
            probe,
            named: BTreeSet::new(),
            settings,
            released: OnceLock::new(),
            modes: OnceLock::new(),
            rules: OnceLock::new(),
            shared: OnceLock::new(),
            mode_list: OnceLock::new(),
            skills: OnceLock::new(),
            commands: OnceLock::new(),
            servers: OnceLock::new(),
            queue: OnceLock::new(),
            log: OnceLock::new(),
            documents: OnceLock::new(),
            copies: OnceLock::new(),
            symlinks: OnceLock::new(),
        }
    }

    /// The same workspace with other files.
    pub fn with_snapshot(&self, snapshot: Snapshot) -> Self {
        Self { named: self.named.clone(), ..Self::new(snapshot, self.probe.clone(), self.options.clone()) }
    }

    /// The workspace as released Roo and Zoo read it, which is without `.roo/modes`. `None` if that makes no difference.
    pub fn released(&self) -> Option<&Self> {
        self.snapshot.entry(layout::MODES)?;
        Some(self.released.get_or_init(|| {
            let mut snapshot = self.snapshot.clone();
            snapshot.remove(layout::MODES);
            Box::new(self.with_snapshot(snapshot))
        }))
    }

    /// The mode that Roo really loads in place of `mode`, if `.roo/modes` hides another version of it.
    pub fn hidden_version(&self, mode: &Mode) -> Option<&Mode> {
        self.modes().is_out_of_sync(mode).then(|| self.released()?.modes().get(&mode.slug))?
    }

    pub fn settings(&self) -> &Settings {
        &self.settings.settings
    }

    pub fn settings_file(&self) -> &SettingsFile {
        &self.settings
    }

    /// The program that a flag or the settings name.
    pub fn named_target(&self) -> Option<Target> {
        self.options.target.or(self.settings().target)
    }

    pub fn target(&self) -> Target {
        self.named_target().unwrap_or_default()
    }

    /// The named program, or both if none is named. Checks of permissions must then consider both.
    pub fn possible_targets(&self) -> impl Iterator<Item = Target> {
        Target::ALL.into_iter().filter(|target| self.named_target().is_none_or(|named| named == *target))
    }

    pub fn editor_settings(&self, of: Target) -> EditorSettings {
        editor_settings(&self.snapshot, layout::EDITOR_SETTINGS, of)
    }

    pub fn modes(&self) -> &Modes {
        self.modes.get_or_init(|| Modes::load(&self.snapshot, self.options.home, self.target()))
    }

    /// Whether `slug` is a mode, is declared in a file that does not load, or is listed in `known-modes`.
    pub fn knows_mode(&self, slug: &str) -> bool {
        self.modes().is_declared(slug) || self.settings().known_modes.iter().any(|known| known == slug)
    }

    pub fn rules(&self) -> &Rules {
        self.rules.get_or_init(|| Rules::resolve(&self.snapshot, &self.options))
    }

    /// The part of the instructions that every mode gets.
    pub fn shared_prompt(&self) -> &Shared {
        self.shared.get_or_init(|| Shared::new(&self.snapshot, self.rules()))
    }

    pub fn prompt(&self, mode: &Mode) -> Prompt<'_> {
        Prompt::new(mode, &self.options, self.rules(), self.shared_prompt())
    }

    pub fn request<'a>(&'a self, mode: &'a Mode) -> Request<'a> {
        Request {
            mode,
            target: self.target(),
            root: self.probe.root(),
            modes: self.mode_list.get_or_init(|| ModeList::new(self.modes())),
            skills: self.skills().offer(&mode.slug),
            instructions: self.prompt(mode),
        }
    }

    /// The tokens of the system prompt and the built-in tools of `mode`.
    pub fn total_tokens(&self, mode: &Mode) -> usize {
        self.request(mode).total(self.servers_of(mode).next().is_some())
    }

    pub fn skills(&self) -> &Skills {
        self.skills.get_or_init(|| Skills::discover(&self.snapshot, self.modes(), &self.options))
    }

    pub fn commands(&self) -> &Commands {
        self.commands.get_or_init(|| Commands::discover(&self.snapshot, &self.options))
    }

    pub fn servers(&self) -> &Servers {
        self.servers.get_or_init(|| Servers::load(&self.snapshot, &self.options, self.target()))
    }

    /// The servers that `mode` can use.
    pub fn servers_of(&self, mode: &Mode) -> impl Iterator<Item = &Server> {
        self.servers().all.iter().filter(|server| mode.may_use_server(&server.name))
    }

    /// Formats a path for display: relative to the root, starting with `~`, or else absolute.
    pub fn shown(&self, file: &str) -> String {
        if !path::leaves_root(file) && !self.snapshot.is_in_home(file) {
            return file.to_owned();
        }
        let whole = path::absolute(file, self.probe.root());
        let home = self.snapshot.places.home.as_deref().map(|home| path::absolute(home, self.probe.root()));
        home.and_then(|home| Some(format!("~/{}", path::below(&whole, &home)?))).unwrap_or(whole)
    }

    /// The file and the line at which a custom mode is defined.
    pub fn definition_of<'a>(&self, mode: &'a Mode) -> Option<(&'a str, usize)> {
        let site = mode.site.as_ref()?;
        Some((&site.path, site.line(self.snapshot.content(&site.path)?)))
    }

    pub fn rooignore(&self) -> Option<Arc<RooIgnore>> {
        let (content, target) = (self.snapshot.content(layout::ROOIGNORE)?, self.target());
        let by_target = content.memo(|_| Target::ALL.map(|_| OnceLock::<Arc<RooIgnore>>::new()));
        let parse = || RooIgnore::parse(&content.text, target.behavior().ignore_dialect).into();
        Some(by_target[target as usize].get_or_init(parse).clone())
    }

    pub fn queue(&self) -> &Queue {
        self.queue
            .get_or_init(|| self.snapshot.content(tasks::QUEUE).map(|content| Queue::of(content)).unwrap_or_default())
    }

    pub fn log(&self) -> &LogSummary {
        self.log.get_or_init(|| match self.snapshot.content(tasks::LOG) {
            Some(unsaved) => unsaved.memo(|text| LogSummary::read(text.as_bytes()).unwrap_or_default()),
            None if self.snapshot.is_file(tasks::LOG) => self.probe.log(),
            None => Arc::default(),
        })
    }

    pub fn tasks(&self) -> TaskBoard<'_> {
        TaskBoard { queue: self.queue(), log: self.log() }
    }

    /// The configuration that cannot be read, each file or folder with the cause.
    pub fn unreadable(&self) -> impl Iterator<Item = (&str, &str)> {
        // Users keep unrelated folders here, and those do not have to be readable.
        let is_unrelated = |entry: &str| {
            self.snapshot.is_folder(entry) && layout::looks_like_config(path::top(entry)) && !layout::is_entered(entry)
        };
        self.snapshot
            .unreadable()
            .filter(move |(entry, _)| !is_unrelated(entry) && (self.options.home || !self.snapshot.is_in_home(entry)))
    }

    /// What is at `path`, configuration or not.
    pub fn kind_of(&self, path: &str) -> Option<PathKind> {
        match self.snapshot.entry(path) {
            Some(entry) if entry.is_file() => Some(PathKind::File),
            Some(entry) if !matches!(entry.kind, Kind::Outside) => entry.is_folder().then_some(PathKind::Folder),
            _ => self.probe.kind(path),
        }
    }

    /// Every symbolic link, configuration or not, with its target. This walks the whole workspace.
    pub fn symlinks(&self) -> impl Iterator<Item = (&str, &str)> {
        let others = self.symlinks.get_or_init(|| {
            let real = |at: &str| path::join(&self.probe.real(path::parent(at)), path::name(at));
            self.probe.links().into_iter().map(|(link, target)| (link, real(&target))).collect()
        });
        let own = self.snapshot.links().filter_map(|(link, entry)| Some((link, entry.link.as_deref()?)));
        own.chain(others.iter().map(|(link, target)| (&**link, &**target)))
    }

    /// Whether anything, even a broken link, has the name `path`.
    pub fn is_taken(&self, path: &str) -> bool {
        self.snapshot.entry(path).is_some() || self.probe.kind(path).is_some()
    }

    /// `wanted` if that is free, else the same with a number before its extension.
    pub fn free_name(&self, wanted: &str) -> String {
        let (stem, extension) = path::split_extension(path::name(wanted));
        let dot = if extension.is_empty() { "" } else { "." };
        let numbered = (2..).map(|n| path::join(path::parent(wanted), &format!("{stem}-{n}{dot}{extension}")));
        [wanted.to_owned()].into_iter().chain(numbered).find(|name| !self.is_taken(name)).unwrap_or_default()
    }
}

fn editor_settings(snapshot: &Snapshot, file: &str, target: Target) -> EditorSettings {
    EditorSettings::of(snapshot.content(file).map(|content| &**content), target)
}
