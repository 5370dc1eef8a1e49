//! The slash commands and the custom tools, which are the same for every mode.

use std::collections::BTreeMap;

use super::{Options, Reason, Skipped};
use crate::model::command::{self, CommandFile, Fault, NAME_RULE};
use crate::snapshot::{Snapshot, layout};
use crate::text::path;

#[derive(Debug)]
pub struct Command {
    pub name: String,
    pub path: String,
    pub description: Option<String>,
    /// The mode that it switches to.
    pub mode: Option<String>,
}

#[derive(Debug, Default)]
pub struct Commands {
    /// The commands, sorted by name. Roo's built-in `/init` is not included.
    pub all: Vec<Command>,
    /// The files that define custom tools. Which tools a file defines cannot be known without running it.
    pub tools: Vec<String>,
    pub skipped: Vec<Skipped>,
}

impl Commands {
    pub fn discover(snapshot: &Snapshot, options: &Options) -> Self {
        let mut found = Self::default();
        let mut by_name: BTreeMap<String, Command> = BTreeMap::new();
        let home = snapshot.places.home.as_deref().filter(|home| options.home && !home.is_empty());
        for base in home.into_iter().chain([""]) {
            let folder = path::join(base, layout::COMMANDS);
            let misplaced = command::misplaced_files(snapshot, &folder);
            found
                .skipped
                .extend(misplaced.map(|(file, problem)| Skipped::new(file, Reason::Other(problem.to_string()))));
            for file in found.files(snapshot, &folder) {
                let Some(command) = found.read(snapshot, file) else { continue };
                let hidden = by_name.insert(command.name.clone(), command);
                let reason = Reason::Shadowed { by: file.to_owned(), folder: None };
                found.skipped.extend(hidden.map(|hidden| Skipped::new(&hidden.path, reason)));
            }
            for file in found.files(snapshot, &path::join(base, layout::TOOLS)) {
                if Skipped::read(snapshot, file, &mut found.skipped).is_some() {
                    found.tools.push(file.to_owned());
                }
            }
        }
        Self { all: by_name.into_values().collect(), ..found }
    }

    fn files<'a>(&mut self, snapshot: &'a Snapshot, folder: &str) -> Vec<&'a str> {
        let listed = Skipped::list(snapshot, folder, &mut self.skipped);
        listed.into_iter().filter(|file| snapshot.role(file).is_some()).collect()
    }

    fn read(&mut self, snapshot: &Snapshot, location: &str) -> Option<Command> {
        let file = CommandFile::read(location, &Skipped::read(snapshot, location, &mut self.skipped)?.text);
        if file.faults.iter().any(|fault| matches!(fault, Fault::InvalidName)) {
            self.skipped.push(Skipped::new(location, Reason::Other(format!("it cannot be typed: {NAME_RULE}"))));
            return None;
        }
        let mode = file.mode.map(|mode| mode.slug.trim().to_owned());
        Some(Command { name: file.name.to_owned(), path: location.to_owned(), description: file.description, mode })
    }
}
