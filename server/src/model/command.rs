//! A slash command, and Roo's verdict on it.

use std::fmt;

use super::front_matter::{self, FrontMatter, ModeName};
use crate::snapshot::Snapshot;
use crate::syntax::Node;
use crate::text::{Span, js_trim, path};

/// What does not work as it is meant. Roo lists the command all the same.
#[derive(Debug)]
pub enum Fault {
    Untypable,
    /// Roo then sends it as part of the prompt.
    FrontMatter(front_matter::Fault),
    /// The front matter is not closed, and the rest of the file happens to be YAML.
    LosesBody,
    /// Roo drops a value that is not text.
    NoText {
        key: &'static str,
        value: Node,
        span: Span,
    },
}

/// Why a command is [`Fault::Untypable`].
pub const NAME_RULE: &str = "a command's name holds only ASCII letters, digits, `_`, `.` and `-`";

#[derive(Debug)]
pub struct CommandFile<'a> {
    pub name: &'a str,
    pub faults: Vec<Fault>,
    pub description: Option<String>,
    /// The mode that it switches to.
    pub mode: Option<ModeName>,
}

impl<'a> CommandFile<'a> {
    pub fn read(path: &'a str, text: &str) -> Self {
        let name = path::split_extension(path::name(path)).0;
        let is_typable = name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
        let faults = Vec::from_iter((!is_typable).then_some(Fault::Untypable));
        let mut file = Self { name, faults, description: None, mode: None };
        let Some(matter) = FrontMatter::parse(text) else { return file };
        if let Some(fault) = matter.fault(text) {
            file.faults.push(Fault::FrontMatter(fault));
            return file;
        }
        file.faults.extend((!matter.is_closed(text)).then_some(Fault::LosesBody));
        let description = matter.get("description").and_then(Node::as_str).map(js_trim);
        file.description = description.filter(|text| !text.is_empty()).map(str::to_owned);
        file.mode = matter.get("mode").and_then(|node| matter.mode_name(node));
        file.faults.extend(["description", "argument-hint", "mode"].into_iter().filter_map(|key| {
            let value = matter.get(key).filter(|value| !value.is_null() && value.as_str().is_none())?;
            Some(Fault::NoText { key, value: value.clone(), span: matter.locate(value.span) })
        }));
        file
    }
}

/// Why Roo does not list a file of the commands folder.
#[derive(Debug)]
pub enum Stray<'a> {
    /// It is the first of this subfolder.
    InSubfolder(&'a str),
    NotMarkdown,
}

impl fmt::Display for Stray<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InSubfolder(folder) => {
                write!(f, "Roo lists no command from a subfolder; move those of {}/ up", path::name(folder))
            }
            Self::NotMarkdown => f.write_str("Roo lists only `.md` files as commands"),
        }
    }
}

/// The files in a commands folder that look meant as commands, and are none.
pub fn strays<'a>(snapshot: &'a Snapshot, folder: &str) -> impl Iterator<Item = (&'a str, Stray<'a>)> {
    const TEXT_ENDINGS: [&str; 6] = ["", "txt", "mdc", "markdown", "prompt", "toml"];
    snapshot.children(folder).filter(|(at, _)| !path::name(at).starts_with('.')).filter_map(|(at, entry)| {
        let first = snapshot.descendants(at).find(|(at, entry)| entry.is_file() && at.ends_with(".md"));
        let is_text = entry.is_file() && TEXT_ENDINGS.contains(&path::split_extension(path::name(at)).1);
        first.map(|(first, _)| (first, Stray::InSubfolder(at))).or(is_text.then_some((at, Stray::NotMarkdown)))
    })
}
