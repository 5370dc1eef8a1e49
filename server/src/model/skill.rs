//! A skill's `SKILL.md`, and Roo's verdict on it.

use super::front_matter::{self, FrontMatter, ModeName};
use crate::snapshot::layout::{Base, SKILL_FILE};
use crate::snapshot::{Role, Snapshot};
use crate::syntax::Node;
use crate::text::{Span, js_trim, path};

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
    /// The name is not that of the folder.
    OtherName(Span),
    InvalidName(Span),
    LongDescription(Span),
}

#[derive(Debug, Default)]
pub struct SkillFile {
    pub faults: Vec<Fault>,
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
        let name = field("name", |name| name).and_then(|(name, span)| match name {
            _ if name != path::name(path::parent(path)) => Err(Fault::OtherName(span)),
            _ if !is_valid_name(name) => Err(Fault::InvalidName(span)),
            _ => Ok(name),
        });
        let description = field("description", js_trim).and_then(|(text, span)| {
            if text.encode_utf16().count() > LONGEST_DESCRIPTION { Err(Fault::LongDescription(span)) } else { Ok(text) }
        });
        let slugs = matter.get("modeSlugs").filter(|slugs| !slugs.is_null());
        let named = slugs.and_then(Node::as_list).or(matter.get("mode").map(std::slice::from_ref)).unwrap_or_default();
        Self {
            faults: name.err().into_iter().chain(description.err()).collect(),
            modes: named.iter().filter_map(|node| matter.mode_name(node)).collect(),
            ignored_mode_slugs: slugs.filter(|slugs| slugs.as_list().is_none()).map(|slugs| matter.locate(slugs.span)),
        }
    }
}

fn is_valid_name(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
    name.len() <= LONGEST_NAME && name.split('-').all(is_word)
}

/// The files in the workspace's skills folders that look meant as skills, and lie where Roo sees none. Each comes
/// with that folder.
pub fn strays(snapshot: &Snapshot) -> impl Iterator<Item = (&str, &str)> {
    snapshot.entries().filter(|(_, entry)| entry.is_file()).filter_map(|(at, _)| {
        let spot = Base::Root.spots(at).find(|spot| spot.place.role == Role::Skill && !spot.is_read())?;
        let folder = at.strip_suffix(spot.rest)?.trim_end_matches('/');
        let is_meant = match spot.rest.split_once('/') {
            None => spot.rest.ends_with(".md") && !spot.rest.eq_ignore_ascii_case("readme.md"),
            Some((skill, _)) => {
                path::name(at).eq_ignore_ascii_case(SKILL_FILE)
                    && snapshot.entry(&format!("{folder}/{skill}/{SKILL_FILE}")).is_none()
            }
        };
        is_meant.then_some((at, folder))
    })
}
