//! Adds rules to a rules folder, taking care not to disable a single rule file that is in use.

use super::Creation;
use super::change::Change;
use crate::snapshot::{Content, Entry, Snapshot, layout, limits};
use crate::syntax::Node;
use crate::text::{js_trim, path};
use crate::workspace::Workspace;

/// The maximum length of a new rule's file name. A longer one would not fit an editor's side bar.
const MAX_STEM_LEN: usize = 48;

/// The rules folder that `entry` is, or is inside.
pub fn folder_of(entry: &str) -> Option<&str> {
    let found = layout::Base::Root.matching_places(entry).find(|found| found.place.stem == layout::RULES)?;
    Some(entry[..entry.len() - found.rest.len()].trim_end_matches('/'))
}

/// Whether a rules folder stays within the file limit with `more` files added.
pub fn has_room(snapshot: &Snapshot, folder: &str, more: usize) -> bool {
    let files = snapshot.descendants(folder).filter(|(_, entry)| !entry.is_folder());
    snapshot.exceeded(folder).is_none() && files.count() + more <= limits::FOLDER_FILES
}

/// Moves the single file of `mode`, if one is in use, and `other` into the mode's rules folder.
pub fn move_in(workspace: &Workspace, mode: Option<&str>, other: Option<&str>) -> Vec<Change> {
    let mut files: Vec<&str> = workspace.rules().single_file(mode).into_iter().chain(other).collect();
    // A file that has the folder's name must be moved first.
    files.sort_by_key(|file| *file != layout::for_mode(layout::RULES, mode));
    let stem = |file| path::name(file).trim_start_matches('.').split(['.', '-', '_']).next().unwrap_or_default();
    let places = places(workspace, mode, files.iter().map(|file| stem(file)));
    files.iter().zip(places).map(|(from, to)| Change::Move { from: (*from).to_owned(), to }).collect()
}

/// A rule that starts with `title`, and loads after those that are there.
pub fn create(workspace: &Workspace, mode: Option<&str>, title: &str) -> Result<Creation, String> {
    if let Some(single) = workspace.rules().single_file(mode) {
        return Err(format!(
            "a file in the rules folder would switch {single} off; move it into the folder first, with its code action or `roo-ls migrate`"
        ));
    }
    let folder = layout::for_mode(layout::RULES, mode);
    if !has_room(&workspace.snapshot, &folder, 1) {
        return Err(format!("{folder}/ would pass the limit of 20,000 files; keep only rules in it"));
    }
    let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
    let start: String = title.to_lowercase().chars().take(MAX_STEM_LEN).collect();
    let words: Vec<&str> = start.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return Err("the title needs a letter or a digit, because the file is named after it".into());
    }
    let (path, text) = (places(workspace, mode, [&*words.join("-")]).remove(0), format!("# {title}\n\n"));
    let creation = Creation { content: Content::new(&text), cursor: text.len(), change: Change::Create { path, text } };
    creation.change.check(workspace)?;
    Ok(creation)
}

/// Writes the `rulesFiles` of an exported mode into its rules folder. `None` if one is malformed, would not be read,
/// or is there already with another text.
pub fn unpack(workspace: &Workspace, slug: &str, files: &Node) -> Option<Vec<Change>> {
    let (folder, mut changes) = (layout::for_mode(layout::RULES, Some(slug)), move_in(workspace, Some(slug), None));
    for file in files.as_list().filter(|files| files.len() <= 1000)? {
        let (name, text) = (rule_name(file.text("relativePath")?)?, js_trim(file.text("content")?));
        let path = path::join(&folder, &name);
        let clashes = |other: &str| path::is_within(other, &path) || path::is_within(&path, other);
        if layout::is_junk(&name) || changes.iter().flat_map(Change::paths).any(clashes) {
            return None;
        }
        match workspace.snapshot.content(&path) {
            Some(there) if js_trim(&there.text) == text => {}
            Some(_) => return None,
            None if shared_through(&workspace.snapshot, &path).is_some() => return None,
            None => changes.push(Change::Create { path, text: format!("{text}\n") }),
        }
    }
    has_room(&workspace.snapshot, &folder, changes.len()).then_some(changes)
}

/// The link through which `file`, in the rules folder of one mode, could reach other modes too.
pub(super) fn shared_through<'a>(snapshot: &'a Snapshot, file: &str) -> Option<&'a str> {
    let folder = folder_of(file)?;
    let shares = |(link, entry): &(&str, &Entry)| match path::is_within(link, folder) {
        true => path::is_within(file, link),
        false => folder_of(link).is_some() && entry.real.as_deref().is_some_and(|real| path::is_within(file, real)),
    };
    snapshot.links().find(shares).map(|(link, _)| link)
}

/// The path inside a mode's rules folder for an export's `relativePath`. `None` if it would leave the folder.
pub(super) fn rule_name(written: &str) -> Option<String> {
    let name = written.replace('\\', "/");
    // Older exports name the folder too.
    let name = name.split_once('/').filter(|(top, _)| top.starts_with("rules-")).map_or(&*name, |(_, rest)| rest);
    let name = name.trim_start_matches("./");
    let is_plain =
        |part: &str| !["", ".", ".."].contains(&part) && !part.eq_ignore_ascii_case(path::GIT) && part.len() <= 255;
    (name.split('/').all(is_plain) && !name.contains(|c: char| c.is_control() || c == ':')).then(|| name.to_owned())
}

/// Unused, numbered paths in the rules folder of `mode`, which sort after the existing files.
pub(super) fn places<'a>(
    workspace: &Workspace,
    mode: Option<&str>,
    stems: impl IntoIterator<Item = &'a str>,
) -> Vec<String> {
    let folder = layout::for_mode(layout::RULES, mode);
    let numbers = workspace.snapshot.descendants(&folder).filter_map(|(file, _)| path::number_prefix(path::name(file)));
    let (last, width) = numbers.filter(|(_, digits)| *digits <= 3).max().unwrap_or((0, 2));
    // After 9 or 99 a longer number would sort first, so the highest number is reused.
    let highest = 10_u64.pow(width as u32) - 1;
    let place = |(stem, number): (&str, u64)| {
        workspace.free_name(&format!("{folder}/{:0width$}-{stem}.md", number.min(highest)))
    };
    stems.into_iter().zip(last + 1..).map(place).collect()
}
