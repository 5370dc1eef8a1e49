//! What the agent is told.

use crate::model::modes::Mode;
use crate::syntax::jsonl;
use crate::tasks::log::{Exchange, Handover};
use crate::text::words;
use crate::workspace::Workspace;

/// The team's own rules on reports, so that any mode hears what a rooroo expert knows.
const REPORT: &str = include_str!("../../../templates/team/rules/report.md");
const PLAN_REPORT: &str = include_str!("../../../templates/team/rules/plan-report.md");
/// For a mode that has [`REPORT`] among its rules.
const REMINDER: &str = "End with the JSON report of your rules: `status`, `message`, `output_artifact_paths`, \
    `clarification_question` and `error_details`. Paths in it are plain text, never Markdown links.\n";

/// The facts of one task that go into a message.
#[derive(Clone, Default)]
pub struct Assignment {
    pub id: String,
    pub briefing: String,
    pub goal: String,
    /// The questions that were answered so far. With any, the task is resumed.
    pub exchanges: Vec<Exchange>,
    /// The reports of the tasks that it builds on, by their ids.
    pub foundations: Vec<(String, Handover)>,
    /// How the try before this one ended.
    pub setback: Option<String>,
    pub proof: Option<String>,
    pub listener: Listener,
}

/// What the mode's own instructions say, and what they do not.
#[derive(Clone, Default)]
pub struct Listener {
    /// Roo tells no mode its `fileRegex`.
    edit_pattern: Option<String>,
    knows_report: bool,
    knows_plan_report: bool,
}

impl Listener {
    pub fn of(workspace: &Workspace, mode: Option<&Mode>) -> Self {
        let Some(mode) = mode else { return Self::default() };
        let prompt = workspace.prompt(mode);
        // People edit the rules, so only the example in them is looked for.
        let knows = |rule: &str| {
            let example = rule.lines().find(|line| line.starts_with('{')).unwrap_or(rule);
            prompt.sections().flat_map(|section| section.parts()).any(|text| text.contains(example))
        };
        Self {
            edit_pattern: mode.edit_pattern().map(str::to_owned),
            knows_report: knows(REPORT),
            knows_plan_report: knows(PLAN_REPORT),
        }
    }
}

pub fn execute(task: &Assignment) -> String {
    let Assignment { id, briefing, goal, .. } = task;
    let start =
        format!("EXECUTE_TASK --task-id {} --context-file {} --goal {}", word(id), word(briefing), quoted(goal));
    [opening(task, start), background(task)].concat()
}

pub fn plan(task: &Assignment, experts: &[String], now: jiff::Timestamp) -> String {
    let start = format!("PLAN_TASK --task-id {} --context-file {}", word(&task.id), word(&task.briefing));
    let (experts, now) = (inert(&words::list(experts, "and")), now.strftime("%Y%m%d%H%M%S"));
    let format = if task.listener.knows_plan_report { String::new() } else { format!("\n{PLAN_REPORT}") };
    format!("{}\nThe experts are {experts}. The UTC time is {now}.\n{}{format}", opening(task, start), background(task))
}

/// All that follows the command: what came before this agent, what it may do, and how it is to end.
fn background(task: &Assignment) -> String {
    let handover = |(id, report): &(String, Handover)| {
        let files: Vec<String> = report.artifacts.iter().map(|path| word(path)).collect();
        let files = if files.is_empty() { String::new() } else { format!("  Files: {}\n", files.join(", ")) };
        format!("- {}: {}\n{files}", word(id), quoted(&report.message))
    };
    let reports: String = task.foundations.iter().map(handover).collect();
    let paragraphs = [
        (!reports.is_empty())
            .then(|| format!("The tasks that this one builds on are done, and reported:\n\n{reports}")),
        task.setback.as_deref().map(|setback| {
            format!(
                "An earlier try of this task may have done part of the work. It ended like this:\n\n{}",
                indented(setback)
            )
        }),
        task.listener.edit_pattern.as_deref().map(|pattern| {
            format!(
                "Change only files whose path matches this regular expression, also with commands:\n\n{}",
                indented(pattern)
            )
        }),
        task.proof.as_deref().map(proof),
        Some(if task.listener.knows_report { REMINDER } else { REPORT }.to_owned()),
    ];
    paragraphs.into_iter().flatten().map(|paragraph| format!("\n{paragraph}")).collect()
}

