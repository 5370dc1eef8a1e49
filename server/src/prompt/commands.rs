//! The slash commands and the custom tools, which every mode has alike.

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
    /// By name. Roo's own `/init` is not among them.
    pub all: Vec<Command>,
    /// The files of custom tools. Only running one would tell which tools it holds.
    pub tools: Vec<String>,
    pub skipped: Vec<Skipped>,
}

impl Commands {
    pub fn discover(snapshot: &Snapshot, options: &Options) -> Self {
        let (mut found, mut by_name) = (Self::default(), BTreeMap::<String, Command>::new());
        let home = snapshot.places.home.as_deref().filter(|home| options.home && !home.is_empty());
        for base in home.into_iter().chain([""]) {
            let folder = path::join(base, layout::COMMANDS);
            let strays = command::strays(snapshot, &folder);
            found.skipped.extend(strays.map(|(at, stray)| Skipped::new(at, Reason::Other(stray.to_string()))));
            for at in found.files(snapshot, &folder) {
                let Some(command) = found.read(snapshot, at) else { continue };
                let hidden = by_name.insert(command.name.clone(), command);
                let reason = Reason::Shadowed { by: at.to_owned(), folder: None };
                found.skipped.extend(hidden.map(|hidden| Skipped::new(&hidden.path, reason)));
            }
            for at in found.files(snapshot, &path::join(base, layout::TOOLS)) {
                found.tools.extend(Skipped::read(snapshot, at, &mut found.skipped).map(|_| at.to_owned()));
            }
        }
        Self { all: by_name.into_values().collect(), ..found }
    }

    fn files<'a>(&mut self, snapshot: &'a Snapshot, folder: &str) -> Vec<&'a str> {
        let listed = Skipped::list(snapshot, folder, &mut self.skipped);
        listed.into_iter().filter(|at| snapshot.role(at).is_some()).collect()
    }

    fn read(&mut self, snapshot: &Snapshot, at: &str) -> Option<Command> {
        let file = CommandFile::read(at, &Skipped::read(snapshot, at, &mut self.skipped)?.text);
        if file.faults.iter().any(|fault| matches!(fault, Fault::Untypable)) {
            self.skipped.push(Skipped::new(at, Reason::Other(format!("it cannot be typed: {NAME_RULE}"))));
            return None;
        }
        let mode = file.mode.map(|mode| mode.slug.trim().to_owned());
        Some(Command { name: file.name.to_owned(), path: at.to_owned(), description: file.description, mode })
    }
}
