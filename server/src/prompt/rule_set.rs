//! The files of one part of the instructions, and the reasons why others are not among them.

use std::fmt;
use std::sync::Arc;

use crate::snapshot::limits::Limit;
use crate::snapshot::{Content, Kind, Snapshot};
use crate::text::{is_blank, path, words};

/// A file that Roo sends.
#[derive(Clone, Debug)]
pub struct RuleFile {
    /// The path in the file's heading. For a link, that of its target.
    pub path: String,
    /// The path at which Roo found the file. Files are sorted by the name in this path.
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
    /// Roo follows the link out of the workspace, and roo-ls was not asked to.
    Outside,
    NotAFile,
    NotAFolder,
    Unreadable(String),
    /// Any other reason, as a message. Usually it is a fault in the file itself.
    Other(String),
    /// It is for these modes only.
    OtherModes(Arc<[String]>),
    /// Its folder is named after this slug, but there is no such mode.
    NoSuchMode(String),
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
            Self::Junk => f.write_str("Roo skips files with this extension"),
            Self::Blank => f.write_str("it is blank"),
            Self::BrokenLink => f.write_str("it is a broken link"),
            Self::LinkTooDeep => f.write_str("Roo follows links to folders only two deep"),
            Self::Outside => f.write_str("it leads out of the workspace, and was not read; Roo does read it"),
            Self::NotAFile => f.write_str("it is not a regular file"),
            Self::NotAFolder => f.write_str("it is a file where Roo looks for a folder"),
            Self::Unreadable(cause) => write!(f, "it cannot be read: {cause}"),
            Self::Other(cause) => f.write_str(cause),
            Self::OtherModes(slugs) => {
                write!(f, "it is only for {}", words::list(slugs.iter().take(10).map(|s| words::excerpt(s, 60)), "and"))
            }
            Self::NoSuchMode(slug) => write!(f, "Roo has no mode `{slug}`"),
            Self::AgentRulesOff => f.write_str("agent rules are switched off (`useAgentRules`)"),
            Self::SubfolderRulesOff => f.write_str("subfolder rules are switched off"),
            Self::TooLarge(limit) => write!(f, "it {limit}"),
        }
    }
}

impl Skipped {
    pub fn new(path: &str, reason: Reason) -> Self {
        Self { path: path.to_owned(), reason }
    }

    /// The content at `path` if it is a readable file. If something else is there, adds the reason to `skipped`.
    pub fn read<'a>(snapshot: &'a Snapshot, path: &str, skipped: &mut Vec<Self>) -> Option<&'a Arc<Content>> {
        let content = snapshot.content(path);
        if content.is_none() {
            skipped.push(Self::new(path, Reason::of(&snapshot.entry(path)?.kind).unwrap_or(Reason::NotAFile)));
        }
        content
    }

    /// The entries of `folder`. If it or one of its ancestors could not be listed, adds the reason to `skipped`.
    pub fn list<'a>(snapshot: &'a Snapshot, folder: &str, skipped: &mut Vec<Self>) -> Vec<&'a str> {
        let unlisted =
            path::with_folders(folder).find_map(|path| Some(Self::new(path, Reason::of(&snapshot.entry(path)?.kind)?)));
        skipped.extend(unlisted);
        snapshot.children(folder).map(|(path, _)| path).collect()
    }
}

impl Reason {
    /// The reason why a file or folder of this kind was not read, if it was not.
    fn of(kind: &Kind) -> Option<Self> {
        Some(match kind {
            Kind::TooLarge(limit) => Self::TooLarge(*limit),
            Kind::Unreadable(cause) | Kind::UnreadableFolder(cause) => Self::Unreadable(cause.clone()),
            Kind::Outside => Self::Outside,
            Kind::Missing => Self::BrokenLink,
            _ => return None,
        })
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
        self.skipped.push(Skipped::new(path, reason));
    }

    /// The content at `path` if it is a readable file. Otherwise records why it was skipped.
    pub(super) fn read(&mut self, snapshot: &Snapshot, path: &str) -> Option<Arc<Content>> {
        Skipped::read(snapshot, path, &mut self.skipped).cloned()
    }

    /// Adds the first of `paths` that is not blank and skips the rest. If `winner` is given, all are skipped for it.
    pub(super) fn add_first(&mut self, snapshot: &Snapshot, paths: &[String], mut winner: Option<Reason>) {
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

    /// Records every file of `other` as skipped for `reason`.
    pub(super) fn skip_all(&mut self, other: RuleSet, reason: &Reason) {
        other.files.iter().for_each(|file| self.skip(&file.found_at, reason.clone()));
    }
}
