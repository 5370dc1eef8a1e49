//! The references in the configuration whose target a change removes.

use std::collections::BTreeSet;

use super::side::Side;
use crate::text::markup::code;
use crate::text::{Span, path};

/// A message for each file and target. The text around a reference does not matter, since its target did exist.
pub fn broken(sides: &[Side; 2]) -> Vec<String> {
    let [before, after] = sides.each_ref().map(Side::workspace);
    let [old, new] =
        sides.each_ref().map(|side| BTreeSet::from_iter(side.paths.iter().flat_map(|at| path::with_folders(at))));
    let is_removed = |targets: &[String]| {
        targets.iter().any(|at| old.contains(&**at)) && !targets.iter().any(|at| new.contains(&**at))
    };
    let [old_commands, new_commands] =
        [before, after].map(|side| BTreeSet::from_iter(side.commands().all.iter().map(|it| &*it.name)));
    let is_removed_command =
        |word: &str| word.strip_prefix('/').is_some_and(|it| old_commands.contains(it) && !new_commands.contains(it));
    let is_removed_mode = |slug: &str| before.modes().get(slug).is_some() && !after.knows_mode(slug);
    if old.is_subset(&new) && old_commands.is_subset(&new_commands) && !before.modes().slugs().any(is_removed_mode) {
        return Vec::new();
    }

    let mut messages = Vec::new();
    for document in after.instructions() {
        let references = document.references();
        let text = references.prose(&document.content);
        let files = references.files.iter().filter(|reference| {
            is_removed(&Vec::from_iter(after.candidates(document, reference).into_iter().map(|it| it.target)))
        });
        let modes = references.modes.iter().map(|mode| mode.span).filter(|span| is_removed_mode(span.text(text)));
        // The index has no names without a folder. Here one counts if it has an ending, or is in backticks.
        let words = text
            .split(|c: char| !c.is_ascii_alphanumeric() && !"._-/".contains(c))
            .map(|word| word.trim_end_matches('.'));
        let names = words.filter(|word| word.contains('.')).chain(text.split('`')).filter(|name| name.len() < 200);
        let beside = |name: &str| [name.to_owned(), path::join(path::parent(&document.path), name)];
        let names = names.filter(|name| is_removed_command(name) || (!name.contains('/') && is_removed(&beside(name))));

        // The label of a link often repeats the name of its target.
        let is_in_link = |span: &Span| references.links().any(|link| link.span.covers(*span));
        let names = names.map(|name| Span::of(name, text)).filter(|span| !is_in_link(span));

        let mut spans: Vec<Span> = files.map(|it| it.path_span).chain(modes).chain(names).collect();
        spans.sort();
        let mut seen = BTreeSet::new();
        for span in spans.into_iter().filter(|span| seen.insert(span.text(text))) {
            let place = format!("{}:{}", document.path, document.content.line_number(span.start));
            messages.push(format!("{} refers to {}, which this change removes", code(&place), code(span.text(text))));
        }
    }
    messages
}
