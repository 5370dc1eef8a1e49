//! Findings with excerpts, in the manner of rustc.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level as Kind, Origin, Renderer, Snippet};

use super::extent;
use crate::lint::{Finding, Location};
use crate::model::settings::Level;
use crate::text::Span;
use crate::text::words::{is_hidden, printable};

/// How many bytes of a long line are shown before a span, and from its start on.
const BEFORE: usize = 40;
const ONWARDS: usize = 90;

pub fn render(findings: &[Finding], has_colour: bool) -> String {
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() }.term_width(1000);
    findings.iter().map(|finding| renderer.render(&groups(finding)) + "\n\n").collect()
}

fn groups(finding: &Finding) -> Vec<Group<'_>> {
    let kind = match finding.level {
        Level::Error => Kind::ERROR,
        Level::Warning => Kind::WARNING,
        Level::Info | Level::Off => Kind::INFO,
    };
    let title = kind.primary_title(printable(&finding.message)).id(finding.lint.id);
    let mut group = place(Group::with_title(title), &finding.location, AnnotationKind::Primary);
    for (at, label) in &finding.related {
        let label = format!("{label}: {}:{}", at.path, at.line());
        group = group.element(Kind::NOTE.message(printable(&label).into_owned()));
    }
    if let Some(stake) = &finding.stake {
        group = group.element(Kind::NOTE.message(stake));
    }
    if let Some(fix) = &finding.fix {
        let name = if fix.is_safe { "fix" } else { "unsafe fix" };
        group = group.element(Kind::HELP.with_name(name).message(printable(&fix.title)));
    }
    vec![group]
}

fn place<'a>(group: Group<'a>, location: &'a Location, kind: AnnotationKind) -> Group<'a> {
    let [line, column, ..] = extent(location);
    let group = group.element(Origin::path(printable(&location.path)).line(line).char_column(column));
    if location.is_whole_file || location.content.text.is_empty() {
        return group;
    }
    let (text, marked) = excerpt(location);
    group.element(Snippet::<Annotation<'_>>::source(text).line_start(line).annotation(kind.span(marked)))
}

/// The first line of a location, cut to a readable width and fit to be shown, and the span's place in that.
fn excerpt(location: &Location) -> (String, Range<usize>) {
    let (text, line) = (&location.content.text, location.content.line_at(location.span.start));
    let clamp = |offset: usize| text.floor_char_boundary(offset.clamp(line.start, line.end));
    let start = clamp(location.span.start);
    let from = if line.len() <= BEFORE + ONWARDS { line.start } else { clamp(start.saturating_sub(BEFORE)) };
    let to = clamp(from + BEFORE + ONWARDS);
    let end = clamp(location.span.end).clamp(start, to);

    let secrets = location.content.secrets();
    let is_secret = |at: usize| {
        let next = secrets.0.partition_point(|secret| secret.span.end <= at);
        secrets.0.get(next).is_some_and(|secret| secret.span.start <= at)
    };
    let show = |span: Span| -> String {
        let harmless = |(at, c): (usize, char)| match c {
            _ if is_secret(span.start + at) => '*',
            _ if c != '\t' && (c.is_control() || is_hidden(c)) => char::REPLACEMENT_CHARACTER,
            _ => c,
        };
        span.text(text).char_indices().map(harmless).collect()
    };
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    let before = ellipsis(from > line.start).to_owned() + &show(Span::new(from, start));
    let marked = show(Span::new(start, end));
    let range = before.len()..before.len() + marked.len();
    (before + &marked + &show(Span::new(end, to)) + ellipsis(to < line.end), range)
}
