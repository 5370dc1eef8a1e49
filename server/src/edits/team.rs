//! The rooroo team: six modes, a rules folder for each, and an empty queue.
//!
//! What several modes need to know is put into each one's folder. In `.roo/rules/` it would reach every other mode too.

use super::{Proposal, modes};
use crate::syntax::yaml;
use crate::tasks::QUEUE;
use crate::text::words;
use crate::workspace::Workspace;

struct Member {
    slug: &'static str,
    /// The mode, as block YAML.
    mode: &'static str,
    /// Its rule files in the order in which they load: a name and a text.
    rules: &'static [(&'static str, &'static str)],
}

macro_rules! member {
    ($role:literal: $($rule:literal),+) => {
        Member {
            slug: concat!("rooroo-", $role),
            mode: include_str!(concat!("../../templates/team/modes/", $role, ".yaml")),
            rules: &[$(($rule, include_str!(concat!("../../templates/team/rules/", $rule, ".md")))),+],
        }
    };
}

const TEAM: [Member; 6] = [
    member!("navigator": "triage", "queue", "briefings"),
    member!("planner": "planning", "briefings", "report", "plan-report"),
    member!("developer": "task", "coding", "report"),
    member!("analyzer": "task", "investigating", "report"),
    member!("documenter": "task", "documenting", "report"),
    member!("idea-sparker": "brainstorming"),
];

pub fn add(workspace: &Workspace, proposal: &mut Proposal) -> Result<(), String> {
    // A mode that exists has instructions of its own, which these rules could contradict.
    let (present, missing): (Vec<_>, Vec<_>) =
        TEAM.iter().partition(|member| workspace.modes().get(member.slug).is_some());
    let read = |member: &&Member| Some((member.mode.to_owned(), yaml::parse(member.mode).root?.to_json()));
    let (sources, values): (Vec<_>, Vec<_>) = missing.iter().filter_map(read).unzip();
    if !missing.is_empty() {
        proposal.plan.apply(&modes::append(workspace, &sources, &values)?.change);
    }
    for member in &missing {
        for (number, (name, text)) in (1..).zip(member.rules) {
            proposal.create(workspace, &format!(".roo/rules-{}/{number:02}-{name}.md", member.slug), text)?;
        }
    }
    if !present.is_empty() && !missing.is_empty() {
        let slugs = words::list(present.iter().map(|member| member.slug), "and");
        proposal.remarks.push(format!("the workspace has its own {slugs}, for which nothing was added"));
    }
    proposal.create(workspace, QUEUE, "")
}

#[cfg(test)]
mod tests {
    use crate::edits::init;
    use crate::tasks::Queue;
    use crate::testing::Fixture;

    fn after_init(fixture: &str) -> Fixture {
        let fixture = Fixture::new(fixture);
        fixture.root.apply(&init(&fixture.workspace(), true).unwrap().plan).unwrap();
        fixture
    }

    #[test]
    fn the_team_loads_and_has_no_finding_at_any_level() {
        let fixture = after_init("");
        assert_eq!(fixture.findings(), [""; 0]);
        let workspace = fixture.workspace();
        assert!(super::TEAM.iter().all(|member| workspace.modes().get(member.slug).is_some()));
    }

    #[test]
    fn a_mode_that_exists_gets_no_rules_and_keeps_its_text() {
        let own =
            "customModes: # ours\n- {slug: rooroo-planner, name: P, roleDefinition: R., whenToUse: W., groups: []}\n";
        let fixture = after_init(&format!("@@ .roomodes\n{own}"));
        assert!(fixture.read(".roomodes").starts_with(own));
        assert!(!fixture.workspace().is_taken(".roo/rules-rooroo-planner"));
        assert_eq!(fixture.workspace().modes().file(".roomodes").unwrap().modes.len(), 6);
    }

    #[test]
    fn each_modes_rules_state_what_it_may_edit_and_name_no_editing_tool() {
        let workspace = after_init("").workspace();
        for member in &super::TEAM {
            let mode = workspace.modes().get(member.slug).unwrap();
            let text = workspace.prompt(mode).text().replace('\n', " ");
            let rights = if mode.edit_pattern().is_some() { "may edit only files under" } else { "may edit any file" };
            assert!(text.contains(rights), "{}", member.slug);
            assert!(!["apply_diff", "write_to_file", "apply_patch"].iter().any(|tool| text.contains(tool)));
        }
    }

    #[test]
    fn the_queue_lines_that_the_rules_show_are_good_ones() {
        let lines = super::TEAM.iter().flat_map(|member| member.rules).flat_map(|(_, text)| text.lines());
        let examples: Vec<_> = lines.filter(|line| line.starts_with("{\"taskId\"")).collect();
        let queue = Queue::parse(&examples.join("\n"));
        assert_eq!((examples.len(), queue.tasks.len()), (2, 2));
        assert!(queue.tasks.iter().all(|task| task.faults().count() + task.misspelled().count() == 0));
    }
}
