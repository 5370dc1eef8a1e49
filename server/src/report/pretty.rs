//! Findings with excerpts, in the manner of rustc.

use std::collections::BTreeMap;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level as Kind, Message, Origin, Renderer, Snippet};

use crate::lint::{Finding, Location};
use crate::model::settings::Level;
use crate::text::words::thousands;
use crate::text::{Span, safe};

/// How many bytes of a long line are shown before the start of a span, and after it.
const BEFORE: usize = 40;
const ONWARDS: usize = 90;

/// The maximum number of warnings shown for one lint, in one file and in total. More would add nothing.
const MAX_PER_FILE: usize = 5;
const MAX_IN_TOTAL: usize = 15;

pub fn render(findings: &[Finding], has_colour: bool) -> String {
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() }.term_width(1000);
    let mut text = String::new();
    // For each lint, how many findings were shown and how many were not.
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for of_file in findings.chunk_by(|a, b| a.location.path == b.location.path) {
        let mut here: BTreeMap<&str, usize> = BTreeMap::new();
        for finding in of_file.iter().filter(|finding| finding.level != Level::Info) {
            let (shown, hidden) = counts.entry(finding.lint.id).or_default();
            let shown_here = here.entry(finding.lint.id).or_default();
            if finding.level == Level::Error || (*shown < MAX_IN_TOTAL && *shown_here < MAX_PER_FILE) {
                text += &(render_one(&renderer, finding) + "\n\n");
                *shown += 1;
                *shown_here += 1;
            } else {
                *hidden += 1;
            }
        }
    }
    let hidden = counts.iter().filter(|(_, (_, hidden))| *hidden > 0);
    let more: Vec<String> =
        hidden.map(|(code, (_, hidden))| format!("{} more of {code}", thousands(*hidden))).collect();
    let mut infos: BTreeMap<&str, (&Finding, usize)> = BTreeMap::new();
    for finding in findings.iter().filter(|finding| finding.level == Level::Info) {
        infos.entry(finding.lint.id).or_insert((finding, 0)).1 += 1;
    }
    text.extend(infos.values().map(|(first, count)| summarize_infos(&renderer, first, *count) + "\n"));
    if !more.is_empty() {
        text += &format!("Not shown: {}. ", more.join(", "));
    }
    if !more.is_empty() || infos.values().any(|(_, count)| *count > 1) {
        text += "`--format concise` lists them all.\n\n";
    } else if !infos.is_empty() {
        text += "\n";
    }
    text
}

/// One line for all `count` infos of a lint.
fn summarize_infos(renderer: &Renderer, first: &Finding, count: usize) -> String {
    let others = if count > 1 { format!(" and {} more", thousands(count - 1)) } else { String::new() };
    let line = format!("{}:{}{others}: {}", first.location.path, first.location.line(), first.message);
    let title = Kind::INFO.secondary_title(safe::line(&line).into_owned()).id(first.lint.id);
    renderer.render(&[Group::with_title(title)])
}

fn render_one(renderer: &Renderer, finding: &Finding) -> String {
    let kind = if finding.level == Level::Error { Kind::ERROR } else { Kind::WARNING };
    let group = Group::with_title(kind.primary_title(safe::line(&finding.message)).id(finding.lint.id));
    let (location, [line, column, ..]) = (&finding.location, finding.location.extent());
    let path = safe::line(&location.path);
    if location.is_whole_file || location.content.text.is_empty() {
        // Indented as if there were a margin of line numbers.
        let group = group.element(Origin::path(path).line(line)).elements(notes_and_help(finding));
        return renderer.render(&[group]).replace('\n', "\n ");
    }
    let (text, marked) = excerpt(location);
    let shown_column = text[..marked.start].chars().count() + 1;
    let snippet = Snippet::source(text).path(&*path).line_start(line).annotation(AnnotationKind::Primary.span(marked));
    let rendered = renderer.render(&[group.element(snippet).elements(notes_and_help(finding))]);
    // The renderer counts columns in the excerpt, which may have lost the start of its line.
    rendered.replacen(&format!("{path}:{line}:{shown_column}\n"), &format!("{path}:{line}:{column}\n"), 1)
}

fn notes_and_help(finding: &Finding) -> impl Iterator<Item = Message<'_>> {
    let related =
        finding.related.iter().map(|(location, label)| format!("{label}: {}:{}", location.path, location.line()));
    let notes =
        related.chain(finding.consequence.clone()).map(|note| Kind::NOTE.message(safe::line(&note).into_owned()));
    let name = |is_safe| if is_safe { "fix" } else { "unsafe fix" };
    notes.chain(
        finding.fix.iter().map(move |fix| Kind::HELP.with_name(name(fix.is_safe)).message(safe::line(&fix.title))),
    )
}

/// The first line of a location, shortened and made safe to display, and the range of the span within it.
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
            _ if c != '\t' && safe::is_harmful(c) => char::REPLACEMENT_CHARACTER,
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

#[cfg(test)]
mod tests {
    #[test]
    fn the_infos_of_a_lint_are_one_line_after_the_warnings() {
        let fixture = crate::testing::Fixture::new("@@ .roo/rules/a.md\n@@ .roo/rules/b.md\n@@ .roorules\nUse tabs.\n");
        let text = super::render(&crate::lint::check(&fixture.workspace(), &Default::default()), false);
        let folded = "\n\ninfo[empty-rule]: .roo/rules/a.md:1 and 1 more: this rule file is blank; Roo sends a heading with \
                      nothing under it\n`--format concise` lists them all.\n\n";
        assert!(text.starts_with("warning[shadowed-rules]") && text.ends_with(folded), "{text}");
    }
}
