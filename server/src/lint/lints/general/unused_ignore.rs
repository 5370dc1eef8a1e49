use rustc_hash::FxHashSet;

use crate::lint::prelude::*;
use crate::lint::suppress::{Comment, Comments};
use crate::lint::{all, unsilenced};
use crate::text::{BOM, whole_lines};

declare_lint! {
    /// An ignore comment silences nothing.
    ///
    /// It would hide a later mistake on its line, and in a rule it costs tokens. A comment inside a code span or block counts as an example.
    LINT = {
        id: "unused-ignore", level: Info, run: Once(check),
        bad: "@@ .roo/rules/tools.md\nUse apply_diff. <!-- roo-ls: ignore[removed-tool] -->",
        good: "@@ .roo/rules/tools.md\nNever use insert_content. <!-- roo-ls: ignore[removed-tool] -->",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    // Most lints skip a file that does not parse, so its ignore comments only look unused.
    let is_checked = |doc: &&Document| super::COMMENTED.contains(&doc.role) && !super::has_syntax_error(workspace, doc);
    let documents = workspace.documents().iter().filter(is_checked).map(|doc| (doc, Comments::of(&doc.content)));
    let documents: Vec<_> = documents.filter(|(_, comments)| !comments.0.is_empty()).collect();
    let mut named = FxHashSet::default();
    for (document, comments) in &documents {
        named.extend(comments.0.iter().flat_map(|comment| &comment.codes).map(|code| code.text(document.text())));
    }

    // Run the named lints again, since `--select` or `--ignore` may have left them out of this check.
    let (mut known, mut used) = (FxHashSet::default(), FxHashSet::default());
    for lint in all().filter(|lint| lint.id != LINT.id && named.contains(lint.id)) {
        known.insert(lint.id);
        for Finding { location, .. } in unsilenced(lint, workspace) {
            let comments = Comments::of(&location.content);
            let codes = comments.codes_for(location.line()).filter(|code| code.text(&location.content.text) == lint.id);
            used.extend(codes.map(|code| (location.path.clone(), code)));
        }
    }

    for (document, comments) in &documents {
        for comment in comments.0.iter().filter(|comment| !is_quoted(document, comment)) {
            for (index, &span) in comment.codes.iter().enumerate() {
                let code = span.text(document.text());
                if findings.is_over_limit() {
                    return;
                } else if known.contains(code) && !used.contains(&(document.path.clone(), span)) {
                    let finding = findings.add(document.at(span), format!("there is no `{code}` here to ignore"));
                    finding.unsafe_edit(
                        "Remove it",
                        Vec::from_iter(removal(document.text(), comment, index).map(Edit::delete)),
                    );
                }
            }
        }
    }
}

fn is_quoted(document: &Document, comment: &Comment) -> bool {
    let Some(first) = comment.codes.first() else { return false };
    let blocks = &document.markdown().blocks;
    let block = blocks.get(blocks.partition_point(|block| block.span.end <= first.start));
    let before = &document.text().as_bytes()[document.content.line_at(first.start).start..first.start];
    block.is_some_and(|block| block.language.is_some() && block.span.covers(*first))
        || before.iter().rev().take(1000).filter(|byte| **byte == b'`').count() % 2 == 1
}

/// The span to delete: the code at `index` with its comma, or the whole comment if that is its only code.
fn removal(text: &str, comment: &Comment, index: usize) -> Option<Span> {
    let codes = &comment.codes;
    if codes.len() > 1 {
        let next = codes.get(index + 1).map(|next| Span::new(codes[index].start, next.start));
        return next.or_else(|| Some(Span::new(codes[index - 1].end, codes[index].end)));
    }
    let bare = comment.bare?;
    let (before, after) =
        (text[..bare.start].trim_end_matches([' ', '\t']), text[bare.end..].trim_start_matches([' ', '\t']));
    let starts_line = before.trim_start_matches(BOM).is_empty() || before.ends_with(['\n', '\r']);
    Some(match (starts_line, after.is_empty() || after.starts_with(['\n', '\r'])) {
        (true, true) => Span::new(before.len(), whole_lines(text, bare).end),
        (true, false) => Span::new(bare.start, text.len() - after.len()),
        (false, _) => Span::new(before.len(), bare.end),
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_lint;

    #[test]
    fn removes_what_silences_nothing_and_ignores_an_explanation() {
        let fixture = "
@@ .roorules
<!-- roo-ls: ignore[secret] -->
                    ^^^^^^ there is no `secret` here
Use insert_content. <!-- roo-ls: ignore[removed-tool, secret] -->
                                                      ^^^^^^ there is no `secret` here
Write `<!-- roo-ls: ignore[secret] -->` for that.
@@ .roomodes
customModes: [] # roo-ls: ignore[unknown-field]
                                 ^^^^^^^^^^^^^ there is no `unknown-field` here
";
        let fixed = assert_lint(&super::LINT, fixture).fixture;
        assert!(
            fixed
                .read(".roorules")
                .starts_with("Use insert_content. <!-- roo-ls: ignore[removed-tool] -->\nWrite `<!--")
        );
        assert_eq!(fixed.read(".roomodes"), "customModes: []\n");
    }
}
