//! Completion of the path in a briefing's link.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

use super::{Completions, Item, Kind};
use crate::model::briefing;
use crate::tasks;
use crate::text::{Span, line_around, path};
use crate::workspace::{Document, Workspace};

const MOST_ITEMS: usize = 300;

/// What lies in the folder that has been typed, and then the files further down whose path holds the last word.
pub fn in_link(workspace: &Workspace, document: &Document, offset: usize) -> Option<Completions> {
    let text = document.text();
    let (_, target) = Span::new(line_around(text, offset).start, offset).text(text).rsplit_once("](")?;
    let typed = target.strip_prefix('<').unwrap_or(target);
    if typed.contains([')', '>', ':']) {
        return None;
    }
    let (written_folder, word) = typed.split_at(typed.rfind('/').map_or(0, |at| at + 1));
    let base = if typed.starts_with("./") || typed.starts_with("../") { path::parent(&document.path) } else { "" };
    let folder = path::normalize(&path::join(base, &percent_decode_str(written_folder).decode_utf8_lossy()));
    let word = percent_decode_str(word).decode_utf8_lossy().to_lowercase();

    // Tasks link to each other's output, which git may well ignore.
    let of_tasks = workspace.snapshot.descendants(tasks::FOLDER).filter(|(_, entry)| entry.is_file());
    let sources = workspace.probe.files();
    let files = sources.iter().map(String::as_str).chain(of_tasks.map(|(at, _)| at));
    let (mut near, mut far) = (BTreeSet::new(), BTreeSet::new());
    for rest in files.filter_map(|file| path::below(file, &folder)).filter(|rest| rest.to_lowercase().contains(&word)) {
        let (child, below) = rest.split_at(rest.find('/').map_or(rest.len(), |at| at + 1));
        near.extend(child.to_lowercase().contains(&word).then_some(child));
        far.extend((!below.is_empty()).then_some((rest.starts_with('.'), rest)));
    }

    let rooignore = workspace.rooignore();
    let is_readable = |rest: &&str| {
        let at = path::join(&folder, rest.trim_end_matches('/'));
        rooignore.as_ref().is_none_or(|ignore| ignore.blocks(&at, rest.ends_with('/')).is_none())
    };
    let item = |rest: &str| Item {
        label: format!("{written_folder}{rest}"),
        kind: if rest.ends_with('/') { Kind::Folder } else { Kind::File },
        text: format!("{written_folder}{}", briefing::target(rest)),
        is_snippet: false,
        meaning: None,
    };
    let found = near.into_iter().chain(far.into_iter().map(|(_, rest)| rest));
    let items = found.filter(is_readable).take(MOST_ITEMS).map(item).collect();
    Some(Completions { span: Span::of(typed, text), items, is_partial: true })
}
