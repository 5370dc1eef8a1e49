//! The files whose text is checked, each with its role.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Workspace;
use crate::model::loose;
use crate::model::modes::ModesFile;
use crate::snapshot::{Content, Role, layout};
use crate::target::Target;
use crate::tasks::Task;
use crate::text::path;

#[derive(Clone, Debug)]
pub struct Document {
    pub path: String,
    pub role: Role,
    /// For a rule file, the one mode that it is for.
    pub mode: Option<String>,
    pub content: Arc<Content>,
    /// The program that the document is checked for.
    pub target: Target,
}

impl Document {
    pub fn text(&self) -> &str {
        &self.content.text
    }

    /// This document read as a modes file.
    pub fn modes(&self) -> ModesFile {
        ModesFile::read(&self.path, &self.content).for_target(self.target)
    }
}

impl Workspace {
    /// Every document, once each however many links lead to it. The log is streamed, and is not among them.
    pub fn documents(&self) -> &[Document] {
        self.documents.get_or_init(|| {
            let by_name = self.snapshot.entries().filter_map(|(path, _)| self.document_by_name(path));
            let in_sets = self.rules().sets().flat_map(|(mode, set)| set.files.iter().map(move |file| (mode, file)));
            let linked = in_sets.filter(|(_, file)| self.snapshot.role(&file.path).is_none());
            let linked = linked.filter_map(|(mode, file)| self.make_document(&file.path, Role::Rule, mode));
            let briefings = self.queue().tasks.iter().filter_map(|task| Some((task.briefing()?, task)));
            let briefings = briefings.filter_map(|(path, task)| self.briefing(&path, Task::id(task)));

            let mut documents: Vec<Document> = by_name.chain(linked).chain(briefings).collect();
            // If a file has several paths, keep its real one.
            documents.sort_by_key(|document| self.snapshot.real_path(&document.path) != document.path);
            let mut seen = FxHashSet::default();
            documents.retain(|d| seen.insert((self.snapshot.real_path(&d.path).to_owned(), d.role == Role::Modes)));
            documents
        })
    }

    /// The document at `path`, or the one whose real path is `path`.
    pub fn document(&self, path: &str) -> Option<Document> {
        self.document_by_name(path).or_else(|| {
            self.documents().iter().find(|d| d.path == path || self.snapshot.real_path(&d.path) == path).cloned()
        })
    }

    /// Like [`Self::document`], but decides from the path alone, without looking at the rest of the workspace.
    pub fn document_by_name(&self, path: &str) -> Option<Document> {
        if self.snapshot.is_in_home(path) && !self.options.home {
            return None;
        }
        let loose = || loose::role(path, self.snapshot.content(path).filter(|_| self.is_named_or_open(path))?);
        let is_page = || path.ends_with(".md") && self.snapshot.skill_folder(path).is_some();
        match self.snapshot.role(path).or_else(loose).or_else(|| is_page().then_some(Role::SkillPage))? {
            Role::Log | Role::Tool => None,
            // The user's own settings are mostly about other things, and are not checked.
            Role::EditorSettings if path != layout::EDITOR_SETTINGS => None,
            Role::Briefing => self.briefing(path, Some(path::name(path::parent(path)))),
            // A link in a rules folder is checked as its target, under the target's name.
            Role::Rule if path.contains('/') && self.snapshot.entry(path)?.link.is_some() => None,
            Role::Rule => self.make_document(path, Role::Rule, self.snapshot.place_match(path)?.mode),
            role => self.make_document(path, role, None),
        }
    }

    fn briefing(&self, path: &str, task_id: Option<&str>) -> Option<Document> {
        let is_history = !self.is_named_or_open(path) && task_id.is_some_and(|id| self.tasks().is_finished(id));
        self.make_document(path, if is_history { Role::History } else { Role::Briefing }, None)
    }

    fn is_named_or_open(&self, path: &str) -> bool {
        self.named.contains(path) || self.snapshot.is_open(path)
    }

    fn make_document(&self, path: &str, role: Role, mode: Option<&str>) -> Option<Document> {
        let content = self.snapshot.content(path)?.clone();
        Some(Document { path: path.to_owned(), role, mode: mode.map(str::to_owned), content, target: self.target() })
    }
}