fn proof(command: &str) -> String {
    format!("The work counts only if this command passes afterwards:\n\n{}", indented(command))
}

/// The message for an agent that takes over from one that its provider let down.
pub fn after_fault(message: &str, error: &str) -> String {
    format!(
        "{message}\nAn agent before you got this same message, and was cut off by the error {}. It may have done part \
         of the work, or have left a file half written, so look before you repeat anything.\n",
        quoted(error)
    )
}

/// The message for an agent that works in a worktree. `unlanded` is the last try's commit, and where its patch is.
pub fn in_worktree(message: &str, unlanded: Option<(&str, &str)>) -> String {
    let earlier = unlanded.map(|(commit, patch)| {
        format!(
            "\nThe work of the earlier try has not landed, and is NOT in your files. They are the project as it is \
             now, so do the whole task. That work is in {patch}, and `git cherry-pick --no-commit {commit}` applies it.\n"
        )
    });
    format!(
        "{message}\nYou work in a git worktree of your own, while other tasks run in theirs. Your changes are \
         committed for you: do not switch branches, stash or push.\n{}",
        earlier.unwrap_or_default()
    )
}

fn opening(task: &Assignment, start: String) -> String {
    const READ: &str = "Read the context file first. Quoted values are JSON strings.";
    let Some(last) = task.exchanges.last() else { return format!("COMMAND: {start}\n\n{READ}\n") };
    let (id, answer, goal, briefing) = (word(&task.id), quoted(&last.answer), quoted(&task.goal), word(&task.briefing));
    let exchange =
        |one: &Exchange| format!("- Question: {}\n  Answer: {}\n", quoted(&one.question), quoted(&one.answer));
    format!(
        "COMMAND: RESUME_TASK --task-id {id} --clarification {answer} --original-goal {goal} --context-file {briefing}\n\n\
         {READ} An earlier attempt stopped to ask, and may have done part of the work.\n\n{}",
        task.exchanges.iter().map(exchange).collect::<String>()
    )
}

/// What one round of a loop is told.
pub struct Round<'a> {
    pub prompt: &'a str,
    pub guardrails: &'a [String],
    pub promise: &'a str,
    pub proof: Option<&'a str>,
    pub number: usize,
    pub most: usize,
    /// The answer of the round before, and why its promise did not hold.
    pub last: Option<(String, Option<String>)>,
}

pub fn round(round: &Round) -> String {
    let Round { promise, number, most, .. } = round;
    let rules: String = round.guardrails.iter().map(|rule| format!("- {}\n", rule.trim())).collect();
    let rules = if rules.is_empty() { rules } else { format!("# Guardrails\n\n{rules}\n") };
    let last = round.last.as_ref().map(|(answer, failure)| {
        let failure = failure.as_deref().map(|failure| format!("That did not hold:\n\n{}\n", indented(failure)));
        format!("# The last round\n\nIt answered:\n\n{}\n{}", indented(answer), failure.unwrap_or_default())
    });
    let proof = round.proof.map(|command| proof(command) + "\n");
    inert(&format!(
        "{}\n\n{rules}{}# This round\n\n\
         This is round {number} of at most {most}. Each round is a fresh agent, so look at the workspace to see \
         what is done already, and leave it so that the next round can go on. Nobody is there to answer a question.\n\n\
         {}End with `attempt_completion`, and say what is left to do. If all of the work is finished and checked, \
         and only then, make the last line of its result exactly this:\n\n{promise}\n",
        round.prompt.trim(),
        last.unwrap_or_default(),
        proof.unwrap_or_default()
    ))
}

