//! The links and the copies in a briefing. A NUL ends the briefing and each of the source files after it.

use super::{assert_fits, memory};
use crate::model::briefing;
use crate::model::references::References;
use crate::snapshot::Content;
use crate::text::{lines, path};
use crate::workspace::copies::Copied;
use crate::workspace::{Document, Workspace};

const PATHS: [&str; 3] = [".rooroo/tasks/ROO#1/context.md", "src/a.py", "docs/b.md"];

pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let workspace = memory::workspace(PATHS.into_iter().zip(text.split('\0').map(str::to_owned)));
    let document = workspace.document(PATHS[0]).expect("the briefing is a document");
    check_links(&workspace, &document);

    let copies = workspace.copies_in(&document);
    assert!(copies.is_sorted_by(|a, b| a.span.end <= b.span.start), "copies overlap: {copies:?}");
    copies.iter().for_each(|copy| check_copy(&workspace, &document, copy));
}

fn check_links(workspace: &Workspace, document: &Document) {
    let found = document.references();
    for block in &document.markdown().blocks {
        [block.span, block.body].into_iter().for_each(|span| assert_fits(span, document.text()));
    }
    for link in &found.files {
        [link.span, link.target_span, link.path_span].into_iter().for_each(|span| assert_fits(span, document.text()));
        assert!(link.span.covers(link.target_span) && link.target_span.covers(link.path_span), "{link:?}");
        assert!(link.lines.is_none_or(|(first, last)| 0 < first && first <= last), "{link:?}");
        assert!(workspace.resolve_link(document, link).is_none_or(|at| !path::leaves_root(&at)), "{link:?}");

        // Whatever a file is called, the link that a fix writes to it leads there.
        for file in
            workspace.candidates(document, link).into_iter().map(|lead| lead.target).filter(|file| !file.is_empty())
        {
            let written = briefing::link(&file, link.lines);
            let read = References::in_markdown(&Content::new(&*written));
            let read: Vec<_> = read.links().map(|link| (path::normalize(&link.path), link.lines)).collect();
            assert_eq!(read, [(file, link.lines)], "{written}");
        }
    }
}

/// Checks that the source lines which a copy names are the lines in the briefing.
fn check_copy(workspace: &Workspace, document: &Document, copy: &Copied) {
    assert_fits(copy.span, document.text());
    let source = workspace.probe.source(&copy.source).expect("the source is a file");
    let (first, last) = copy.lines;
    let theirs = bare(lines(&source).map(|(_, line)| line).take(last).skip(first - 1));
    assert_eq!(bare(lines(copy.span.text(document.text())).map(|(_, line)| line)), theirs);
    assert_eq!(copy.length, theirs.len());
}

fn bare<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let margin = [' ', '\t', '>', '\u{a0}', '\u{feff}'];
    lines.map(|line| line.trim_ascii_end().trim_start_matches(margin)).filter(|line| !line.is_empty()).collect()
}
