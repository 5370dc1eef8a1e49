use crate::lint::prelude::*;
use crate::model::front_matter::FrontMatter;
use crate::text::lines;

declare_lint! {
    /// A rule's front matter tries to limit where the rule applies.
    ///
    /// `globs`, `alwaysApply`, `applyTo`, `paths` and `fileMatchPattern` belong to other tools. Roo sends them as text,
    /// and the rule always applies.
    LINT = {
        id: "ignored-front-matter", level: Info, run: Each(&[Role::Rule], check),
        bad: "@@ .roo/rules/typescript.md\n---\nglobs: src/**/*.ts\n---\nUse strict mode.",
        good: "@@ .roo/rules/typescript.md\nIn TypeScript files under src/, use strict mode.",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    let Some(span) = FrontMatter::find(text).filter(|span| span.end < text.len()) else { return };
    // Read line by line, because the common `globs: *.ts` is not valid YAML.
    let mut keys = lines(span.text(text)).filter_map(|(_, line)| Some(line.split_once(':')?.0));
    if let Some(key) = keys.find(|key| ["globs", "alwaysApply", "applyTo", "paths", "fileMatchPattern"].contains(key)) {
        findings.add(
            document.at(Span::of(key, text)),
            format!("Roo sends `{key}` as plain text; the rule applies to every file, always"),
        );
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_keys_that_scope_are_reported() {
        let fixture = "
@@ .roo/rules/a.md
---
description: Style
globs: *.ts
^^^^^ Roo sends `globs` as plain text
---
@@ .roo/rules/b.md
---
description: Style
---
globs: are explained below
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
