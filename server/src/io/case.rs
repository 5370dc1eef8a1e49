//! Roo asks for its files by name, so on a disk that ignores letter case it gets `agents.md` for `AGENTS.md`. A snapshot
//! has such an entry under the name that Roo asks for.

use super::Root;
use crate::model::modes::Modes;
use crate::snapshot::{CaseVariant, Snapshot, layout};
use crate::target::Target;
use crate::text::path;

/// The path under which Roo reaches what is `listed` below `base`. `known` has the folders above, and is added to.
pub fn key(root: &Root, base: &str, listed: String, known: &mut Vec<CaseVariant>) -> String {
    let spelled = known.iter().fold(listed, |at, folder| folder.apply(&at).unwrap_or(at));
    let read = path::below(&spelled, base).and_then(layout::with_expected_case).map(|read| path::join(base, &read));
    let Some(read) = read.filter(|read| root.has_in_other_case(read)) else { return spelled };
    known.push(CaseVariant { spelled, read: read.clone() });
    read
}

/// Gives `rules-Code` to the mode `code`, where the disk does.
pub fn follow_slugs(root: &Root, snapshot: Snapshot, target: Target) -> Snapshot {
    let shouted = |at: &str| path::join(path::parent(at), &path::name(at).to_ascii_uppercase());
    if !snapshot.named_for_modes().take(1).any(|(at, ..)| root.has_in_other_case(&shouted(at))) {
        return snapshot;
    }
    let modes = Modes::load(&snapshot, true, target);
    let variant = |(at, slug, _): (&str, &str, _)| {
        let meant = modes.slugs().find(|known| known.eq_ignore_ascii_case(slug))?;
        let read = format!("{}{meant}", at.strip_suffix(slug)?);
        root.has_in_other_case(&read).then(|| CaseVariant { spelled: at.to_owned(), read })
    };
    let strays = snapshot.named_for_modes().filter(|(_, slug, _)| modes.get(slug).is_none());
    let found: Vec<_> = strays.filter_map(variant).collect();
    found.into_iter().fold(snapshot, |snapshot, variant| snapshot.with_case_variant(variant))
}
