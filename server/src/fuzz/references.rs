//! The references to files and modes in one text, read as a rule and as a modes file.

use super::{assert_fits, memory};
use crate::lint::{self, Selection};
use crate::text::{apply_edits, path};
use crate::workspace::mentions;

const DOCUMENTS: [&str; 2] = [".roo/rules/a.md", ".roomodes"];
const SOURCES: [&str; 2] = ["src/a.py", "docs/b.md"];

pub fn check(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let files = DOCUMENTS.map(|at| (at, text.to_owned())).into_iter().chain(SOURCES.map(|at| (at, String::new())));
    let workspace = memory::workspace(files);
    for document in DOCUMENTS.map(|at| workspace.document(at).expect("it is configuration")) {
        let found = document.references();
        assert!(found.files.is_sorted_by_key(|file| file.target_span.start), "{:?}", found.files);
        assert!(found.modes.is_sorted_by_key(|mode| mode.span.start), "{:?}", found.modes);
        assert_eq!(found.prose(&document.content).len(), text.len());
        for file in &found.files {
            [file.span, file.target_span, file.path_span].into_iter().for_each(|span| assert_fits(span, text));
            assert!(file.span.covers(file.target_span) && file.target_span.covers(file.path_span), "{file:?}");
            for lead in workspace.candidates(&document, file) {
                assert!(!path::leaves_root(&lead.target), "{file:?}");
                apply_edits(text, &Vec::from_iter(document.retarget(file, lead.written, "src/new.py")));
            }
        }
        for mode in &found.modes {
            assert_fits(mode.token, text);
            assert!(mode.token.covers(mode.span) && mode.span.text(text).is_ascii(), "{mode:?}");
        }
        mentions::all(&workspace, &document).iter().for_each(|mention| assert_fits(mention.span, text));
    }
    let select = vec!["dead-reference", "unknown-mode-reference"];
    let findings = lint::check(&workspace, &Selection { select, ignore: Vec::new() });
    findings.iter().for_each(|finding| assert_fits(finding.location.span, text));
}
