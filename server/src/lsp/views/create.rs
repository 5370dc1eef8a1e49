//! A new mode, a new rule, and a first configuration.
//!
//! The first two only propose an edit. It fits the editor's unsaved text and can be undone, and a client may ask for it
//! on each keystroke to learn whether a name will do.

use lsp_types::{Position, Range};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::Request;
use crate::edits::change::Change;
use crate::edits::modes_text;
use crate::lsp::convert::{self, failure};
use crate::lsp::edits;
use crate::model::modes::{ModesFile, schema, slugify};
use crate::snapshot::{Content, layout};
use crate::text::{Span, apply_edits, is_blank, path, words};
use crate::workspace::Workspace;

/// Longer file names do not fit a side bar, and very long ones no file system.
const LONGEST_STEM: usize = 48;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewMode {
    name: String,
    role_definition: Option<String>,
    when_to_use: Option<String>,
    groups: Option<Vec<String>>,
}

impl NewMode {
    fn fields(&self, slug: &str) -> Value {
        let given = |text: &Option<String>| text.as_deref().filter(|text| !is_blank(text)).map(|t| t.trim().to_owned());
        let name = self.name.trim();
        let role = given(&self.role_definition).unwrap_or_else(|| format!("You are the project's {name}."));
        let mut fields = json!({ "slug": slug, "name": name, "roleDefinition": role });
        if let Some(text) = given(&self.when_to_use) {
            fields["whenToUse"] = text.into();
        }
        fields["groups"] = self.groups.clone().unwrap_or_else(|| vec!["read".into()]).into();
        fields
    }
}

pub fn mode(request: &Request) -> Result<Value> {
    let (workspace, wanted) = (&request.view.shown, request.params::<NewMode>()?);
    let slug = slugify(&wanted.name).to_lowercase();
    if slug.is_empty() {
        return Err(failure("the name needs a Latin letter or a digit, because the mode's slug is made from it"));
    }
    if workspace.modes().get(&slug).is_some() {
        return Err(failure(format!("there is a mode `{slug}` already; choose another name")));
    }
    check_groups(wanted.groups.as_deref().unwrap_or_default()).map_err(Error::invalid_params)?;

    // Released Roo reads no other modes file of the project.
    let path = layout::ROOMODES.to_owned();
    let existing = workspace.modes().file(&path);
    let blank = ModesFile::read(&path, &Content::new(""));
    let file = existing.unwrap_or(&blank);
    if !file.loads() {
        return Err(failure(format!("Roo cannot load {path}; mend its errors first")));
    }
    let edits = modes_text::append(file, &[wanted.fields(&slug)]);
    let text = apply_edits(file.text(), &edits);
    let after = ModesFile::read(&path, &Content::new(&text));
    let added = after.declared().find(|mode| after.loads() && mode.slug() == Some(&slug));
    let added =
        added.ok_or_else(|| failure(format!("cannot add a mode to {path}; make `customModes` a plain list")))?;
    let range = convert::range(&after.content, Span::at(added.anchor().end), request.view.unit);
    let change = if existing.is_some() { Change::Edit { path, edits } } else { Change::Create { path, text } };
    propose(request, change, layout::ROOMODES, range)
}

fn check_groups(groups: &[String]) -> std::result::Result<(), String> {
    for (index, group) in groups.iter().enumerate() {
        if schema::find(&schema::GROUPS, group).is_none() {
            let known = words::list(schema::names(&schema::GROUPS), "and");
            return Err(format!("there is no group `{group}`; the groups are {known}"));
        }
        if groups[..index].contains(group) {
            return Err(format!("group `{group}` is listed twice"));
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct NewRule {
    title: String,
    mode: Option<String>,
}

pub fn rule(request: &Request) -> Result<Value> {
    let (workspace, NewRule { title, mode }) = (&request.view.shown, request.params()?);
    if let Some(slug) = mode.as_deref().filter(|slug| workspace.modes().get(slug).is_none()) {
        return Err(Error::invalid_params(workspace.modes().explain_unknown(slug)));
    }
    let set = mode.as_ref().map_or(Some(&workspace.rules().general), |slug| workspace.rules().by_mode.get(slug));
    if let Some(single) = set.and_then(|set| set.files.first()).filter(|file| file.folder.is_none()) {
        return Err(failure(format!(
            "a file in the rules folder would switch {} off; move that in first, with its light bulb or `roo-ls migrate`",
            single.path
        )));
    }
    let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
    let path = rule_path(workspace, mode.as_deref(), &title)
        .ok_or_else(|| failure("the title needs a letter or a digit, because the file is named after it"))?;
    let end = Position::new(2, 0);
    propose(request, Change::Create { path: path.clone(), text: format!("# {title}\n\n") }, &path, Range::new(end, end))
}

/// A free name that loads after the rules that are there.
fn rule_path(workspace: &Workspace, mode: Option<&str>, title: &str) -> Option<String> {
    let start: String = title.to_lowercase().chars().take(LONGEST_STEM).collect();
    let words: Vec<&str> = start.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let place = workspace.place_in_rules(mode, words.first()?);
    let (number, _) = path::name(&place).split_once('-')?;
    Some(workspace.free_name(&format!("{}/{number}-{}.md", path::parent(&place), words.join("-"))))
}

/// `change` as an edit, with the place in `path` at which the user goes on writing.
fn propose(request: &Request, change: Change, path: &str, range: Range) -> Result<Value> {
    if !request.view.shown.permits(&change) {
        return Err(failure(format!(
            "cannot write {path}: it is not UTF-8, something else has its place, or a link leads out of the workspace"
        )));
    }
    let edit = edits::workspace_edit(request.view, &request.server.abilities(), &[change]);
    let edit = edit.ok_or_else(|| failure(format!("this editor cannot create {path} for a language server")))?;
    Ok(json!({ "edit": edit, "path": path, "location": lsp_types::Location::new(request.view.uri(path), range) }))
}

#[derive(Deserialize)]
struct Init {
    #[serde(default)]
    team: bool,
}

/// As `roo-ls init`. It writes to the disk, because a team is more files than anyone wants opened.
pub fn init(request: &Request) -> Result<Value> {
    let (site, Init { team }) = (&request.view.site, request.params()?);
    let view = request.server.reload(site).ok_or_else(Error::content_modified)?;
    let stored = request.server.state().folder(site).ok_or_else(Error::content_modified)?.stored.clone();
    let proposal = crate::edits::init(&view.checked.with_snapshot(stored.snapshot.clone()), team).map_err(failure)?;
    let is_unsaved = |path: &&String| {
        let [typed, saved] = [&view.checked.snapshot, &stored.snapshot].map(|files| files.content(path));
        typed.map(|content| content.bytes()) != saved.map(|content| content.bytes())
    };
    if let Some(path) = proposal.plan.files.keys().find(is_unsaved) {
        return Err(failure(format!("{path} has unsaved changes; save it first")));
    }
    let written = site.root.apply(&proposal.plan);
    request.reload();
    written.map_err(failure)?;

    let files = || proposal.plan.files.keys();
    let modes_file = files().find(|path| *path == layout::ROOMODES);
    let first_rule = || files().find(|path| path::is_within(path, ".roo/rules"));
    Ok(json!({
        "written": files().collect::<Vec<_>>(),
        "open": modes_file.or_else(first_rule).or(files().next()).map(|path| view.uri(path)),
        "remarks": proposal.remarks,
    }))
}
