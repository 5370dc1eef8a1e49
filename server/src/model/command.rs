//! Reads a slash command's file as Roo does, and finds its problems.

use std::fmt;

use super::front_matter::{self, FrontMatter, ModeName};
use crate::snapshot::Snapshot;
use crate::syntax::Node;
use crate::text::{Span, js_trim, path};

/// Something that does not work as its author intended. Roo still lists the command.
#[derive(Debug)]
pub enum Fault {
    InvalidName,
    /// The front matter is invalid, so Roo sends it as part of the prompt.
    FrontMatter(front_matter::Fault),
    /// The front matter is not closed and the rest of the file happens to be valid YAML, so the command has no body.
    LosesBody,
    /// Roo ignores a value that is not a string.
    NotAString {
        key: &'static str,
        value: Node,
        span: Span,
    },
}

/// The rule that a [`Fault::InvalidName`] command breaks.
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
        let faults = if is_typable { Vec::new() } else { vec![Fault::InvalidName] };
        let mut file = Self { name, faults, description: None, mode: None };
        let Some(matter) = FrontMatter::parse(text) else { return file };
        if let Some(fault) = matter.fault(text) {
            file.faults.push(Fault::FrontMatter(fault));
            return file;
        }
        if !matter.is_closed(text) {
            file.faults.push(Fault::LosesBody);
        }
        let description = matter.get("description").and_then(Node::as_str).map(js_trim);
        file.description = description.filter(|text| !text.is_empty()).map(str::to_owned);
        file.mode = matter.get("mode").and_then(|node| matter.mode_name(node));
        file.faults.extend(["description", "argument-hint", "mode"].into_iter().filter_map(|key| {
            let value = matter.get(key).filter(|value| !value.is_null() && value.as_str().is_none())?;
            Some(Fault::NotAString { key, value: value.clone(), span: matter.locate(value.span) })
        }));
        file
    }
}

/// Why Roo does not list a file of the commands folder.
#[derive(Debug)]
pub enum Misplaced<'a> {
    /// The file is the first command in this subfolder.
    InSubfolder(&'a str),
    NotMarkdown,
}

impl fmt::Display for Misplaced<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InSubfolder(folder) => {
                write!(f, "Roo lists no command from a subfolder; move those of {}/ up", path::name(folder))
            }
            Self::NotMarkdown => f.write_str("Roo lists only `.md` files as commands"),
        }
    }
}

/// The files in a commands folder that look like commands, but that Roo does not list.
pub fn misplaced_files<'a>(snapshot: &'a Snapshot, folder: &str) -> impl Iterator<Item = (&'a str, Misplaced<'a>)> {
    const TEXT_EXTENSIONS: [&str; 6] = ["", "txt", "mdc", "markdown", "prompt", "toml"];
    snapshot.children(folder).filter(|(child, _)| !path::name(child).starts_with('.')).filter_map(|(child, entry)| {
        let first = snapshot.descendants(child).find(|(file, entry)| entry.is_file() && file.ends_with(".md"));
        let is_text = entry.is_file() && TEXT_EXTENSIONS.contains(&path::split_extension(path::name(child)).1);
        first
            .map(|(first, _)| (first, Misplaced::InSubfolder(child)))
            .or(is_text.then_some((child, Misplaced::NotMarkdown)))
    })
}
