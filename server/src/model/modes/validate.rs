//! Roo's validation of a parsed modes file. One fault makes Roo drop every mode of the file.

use std::mem::{self, Discriminant};

use rustc_hash::FxHashMap;

use super::{Declared, DeclaredGroup};
use crate::model::file_regex;
use crate::snapshot::limits;
use crate::syntax::{Node, Parsed};
use crate::target::Target;
use crate::target::fields::{self, Expected, Term, is_valid_slug};

#[derive(Debug)]
pub enum Fault {
    /// The document is not empty, but has no `customModes`.
    NoList {
        root: Node,
    },
    NotAList {
        list: Node,
    },
    NotAMode {
        list: Node,
        index: usize,
    },
    MissingFields {
        mode: Node,
        fields: Vec<&'static str>,
    },
    /// The entry at `index` of a mode, or of a group's options, has the wrong type.
    FieldType {
        owner: Node,
        index: usize,
        expected: Expected,
    },
    InvalidSlug {
        slug: Node,
    },
    DuplicateSlug {
        first: Node,
        repeat: Node,
    },
    /// The group is neither `name` nor `[name, options]`.
    GroupShape {
        list: Node,
        index: usize,
    },
    GroupName {
        list: Node,
        index: usize,
    },
    DuplicateGroup {
        list: Node,
        first: usize,
        repeat: usize,
    },
    FileRegex {
        pattern: Node,
        reason: String,
    },
}

/// Collects as many faults of each kind as a lint counts. Millions of them would take more memory than the file's tree.
#[derive(Default)]
struct Faults {
    kept: Vec<Fault>,
    counts: FxHashMap<Discriminant<Fault>, usize>,
}

impl Faults {
    fn push(&mut self, fault: Fault) {
        let count = self.counts.entry(mem::discriminant(&fault)).or_default();
        if *count < limits::COUNTED_FINDINGS {
            *count += 1;
            self.kept.push(fault);
        }
    }

    fn extend(&mut self, faults: impl IntoIterator<Item = Fault>) {
        faults.into_iter().for_each(|fault| self.push(fault));
    }
}

pub(super) fn faults(parsed: &Parsed, target: Target) -> Vec<Fault> {
    let Some(root) = parsed.root.as_ref().filter(|root| !root.is_null()) else { return Vec::new() };
    let mut faults = Faults::default();
    let list = root.get(fields::LIST_KEY);
    // After a syntax error, the overall shape of the recovered tree is unreliable.
    if parsed.errors.is_empty() {
        check_shape(root, list, &mut faults);
    }
    let mut slugs = FxHashMap::default();
    for mode in Declared::all(parsed, list.map(Node::items).unwrap_or_default()) {
        check_mode(mode, &mut faults);
        if target.behavior().reads_allowed_servers {
            faults.extend(zoo_fault(mode));
        }
        let Some((slug, name)) = mode.node.get("slug").zip(mode.slug()).filter(|(_, name)| !name.is_empty()) else {
            continue;
        };
        if !is_valid_slug(name) {
            faults.push(Fault::InvalidSlug { slug: slug.clone() });
        }
        let first = *slugs.entry(name).or_insert(mode.node);
        if !std::ptr::eq(first, mode.node) {
            faults.push(Fault::DuplicateSlug { first: first.clone(), repeat: mode.node.clone() });
        }
    }
    faults.kept
}

fn check_shape(root: &Node, list: Option<&Node>, faults: &mut Faults) {
    match list {
        None => faults.push(Fault::NoList { root: root.clone() }),
        Some(list) if list.as_list().is_none() && !list.is_null() => {
            faults.push(Fault::NotAList { list: list.clone() })
        }
        Some(list) => {
            let non_mappings = list.items().iter().enumerate().filter(|(_, item)| item.as_map().is_none());
            faults.extend(non_mappings.map(|(index, _)| Fault::NotAMode { list: list.clone(), index }));
        }
    }
}

fn check_mode(mode: Declared<'_>, faults: &mut Faults) {
    let required = fields::FIELDS.iter().filter(|field| field.is_required()).map(|field| field.name);
    let missing: Vec<_> = required.filter(|name| mode.node.get(name).is_none()).collect();
    if !missing.is_empty() {
        faults.push(Fault::MissingFields { mode: mode.node.clone(), fields: missing });
    }
    check_types(mode.node, &fields::FIELDS, faults);

    let mut seen = FxHashMap::default();
    for group in mode.groups().filter(|group| !group.is_removed()) {
        check_group(group, faults);
        if let Some(known) = group.name().and_then(|name| fields::find(&fields::GROUPS, name)) {
            let first = *seen.entry(known.name).or_insert(group.index);
            if first != group.index {
                faults.push(Fault::DuplicateGroup { list: group.list.clone(), first, repeat: group.index });
            }
        }
    }
}

fn check_group(group: DeclaredGroup<'_>, faults: &mut Faults) {
    let (list, index) = (group.list.clone(), group.index);
    let is_pair = group.item().items().len() == 2 && group.options().is_some();
    match group.name().filter(|_| is_pair || group.item().as_str().is_some()) {
        None => faults.push(Fault::GroupShape { list, index }),
        Some(name) if fields::find(&fields::GROUPS, name).is_none() => faults.push(Fault::GroupName { list, index }),
        Some(_) => {}
    }
    if let Some(options) = group.options() {
        check_types(options, &fields::OPTIONS, faults);
    }
    if let Some(pattern) = group.file_regex()
        && let Some(Err(reason)) = pattern.as_str().map(file_regex::validate)
    {
        faults.push(Fault::FileRegex { pattern: pattern.clone(), reason });
    }
}

/// A fault for which Zoo rejects a mode that Roo accepts.
pub(super) fn zoo_fault(mode: Declared<'_>) -> Option<Fault> {
    type_fault(mode.node, fields::SERVERS_KEY, Expected::Names)
}

fn check_types(owner: &Node, keys: &[Term], faults: &mut Faults) {
    faults.extend(keys.iter().filter_map(|key| type_fault(owner, key.name, key.expected?)));
}

fn type_fault(owner: &Node, name: &str, expected: Expected) -> Option<Fault> {
    let index = owner.entries().iter().rposition(|entry| &*entry.name == name)?;
    let is_right = is_as_expected(&owner.entries()[index].value, expected);
    (!is_right).then(|| Fault::FieldType { owner: owner.clone(), index, expected })
}

/// Whether `value` has the type that its key demands.
pub fn is_as_expected(value: &Node, expected: Expected) -> bool {
    match expected {
        Expected::NonEmptyText => value.as_str().is_some_and(|text| !text.is_empty()),
        Expected::OptionalText => value.as_str().is_some(),
        Expected::List => value.as_list().is_some(),
        Expected::Source => matches!(value.as_str(), Some("project" | "global")),
        Expected::Names => value.as_list().is_some_and(|names| names.iter().all(|name| name.as_str().is_some())),
    }
}
