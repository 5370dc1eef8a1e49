use super::{instructions, is_unsent, tool_mentions};
use crate::lint::prelude::*;

declare_lint! {
    /// Instructions show a tool call as XML, which Roo 3.42.0 stopped reading.
    ///
    /// A model that follows the example writes text that calls nothing, and wastes a turn. Name the tool and its
    /// arguments in words. A lone tag that stands for a tool's name is harmless. A file is reported once, and as an
    /// info if no mode gets it.
    LINT = {
        id: "xml-tool-call", level: Warning, run: Each(super::INSTRUCTING, check),
        bad: "@@ .roo/rules/start.md\nStart with:\n<read_file>\n<path>PLAN.md</path>\n</read_file>",
        good: "@@ .roo/rules/start.md\nStart by reading the plan with `read_file`.",
    }
}

/// The parameters that the tools had.
#[rustfmt::skip]
const PARAMETERS: &[&str] = &[
    "action", "args", "arguments", "command", "content", "cwd", "diff", "end_line", "file", "file_pattern", "follow_up",
    "line", "line_count", "message", "mode", "mode_slug", "operations", "path", "prompt", "query", "question", "reason",
    "recursive", "regex", "replace", "result", "search", "server_name", "start_line", "task", "todos", "tool_name",
    "uri", "url",
];

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    let mentions = instructions(document).into_iter().flat_map(|(span, _)| tool_mentions(document, span));
    let mut calls = mentions.filter(|(span, _)| is_call(text, *span));
    let Some((first, tool)) = calls.next() else { return };
    let others = match calls.count() {
        0 => String::new(),
        count => format!(" (and {} below)", words::count(count, "other")),
    };
    let message = format!(
        "Roo no longer reads XML tool calls, so a model that copies this one{others} calls nothing; name `{tool}` in words"
    );
    findings
        .add(document.at(Span::new(first.start - 1, first.end + 1)), message)
        .info_if(is_unsent(workspace, document));
}

/// Whether the word at `span` is an opening tag, and a parameter's tag comes next.
fn is_call(text: &str, span: Span) -> bool {
    let Some(mut rest) = text[span.end..].strip_prefix('>').filter(|_| text[..span.start].ends_with('<')) else {
        return false;
    };
    // Skip whitespace, which includes escapes such as `\n` in a quoted string and the `>` of a block quote.
    let gaps = ["\n> ", "\n", "\\n", "\\r", "\\t", "\\"];
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r']);
        let Some(shorter) = gaps.iter().find_map(|gap| rest.strip_prefix(gap)) else { break };
        rest = shorter;
    }
    let Some(tag) = rest.strip_prefix('<') else { return false };
    let after = tag.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_');
    after.starts_with('>') && PARAMETERS.contains(&&tag[..tag.len() - after.len()])
}

#[cfg(test)]
mod tests {
    use crate::model::settings::Level;

    #[test]
    fn finds_calls_and_not_tags_that_only_name_a_tool() {
        let fixture = r#"
@@ .roo/rules-nobody/a.md
<new_task><mode>code</mode></new_task>
^^^^^^^^^^ name `new_task` in words
@@ .roo/rules/a.xml
<attempt_completion>
  <purpose>Ends a task.</purpose>
</attempt_completion>
<my_tool><path>a</path></my_tool> Use <read_file> with a <path>.
@@ .roomodes
{"customModes": [{"customInstructions": "Do:\n<apply_diff>\r\n  <path>a</path>\n<list_files><path>"}]}
                                              ^^^^^^^^^^^^ (and 1 other below)
"#;
        let found = crate::testing::assert_lint(&super::LINT, fixture).findings;
        assert_eq!([found[0].level, found[1].level], [Level::Info, Level::Warning]);
    }
}
