//! A mode's instructions as a document.

use super::navigation::DocumentLink;
use crate::lint::Location;
use crate::snapshot::Role;
use crate::text::Span;
use crate::workspace::{Document, Workspace};

/// The mode that is shown when nothing points to another. Its preview is exact, and has the rules of all modes.
pub const USUAL: &str = "code";

/// The text that Roo sends, or why it cannot be told.
pub fn text(workspace: &Workspace, slug: &str) -> Result<String, String> {
    let modes = workspace.modes();
    let prompt = workspace.prompt(modes.get(slug).ok_or_else(|| modes.explain_unknown(slug))?);
    prompt.refusal_to_hold().map_or_else(|| Ok(prompt.text()), Err)
}

/// For a preview that is open already, and has to show something while the modes file is half typed.
pub fn text_or_reason(workspace: &Workspace, slug: &str) -> String {
    text(workspace, slug).unwrap_or_else(|reason| format!("[roo-ls: no preview at the moment: {reason}]\n"))
}

/// From the heading of each section to its source.
pub fn links(workspace: &Workspace, slug: &str) -> Vec<DocumentLink> {
    let Some(mode) = workspace.modes().get(slug) else { return Vec::new() };
    let prompt = workspace.prompt(mode);
    let (mut links, mut start) = (Vec::new(), 0);
    let is_exact = prompt.refusal_to_hold().is_none();
    for section in prompt.sections().filter(|_| is_exact) {
        if let Some(origin) = &section.origin {
            links.push(DocumentLink {
                span: origin.label.shifted(start),
                target: Location::of_origin(workspace, origin),
            });
        }
        start += section.size();
    }
    links
}

/// The place in its source of the text at `offset`. From a heading, that is the source as a whole.
pub fn source_at(workspace: &Workspace, slug: &str, mut offset: usize) -> Option<Location> {
    let mode = workspace.modes().get(slug)?;
    let prompt = workspace.prompt(mode);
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
        _ => document.mode.clone()?,
    };
    workspace.modes().is_declared(&slug).then_some(slug)
}
