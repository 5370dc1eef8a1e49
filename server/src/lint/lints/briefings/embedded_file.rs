use super::{briefings, first_line, replace_block};
use crate::lint::prelude::*;
use crate::model::briefing;
use crate::text::{line_around, line_ending, whole_lines};
use crate::workspace::copies::Copied;

declare_lint! {
    /// A briefing contains three or more lines that were copied from a file in the workspace.
    ///
    /// A copy costs tokens, and goes stale as soon as an earlier task changes the file. A link lets the expert read the
    /// current version. Copies are found by content, regardless of fences and indentation; closing braces and headings
    /// alone do not count. The sources searched are the text files of up to 1 MiB that neither `.gitignore` nor
    /// `.rooignore` excludes, and a file that the briefing names is preferred. The fix is safe if the whole block
    /// matches exactly one place. `max-embedded-lines` sets how many lines are allowed.
    LINT = {
        id: "embedded-file", level: Warning, run: Once(check),
        bad: "@@ .rooroo/tasks/ROO#1/context.md\nFix the rounding:\n\n```python\ndef total(cart):\n    gross = sum(cart.prices)\n    return round(gross)\n```\n\
              @@ src/pay.py\ndef total(cart):\n    gross = sum(cart.prices)\n    return round(gross)",
        good: "@@ .rooroo/tasks/ROO#1/context.md\nFix the rounding in [total](src/pay.py#L1-L3).",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    for document in briefings(workspace) {
        for copy in workspace.copies_in(document) {
            report(document, copy, findings);
        }
    }
}

fn report(document: &Document, copy: &Copied, findings: &mut Findings) {
    let (text, briefing) = (document.text(), document.markdown());
    let link = briefing::link(&copy.source, Some(copy.lines));
    let block = copy.block.map(|(index, is_whole)| (&briefing.blocks[index], is_whole));
    let (edits, is_whole) = match block {
        None => (vec![Edit::replace(copy.span, link)], is_whole_paragraphs(text, copy.span)),
        Some((block, true)) => (vec![replace_block(document, block, link)], true),
        // The lines that are not copied stay in the block, below the link.
        Some((block, false)) => {
            let line = line_around(text, block.span.start);
            let margin: String =
                text[line.start..block.span.start].chars().map(|c| if c == '>' { c } else { ' ' }).collect();
            let eol = line_ending(text);
            let lead = match block.language {
                Some(_) => Edit::insert(block.span.start, format!("{link}{eol}{margin}")),
                None => Edit::insert(line.start, format!("{link}{eol}{eol}")),
            };
            (vec![lead, Edit::delete(whole_lines(text, copy.span))], false)
        }
    };

    let (first, last) = copy.lines;
    let what = if matches!(block, Some((_, true))) {
        "this block is".into()
    } else {
        format!("{} lines here are", copy.length)
    };
    let others = if copy.is_unique { "" } else { ", among other places" };
    let message = format!("{what} copied from {} (lines {first}-{last}{others}); link to it instead", copy.source);
    let finding = findings.add(first_line(document, block.map_or(copy.span, |(block, _)| block.span)), message);
    let title = format!("Replace it with a link to {}", copy.source);
    finding.edit(is_whole && copy.is_unique, title, edits);
}

/// Whether `span` consists of whole paragraphs, possibly right after a line that introduces them.
fn is_whole_paragraphs(text: &str, span: Span) -> bool {
    let lines = whole_lines(text, span);
    let before = text[..lines.start].lines().next_back().unwrap_or_default().trim();
    let after = text[lines.end..].lines().next().unwrap_or_default().trim();
    let is_break = |line: &str| line.is_empty() || line.starts_with('#');
    (is_break(before) || before.trim_end_matches('*').ends_with(':')) && is_break(after)
}

#[cfg(test)]
mod tests {
    use crate::testing::{Fixture, assert_lint};

    const CODE: &str = "def total(cart):\n    gross = sum(cart.prices)\n\n    return round(gross)\n";

    fn messages(fixture: &str) -> Vec<(String, bool)> {
        let found = Fixture::new(&fixture.replace("CODE\n", CODE)).findings_of(&super::LINT);
        found.into_iter().map(|finding| (finding.message, finding.fix.unwrap().is_safe)).collect()
    }

    #[test]
    fn a_named_source_settles_which_of_two_it_is() {
        let sources = "@@ a.py\nCODE\n@@ lib/b.py\nimport os\nCODE\n@@ .rooroo/tasks/T/context.md\n";
        let copied = |source: &str| format!("this block is copied from {source}); link to it instead");
        assert_eq!(
            messages(&format!("{sources}```\nCODE\n```")),
            [(copied("a.py (lines 1-4, among other places"), false)]
        );
        assert_eq!(messages(&format!("{sources}In `b.py`:\n```\nCODE\n```")), [(copied("lib/b.py (lines 2-5"), true)]);
    }

    #[test]
    fn hidden_files_and_other_briefings_are_no_sources() {
        let fixture = "@@ .gitignore\nbuild/\n@@ build/a.py\nCODE\n@@ .rooignore\nb.py\n@@ b.py\nCODE\n@@ c.bin\n\0\nCODE\n\
                       @@ .rooroo/tasks/A/context.md\nCODE\n@@ .rooroo/tasks/B/context.md\nCODE\n";
        assert_eq!(messages(fixture), []);
    }

    #[test]
    fn boilerplate_is_no_copy() {
        let shared =
            "## Acceptance criteria\n\n    }\n  } else {\n}\n---\nAll tests pass.\n## Notes\nNothing else changes.\n";
        assert_eq!(messages(&format!("@@ a.md\n{shared}@@ .rooroo/tasks/T/context.md\n{shared}")), []);
    }

    #[test]
    fn a_partial_copy_keeps_the_rest_of_its_block() {
        let fixture = format!(
            "@@ a.py\n{CODE}@@ .rooroo/tasks/T/context.md\n> ```py\n  ^^^^^ 3 lines here\n> def total(cart):\n>   gross = sum(cart.prices)\n\
             >   return round(gross)\n> # wrong for refunds\n> ```\n"
        );
        let checked = assert_lint(&super::LINT, &fixture);
        let fixed = checked.has_safe_fixes(0).fixture.read(".rooroo/tasks/T/context.md");
        assert_eq!(fixed, "> [a.py, lines 1-4](a.py#L1-L4)\n> ```py\n> # wrong for refunds\n> ```\n");
    }

    #[test]
    fn a_pasted_page_with_code_in_it_is_one_copy() {
        let page = "Refunds go back to the card.\n\n```\nCODE\n```\n\nThey keep the invoice number.\nLarge ones need approval.\n";
        let found = messages(&format!("@@ a.md\n{page}@@ .rooroo/tasks/T/context.md\nSee:\n{page}"));
        assert_eq!(found, [("8 lines here are copied from a.md (lines 1-11); link to it instead".into(), true)]);
    }
}
