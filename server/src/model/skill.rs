//! A skill's `SKILL.md`, and Roo's verdict on it.

use std::fmt;

use super::front_matter::{self, FrontMatter, ModeName};
use crate::snapshot::Snapshot;
use crate::snapshot::layout::{self, SKILL_FILE};
use crate::syntax::Node;
use crate::text::{Span, js_trim, path, words};

pub const LONGEST_NAME: usize = 64;
/// In UTF-16 units.
pub const LONGEST_DESCRIPTION: usize = 1024;

/// Why Roo skips a skill.
#[derive(Debug)]
pub enum Fault {
    NoFrontMatter,
    FrontMatter(front_matter::Fault),
    /// The key is absent, or its value is not text.
    NoText(&'static str, Option<Span>),
    /// The name is not that of this folder.
    OtherName(Span, String),
    InvalidName(Span),
    LongDescription(Span),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoFrontMatter => {
                f.write_str("a skill must start with front matter that has its `name` and `description`")
            }
            Self::FrontMatter(fault) => fault.fmt(f),
            Self::NoText(key, _) => write!(f, "a skill needs a `{key}`, as text"),
            Self::OtherName(_, folder) => write!(f, "`name` must be that of the skill's folder, `{folder}`"),
            Self::InvalidName(_) => write!(
                f,
                "a skill's name has at most {LONGEST_NAME} lower-case letters and digits, joined by single hyphens"
            ),
            Self::LongDescription(_) => {
                write!(f, "`description` is longer than {}", words::count(LONGEST_DESCRIPTION, "character"))
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct SkillFile {
    pub faults: Vec<Fault>,
    /// Trimmed. Empty if it is at fault.
    pub description: String,
    /// It loads, and has no steps, since its front matter is not closed.
    pub loses_body: bool,
    /// Whether its front matter says which modes it is for, so that the slug of its folder does not count.
    pub chooses_modes: bool,
    /// The modes that its front matter limits it to.
    pub modes: Vec<ModeName>,
    /// A `modeSlugs` that is no list, and so counts for nothing.
    pub ignored_mode_slugs: Option<Span>,
}

impl SkillFile {
    pub fn read(path: &str, text: &str) -> Self {
        let refused = |fault| Self { faults: vec![fault], ..Self::default() };
        let Some(matter) = FrontMatter::parse(text) else { return refused(Fault::NoFrontMatter) };
        if let Some(fault) = matter.fault(text) {
            return refused(Fault::FrontMatter(fault));
        }
        let field = |key, trim: fn(&str) -> &str| {
            let (node, span) = matter.get(key).map(|node| (node, matter.locate(node.span))).unzip();
            node.and_then(Node::as_str)
                .map(trim)
                .filter(|text| !text.is_empty())
                .zip(span)
                .ok_or(Fault::NoText(key, span))
        };
        let folder = path::name(path::parent(path));
        let name = field("name", |name| name).and_then(|(name, span)| match name {
            _ if name != folder => Err(Fault::OtherName(span, folder.to_owned())),
            _ if !is_valid_name(name) => Err(Fault::InvalidName(span)),
            _ => Ok(name),
        });
        let description = field("description", js_trim).and_then(|(text, span)| {
            if text.encode_utf16().count() > LONGEST_DESCRIPTION { Err(Fault::LongDescription(span)) } else { Ok(text) }
        });
        let slugs = matter.get("modeSlugs").filter(|slugs| !slugs.is_null());
        let named = slugs.and_then(Node::as_list).or(matter.get("mode").map(std::slice::from_ref)).unwrap_or_default();
        let modes: Vec<_> = named.iter().filter_map(|node| matter.mode_name(node)).collect();
        Self {
            description: description.as_deref().unwrap_or_default().to_owned(),
            faults: name.err().into_iter().chain(description.err()).collect(),
            loses_body: !matter.is_closed(text),
            chooses_modes: !modes.is_empty() || slugs.and_then(Node::as_list).is_some(),
            modes,
            ignored_mode_slugs: slugs.filter(|slugs| slugs.as_list().is_none()).map(|slugs| matter.locate(slugs.span)),
        }
    }
}

pub fn is_valid_name(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
    name.len() <= LONGEST_NAME && name.split('-').all(is_word)
}

/// The files in a skills folder that look meant as skills, and lie where Roo sees none.
pub fn strays<'a>(snapshot: &'a Snapshot, folder: &str) -> impl Iterator<Item = &'a str> {
    let is_markdown = |at: &&str| at.to_ascii_lowercase().ends_with(".md");
    snapshot.children(folder).filter(|(at, _)| !path::name(at).starts_with('.')).flat_map(move |(at, entry)| {
        if entry.is_file() {
            return Vec::from_iter(
                Some(at).filter(|at| is_markdown(at) && !path::name(at).eq_ignore_ascii_case("readme.md")),
            );
        }
        if snapshot.entry(&path::join(at, SKILL_FILE)).is_some() {
            return Vec::new();
        }
        let files = || snapshot.descendants(at).filter(|(_, entry)| entry.is_file()).map(|(at, _)| at);
        let named: Vec<_> = files().filter(|at| path::name(at).eq_ignore_ascii_case(SKILL_FILE)).collect();
        // A folder that no skill could be named after, such as `_shared`, is there for the others to use.
        let other = files().find(is_markdown).filter(|_| !path::name(at).starts_with('_'));
        if named.is_empty() { Vec::from_iter(other) } else { named }
    })
}

/// Why a file of [`strays`] is no skill.
pub fn stray_reason(folder: &str) -> String {
    format!("a skill must be exactly {folder}/<name>/{SKILL_FILE}")
}

/// The skills folders in `base`, the root or the home folder, each with the slug in its name.
pub fn folders<'a>(
    snapshot: &'a Snapshot,
    base: &'a str,
    stem: &'a str,
) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    let entries: Vec<_> = snapshot.children(&path::join(base, path::parent(stem))).map(|(at, _)| at).collect();
    entries.into_iter().filter_map(move |at| Some((at, layout::mode_in(path::name(at), path::name(stem))?)))
}
