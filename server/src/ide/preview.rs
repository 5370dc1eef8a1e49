//! A mode's instructions, its whole prompt or its inspection, as a document.

use super::navigation::DocumentLink;
use crate::inspect::{Inspector, terminal};
use crate::lint::Location;
use crate::prompt::Prompt;
use crate::snapshot::Role;
use crate::text::Span;
use crate::workspace::{Document, Workspace};

/// The mode that is shown when nothing points to another. Its preview is exact, and has the rules of all modes.
pub const USUAL: &str = "code";

/// What a preview shows. A slug has no dot, so its name tells which.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Instructions(&'a str),
    Whole(&'a str),
    /// Of one mode, or of all.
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

/// The text of the preview with this name, or why it cannot be told.
pub fn text(workspace: &Workspace, name: &str) -> Result<String, String> {
    let Subject::Inspection(slug) = Subject::named(name) else {
        return sent(workspace, name).map(|(opening, prompt)| opening + &prompt.text());
    };
    let inspector = Inspector::new(workspace);
    let inspections = inspector.select(slug)?;
    let page = match slug {
        Some(_) => terminal::one(workspace, &inspections[0]),
        None => terminal::all(&inspections, &inspector.common, workspace.target()),
    };
    Ok(page.render(false))
}

/// The instructions that a preview shows, and the text before them.
fn sent<'a>(workspace: &'a Workspace, name: &str) -> Result<(String, Prompt<'a>), String> {
    let (modes, subject) = (workspace.modes(), Subject::named(name));
    let (Subject::Instructions(slug) | Subject::Whole(slug)) = subject else { return Err(modes.explain_unknown(name)) };
    let request = workspace.request(modes.get(slug).ok_or_else(|| modes.explain_unknown(slug))?);
    let opening = if matches!(subject, Subject::Whole(_)) { request.opening() } else { String::new() };
    request.instructions.refusal_to_hold().map_or(Ok((opening, request.instructions)), Err)
}

/// For a preview that is open already, and has to show something while the modes file is half typed.
pub fn text_or_reason(workspace: &Workspace, name: &str) -> String {
    text(workspace, name).unwrap_or_else(|reason| format!("[roo-ls: no preview at the moment: {reason}]\n"))
}

/// From the heading of each section to its source.
pub fn links(workspace: &Workspace, name: &str) -> Vec<DocumentLink> {
    let Ok((opening, prompt)) = sent(workspace, name) else { return Vec::new() };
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

/// The place in its source of the text at `offset`. From a heading, that is the source as a whole.
pub fn source_at(workspace: &Workspace, name: &str, offset: usize) -> Option<Location> {
    let (opening, prompt) = sent(workspace, name).ok()?;
    let mut offset = offset.checked_sub(opening.len())?;
    let section =
        prompt.sections().find(|section| offset.checked_sub(section.size()).map(|rest| offset = rest).is_none())?;
    let whole = Location::of_origin(workspace, section.origin.as_ref()?);
    Some(
        section
            .offset_in_file(offset)
            .map_or(whole.clone(), |at| Location::new(&whole.path, &whole.content, Span::at(at))),
    )
}

/// The mode that a document belongs to. In a modes file that is the one at `offset`, or else the first.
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