/// Lines of someone else's text as a block that nothing in them can end.
fn indented(text: &str) -> String {
    inert(text).lines().map(|line| format!("    {line}\n")).collect()
}

/// Prose in which roo finds no mention and no command.
fn inert(text: &str) -> String {
    without_commands(&without_mentions(text, None))
}

/// An id or a path: bare if it is plain, and otherwise quoted so that it cannot pass for a flag or a new line.
fn word(text: &str) -> String {
    let is_plain = !text.starts_with(['-', '/']) && text.chars().all(|c| c.is_alphanumeric() || "#_-./".contains(c));
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// A JSON string with the same value, in which roo finds no mention and no command.
fn quoted(text: &str) -> String {
    without_commands(&without_mentions(&jsonl::to_line(&text), Some("\\u0040")))
}

/// A word `/name` runs that slash command or skill, which can switch the mode. `\/name` does not.
fn without_commands(text: &str) -> String {
    let is_space = |c: char| c.is_whitespace() || c == crate::text::BOM;
    let escape = |word: &str| {
        let Some(name) = word.strip_prefix('/') else { return false };
        let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.-".contains(c));
        rest.len() < name.len() && !rest.starts_with('/')
    };
    text.split_inclusive(is_space).flat_map(|word| [if escape(word) { "\\" } else { "" }, word]).collect()
}

/// roo replaces `@/path` by that file, `@https://…` by that page, and `@problems` and the like by other text. A path's
/// slash is escaped, which leaves it easy to read; any other such `@` is replaced by `escaped_at`, or else gets a
/// backslash.
fn without_mentions(text: &str, escaped_at: Option<&str>) -> String {
    let mut parts = text.split('@');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for rest in parts {
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().unwrap_or_default();
        let is_commit = name.bytes().take_while(u8::is_ascii_hexdigit).count() >= 7;
        let is_named = ["problems", "git-changes", "terminal"].iter().any(|known| name.starts_with(known));
        let with_backslash = if result.ends_with('\\') { "@" } else { "\\@" };
        result.push_str(match () {
            () if rest.starts_with('/') => "@\\",
            () if is_commit || is_named || rest[name.len()..].starts_with("://") => {
                escaped_at.unwrap_or(with_backslash)
            }
            () => "@",
        });
        result.push_str(rest);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    fn task() -> Assignment {
        Assignment { id: "ROO#A".into(), briefing: "a b.md".into(), goal: "Say \"hi\"\nnow".into(), ..<_>::default() }
    }

    #[test]
    fn a_slash_command_keeps_its_value_and_loses_its_effect() {
        let text = "Is /init\u{a0}/a.b slow, or /usr/bin and/or 1 / 2? /end";
        assert_eq!(quoted(text), "\"Is \\/init\u{a0}\\/a.b slow, or /usr/bin and/or 1 / 2? \\/end\"");
        assert_eq!(serde_json::from_str::<String>(&quoted(text)).unwrap(), text);
        assert_eq!(inert(&inert("/init\n/plan @problems")), "\\/init\n\\/plan \\@problems");
        assert_eq!(word("/init"), "\"/init\"");
    }

    #[test]
    fn the_command_stays_on_one_line() {
        let expected = r#"COMMAND: EXECUTE_TASK --task-id ROO#A --context-file "a b.md" --goal "Say \"hi\"\nnow""#;
        assert_eq!(execute(&task()).lines().next(), Some(expected));
    }

    #[test]
    fn a_resumed_task_hears_every_answer() {
        let exchanges =
            [("Which?", "Euro"), ("When?", "Now")].map(|(q, a)| Exchange { question: q.into(), answer: a.into() });
        let message = execute(&Assignment { exchanges: exchanges.into(), ..task() });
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
