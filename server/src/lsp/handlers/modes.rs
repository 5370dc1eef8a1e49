//! The requests that list a folder's modes, describe what a mode is sent, and find the mode of a file.

use lsp_types::{Position, Url};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::request::Request;
use crate::ide;
use crate::ide::preview::Subject;
use crate::inspect::{Inspector, page};
use crate::io::lock;
use crate::lint::Location;
use crate::lsp::convert;
use crate::lsp::masking::Exact;
use crate::lsp::state::previews;
use crate::lsp::state::view::View;
use crate::model::modes::{Declared, Mode, Source};
use crate::prompt::{Kind, Section};
use crate::target::fields;
use crate::tasks::Task;
use crate::text::path;

/// The reply to `roo-ls/modes`.
#[derive(Serialize)]
pub struct ModeList<'a> {
    modes: Vec<ModeInfo<'a>>,
    /// The modes files that Roo does not load.
    refused: Vec<SkippedFile>,
    /// The tool groups to offer for a new mode.
    groups: Vec<GroupInfo>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ModeInfo<'a> {
    slug: Exact<&'a str>,
    name: &'a str,
    when_to_use: Option<&'a str>,
    groups: Vec<&'a str>,
    file_regex: Option<&'a str>,
    origin: &'static str,
    path: Option<String>,
    location: Exact<Option<lsp_types::Location>>,
    tokens: usize,
    total: usize,
    preview: Exact<Url>,
}

#[derive(Serialize)]
struct GroupInfo {
    name: &'static str,
    meaning: &'static str,
}

#[derive(Serialize)]
struct SkippedFile {
    name: String,
    path: String,
    uri: Exact<Url>,
    reason: String,
}

pub fn list<'a>(request: &Request<'a>) -> ModeList<'a> {
    let (view, modes) = (request.view, request.view.shown.modes());
    let mut listed: Vec<&Mode> = modes.all.iter().map(|mode| &**mode).collect();
    listed.sort_by_key(|mode| (mode.source != Source::Project, mode.source != Source::Global));

    let with_errors = modes.files.iter().filter(|file| !file.loads()).map(|file| (&file.path, file.consequence()));
    let too_large = modes.unread.iter().map(|path| (path, "it is too large to be read".to_owned()));
    let groups = fields::GROUPS.iter().filter(|group| group.name != "modes");
    ModeList {
        modes: listed.iter().map(|mode| mode_info(view, mode)).collect(),
        refused: with_errors.chain(too_large).map(|(path, reason)| skipped_file(view, path, &reason)).collect(),
        groups: groups.map(|group| GroupInfo { name: group.name, meaning: group.meaning }).collect(),
    }
}

fn mode_info<'a>(view: &View, mode: &'a Mode) -> ModeInfo<'a> {
    let definition = mode.site.as_ref();
    let location = definition.and_then(|definition| {
        let anchor = Declared { node: &definition.node }.anchor();
        let content = view.shown.snapshot.content(&definition.path)?;
        Some(view.location(&Location::new(&definition.path, content, anchor)))
    });
    ModeInfo {
        slug: Exact(&mode.slug),
        name: &mode.name,
        when_to_use: mode.purpose(),
        groups: mode.groups.iter().map(|group| &*group.name).collect(),
        file_regex: mode.edit_pattern(),
        origin: mode.source.name(),
        path: definition.map(|definition| view.shown.shown(&definition.path)),
        location: Exact(location),
        tokens: view.shown.prompt(mode).tokens(),
        total: view.shown.total_tokens(mode),
        preview: Exact(previews::uri(&view.handle, &mode.slug)),
    }
}

fn skipped_file(view: &View, path: &str, reason: &str) -> SkippedFile {
    SkippedFile {
        name: path::name(path).into(),
        path: view.shown.shown(path),
        uri: Exact(view.uri(path)),
        reason: view.shown.target().reword(reason).into_owned(),
    }
}

#[derive(Deserialize)]
struct SourcesParams {
    mode: String,
}

/// The reply to `roo-ls/sources`.
#[derive(Serialize)]
pub struct SourceList {
    sources: Vec<SourceInfo>,
    skipped: Vec<SkippedFile>,
}

#[derive(Serialize)]
struct SourceInfo {
    name: String,
    path: String,
    location: Exact<Option<lsp_types::Location>>,
    tokens: usize,
    percent: usize,
}

