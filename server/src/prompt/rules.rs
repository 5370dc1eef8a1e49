//! Rule resolution: which files reach a mode, in which order, and why each other file does not.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::{Options, folder};
use crate::snapshot::limits::Limit;
use crate::snapshot::{Content, Kind, Snapshot, layout};
use crate::text::{is_blank, path};

/// A file that Roo sends.
#[derive(Clone, Debug)]
pub struct RuleFile {
    /// The path in the file's heading. For a link, that of its target.
    pub path: String,
    /// Where Roo came upon the file. Its name decides the order.
    pub found_at: String,
    /// The rules folder that it was reached from; `None` for a single file or an agent file.
    pub folder: Option<Arc<str>>,
    pub content: Arc<Content>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub path: String,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Another source wins: the file `by`, or the rules `folder` that holds it.
    Shadowed {
        by: String,
        folder: Option<Arc<str>>,
    },
    Junk,
    Blank,
    BrokenLink,
    LinkTooDeep,
    NotAFile,
    NotAFolder,
    Unreadable(String),
    AgentRulesOff,
    SubfolderRulesOff,
    /// Roo would read it, and roo-ls does not. No exact preview is possible.
    TooLarge(Limit),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shadowed { by, folder: Some(folder) } => {
                let name = path::below(by, folder).unwrap_or(by);
                write!(f, "{folder}/ has a file ({name}) and takes precedence")
            }
            Self::Shadowed { by, folder: None } => write!(f, "{by} takes precedence"),
            Self::Junk => f.write_str("Roo takes a file with this ending for junk"),
            Self::Blank => f.write_str("it is blank"),
            Self::BrokenLink => f.write_str("it is a link to nothing"),
            Self::LinkTooDeep => f.write_str("Roo follows links to folders only two deep"),
            Self::NotAFile => f.write_str("it is not a regular file"),
            Self::NotAFolder => f.write_str("it is a file where Roo looks for a folder"),
            Self::Unreadable(cause) => write!(f, "it cannot be read: {cause}"),
            Self::AgentRulesOff => f.write_str("agent rules are switched off"),
            Self::SubfolderRulesOff => f.write_str("subfolder rules are switched off"),
            Self::TooLarge(limit) => write!(f, "it {limit}"),
        }
    }
}

/// The files of one part of the instructions.
#[derive(Debug, Default)]
pub struct RuleSet {
    /// In the order in which they are sent.
    pub files: Vec<RuleFile>,
    pub skipped: Vec<Skipped>,
}

impl RuleSet {
    /// Whether the files come from rules folders, and not from a single file.
    pub fn is_from_folders(&self) -> bool {
        self.files.first().is_some_and(|file| file.folder.is_some())
    }

    pub(super) fn skip(&mut self, path: &str, reason: Reason) {
        self.skipped.push(Skipped { path: path.to_owned(), reason });
    }

    /// The text at `path` if it is a readable file. Otherwise notes why not.
    pub(super) fn read(&mut self, snapshot: &Snapshot, path: &str) -> Option<Arc<Content>> {
        let content = snapshot.content(path).cloned();
        if content.is_none() {
            let reason = match &snapshot.entry(path)?.kind {
                Kind::TooLarge(limit) => Reason::TooLarge(*limit),
                Kind::Unreadable(cause) => Reason::Unreadable(cause.clone()),
                Kind::Missing => Reason::BrokenLink,
                _ => Reason::NotAFile,
            };
            self.skip(path, reason);
        }
        content
    }

    /// Adds the first of `paths` that is not blank, unless there is a `winner` already.
    fn add_first(&mut self, snapshot: &Snapshot, paths: &[String], mut winner: Option<Reason>) {
        for path in paths {
            if let (Some(reason), Some(_)) = (&winner, snapshot.exceeded(path)) {
                self.skip(path, reason.clone());
                continue;
            }
            let Some(content) = self.read(snapshot, path) else { continue };
            if is_blank(&content.text) {
                self.skip(path, Reason::Blank);
            } else if let Some(reason) = &winner {
                self.skip(path, reason.clone());
            } else {
                winner = Some(Reason::Shadowed { by: path.clone(), folder: None });
                self.files.push(RuleFile { path: path.clone(), found_at: path.clone(), folder: None, content });
            }
        }
    }

