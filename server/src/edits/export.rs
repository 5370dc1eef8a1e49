//! Exports a mode with its rules, in Roo's format for sharing.

use serde_json::{Value, json};

use super::modes_text;
use crate::model::modes::Source;
use crate::snapshot::{Entry, Kind, Role, layout};
use crate::text::{is_blank, js_trim, path, secrets};
use crate::workspace::Workspace;

pub(super) const FILES_KEY: &str = "rulesFiles";

pub struct Export {
    pub text: String,
    /// Notes for the user about what the export leaves out.
    pub remarks: Vec<String>,
}

pub fn export(workspace: &Workspace, slug: &str) -> Result<Export, String> {
    let (modes, snapshot) = (workspace.modes(), &workspace.snapshot);
    let mode = modes.get(slug).ok_or_else(|| modes.explain_unknown(slug))?;
    let base = match mode.source {
        Source::BuiltIn => return Err(format!("`{slug}` is built in, and roo-ls lacks its text; export it from Roo")),
        Source::Global => snapshot.places.home.as_deref().unwrap_or_default(),
        Source::Project => "",
    };
    let folder = path::join(base, &layout::for_mode(layout::RULES, Some(slug)));
    let (mut files, mut remarks) = (Vec::new(), Vec::new());
    for (entry_path, entry) in snapshot.children(&folder) {
        match text_of(workspace, entry_path, entry) {
            Ok(text) if is_blank(&text) => {}
            Ok(text) => files.push(json!({ "relativePath": path::name(entry_path), "content": js_trim(&text) })),
            Err(why) => remarks.push(format!("left out {entry_path}: {why}")),
        }
    }
    for (entry_path, _, place) in snapshot.named_for_modes().filter(|(_, named, _)| *named == slug) {
        let why = match place.role {
            Role::Skill => "an export holds no skills",
            _ if entry_path != folder => &format!("an export holds only the files in {folder}/"),
            _ if snapshot.is_unavailable(entry_path) || !snapshot.is_folder(entry_path) => {
                "it could not be read as a folder of the workspace"
            }
            _ => continue,
        };
        remarks.push(format!("left out {entry_path}: {why}"));
    }

    let mut fields = mode.to_json();
    fields.insert("source".into(), Source::Project.name().into());
    if !files.is_empty() {
        fields.insert(FILES_KEY.to_owned(), files.into());
    }
    let mut fields = Value::from(fields);
    if mask(&mut fields) {
        remarks.push("a key or token is masked; `roo-ls --check --select secret` says where it is".into());
    }
    Ok(Export { text: modes_text::file(&[fields]), remarks })
}

fn text_of(workspace: &Workspace, file: &str, entry: &Entry) -> Result<String, String> {
    match &entry.kind {
        _ if entry.link.is_some() => Err("an export holds no links".into()),
        _ if entry.is_folder() => Err("an export holds no subfolders".into()),
        Kind::File(content) => match content.misencoding() {
            Some(found) => Err(format!("it {}", found.describe())),
            None => Ok(content.text.clone()),
        },
        // Roo exports a junk file such as `notes.bak` too, although it does not send it to the model.
        Kind::Unread if let Some(text) = workspace.probe.source(file) => Ok(text),
        _ => Err("it could not be read as text".into()),
    }
}

/// Masks the credentials in `value`, since an export is meant to be shared. Returns whether there were any.
fn mask(value: &mut Value) -> bool {
    match value {
        Value::Array(items) => items.iter_mut().map(mask).filter(|is_masked| *is_masked).count() > 0,
        Value::Object(fields) => fields.values_mut().map(mask).filter(|is_masked| *is_masked).count() > 0,
        Value::String(text) => {
            let masked = secrets::mask(text).into_owned();
            std::mem::replace(text, masked) != *text
        }
        _ => false,
    }
}
