//! Completion of a path, in a link or in a sentence.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

use super::{Completions, Item, Kind};
use crate::model::briefing;
use crate::snapshot::Role;
use crate::tasks;
use crate::text::{Span, path};
use crate::workspace::{Document, Workspace};

const MAX_ITEMS: usize = 300;

/// Suggests the entries of the folder that was typed, and then the deeper files whose path contains the last word.
/// `typed` must be a slice of the document's text.
pub fn complete(workspace: &Workspace, document: &Document, typed: &str, is_in_link: bool) -> Completions {
    let (written_folder, word) = typed.split_at(typed.rfind('/').map_or(0, |at| at + 1));
    let from = |base| path::normalize(&path::join(base, &percent_decode_str(written_folder).decode_utf8_lossy()));
    let beside = from(path::parent(&document.path));
    let is_beside = typed.starts_with("./")
        || typed.starts_with("../")
        || (document.role == Role::Skill
            && !typed.starts_with('/')
            && workspace.is_taken(&beside)
            && (is_in_link || !written_folder.is_empty()));
    let folder = if is_beside { beside } else { from("") };
    let word = percent_decode_str(word).decode_utf8_lossy().to_lowercase();

    // Tasks link to each other's output, which is often ignored by git.
    let of_tasks = workspace.snapshot.descendants(tasks::FOLDER).filter(|(_, entry)| entry.is_file());
    let sources = workspace.probe.files();
    let files = sources.iter().map(String::as_str).chain(of_tasks.map(|(at, _)| at));
    let (mut near, mut far) = (BTreeSet::new(), BTreeSet::new());
    for rest in files.filter_map(|file| path::below(file, &folder)).filter(|rest| rest.to_lowercase().contains(&word)) {
        let (child, below) = rest.split_at(rest.find('/').map_or(rest.len(), |at| at + 1));
        if child.to_lowercase().contains(&word) {
            near.insert(child);
        }
        if !below.is_empty() {
            far.insert((rest.starts_with('.'), rest));
        }
    }

    let rooignore = workspace.rooignore();
    let is_readable = |rest: &&str| {
        let at = path::join(&folder, rest.trim_end_matches('/'));
        rooignore.as_ref().is_none_or(|ignore| ignore.blocks(&at, rest.ends_with('/')).is_none())
    };
    let item = |rest: &str| Item {
        label: format!("{written_folder}{rest}"),
        kind: if rest.ends_with('/') { Kind::Folder } else { Kind::File },
        text: format!("{written_folder}{}", if is_in_link { briefing::target(rest) } else { rest.into() }),
        is_snippet: false,
        documentation: None,
    };
    let found = near.into_iter().chain(far.into_iter().map(|(_, rest)| rest));
    let items = found.filter(is_readable).take(MAX_ITEMS).map(item).collect();
    Completions { span: Span::of(typed, document.text()), items, is_partial: true }
}
