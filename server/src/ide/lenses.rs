//! Code lenses: the preview of each mode and rule file, and the way into the queue for a briefing.

use super::enqueue::{self, Offer};
use super::preview;
use crate::snapshot::Role;
use crate::text::{Span, line_around, words};
use crate::workspace::{Document, Workspace};

pub struct Lens {
    pub span: Span,
    pub title: String,
    pub effect: Effect,
}

pub enum Effect {
    Preview { slug: String },
    Enqueue(Offer),
}

pub fn lenses(workspace: &Workspace, document: &Document) -> Vec<Lens> {
    let first_line = line_around(document.text(), 0);
    match document.role {
        Role::Modes => {
            let file = document.modes();
            let slugs =
                file.items().iter().filter_map(|mode| Some((mode.text("slug")?, mode.entries().first()?.key.span)));
            slugs.map(|(slug, span)| preview_lens(workspace, slug, span)).collect()
        }
        Role::Rule => {
            let slug = document.mode.as_deref().unwrap_or(preview::USUAL);
            workspace.modes().is_declared(slug).then(|| preview_lens(workspace, slug, first_line)).into_iter().collect()
        }
        _ => {
            let lens = |offer: Offer| Lens {
                span: first_line,
                title: format!("Enqueue for {}", offer.expert),
                effect: Effect::Enqueue(offer),
            };
            enqueue::of_briefing(workspace, document).into_iter().map(lens).collect()
        }
    }
}

/// The lens stays while the file has an error, or the text would jump with every other keystroke.
fn preview_lens(workspace: &Workspace, slug: &str, span: Span) -> Lens {
    let tokens = workspace.modes().get(slug).map(|mode| words::count(workspace.prompt(mode).tokens(), "token"));
    let title = format!("Preview · {}", tokens.as_deref().unwrap_or("does not load"));
    Lens { span, title, effect: Effect::Preview { slug: slug.to_owned() } }
}
