//! The modes of a folder, what each is told, and the one that a file belongs to.

use lsp_types::Position;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::request::Request;
use crate::ide;
use crate::ide::preview::Subject;
use crate::inspect::{Inspector, page};
use crate::io::lock;
use crate::lint::Location;
use crate::lsp::convert;
use crate::lsp::state::previews;
use crate::lsp::state::view::View;
use crate::model::modes::{Declared, Mode, Source};
use crate::prompt::{Kind, Section};
use crate::target::fields;
use crate::tasks::Task;
use crate::text::path;

pub fn list(request: &Request) -> Result<Value> {
    let (view, modes) = (request.view, request.view.shown.modes());
    let mut listed: Vec<&Mode> = modes.all.iter().map(|mode| &**mode).collect();
    listed.sort_by_key(|mode| (mode.source != Source::Project, mode.source != Source::Global));

    let with_errors = modes.files.iter().filter(|file| !file.loads()).map(|file| (&file.path, file.stake()));
    let oversize = modes.unread.iter().map(|path| (path, "it is too large to be read".to_owned()));
    Ok(json!({
        "modes": listed.iter().map(|mode| describe(view, mode)).collect::<Value>(),
        "refused": with_errors.chain(oversize).map(|(path, reason)| left_out(view, path, reason)).collect::<Value>(),
        "groups": grantable_groups(),
    }))
}

/// The groups that are worth offering for a new mode.
fn grantable_groups() -> Value {
    let useful = fields::GROUPS.iter().filter(|group| group.name != "modes");
    useful.map(|group| json!({ "name": group.name, "meaning": group.meaning })).collect()
}

fn describe(view: &View, mode: &Mode) -> Value {
    let prompt = view.shown.prompt(mode);
    let site = mode.site.as_ref();
    json!({
        "slug": &*mode.slug,
        "name": &*mode.name,
        "whenToUse": mode.purpose(),
        "groups": mode.groups.iter().map(|group| &*group.name).collect::<Value>(),
        "fileRegex": mode.edit_pattern(),
        "origin": mode.source.name(),
        "path": site.map(|site| view.shown.shown(&site.path)),
        "location": site.and_then(|site| {
            let anchor = Declared { node: &site.node }.anchor();
            Some(view.location(&Location::new(&site.path, view.shown.snapshot.content(&site.path)?, anchor)))
        }),
        "tokens": prompt.tokens(),
        "total": view.shown.total_tokens(mode),
        "preview": previews::uri(&view.site, &mode.slug),
    })
}

fn left_out(view: &View, path: &str, reason: String) -> Value {
    json!({ "name": path::name(path), "path": view.shown.shown(path), "uri": view.uri(path), "reason": view.shown.target().reword(&reason) })
}

#[derive(Deserialize)]
struct OfMode {
    mode: String,
}

pub fn sources(request: &Request) -> Result<Value> {
    let (view, OfMode { mode: slug }) = (request.view, request.params()?);
    let modes = view.shown.modes();
    let mode = modes.get(&slug).ok_or_else(|| Error::invalid_params(modes.explain_unknown(&slug)))?;
    let prompt = view.shown.prompt(mode);
    let total = prompt.tokens();
    let source = |(at, section): (&str, &Section)| {
        let target = section.origin.as_ref().map(|origin| view.location(&Location::of_origin(&view.shown, origin)));
        json!({
            "name": if section.kind == Kind::Instructions { "customInstructions" } else { path::name(at) },
            "path": view.shown.shown(at),
            "location": target,
            "tokens": section.tokens(),
            "percent": (section.tokens() * 100 + total / 2) / total,
        })
    };
    Ok(json!({
        "sources": prompt.sources().map(source).collect::<Value>(),
        "skipped": prompt.skipped().map(|file| left_out(view, &file.path, file.reason.to_string())).collect::<Value>(),
    }))
}

#[derive(Deserialize)]
struct ToInspect {
    mode: Option<String>,
    #[serde(default)]
    html: bool,
}

/// What `roo-ls inspect` gives as JSON, or as a page.
pub fn inspect(request: &Request) -> Result<Value> {
    let (workspace, ToInspect { mode, html }) = (&request.view.shown, request.params()?);
    let inspector = Inspector::new(workspace);
    let inspections = inspector.select(mode.as_deref()).map_err(Error::invalid_params)?;
    inspector.vet_size(&inspections).map_err(Error::invalid_params)?;
    Ok(match mode {
        _ if html => json!({ "html": page::render(workspace, &inspections, &inspector.common) }),
        Some(_) => json!(inspections[0]),
        None => json!({ "modes": inspections }),
    })
}

#[derive(Deserialize)]
struct AtPosition {
    position: Option<Position>,
}

/// The mode that reads a file. A file that every mode reads has no `mode`, and the tokens of all such files.
pub fn at(request: &Request) -> Result<Value> {
    let (view, AtPosition { position }) = (request.view, request.params()?);
    let workspace = &view.shown;
    let path = convert::file_path(&request.uri).map(|file| view.path_of(&file));
    let previewed = lock(&request.server.previews).identify(&request.uri);
    let previewed = previewed.and_then(|key| Some(Subject::named(&key.name).slug()?.to_owned()));
    let slug = previewed.or_else(|| reader_of(view, path.as_deref()?, position));
    if let Some(mode) = slug.and_then(|slug| workspace.modes().get(&slug)) {
        let tokens = workspace.prompt(mode).tokens();
        return Ok(json!({ "mode": &*mode.slug, "tokens": tokens, "preview": previews::uri(&view.site, &mode.slug) }));
    }
    let shared = workspace.shared_prompt();
    let is_shared = path.is_some() && shared.sections().iter().any(|section| section.path() == path.as_deref());
    Ok(if is_shared { json!({ "mode": null, "tokens": shared.tokens(), "preview": null }) } else { Value::Null })
}

fn reader_of(view: &View, path: &str, position: Option<Position>) -> Option<String> {
    let document = view.document(path)?;
    let offset = position.map(|position| convert::offset(&document.content, position, view.unit));
    ide::preview::mode_of(&view.shown, &document, offset).or_else(|| {
        let briefed = view.shown.queue().tasks.iter().find(|task| task.briefing().as_deref() == Some(path));
        briefed.and_then(Task::mode).map(str::to_owned)
    })
}
