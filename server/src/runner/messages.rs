//! What the agent is told.

use crate::syntax::jsonl;
use crate::tasks::log::Exchange;
use crate::text::words;

/// The team's own rules on reports, so that any mode hears what a rooroo expert knows.
const REPORT: &str = include_str!("../../templates/team/rules/report.md");
const PLAN_REPORT: &str = include_str!("../../templates/team/rules/plan-report.md");

/// The facts of one task that go into a message.
pub struct Assignment<'a> {
    pub id: &'a str,
    pub briefing: &'a str,
    pub goal: &'a str,
    /// The questions that were answered so far. With any, the task is resumed.
    pub exchanges: &'a [Exchange],
}

pub fn execute(task: &Assignment) -> String {
    let Assignment { id, briefing, goal, .. } = task;
    let start =
        format!("EXECUTE_TASK --task-id {} --context-file {} --goal {}", word(id), word(briefing), quoted(goal));
    format!("{}\n{REPORT}", opening(task, start))
}

pub fn plan(task: &Assignment, experts: &[String], now: jiff::Timestamp) -> String {
    let start = format!("PLAN_TASK --task-id {} --context-file {}", word(task.id), word(task.briefing));
    let (experts, now) = (words::list(experts, "and"), now.strftime("%Y%m%d%H%M%S"));
    format!("{}\nThe experts are {experts}. The UTC time is {now}.\n\n{REPORT}\n{PLAN_REPORT}", opening(task, start))
}

fn opening(task: &Assignment, start: String) -> String {
    const READ: &str = "Read the context file first. Quoted values are JSON strings.";
    let Some(last) = task.exchanges.last() else { return format!("COMMAND: {start}\n\n{READ}\n") };
    let (id, answer, goal, briefing) = (word(task.id), quoted(&last.answer), quoted(task.goal), word(task.briefing));
    let exchange =
        |one: &Exchange| format!("- Question: {}\n  Answer: {}\n", quoted(&one.question), quoted(&one.answer));
    format!(
        "COMMAND: RESUME_TASK --task-id {id} --clarification {answer} --original-goal {goal} --context-file {briefing}\n\n\
         {READ} An earlier attempt stopped to ask, and may have done part of the work.\n\n{}",
        task.exchanges.iter().map(exchange).collect::<String>()
    )
}

/// The message for one round of a loop.
pub fn round(prompt: &str, guardrails: &[String], promise: &str, number: usize, most: usize) -> String {
    let rules: String = guardrails.iter().map(|rule| format!("- {}\n", rule.trim())).collect();
    let rules = if rules.is_empty() { rules } else { format!("# Guardrails\n\n{rules}\n") };
    let message = format!(
        "{}\n\n{rules}# This round\n\n\
         This is round {number} of at most {most}. Each round starts with no memory, so look at the workspace to see \
         what is done already, and leave it so that the next round can go on. Nobody is there to answer a question.\n\n\
         End with `attempt_completion`. If all of the work is finished and checked, and only then, make the last line of \
         its result exactly this:\n\n{promise}\n",
        prompt.trim()
    );
    without_mentions(&message, "\\@")
}

/// An id or a path: bare if it is plain, and otherwise quoted so that it cannot pass for a flag or a new line.
fn word(text: &str) -> String {
    let is_plain = !text.starts_with('-') && text.chars().all(|c| c.is_alphanumeric() || "#_-./".contains(c));
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// A JSON string with the same value, in which roo finds no mention.
fn quoted(text: &str) -> String {
    without_mentions(&jsonl::to_line(&text), "\\u0040")
}

/// roo replaces `@/path` by that file, `@https://…` by that page, and `@problems` and the like by other text. A path's
/// slash is escaped, which leaves it easy to read; any other such `@` is replaced by `escaped_at`.
fn without_mentions(text: &str, escaped_at: &str) -> String {
    let mut parts = text.split('@');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for rest in parts {
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().unwrap_or_default();
        let is_commit = name.bytes().take_while(u8::is_ascii_hexdigit).count() >= 7;
        let is_named = ["problems", "git-changes", "terminal"].iter().any(|known| name.starts_with(known));
        result.push_str(match () {
            () if rest.starts_with('/') => "@\\",
            () if is_commit || is_named || rest[name.len()..].starts_with("://") => escaped_at,
            () => "@",
        });
        result.push_str(rest);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    const TASK: Assignment = Assignment { id: "ROO#A", briefing: "a b.md", goal: "Say \"hi\"\nnow", exchanges: &[] };

    #[test]
    fn the_command_stays_on_one_line() {
        let expected = r#"COMMAND: EXECUTE_TASK --task-id ROO#A --context-file "a b.md" --goal "Say \"hi\"\nnow""#;
        assert_eq!(execute(&TASK).lines().next(), Some(expected));
    }

    #[test]
    fn a_resumed_task_hears_every_answer() {
        let exchanges =
            [("Which?", "Euro"), ("When?", "Now")].map(|(q, a)| Exchange { question: q.into(), answer: a.into() });
        let message = execute(&Assignment { exchanges: &exchanges, ..TASK });
        assert!(
            message.starts_with(r#"COMMAND: RESUME_TASK --task-id ROO#A --clarification "Now" --original-goal "Say"#)
        );
        assert!(message.contains("- Question: \"Which?\"\n  Answer: \"Euro\"\n- Question: \"When?\""));
    }

    #[test]
    fn a_mention_keeps_its_value_and_loses_its_effect() {
        let text = r"see @/.env, \@/a, @problems, @https://x.test, @3f78685 and me@example.com";
        let expected =
            r#""see @\/.env, \\@\/a, \u0040problems, \u0040https://x.test, \u00403f78685 and me@example.com""#;
        assert_eq!(quoted(text), expected);
        assert_eq!(serde_json::from_str::<String>(expected).unwrap(), text);
    }
}