    /// Moves what `other` would have sent to the skipped files.
    fn skip_all(&mut self, other: RuleSet, reason: &Reason) {
        other.files.iter().for_each(|file| self.skip(&file.found_at, reason.clone()));
    }
}

/// All rule files of a workspace.
#[derive(Debug)]
pub struct Rules {
    /// What every mode gets from `rules/`, `.roorules` or `.clinerules`.
    pub general: RuleSet,
    /// `AGENTS.md` and its kin.
    pub agents: RuleSet,
    /// By the slug in a folder's or file's name, whether or not there is such a mode.
    pub by_mode: BTreeMap<String, RuleSet>,
}

impl Rules {
    pub fn resolve(snapshot: &Snapshot, options: &Options) -> Self {
        let home = snapshot.places.home.iter().filter(|_| options.home).map(String::as_str);
        let subfolders = snapshot.places.subfolders.iter().map(|base| (base.as_str(), options.subfolder_rules));
        let bases = home.chain([""]).map(|base| (base, true)).chain(subfolders);
        let roos: Vec<(String, bool)> = bases.map(|(base, is_on)| (path::join(base, ".roo"), is_on)).collect();

        let folders = roos.iter().flat_map(|(roo, _)| snapshot.children(roo));
        let mut slugs: BTreeSet<&str> =
            folders.filter_map(|(at, _)| layout::mode_in(path::name(at), "rules")?).collect();
        slugs.extend(snapshot.children("").filter_map(|(name, _)| layout::single_file_mode(name)?));
        Self {
            general: rule_set(snapshot, &roos, None),
            agents: agent_files(snapshot, options),
            by_mode: slugs.into_iter().map(|slug| (slug.to_owned(), rule_set(snapshot, &roos, Some(slug)))).collect(),
        }
    }

    /// Every set, with the slug that it is for.
    pub fn sets(&self) -> impl Iterator<Item = (Option<&str>, &RuleSet)> {
        let own = self.by_mode.iter().map(|(slug, set)| (Some(slug.as_str()), set));
        [(None, &self.agents), (None, &self.general)].into_iter().chain(own)
    }
}

/// The folders of all levels add up. Only if none of them gives a file does Roo look for a single file.
fn rule_set(snapshot: &Snapshot, roos: &[(String, bool)], mode: Option<&str>) -> RuleSet {
    let mut set = RuleSet::default();
    for (roo, is_on) in roos {
        let found = folder::read(snapshot, &path::join(roo, &layout::for_mode("rules", mode)));
        if *is_on {
            set.files.extend(found.files);
            set.skipped.extend(found.skipped);
        } else {
            set.skip_all(found, &Reason::SubfolderRulesOff);
        }
    }
    let winner =
        set.files.first().map(|file| Reason::Shadowed { by: file.found_at.clone(), folder: file.folder.clone() });
    set.add_first(snapshot, &layout::SINGLE_FILES.map(|stem| layout::for_mode(stem, mode)), winner);
    set
}

fn agent_files(snapshot: &Snapshot, options: &Options) -> RuleSet {
    let mut set = RuleSet::default();
    for base in [""].into_iter().chain(snapshot.places.subfolders.iter().map(String::as_str)) {
        let mut found = RuleSet::default();
        found.add_first(snapshot, &layout::AGENT_FILES.map(|name| path::join(base, name)), None);
        found.add_first(snapshot, &[path::join(base, layout::LOCAL_AGENT_FILE)], None);
        if !options.agent_rules {
            set.skip_all(found, &Reason::AgentRulesOff);
        } else if !base.is_empty() && !options.subfolder_rules {
            set.skip_all(found, &Reason::SubfolderRulesOff);
        } else {
            set.files.extend(found.files);
            set.skipped.extend(found.skipped);
        }
    }
    set
}
