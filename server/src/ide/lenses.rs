//! Code lenses, which preview a mode or a rule file, inspect a mode or a skill, and enqueue a briefing.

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
    Inspect { slug: String },
    Enqueue(Offer),
}

pub fn lenses(workspace: &Workspace, document: &Document) -> Vec<Lens> {
    let first_line = line_around(document.text(), 0);
    match document.role {
        Role::Modes => {
            let file = document.modes();
            let slugs =
                file.items().iter().filter_map(|mode| Some((mode.text("slug")?, mode.entries().first()?.key.span)));
            let of_mode =
                |(slug, span)| [Some(preview_lens(workspace, slug, span)), inspect_lens(workspace, slug, span)];
            slugs.flat_map(of_mode).flatten().collect()
        }
        Role::Skill => vec![skill_lens(workspace, &document.path, first_line)],
        Role::Rule => {
            let slug = document.mode.as_deref().unwrap_or(preview::DEFAULT_MODE);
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

/// The lens is also shown while the file has an error. Otherwise the text would jump as the user types.
fn preview_lens(workspace: &Workspace, slug: &str, span: Span) -> Lens {
    let tokens = workspace.modes().get(slug).map(|mode| words::count(workspace.prompt(mode).tokens(), "token"));
    let title = format!("Preview · {}", tokens.as_deref().unwrap_or("does not load"));
    Lens { span, title, effect: Effect::Preview { slug: slug.to_owned() } }
}

fn inspect_lens(workspace: &Workspace, slug: &str, span: Span) -> Option<Lens> {
    let total = workspace.total_tokens(workspace.modes().get(slug)?);
    Some(Lens {
        span,
        title: format!("Inspect · {} in all", words::thousands(total)),
        effect: Effect::Inspect { slug: slug.to_owned() },
    })
}

/// Shows which modes get the skill. It opens the inspection of one of them, or one that says why no mode does.
fn skill_lens(workspace: &Workspace, path: &str, span: Span) -> Lens {
    let slugs = workspace.skills().modes_offered(path, workspace.modes());
    let title = match &slugs[..] {
        [] => "Inspect · offered to no mode".into(),
        [slug] => format!("Inspect · offered to {slug}"),
        _ => format!("Inspect · offered to {}", words::count(slugs.len(), "mode")),
    };
    let slug = slugs.first().filter(|_| !slugs.contains(&preview::DEFAULT_MODE)).unwrap_or(&preview::DEFAULT_MODE);
    Lens { span, title, effect: Effect::Inspect { slug: (*slug).to_owned() } }
}
