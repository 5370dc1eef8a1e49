//! Findings with excerpts, in the manner of rustc.

use std::collections::BTreeMap;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level as Kind, Message, Origin, Renderer, Snippet};

use crate::lint::{Finding, Location};
use crate::model::settings::Level;
use crate::text::words::thousands;
use crate::text::{Span, safe};

/// How many bytes of a long line are shown before a span, and from its start on.
const BEFORE: usize = 40;
const ONWARDS: usize = 90;

/// More warnings of one kind than this, in one file or in all, teach a reader nothing new.
const MOST_IN_FILE: usize = 5;
const MOST_IN_ALL: usize = 15;

pub fn render(findings: &[Finding], has_colour: bool) -> String {
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() }.term_width(1000);
    let mut text = String::new();
    // For each lint, how many findings were shown and how many were not.
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for of_file in findings.chunk_by(|a, b| a.location.path == b.location.path) {
        let mut here: BTreeMap<&str, usize> = BTreeMap::new();
        for finding in of_file.iter().filter(|finding| finding.level != Level::Info) {
            let ((shown, hidden), shown_here) =
                (counts.entry(finding.lint.id).or_default(), here.entry(finding.lint.id).or_default());
            if finding.level == Level::Error || (*shown < MOST_IN_ALL && *shown_here < MOST_IN_FILE) {
                text += &(render_one(&renderer, finding) + "\n\n");
                (*shown, *shown_here) = (*shown + 1, *shown_here + 1);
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
    text.extend(infos.values().map(|(first, count)| fold(&renderer, first, *count) + "\n"));
    if !more.is_empty() {
        text += &format!("Not shown: {}. ", more.join(", "));
    }
    match !more.is_empty() || infos.values().any(|(_, count)| *count > 1) {
        true => text + "`--format concise` lists them all.\n\n",
        false if infos.is_empty() => text,
        false => text + "\n",
    }
}

/// One line for all `count` infos of a lint.
fn fold(renderer: &Renderer, first: &Finding, count: usize) -> String {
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
        let group = group.element(Origin::path(path).line(line)).elements(remarks(finding));
        return renderer.render(&[group]).replace('\n', "\n ");
    }
    let (text, marked) = excerpt(location);
    let shown_column = text[..marked.start].chars().count() + 1;
    let snippet = Snippet::source(text).path(&*path).line_start(line).annotation(AnnotationKind::Primary.span(marked));
    let rendered = renderer.render(&[group.element(snippet).elements(remarks(finding))]);
    // The renderer counts columns in the excerpt, which may have lost the start of its line.
    rendered.replacen(&format!("{path}:{line}:{shown_column}\n"), &format!("{path}:{line}:{column}\n"), 1)
}

fn remarks(finding: &Finding) -> impl Iterator<Item = Message<'_>> {
    let related = finding.related.iter().map(|(at, label)| format!("{label}: {}:{}", at.path, at.line()));
    let notes = related.chain(finding.stake.clone()).map(|note| Kind::NOTE.message(safe::line(&note).into_owned()));
    let name = |is_safe| if is_safe { "fix" } else { "unsafe fix" };
    notes.chain(
        finding.fix.iter().map(move |fix| Kind::HELP.with_name(name(fix.is_safe)).message(safe::line(&fix.title))),
    )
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
        let text = super::render(&crate::lint::check(&fixture.workspace(), &<_>::default()), false);
        let folded = "\n\ninfo[empty-rule]: .roo/rules/a.md:1 and 1 more: this rule file is blank; Roo sends a heading with \
                      nothing under it\n`--format concise` lists them all.\n\n";
        assert!(text.starts_with("warning[shadowed-rules]") && text.ends_with(folded), "{text}");
    }
}
