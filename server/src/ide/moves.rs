//! Updates references and queued tasks when an editor moves files or folders.

use super::mentions::{self, Subject};
use crate::edits::change::Change;
use crate::edits::moves::{self, Moves, moved};
use crate::snapshot::Role;
use crate::syntax::edit;
use crate::text::Edit;
use crate::workspace::{Document, Workspace};

/// Returns the edits to apply before `moves`.
pub fn follow(workspace: &Workspace, moves: &Moves) -> Vec<Change> {
    moves::in_each(workspace, |document| edits(workspace, document, moves))
}

pub(super) fn edits(workspace: &Workspace, document: &Document, moves: &Moves) -> Vec<Edit> {
    let in_queue = |mention: mentions::Mention| match &mention.subject {
        Subject::File(at, _) => Some(Edit::replace(mention.token, edit::quoted(&moved(at, moves)?))),
        _ => None,
    };
    let is_finished = || mentions::task_of(workspace, document).is_some_and(|id| workspace.tasks().is_finished(&id));
    if moves.is_empty() || (document.role == Role::Briefing && is_finished()) {
        Vec::new()
    } else if document.role == Role::Queue {
        mentions::names(workspace, document).into_iter().filter_map(in_queue).collect()
    } else {
        moves::edits(workspace, document, moves)
    }
}

#[cfg(test)]
mod tests {
    use crate::edits::change::Plan;
    use crate::model::front_matter::FrontMatter;
    use crate::testing::Fixture;

    fn after(fixture: &str, from: &str, to: &str, path: &str) -> String {
        let workspace = Fixture::new(fixture);
        let (workspace, _kept) = (workspace.workspace(), workspace);
        let mut plan = Plan::new(&workspace.snapshot);
        super::follow(&workspace, &[(from.into(), to.into())]).iter().for_each(|change| plan.apply(change));
        plan.snapshot.content(path).unwrap().text.trim_end().to_owned()
    }

    #[test]
    fn each_reference_keeps_its_style() {
        let fixture = "@@ a/b.md\n@@ ab/b.md\n@@ .roo/rules/r.md\n\
                       [a/b.md](mdc:a/b.md#top) [x](/a/b.md:3) [y](../../a/b.md) @/a/b.md `./a/` ab/b.md a/gone.md";
        assert_eq!(
            after(fixture, "a", "c/d", ".roo/rules/r.md"),
            "[c/d/b.md](mdc:c/d/b.md#top) [x](/c/d/b.md:3) [y](../../c/d/b.md) @/c/d/b.md `./c/d/` ab/b.md a/gone.md"
        );
    }

    #[test]
    fn a_file_that_moves_keeps_its_own_links() {
        let fixture = "@@ a/b.md\n@@ .roo/rules/s.md\n@@ .roo/rules/r.md\n[a](s.md) [b](a/b.md) [c](../../a/b.md)";
        let rule = ".roo/rules/r.md";
        assert_eq!(after(fixture, rule, ".roo/rules/x/r.md", rule), "[a](../s.md) [b](a/b.md) [c](../../../a/b.md)");
        assert_eq!(after(fixture, ".roo/rules", ".roo/rules-ask", rule), "[a](s.md) [b](a/b.md) [c](../../a/b.md)");
    }

    #[test]
    fn a_name_that_would_break_a_modes_file_is_not_written_there() {
        let modes = "customModes: [{slug: a, roleDefinition: 'Read a/b.md.'}]";
        let fixture = format!("@@ a/b.md\n@@ .roomodes\n{modes}");
        assert_eq!(after(&fixture, "a/b.md", "a/it's.md", ".roomodes"), modes);
        assert_eq!(after(&fixture, "a/b.md", "a/c.md", ".roomodes"), modes.replace("b.md", "c.md"));
    }

    #[test]
    fn no_name_breaks_front_matter() {
        for (file, value) in [
            (".roo/skills/s/SKILL.md", "Read a/b.md first."),
            (".roo/commands/c.md", "\"Read a/b.md\""),
            (".roo/commands/c.md", "'Read [it](a/b.md)'"),
            (".roo/commands/c.md", "a/b.md"),
            (".roo/commands/c.md", "[a/b.md]"),
        ] {
            let fixture = format!("@@ a/b.md\n@@ {file}\n---\nname: s\ndescription: {value}\n---\nSee a/b.md");
            for to in ["a/1: x.md", "a/\"x\".md", "a/it's.md", "a/x #1.md", "@x/b.md", "*/b.md", "a/x].md", "a/\\x"] {
                let text = after(&fixture, "a/b.md", to, file);
                let front = FrontMatter::parse(&text).unwrap();
                let new = front.get("description").map(|node| node.span.text(front.span.text(&text)));
                let encoded = value.replace("a/b.md", &crate::model::briefing::target(to));
                assert!(front.parsed.errors.is_empty() && [Some(value), Some(&*encoded)].contains(&new), "{text}");
                assert!(text.ends_with(to), "the body still follows the file: {text}");
            }
            assert_eq!(after(&fixture, "a/b.md", "a/é-2.md", file).matches("a/é-2.md").count(), 2);
        }
    }

    #[test]
    fn whatever_is_written_like_a_link_stays_one() {
        let rule = ".roo/rules/r.md";
        for text in ["See [it][r].\n[r]: PATH", "[r]: x\n[r]: PATH", "<rule>\n[it](PATH)\n</rule>", "`[it](PATH)`"] {
            let (plain, encoded) = (text.replace("PATH", "a/b.md"), text.replace("PATH", "a/my%20b.md"));
            assert_eq!(after(&format!("@@ a/b.md\n@@ {rule}\n{plain}"), "a/b.md", "a/my b.md", rule), encoded);
            assert_eq!(after(&format!("@@ a/my b.md\n@@ {rule}\n{encoded}"), "a/my b.md", "a/b.md", rule), plain);
        }
        assert_eq!(after(&format!("@@ a/b.md\n@@ {rule}\n`a/b.md`"), "a/b.md", "a/`.md", rule), "`a/b.md`");
    }

    #[test]
    fn a_finished_tasks_briefing_is_history() {
        let fixture = r#"
@@ a/b.md
@@ .rooroo/logs/activity.jsonl
{"task_id": "OLD", "event_type": "EXPERT_REPORT", "details": {"status": "Done"}}
@@ .rooroo/tasks/OLD/context.md
[b](a/b.md)
@@ .rooroo/tasks/NEW/context.md
[b](a/b.md)
"#;
        let briefing = |id| after(fixture, "a/b.md", "a/my c.md", &crate::tasks::briefing_path(id));
        assert_eq!(["OLD", "NEW"].map(briefing), ["[b](a/b.md)", "[b](a/my%20c.md)"]);
    }
}
