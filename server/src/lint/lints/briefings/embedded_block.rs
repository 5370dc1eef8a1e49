use super::{briefings, first_line, replace_block};
use crate::lint::prelude::*;
use crate::model::briefing;
use crate::syntax::markdown::CodeBlock;
use crate::text::line_ending;

declare_lint! {
    /// A briefing contains a code block of three or more lines that is not in any file.
    ///
    /// A briefing should say what to do and link to the material. In a file next to the briefing, the code can be read
    /// on demand, run, and reused by other tasks. Mermaid diagrams are allowed. `max-embedded-lines` sets how many
    /// lines are allowed.
    LINT = {
        id: "embedded-block", level: Warning, run: Once(check),
        bad: "@@ .rooroo/tasks/ROO#1/context.md\nAdd this table:\n\n```sql\nCREATE TABLE refund (\n  id integer PRIMARY KEY\n);\n```",
        good: "@@ .rooroo/tasks/ROO#1/context.md\nAdd [this table](.rooroo/tasks/ROO#1/refund.sql).",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let max_lines = workspace.settings().max_embedded_lines;
    for document in briefings(workspace) {
        for (index, block) in document.markdown().blocks.iter().enumerate() {
            let length = block.code.lines().filter(|line| !line.trim().is_empty()).count();
            if length <= max_lines || block.language.as_deref() == Some("mermaid") || is_indented_list(block) {
                continue;
            }
            let copies = workspace.copies_in(document);
            let next = copies.get(copies.partition_point(|copy| copy.span.end <= block.span.start));
            if next.is_some_and(|copy| copy.span.start < block.span.end) {
                continue;
            }
            let name = format!("snippet-{}.{}", index + 1, extension(block.language.as_deref().unwrap_or_default()));
            let file = workspace.free_name(&path::join(path::parent(&document.path), &name));
            let edits = vec![replace_block(document, block, briefing::link(&file, None))];
            let title = format!("Move it to {} beside the briefing", path::name(&file));
            let text = block.code.replace("\r\n", "\n").replace('\n', line_ending(document.text()));
            let changes = [Change::Create { path: file, text }, Change::Edit { path: document.path.clone(), edits }];
            let message =
                format!("this block embeds {}; put them in a file and link to it", words::count(length, "line"));
            findings.add(first_line(document, block.span), message).fix(Fix::new_unsafe(title, changes));
        }
    }
}

/// Whether `block` is really a list, which Markdown parses as code because it is indented too far.
fn is_indented_list(block: &CodeBlock) -> bool {
    let marker = block.code.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    block.language.is_none() && ["- ", "* ", ". "].iter().any(|start| marker.starts_with(start))
}

fn extension(language: &str) -> &str {
    match language {
        "python" => "py",
        "javascript" => "js",
        "typescript" => "ts",
        "rust" => "rs",
        "ruby" => "rb",
        "csharp" | "c#" => "cs",
        "c++" => "cpp",
        "kotlin" => "kt",
        "golang" => "go",
        "bash" | "shell" | "zsh" => "sh",
        "powershell" => "ps1",
        "markdown" => "md",
        // A `.log` or `.env` file is often ignored by git, and the link would break for everyone else.
        "text" | "log" | "env" => "txt",
        _ if (1..=6).contains(&language.len()) && language.chars().all(|c| c.is_ascii_alphanumeric()) => language,
        _ => "txt",
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn moves_each_block_to_a_file_of_its_own() {
        let fixture = "
@@ .rooroo/tasks/T/snippet-1.txt
Mine.
@@ .rooroo/tasks/T/context.md
```../../x
^^^^^^^^^^ embeds 3 lines
a
b
c
```

    one()
    ^^^^^ embeds 3 lines
    two()
    three()

Steps:

    - a
    - b
    - c
";
        let checked = crate::testing::assert_lint(&super::LINT, fixture);
        assert_eq!(checked.fixture.read(".rooroo/tasks/T/snippet-1-2.txt"), "a\nb\nc\n");
        assert!(checked.fixture.read(".rooroo/tasks/T/context.md").contains("\n\n[.rooroo/tasks/T/snippet-2.txt]("));
    }
}
