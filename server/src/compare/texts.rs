//! Every text that reaches a model in two states, paired by name or across a rename.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::modes::Mode;
use crate::prompt::{Kind, Section};
use crate::text::js_trim;
use crate::workspace::Workspace;

/// How many pairs of files are tried for a rename with changes.
const MAX_TRIES: usize = 2_500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// The mode at this place among those that are compared.
    Mode(usize),
    EveryMode,
    /// The files of skills, commands or tools, by the word for one of them.
    Files(&'static str),
}

pub struct Text<'a> {
    /// A path, or the name of a field.
    pub name: String,
    /// For a field, the slug of its mode.
    pub field_of: Option<&'a str>,
    /// Trimmed and with plain line ends, because git may change those on checkout.
    pub body: Cow<'a, str>,
}

impl<'a> Text<'a> {
    fn new(name: &str, field_of: Option<&'a str>, body: &'a str) -> Self {
        let body = js_trim(body);
        Self {
            name: name.to_owned(),
            field_of,
            body: if body.contains('\r') { body.replace("\r\n", "\n").into() } else { body.into() },
        }
    }

    /// Its lines that say something. Text with NUL characters, such as UTF-16, reaches a model as garbage.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.body.lines().map(str::trim).filter(|line| !line.is_empty() && !line.contains('\0'))
    }

    /// What tells it from the texts of other owners too.
    pub fn label(&self) -> String {
        self.field_of.map_or_else(|| self.name.clone(), |slug| format!("{} of {slug}", self.name))
    }
}

/// One text before and after, where that differs. It is there on at least one side.
pub struct Pair<'a> {
    pub owner: Owner,
    pub old: Option<Text<'a>>,
    pub new: Option<Text<'a>>,
}

impl<'a> Pair<'a> {
    pub fn latest(&self) -> &Text<'a> {
        self.new.as_ref().or(self.old.as_ref()).expect("a pair has a side")
    }

    pub fn rename(&self) -> Option<(&str, &str)> {
        Some((&*self.old.as_ref()?.name, &*self.new.as_ref()?.name)).filter(|(old, new)| old != new)
    }
}

#[derive(Default)]
pub struct Changes<'a> {
    pub pairs: Vec<Pair<'a>>,
    /// The owners whose texts come in another order.
    pub reordered: Vec<Owner>,
}

impl<'a> Changes<'a> {
    pub fn add(&mut self, owner: Owner, old: Vec<Text<'a>>, new: Vec<Text<'a>>) {
        let mut partners = vec![None; new.len()];
        match_by(&old, &new, &mut partners, |text| Some(&text.name));
        match_by(&old, &new, &mut partners, |text| text.field_of.is_none().then_some(&text.body));
        match_similar(&old, &new, &mut partners);
        if owner <= Owner::EveryMode && !partners.iter().flatten().is_sorted() {
            self.reordered.push(owner);
        }
        let mut old: Vec<_> = old.into_iter().map(Some).collect();
        for (new, partner) in new.into_iter().zip(partners) {
            let old = partner.and_then(|index| old[index].take());
            if old.as_ref().is_none_or(|old| (&old.name, &old.body) != (&new.name, &new.body)) {
                self.pairs.push(Pair { owner, old, new: Some(new) });
            }
        }
        self.pairs.extend(old.into_iter().flatten().map(|text| Pair { owner, old: Some(text), new: None }));
    }
}

/// The indices of the old texts that have no partner yet.
fn single(old: &[Text<'_>], partners: &[Option<usize>]) -> Vec<usize> {
    let taken: FxHashSet<usize> = partners.iter().flatten().copied().collect();
    (0..old.len()).filter(|index| !taken.contains(index)).collect()
}

fn match_by<'t>(
    old: &'t [Text<'_>],
    new: &'t [Text<'_>],
    partners: &mut [Option<usize>],
    key: impl Fn(&'t Text<'_>) -> Option<&'t str>,
) {
    let mut waiting = FxHashMap::<_, Vec<_>>::default();
    for index in single(old, partners).into_iter().rev() {
        key(&old[index]).into_iter().for_each(|key| waiting.entry(key).or_default().push(index));
    }
    for (text, partner) in new.iter().zip(partners).filter(|(_, partner)| partner.is_none()) {
        *partner = key(text).and_then(|key| waiting.get_mut(key)?.pop());
    }
}

/// Pairs files that share more than half of their lines, as git does.
fn match_similar(old: &[Text<'_>], new: &[Text<'_>], partners: &mut [Option<usize>]) {
    fn lines<'t>(text: &'t Text<'_>) -> FxHashSet<&'t str> {
        text.lines().filter(|line| line.len() > 3 && text.field_of.is_none()).collect()
    }
    let (gone, fresh) = (single(old, partners), partners.iter().filter(|partner| partner.is_none()).count());
    if !(1..=MAX_TRIES).contains(&(gone.len() * fresh)) {
        return;
    }
    let mut gone: Vec<_> = gone.into_iter().map(|index| (index, lines(&old[index]))).collect();
    for (text, partner) in new.iter().zip(partners).filter(|(_, partner)| partner.is_none()) {
        let own = lines(text);
        let is_similar = |theirs: &FxHashSet<&str>| 2 * theirs.intersection(&own).count() > theirs.len().max(own.len());
        *partner = gone.iter().position(|(_, theirs)| is_similar(theirs)).map(|at| gone.remove(at).0);
    }
}

fn of_sections<'a>(sections: &'a [Section]) -> impl Iterator<Item = Text<'a>> {
    let files = sections.iter().filter(|section| section.kind != Kind::Instructions);
    files.filter_map(|section| Some(Text::new(section.path()?, None, section.parts()[1])))
}

/// A mode's fields, and the rule files that only it gets.
pub fn of_mode<'a>(workspace: &'a Workspace, mode: Option<&'a Mode>) -> Vec<Text<'a>> {
    let Some(mode) = mode else { return Vec::new() };
    let fields = [
        ("name", Some(&mode.name)),
        ("roleDefinition", mode.role_definition.as_ref()),
        ("whenToUse", mode.when_to_use.as_ref()),
        ("description", mode.description.as_ref()),
        ("description of edit", mode.group("edit").and_then(|group| group.description.as_ref())),
        ("customInstructions", mode.custom_instructions.as_ref()),
    ];
    let fields = fields.into_iter().filter_map(|(key, text)| Some(Text::new(key, Some(&mode.slug), text?)));
    let files = workspace.rules().by_mode.get(&*mode.slug).into_iter().flat_map(|set| &set.files);
    let files = files.map(|file| Text::new(&file.path, None, &file.content.text));
    fields.filter(|text| !text.body.is_empty()).chain(files).collect()
}

pub fn of_every_mode(workspace: &Workspace) -> Vec<Text<'_>> {
    of_sections(workspace.shared_prompt().sections()).collect()
}

/// Those of `paths` that exist. One that is not text is left out.
pub fn of_files<'a, 'p>(workspace: &'a Workspace, paths: impl Iterator<Item = &'p str>) -> Vec<Text<'a>> {
    let read = |at: &str| match workspace.snapshot.content(at) {
        Some(content) => Some(Text::new(at, None, &content.text)),
        None => {
            let body = Text::new(at, None, &workspace.probe.source(at)?).body.into_owned();
            Some(Text { name: at.to_owned(), field_of: None, body: body.into() })
        }
    };
    paths.filter_map(read).collect()
}
