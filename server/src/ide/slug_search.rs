//! Finds a slug in prose, for a rename. A slug is often an ordinary word too, so its context has to show what is meant.

use crate::text::Span;
use crate::workspace::{Document, Workspace};

/// How much text on each side of an occurrence is looked at, which keeps the search linear.
const CONTEXT_BYTES: usize = 200;
/// Quotes and emphasis, which may stand between a slug and the word "mode".
const MARKS: [char; 7] = [' ', '\t', '*', '_', '`', '"', '\''];
/// A slug after "mode" needs one of these words first, or no word. In "in this mode review the diff" it is a verb.
const BEFORE_MODE: [&str; 9] = ["", "to", "in", "into", "the", "use", "with", "from", "for"];

pub struct Occurrence {
    pub span: Span,
    /// Whether the context shows that the word means the mode.
    pub is_mode: bool,
}

/// Finds each occurrence of `slug` as a word in `document`, except inside the slug of another mode.
pub fn find(workspace: &Workspace, document: &Document, slug: &str) -> Vec<Occurrence> {
    let references = document.references();
    let text = references.prose(&document.content);
    let is_in_slug = |c: char| c.is_alphanumeric() || c == '-';
    let mut found = Vec::new();
    for (start, _) in text.match_indices(slug) {
        let end = start + slug.len();
        let before = &text[text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start];
        let after = &text[end..text.floor_char_boundary(end + CONTEXT_BYTES)];
        if before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric) {
            continue;
        }
        let (left, right) = (before.trim_end_matches(is_in_slug), after.trim_start_matches(is_in_slug));
        let word = &text[Span::of(left, text).end..Span::of(right, text).start];
        if word == slug || !workspace.knows_mode(word) {
            let is_mode = word == slug && !is_in_longer_name(before, after) && is_called_mode(before, after);
            found.push(Occurrence { span: Span::new(start, end), is_mode });
        }
    }
    found
}

/// Whether the word between `before` and `after` is a part of a path or an identifier, as in `a/review.md`.
fn is_in_longer_name(before: &str, after: &str) -> bool {
    let joins = ['/', '.', '_'];
    before.ends_with('/')
        || before.strip_suffix(joins).is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
        || after.strip_prefix(joins).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}

/// Recognises "review mode", "to mode review", `mode: review`, `--mode=review` and `<mode_slug>review`.
fn is_called_mode(before: &str, after: &str) -> bool {
    let last_word = |text: &str| text.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
    let before = before.trim_end_matches(MARKS);
    if before.trim_end().ends_with("<mode_slug>") {
        return true;
    }
    if let Some(key) = before.strip_suffix([':', '=']) {
        let key = key.trim_end_matches(MARKS);
        if last_word(key.strip_suffix("_slug").unwrap_or(key)) == "mode" {
            return true;
        }
    } else if last_word(before) == "mode" {
        let earlier = before[..before.len() - "mode".len()].trim_end_matches(MARKS);
        if BEFORE_MODE.contains(&&*last_word(earlier)) {
            return true;
        }
    }
    // A sentence may be wrapped before "mode", but `mode:` on the next line is another field.
    let same_line = after.trim_start_matches(MARKS);
    let next =
        same_line.trim_start_matches('\r').strip_prefix('\n').map_or(same_line, |line| line.trim_start_matches(' '));
    let (word, rest) = next.split_at(next.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(next.len()));
    ["mode", "modes"].contains(&&*word.to_lowercase()) && (next.len() == same_line.len() || !rest.starts_with(':'))
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    /// For each occurrence of `review` in a rule with this text, whether it means the mode.
    fn verdicts(text: &str) -> Vec<bool> {
        let modes = "customModes: [{slug: code-review, name: C, roleDefinition: C., groups: []}]";
        let fixture = Fixture::new(&format!("@@ .roomodes\n{modes}\n@@ .roo/rules/a.md\n{text}"));
        let workspace = fixture.workspace();
        let found = super::find(&workspace, &workspace.document(".roo/rules/a.md").unwrap(), "review");
        found.iter().map(|occurrence| occurrence.is_mode).collect()
    }

    #[test]
    fn a_slug_next_to_the_word_mode_means_the_mode() {
        for text in [
            "Switch to review mode.",
            "Use the **review** Mode",
            "the _review_ mode",
            "the ask and review modes",
            "Switch to review\r\n  mode first.",
            "Switch to mode review.",
            "Mode review does that.",
            "mode: review",
            "**Mode:** review",
            "{\"suggested_mode\": \"review\"}",
            "mode_slug: review",
            "roo --mode review",
            "roo --mode=review",
            "<mode_slug>\n  review\n</mode_slug>",
        ] {
            assert_eq!(verdicts(text), [true], "{text}");
        }
    }

    #[test]
    fn other_occurrences_are_found_but_may_be_ordinary_words() {
        for text in [
            "Ask for a review.",
            "In this mode review the diff.",
            "Leave the mode. review it",
            "name: review\nmode: code",
            "review\n\nmode",
            "the review model",
            "model: review",
            "the peer-review mode",
            "the peer_review mode",
            "mode: review.md",
            "Run the /review mode",
            "Hand it to `review`.",
        ] {
            assert_eq!(verdicts(text), [false], "{text}");
        }
        assert_eq!(verdicts("The reviewer previews in code-review mode."), [false; 0]);
    }
}