pub fn sources(request: &Request) -> Result<SourceList> {
    let (view, SourcesParams { mode: slug }) = (request.view, request.params()?);
    let modes = view.shown.modes();
    let mode = modes.get(&slug).ok_or_else(|| Error::invalid_params(modes.explain_unknown(&slug)))?;
    let prompt = view.shown.prompt(mode);
    let total = prompt.tokens();
    let source = |(file, section): (&str, &Section)| SourceInfo {
        name: if section.kind == Kind::Instructions { "customInstructions" } else { path::name(file) }.into(),
        path: view.shown.shown(file),
        location: Exact(section.origin.as_ref().map(|origin| view.location(&Location::of_origin(&view.shown, origin)))),
        tokens: section.tokens(),
        percent: (section.tokens() * 100 + total / 2) / total,
    };
    Ok(SourceList {
        sources: prompt.sources().map(source).collect(),
        skipped: prompt.skipped().map(|file| skipped_file(view, &file.path, &file.reason.to_string())).collect(),
    })
}

#[derive(Deserialize)]
struct InspectParams {
    mode: Option<String>,
    #[serde(default)]
    html: bool,
}

/// The reply to `roo-ls/inspect`, which is the output of `roo-ls inspect` as JSON or as HTML.
#[derive(Serialize)]
#[serde(untagged)]
enum InspectReply<'a, Inspection> {
    Page { html: String },
    OneMode(&'a Inspection),
    AllModes { modes: &'a [Inspection] },
}

/// Returns the [`InspectReply`] as JSON, because it borrows from local variables.
pub fn inspect(request: &Request) -> Result<Value> {
    let (workspace, InspectParams { mode, html }) = (&request.view.shown, request.params()?);
    let inspector = Inspector::new(workspace);
    let inspections = inspector.select(mode.as_deref()).map_err(Error::invalid_params)?;
    inspector.check_size(&inspections).map_err(Error::invalid_params)?;
    let reply = if html {
        InspectReply::Page { html: page::render(workspace, &inspections, &inspector.common) }
    } else if mode.is_some() {
        InspectReply::OneMode(&inspections[0])
    } else {
        InspectReply::AllModes { modes: &inspections }
    };
    Ok(json!(reply))
}

#[derive(Deserialize)]
struct ModeAtParams {
    position: Option<Position>,
}

/// The reply to `roo-ls/modeAt`. For a file that every mode gets, `tokens` counts all such files and there is no mode.
#[derive(Serialize)]
pub struct FileMode<'a> {
    mode: Option<Exact<&'a str>>,
    tokens: usize,
    preview: Option<Exact<Url>>,
}

/// Finds the mode that gets the request's file. Returns `None` if no mode does.
pub fn at<'a>(request: &Request<'a>) -> Result<Option<FileMode<'a>>> {
    let (view, ModeAtParams { position }) = (request.view, request.params()?);
    let workspace = &view.shown;
    let path = convert::file_path(&request.uri).map(|file| view.path_of(&file));
    let previewed = lock(&request.server.previews).identify(&request.uri);
    let previewed = previewed.and_then(|key| Some(Subject::named(&key.name).slug()?.to_owned()));
    let slug = previewed.or_else(|| mode_of_file(view, path.as_deref()?, position));
    if let Some(mode) = slug.and_then(|slug| workspace.modes().get(&slug)) {
        let (tokens, preview) = (workspace.prompt(mode).tokens(), previews::uri(&view.handle, &mode.slug));
        return Ok(Some(FileMode { mode: Some(Exact(&mode.slug)), tokens, preview: Some(Exact(preview)) }));
    }
    let shared = workspace.shared_prompt();
    let is_shared = path.is_some() && shared.sections().iter().any(|section| section.path() == path.as_deref());
    Ok(is_shared.then(|| FileMode { mode: None, tokens: shared.tokens(), preview: None }))
}

fn mode_of_file(view: &View, path: &str, position: Option<Position>) -> Option<String> {
    let document = view.document(path)?;
    let offset = position.map(|position| convert::offset(&document.content, position, view.unit));
    ide::preview::mode_of(&view.shown, &document, offset).or_else(|| {
        let briefed = view.shown.queue().tasks.iter().find(|task| task.briefing().as_deref() == Some(path));
        briefed.and_then(Task::mode).map(str::to_owned)
    })
}
