//! Plans for whole files: a first configuration, a rooroo team, and the move to rules folders.

pub mod change;
mod migrate;
pub mod modes_text;
pub mod task;
mod team;

pub use migrate::{Wishes, migrate};

use crate::edits::change::{Change, Plan};
use crate::model::modes::ModesFile;
use crate::snapshot::{Content, layout};
use crate::workspace::Workspace;

/// What a command would do, and what it leaves alone and why.
pub struct Proposal {
    pub plan: Plan,
    pub remarks: Vec<String>,
}

impl Proposal {
    fn new(workspace: &Workspace) -> Self {
        Self { plan: Plan::new(&workspace.snapshot), remarks: Vec::new() }
    }

    /// Plans a new file, unless there is one. Fails if its place cannot be used.
    fn create(&mut self, workspace: &Workspace, path: &str, text: &str) -> Result<(), String> {
        if workspace.is_taken(path) {
            return Ok(());
        }
        self.add(workspace, &Change::Create { path: path.to_owned(), text: text.to_owned() }, path)
    }

    fn add(&mut self, workspace: &Workspace, change: &Change, path: &str) -> Result<(), String> {
        if !workspace.permits(change) {
            return Err(format!(
                "cannot write {path}: it is not UTF-8, a file stands where a folder should, or a link leads out of the \
                 workspace; nothing was changed"
            ));
        }
        self.plan.apply(change);
        Ok(())
    }

    /// Adds to `.roomodes` those of `sources` that it lacks. Each is one mode as block YAML, without a dash.
    fn add_modes(&mut self, workspace: &Workspace, sources: &[&str]) -> Result<(), String> {
        let path = layout::ROOMODES.to_owned();
        let blank = ModesFile::read(&path, &Content::new(""));
        let existing = workspace.modes().file(&path);
        let file = existing.unwrap_or(&blank);
        if !file.loads() || (existing.is_none() && workspace.is_taken(&path)) {
            return Err(format!(
                "Roo cannot load {path}, so no mode was added; mend it first (`roo-ls --check` says how)"
            ));
        }
        let parsed = sources.iter().filter_map(|source| Some((crate::syntax::yaml::parse(source).root?, *source)));
        let missing = parsed.filter(|(mode, _)| mode.text("slug").is_some_and(|slug| file.mode(slug).is_none()));
        let (values, sources): (Vec<_>, Vec<_>) =
            missing.map(|(mode, source)| (mode.to_json(), source.to_owned())).unzip();
        if values.is_empty() {
            return Ok(());
        }
        let edits = modes_text::append_sources(file, &values, &sources);
        let text = crate::text::apply_edits(file.text(), &edits);
        if ModesFile::read(&path, &Content::new(&text)).modes.len() != file.modes.len() + values.len() {
            return Err(format!("cannot add modes to {path} as it is laid out; make `customModes` a plain list"));
        }
        let change = if existing.is_some() { Change::Edit { path, edits } } else { Change::Create { path, text } };
        self.add(workspace, &change, layout::ROOMODES)
    }
}

/// A starter `.roo/`, and with `with_team` the rooroo team. Nothing that exists is changed, except that modes are
/// added to `.roomodes`.
pub fn init(workspace: &Workspace, with_team: bool) -> Result<Proposal, String> {
    let mut proposal = Proposal::new(workspace);
    proposal.create(workspace, layout::SETTINGS, include_str!("../../templates/roo-ls.yaml"))?;
    match workspace.rules().general.files.first() {
        None if workspace.snapshot.is_file(".roo/rules") => {}
        None => {
            proposal.create(workspace, ".roo/rules/01-project.md", include_str!("../../templates/first-rule.md"))?
        }
        // Any file in the folder would switch the single file off.
        Some(single) if single.folder.is_none() => {
            proposal.remarks.push(format!("{} is in use; `roo-ls migrate` moves it into .roo/rules/", single.path));
        }
        Some(_) => {}
    }
    if with_team {
        team::add(workspace, &mut proposal)?;
    }
    Ok(proposal)
}
