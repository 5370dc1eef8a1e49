//! Roo opens its files by name, so on a case-insensitive file system it gets `agents.md` for `AGENTS.md`. A snapshot
//! stores such an entry under the name that Roo opens.

use super::Root;
use crate::model::modes::Modes;
use crate::snapshot::{CaseVariant, Snapshot, layout};
use crate::target::Target;
use crate::text::path;

/// The path through which Roo reaches the entry `listed` under `base`. `known` holds the case variants found so far,
/// including those of parent folders, and gains one if `listed` is a variant.
pub fn key(root: &Root, base: &str, listed: String, known: &mut Vec<CaseVariant>) -> String {
    let spelled = known.iter().fold(listed, |current, folder| folder.apply(&current).unwrap_or(current));
    let read = path::below(&spelled, base).and_then(layout::with_expected_case).map(|read| path::join(base, &read));
    let Some(read) = read.filter(|read| root.has_in_other_case(read)) else { return spelled };
    known.push(CaseVariant { spelled, read: read.clone() });
    read
}

/// Assigns a folder such as `rules-Code` to the mode `code`, if the file system is case-insensitive.
pub fn follow_slugs(root: &Root, snapshot: Snapshot, target: Target) -> Snapshot {
    let upper_case = |entry: &str| path::join(path::parent(entry), &path::name(entry).to_ascii_uppercase());
    if !snapshot.named_for_modes().take(1).any(|(entry, ..)| root.has_in_other_case(&upper_case(entry))) {
        return snapshot;
    }
    let modes = Modes::load(&snapshot, true, target);
    let variant = |(entry, slug, _): (&str, &str, _)| {
        let meant = modes.slugs().find(|known| known.eq_ignore_ascii_case(slug))?;
        let read = format!("{}{meant}", entry.strip_suffix(slug)?);
        root.has_in_other_case(&read).then(|| CaseVariant { spelled: entry.to_owned(), read })
    };
    let unknown = snapshot.named_for_modes().filter(|(_, slug, _)| modes.get(slug).is_none());
    let found: Vec<_> = unknown.filter_map(variant).collect();
    found.into_iter().fold(snapshot, |snapshot, variant| snapshot.with_case_variant(variant))
}
