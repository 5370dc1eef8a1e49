use crate::lint::fix;
use crate::lint::prelude::*;
use crate::syntax::Style;

declare_lint! {
    /// An unquoted text ends at a ` #word`, which YAML reads as the start of a comment.
    ///
    /// The model never sees the rest of the line. A `#` with a space after it is taken to be a real comment.
    LINT = {
        id: "text-cut-by-comment", level: Warning, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - roleDefinition: You answer in #support.",
        good: "@@ .roomodes\ncustomModes:\n  - roleDefinition: \"You answer in #support.\"",
    }
}

const PROSE: [&str; 5] = ["name", "roleDefinition", "whenToUse", "description", "customInstructions"];

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    for mode in document.modes().declared() {
        let owners = [mode.node].into_iter().chain(mode.groups().filter_map(|group| group.options()));
        for entry in owners.flat_map(Node::entries).filter(|entry| PROSE.contains(&&*entry.name)) {
            let Some(value) = entry.value.as_str().filter(|_| entry.value.style == Style::Plain) else { continue };
            let end = entry.value.span.end;
            let rest = text[end..document.content.line_at(end).end.max(end)].trim_end();
            let comment = rest.trim_start();
            let is_word =
                comment.strip_prefix('#').is_some_and(|after| after.starts_with(|c: char| c.is_alphanumeric()));
            if is_word && !comment.starts_with("#roo-ls:") {
                let lost = words::excerpt(comment, 40);
                let message =
                    format!("YAML takes `{lost}` for a comment, so `{}` ends before it; quote the text", entry.name);
                let whole = Span::new(entry.value.span.start, end + rest.len());
                let quoting = [Edit::replace(whole, edit::quoted(&format!("{value}{rest}")))];
                let title = fix::adding("Quote the whole text", super::tokens_in(&entry.name, rest));
                findings.add(document.at(Span::of(comment, text)), message).unsafe_edit(title, quoting);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_is_lost_text_and_a_remark_is_not() {
        let fixture = "
@@ .roomodes
customModes:
  - name: Help # the short name
    roleDefinition: You answer in #support today.
                                  ^^^^^^^^^^^^^^^ so `roleDefinition` ends before it
";
        crate::testing::assert_lint(&super::LINT, fixture)
            .fixes_line_to(r#"roleDefinition: "You answer in #support today.""#);
    }
}
