//! Reads a skill's `SKILL.md` as Roo does, and finds its problems.

use std::fmt;

use super::front_matter::{self, FrontMatter, ModeName};
use crate::snapshot::Snapshot;
use crate::snapshot::layout::{self, SKILL_FILE};
use crate::syntax::Node;
use crate::text::{Span, js_trim, path, words};

pub const MAX_NAME_LEN: usize = 64;
/// The maximum length of a description, in UTF-16 code units.
pub const MAX_DESCRIPTION_LEN: usize = 1024;

/// Why Roo skips a skill.
#[derive(Debug)]
pub enum Fault {
    NoFrontMatter,
    FrontMatter(front_matter::Fault),
    /// The key is absent, or its value is not text.
    NotAString(&'static str, Option<Span>),
    /// The name differs from that of the skill's folder, which is given here.
    NameMismatch(Span, String),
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
            Self::NotAString(key, _) => write!(f, "a skill needs a `{key}`, as text"),
            Self::NameMismatch(_, folder) => write!(f, "`name` must be that of the skill's folder, `{folder}`"),
            Self::InvalidName(_) => write!(
                f,
                "a skill's name has at most {MAX_NAME_LEN} lower-case letters and digits, joined by single hyphens"
            ),
            Self::LongDescription(_) => {
                write!(f, "`description` is longer than {}", words::count(MAX_DESCRIPTION_LEN, "character"))
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct SkillFile {
    pub faults: Vec<Fault>,
    /// The trimmed description, or an empty string if it is invalid.
    pub description: String,
    /// Whether the skill loads without a body because its front matter is not closed.
    pub loses_body: bool,
    /// Whether the front matter lists the skill's modes, which overrides the slug in its folder's name.
    pub lists_modes: bool,
    /// The modes that its front matter limits it to.
    pub modes: Vec<ModeName>,
    /// The span of a `modeSlugs` value that Roo ignores because it is not a list.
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
                .ok_or(Fault::NotAString(key, span))
        };
        let folder = path::name(path::parent(path));
        let name = field("name", |name| name).and_then(|(name, span)| match name {
            _ if name != folder => Err(Fault::NameMismatch(span, folder.to_owned())),
            _ if !is_valid_name(name) => Err(Fault::InvalidName(span)),
            _ => Ok(name),
        });
        let description = field("description", js_trim).and_then(|(text, span)| {
            if text.encode_utf16().count() > MAX_DESCRIPTION_LEN { Err(Fault::LongDescription(span)) } else { Ok(text) }
        });
        let slugs = matter.get("modeSlugs").filter(|slugs| !slugs.is_null());
        let named = slugs.and_then(Node::as_list).or(matter.get("mode").map(std::slice::from_ref)).unwrap_or_default();
        let modes: Vec<_> = named.iter().filter_map(|node| matter.mode_name(node)).collect();
        Self {
            description: description.as_deref().unwrap_or_default().to_owned(),
            faults: name.err().into_iter().chain(description.err()).collect(),
            loses_body: !matter.is_closed(text),
            lists_modes: !modes.is_empty() || slugs.and_then(Node::as_list).is_some(),
            modes,
            ignored_mode_slugs: slugs.filter(|slugs| slugs.as_list().is_none()).map(|slugs| matter.locate(slugs.span)),
        }
    }
}

pub fn is_valid_name(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
    name.len() <= MAX_NAME_LEN && name.split('-').all(is_word)
}

/// The files in a skills folder that look like skills, but are in a place where Roo does not find them.
pub fn misplaced_files<'a>(snapshot: &'a Snapshot, folder: &str) -> impl Iterator<Item = &'a str> {
    let is_markdown = |file: &&str| file.to_ascii_lowercase().ends_with(".md");
    // A collection usually holds other things beside its skills.
    let is_examined = |child: &str| !path::name(child).starts_with('.') && !has_collected_skills(snapshot, child);
    snapshot.children(folder).filter(move |(child, _)| is_examined(child)).flat_map(move |(child, entry)| {
        if entry.is_file() {
            let is_readme = path::name(child).eq_ignore_ascii_case("readme.md");
            return if is_markdown(&child) && !is_readme { vec![child] } else { Vec::new() };
        }
        if snapshot.entry(&path::join(child, SKILL_FILE)).is_some() {
            return Vec::new();
        }
        let files = || snapshot.descendants(child).filter(|(_, entry)| entry.is_file()).map(|(file, _)| file);
        let named: Vec<_> = files().filter(|file| path::name(file).eq_ignore_ascii_case(SKILL_FILE)).collect();
        // A folder such as `_shared` cannot be a skill. It holds files for other skills to use.
        let other = files().find(is_markdown).filter(|_| !path::name(child).starts_with('_'));
        if named.is_empty() { Vec::from_iter(other) } else { named }
    })
}

fn has_collected_skills(snapshot: &Snapshot, link: &str) -> bool {
    snapshot.places.skill_collections.contains(link)
        && snapshot.children(link).any(|(skill, _)| snapshot.entry(&path::join(skill, SKILL_FILE)).is_some())
}

/// The reason why Roo does not load a file that [`misplaced_files`] found.
pub fn misplaced_reason(folder: &str) -> String {
    format!("a skill must be exactly {folder}/<name>/{SKILL_FILE}")
}

/// The skills folders in `base`, the root or the home folder, each with the slug in its name.
pub fn folders<'a>(
    snapshot: &'a Snapshot,
    base: &'a str,
    stem: &'a str,
) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    let entries: Vec<_> = snapshot.children(&path::join(base, path::parent(stem))).map(|(folder, _)| folder).collect();
    entries.into_iter().filter_map(move |folder| Some((folder, layout::mode_in(path::name(folder), path::name(stem))?)))
}
