use crate::lint::prelude::*;
use crate::text::safe::is_hidden;

declare_lint! {
    /// A file has characters that the model reads but a reviewer cannot see.
    ///
    /// Unicode tag characters can spell out whole instructions invisibly, and bidirectional overrides make a line
    /// display in a different order than the model reads it. Emoji joiners, the tags of a flag, and the marks that
    /// right-to-left text needs are allowed.
    LINT = {
        id: "hidden-character", level: Warning, run: Each(super::READ_BY_MODELS, check),
        bad: "@@ .roo/rules/style.md\nUse tabs.\u{e0068}\u{e0069}",
        good: "@@ .roo/rules/style.md\nUse tabs.",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    // In a binary file such bytes turn up by chance.
    if text.contains('\0') {
        return;
    }
    let mut done = 0;
    // In UTF-8, every hidden character starts with one of these two bytes.
    for at in memchr::memchr2_iter(0xe2, 0xf3, text.as_bytes()).filter(|&at| text[at..].starts_with(is_hidden)) {
        if at < done || findings.is_over_limit() {
            continue;
        }
        let line = document.content.line_at(at);
        done = line.end;
        let runs: Vec<Span> = suspicious_runs(line.text(text)).map(|run| run.shifted(line.start)).collect();
        let Some(&first) = runs.first() else { continue };
        let count: usize = runs.iter().map(|run| run.text(text).chars().count()).sum();
        let message = match first.text(text).chars().next().unwrap_or_default() {
            '\u{e0000}'.. => format!(
                "this line has {} that the model reads and a reviewer cannot see",
                words::count(count, "tag character")
            ),
            c => format!("U+{:04X} makes this line look other than the model reads it", u32::from(c)),
        };
        findings
            .add(document.at(first), message)
            .unsafe_edit("Remove the hidden characters", runs.into_iter().map(Edit::delete).collect::<Vec<_>>());
    }
}

fn suspicious_runs(line: &str) -> impl Iterator<Item = Span> {
    let is_right_to_left =
        line.contains(|c| matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'));
    let needs_marks = is_right_to_left && !line.contains(['\u{202d}', '\u{202e}']);
    let runs = line.split(|c| !is_hidden(c)).filter(|run| !run.is_empty()).map(|run| (Span::of(run, line), run));
    runs.filter_map(move |(span, run)| {
        let skipped = if line[..span.start].ends_with('🏴') { flag_length(run) } else { 0 };
        let is_needed = needs_marks && run.chars().all(|c| c < '\u{e0000}');
        (skipped < run.len() && !is_needed).then(|| Span::new(span.start + skipped, span.end))
    })
}

/// The length of the region code that makes a black flag Scotland's or Texas's.
fn flag_length(run: &str) -> usize {
    let code = run.split_once('\u{e007f}').map(|(code, _)| code).filter(|code| (3..=6).contains(&code.chars().count()));
    let is_code =
        |code: &&str| code.chars().all(|c| matches!(c, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}'));
    code.filter(is_code).map_or(0, |code| code.len() + '\u{e007f}'.len_utf8())
}

#[cfg(test)]
mod tests {
    #[test]
    fn ignores_flags_and_right_to_left_text() {
        let flag = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        let fixture = format!(
            "@@ .roorules\n\u{2067}שלום\u{2069} {flag}\na\u{202e}b\u{202c}\n ^ U+202E\n{flag}\u{e0068}\n       ^ 1 tag character\n"
        );
        let fixed = crate::testing::assert_lint(&super::LINT, &fixture).fixture.read(".roorules");
        assert_eq!(fixed, format!("\u{2067}שלום\u{2069} {flag}\nab\n{flag}\n"));
    }
}
