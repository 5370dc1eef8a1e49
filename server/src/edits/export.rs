//! A mode with its rules, in Roo's format for sharing.

use serde_json::{Value, json};

use super::modes_text;
use crate::model::modes::Source;
use crate::snapshot::{Entry, Kind, Role, layout};
use crate::text::{is_blank, js_trim, path, secrets};
use crate::workspace::Workspace;

pub(super) const FILES_KEY: &str = "rulesFiles";

pub struct Export {
    pub text: String,
    /// What the format cannot hold.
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
    for (at, entry) in snapshot.children(&folder) {
        match text_of(workspace, at, entry) {
            Ok(text) if is_blank(&text) => {}
            Ok(text) => files.push(json!({ "relativePath": path::name(at), "content": js_trim(&text) })),
            Err(why) => remarks.push(format!("left out {at}: {why}")),
        }
    }
    for (at, _, place) in snapshot.named_for_modes().filter(|(_, named, _)| *named == slug) {
        let why = match place.role {
            Role::Skill => "an export holds no skills",
            _ if at != folder => &format!("an export holds only the files in {folder}/"),
            _ if snapshot.is_unavailable(at) || !snapshot.is_folder(at) => {
                "it could not be read as a folder of the workspace"
            }
            _ => continue,
        };
        remarks.push(format!("left out {at}: {why}"));
    }

    let mut fields = mode.to_json();
    fields.insert("source".into(), Source::Project.name().into());
    fields.extend((!files.is_empty()).then(|| (FILES_KEY.to_owned(), files.into())));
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
        // Roo sends no `notes.bak`, and exports it all the same.
        Kind::Unread if let Some(text) = workspace.probe.source(file) => Ok(text),
        _ => Err("it could not be read as text".into()),
    }
}

/// An export is made to be passed on. Tells whether there was anything to mask.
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
