//! Renders a mode's instructions, its whole prompt or its inspection as a document.

use super::navigation::DocumentLink;
use crate::inspect::{Inspector, terminal};
use crate::lint::Location;
use crate::prompt::Prompt;
use crate::snapshot::Role;
use crate::text::Span;
use crate::workspace::{Document, Workspace};

/// The mode to show when no other is selected. Its preview is exact, and includes the rules that all modes get.
pub const DEFAULT_MODE: &str = "code";
/// The width of an inspection, which an editor shows beside a file.
const WIDTH: usize = 80;

/// What a preview shows. Its name is the slug plus a suffix, which is unambiguous because a slug has no dot.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Instructions(&'a str),
    Whole(&'a str),
    /// The inspection of one mode, or of all modes.
    Inspection(Option<&'a str>),
}

impl<'a> Subject<'a> {
    pub fn named(name: &'a str) -> Self {
        match name.rsplit_once('.') {
            Some((slug, "whole")) => Self::Whole(slug),
            Some((slug, "inspect")) => Self::Inspection(Some(slug)),
            Some(("all", "modes")) => Self::Inspection(None),
            _ => Self::Instructions(name),
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Instructions(slug) => slug.to_owned(),
            Self::Whole(slug) => format!("{slug}.whole"),
            Self::Inspection(Some(slug)) => format!("{slug}.inspect"),
            Self::Inspection(None) => "all.modes".into(),
        }
    }

    pub fn slug(self) -> Option<&'a str> {
        match self {
            Self::Instructions(slug) | Self::Whole(slug) => Some(slug),
            Self::Inspection(slug) => slug,
        }
    }
}

/// Returns the text of the preview with this name, or the reason why there is none.
pub fn text(workspace: &Workspace, name: &str) -> Result<String, String> {
    let Subject::Inspection(slug) = Subject::named(name) else {
        return prompt_with_opening(workspace, name).map(|(opening, prompt)| opening + &prompt.text());
    };
    let inspector = Inspector::new(workspace);
    let inspections = inspector.select(slug)?;
    let page = match slug {
        Some(_) => terminal::one(workspace, &inspections[0], WIDTH),
        None => terminal::all(&inspections, &inspector.common, workspace.target(), WIDTH),
    };
    Ok(page.render(false))
}

/// Returns the text that precedes the instructions in a preview, and the instructions.
fn prompt_with_opening<'a>(workspace: &'a Workspace, name: &str) -> Result<(String, Prompt<'a>), String> {
    let (modes, subject) = (workspace.modes(), Subject::named(name));
    let (Subject::Instructions(slug) | Subject::Whole(slug)) = subject else { return Err(modes.explain_unknown(name)) };
    let request = workspace.request(modes.get(slug).ok_or_else(|| modes.explain_unknown(slug))?);
    let opening = if matches!(subject, Subject::Whole(_)) { request.opening() } else { String::new() };
    match request.instructions.refusal_if_oversized() {
        Some(reason) => Err(reason),
        None => Ok((opening, request.instructions)),
    }
}

/// Like [`text`], for an open preview, which has to show something while the modes file is being edited.
pub fn text_or_error(workspace: &Workspace, name: &str) -> String {
    text(workspace, name).unwrap_or_else(|reason| format!("[roo-ls: no preview at the moment: {reason}]\n"))
}

/// Links the heading of each section to its source.
pub fn links(workspace: &Workspace, name: &str) -> Vec<DocumentLink> {
    let Ok((opening, prompt)) = prompt_with_opening(workspace, name) else { return Vec::new() };
    let (mut links, mut start) = (Vec::new(), opening.len());
    for section in prompt.sections() {
        if let Some(origin) = &section.origin {
            links.push(DocumentLink {
                span: origin.label.shifted(start),
                target: Location::of_origin(workspace, origin),
                last_line: None,
            });
        }
        start += section.size();
    }
    links
}

/// Maps `offset` in a preview to its position in the source. A heading maps to the source as a whole.
pub fn source_at(workspace: &Workspace, name: &str, offset: usize) -> Option<Location> {
    let (opening, prompt) = prompt_with_opening(workspace, name).ok()?;
    let mut offset = offset.checked_sub(opening.len())?;
    for section in prompt.sections() {
        if offset < section.size() {
            let whole = Location::of_origin(workspace, section.origin.as_ref()?);
            let Some(at) = section.offset_in_file(offset) else { return Some(whole) };
            return Some(Location::new(&whole.path, &whole.content, Span::at(at)));
        }
        offset -= section.size();
    }
    None
}

/// Finds the mode that a document belongs to. In a modes file, that is the mode at `offset`, or else the first.
pub fn mode_of(workspace: &Workspace, document: &Document, offset: Option<usize>) -> Option<String> {
    let slug = match document.role {
        Role::Modes => {
            let file = document.modes();
            let before = file.declared().take_while(|mode| Some(mode.node.span.start) <= offset).last();
            before.or(file.declared().next())?.slug()?.to_owned()
        }
        Role::Skill => workspace.skills().all.iter().find(|skill| skill.path == document.path)?.modes.first()?.clone(),
        _ => document.mode.clone()?,
    };
    workspace.modes().is_declared(&slug).then_some(slug)
}
