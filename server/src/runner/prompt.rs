//! What the agent is told.

use super::assignment::{Assignment, Kind};
use super::place::Place;
use super::session::Session;
use crate::syntax::jsonl;
use crate::tasks::log::{Exchange, ObjectId, ReportSummary};
use crate::text::words;

/// The team's own rules on reports, so that any mode is told what a rooroo expert knows.
const REPORT: &str = include_str!("../../templates/team/rules/report.md");
const PLAN_REPORT: &str = include_str!("../../templates/team/rules/plan-report.md");
const REPORT_FIELDS: &str =
    "`status`, `message`, `output_artifact_paths`, `clarification_question` and `error_details`";
/// Where an agent in a worktree finds the work of the attempt before it.
pub const EARLIER_PATCH: &str = ".rooroo/earlier-try.patch";
/// How many protected paths are named.
const MAX_PROTECTED: usize = 20;

/// The message for an agent that works in `place`. `last_failure` says how the attempt before it ended.
pub fn compose(session: &Session, assignment: &Assignment, place: &Place, last_failure: Option<&str>) -> String {
    let verify = assignment.verify.as_deref().map(|command| {
        format!(
            "The work counts only if this command passes afterwards:\n\n{}",
            indented(&session.redactor().hide(command))
        )
    });
    let mut paragraphs = Vec::new();
    match &assignment.kind {
        Kind::Task => paragraphs.extend(task_paragraphs(assignment, last_failure)),
        Kind::Plan => {
            paragraphs.extend(task_paragraphs(assignment, last_failure));
            paragraphs.push(planning_facts(session));
        }
        Kind::Round { number, last_answer } => {
            paragraphs.extend(round_paragraphs(
                session,
                &assignment.goal,
                *number,
                last_answer.as_deref(),
                last_failure,
            ));
        }
    }
    paragraphs.extend(limits(session, assignment, place));
    paragraphs.extend(verify);
    paragraphs.push(ending(session, assignment));
    paragraphs.join("\n")
}

/// The command, and what came before this agent.
fn task_paragraphs(assignment: &Assignment, last_failure: Option<&str>) -> Vec<String> {
    const READ: &str = "Read the context file first. Quoted values are JSON strings.";
    let (id, briefing, goal) = (word(&assignment.id), word(&assignment.briefing), quoted(&assignment.goal));
    let exchanges = &assignment.earlier.exchanges;
    let describe =
        |one: &Exchange| format!("- Question: {}\n  Answer: {}\n", quoted(&one.question), quoted(&one.answer));
    let mut paragraphs = vec![match (exchanges.last(), &assignment.kind) {
        (Some(last), _) => format!(
            "COMMAND: RESUME_TASK --task-id {id} --clarification {} --original-goal {goal} --context-file {briefing}\n\n\
             {READ} An earlier attempt stopped to ask, and may have done part of the work.\n\n{}",
            quoted(&last.answer),
            exchanges.iter().map(describe).collect::<String>()
        ),
        (None, Kind::Plan) => format!("COMMAND: PLAN_TASK --task-id {id} --context-file {briefing}\n\n{READ}\n"),
        (None, _) => {
            format!("COMMAND: EXECUTE_TASK --task-id {id} --context-file {briefing} --goal {goal}\n\n{READ}\n")
        }
    }];
    let describe = |(id, report): &(String, ReportSummary)| {
        let files: Vec<String> = report.artifacts.iter().map(|path| word(path)).collect();
        let files = if files.is_empty() { String::new() } else { format!("  Files: {}\n", files.join(", ")) };
        format!("- {}: {}\n{files}", word(id), quoted(&report.message))
    };
    if !assignment.dependencies.is_empty() {
        let reports: String = assignment.dependencies.iter().map(describe).collect();
        paragraphs.push(format!("The tasks that this one builds on are done, and reported:\n\n{reports}"));
    }
    if let Some(failure) = last_failure {
        let failure = indented(failure);
        paragraphs.push(format!("An earlier attempt may have done part of the work. It ended like this:\n\n{failure}"));
    }
    if let Some(branch) = &assignment.earlier_branch {
        let branch = escape_prose(&branch.0);
        paragraphs
            .push(format!("The work of an earlier attempt is not in your files, but on the git branch `{branch}`.\n"));
    }
    paragraphs
}

fn planning_facts(session: &Session) -> String {
    let experts = &session.settings.experts;
    let now = jiff::Timestamp::now().strftime("%Y%m%d%H%M%S");
    let mut facts = format!("The experts are {}. The UTC time is {now}.\n", escape_prose(&words::list(experts, "and")));
    let mut verified: Vec<(&str, Vec<&String>)> = Vec::new();
    for (expert, command) in
        experts.iter().filter_map(|mode| Some((mode, session.settings.agent.verify.command(mode)?)))
    {
        match verified.iter_mut().find(|(known, _)| *known == command) {
            Some((_, modes)) => modes.push(expert),
            None => verified.push((command, vec![expert])),
        }
    }
    for (command, modes) in verified {
        facts += &format!(
            "\nThis command has to pass after each sub-task in which {} can change the project, so plan no step that \
             leaves it failing, such as one that only adds failing tests:\n\n{}",
            escape_prose(&words::list(modes, "or")),
            indented(&session.redactor().hide(command))
        );
    }
    facts
}

fn round_paragraphs(
    session: &Session,
    prompt: &str,
    number: usize,
    last_answer: Option<&str>,
    failure: Option<&str>,
) -> Vec<String> {
    let agent = &session.settings.agent;
    let mut paragraphs = vec![escape_prose(&format!("{}\n", prompt.trim()))];
    if !agent.guardrails.is_empty() {
        let rules: String = agent.guardrails.iter().map(|rule| format!("- {}\n", rule.trim())).collect();
        paragraphs.push(format!("# Guardrails\n\n{}", escape_prose(&rules)));
    }
    paragraphs.extend(last_answer.map(|answer| format!("# The last round\n\nIt answered:\n\n{}", indented(answer))));
    paragraphs.extend(failure.map(|failure| format!("But verification failed:\n\n{}", indented(failure))));
    paragraphs.push(format!(
        "# This round\n\n\
         This is round {number} of at most {}. Each round is a fresh agent, so look at the workspace to see what is done \
         already, and leave it so that the next round can go on. Nobody is there to answer a question.\n",
        agent.max_iterations
    ));
    paragraphs
}

/// What the agent may not do, and what roo does not tell it about its commands.
fn limits(session: &Session, assignment: &Assignment, place: &Place) -> Vec<String> {
    let mut paragraphs = Vec::new();
    let mode = assignment.permissions.loaded_mode();
    if let Some(pattern) = mode.and_then(|mode| mode.edit_pattern()) {
        let pattern = indented(pattern);
        paragraphs.push(format!(
            "Change only files whose path matches this regular expression, also with commands:\n\n{pattern}"
        ));
    }
    let mut protected: Vec<String> = place.protected.iter().take(MAX_PROTECTED).map(|path| word(path)).collect();
    protected.push("git's hooks and configuration".into());
    let sandbox = if place.policy.is_some() {
        " They are read-only, as is everything outside this folder but `$TMPDIR` and the caches of package managers. If \
         the task needs such a write, report `Failed` and name the path."
    } else {
        ""
    };
    paragraphs
        .push(format!("Do not change these, or add instructions for agents: {}.{sandbox}\n", protected.join(", ")));
    if place.is_worktree {
        paragraphs.push(
            "You work in a git worktree of your own, while other tasks run in theirs. Your changes are committed for you: \
             do not switch branches, stash or push. A `git commit` of your own works even if it complains of a lock.\n"
                .into(),
        );
    }
    paragraphs.extend(place.earlier_attempt.as_ref().map(earlier_attempt));
    if !assignment.is_in_editor && mode.is_none_or(|mode| mode.group("command").is_some()) {
        let arguments = session.extra_arguments(assignment.mode());
        let has_own_shell = arguments.iter().any(|argument| argument.starts_with("--terminal-shell"));
        let shell = match (has_own_shell, cfg!(windows)) {
            (true, _) => "",
            (false, true) => "Commands run in `cmd.exe`, whatever shell the system prompt names. ",
            (false, false) => "Commands run in `/bin/sh`, whatever shell the system prompt names, so write POSIX sh. ",
        };
        paragraphs.push(format!("{shell}A command is killed after 300 s, and one that holds `${{!` never starts.\n"));
    }
    paragraphs
}

fn earlier_attempt(commit: &ObjectId) -> String {
    format!(
        "The work of the last attempt has not landed, and is NOT in your files. They are the project as it is now, so do \
         the whole task. That work is in {EARLIER_PATCH}, and `git cherry-pick --no-commit {commit}` applies it.\n"
    )
}

/// How the agent is to end. A mode that has the format of the report among its rules is only reminded of the fields.
fn ending(session: &Session, assignment: &Assignment) -> String {
    if matches!(assignment.kind, Kind::Round { .. }) {
        return format!(
            "End with `attempt_completion`, and say what is left to do. If all of the work is finished and checked, and \
             only then, make the last line of its result exactly this:\n\n{}\n",
            escape_prose(session.settings.agent.completion_promise.trim())
        );
    }
    let permissions = &assignment.permissions;
    let prompt = permissions.loaded_mode().map(|mode| permissions.config.prompt(mode));
    // People edit the rules, so only the example in them is looked for.
    let has_rule = |rule: &str| {
        let example = rule.lines().find(|line| line.starts_with('{')).unwrap_or(rule);
        prompt
            .iter()
            .flat_map(|prompt| prompt.sections())
            .flat_map(|section| section.parts())
            .any(|text| text.contains(example))
    };
    let reminder = format!(
        "End with the JSON report of your rules: {REPORT_FIELDS}. Paths in it are plain text, never Markdown links.\n"
    );
    let report = if has_rule(REPORT) { reminder } else { REPORT.to_owned() };
    match assignment.kind {
        Kind::Plan if has_rule(PLAN_REPORT) => {
            format!(
                "{report}With `Done`, add your sub-tasks as `queue_tasks_json_lines`. With `Advice`, add `advice_details`.\n"
            )
        }
        Kind::Plan => format!("{report}\n{PLAN_REPORT}"),
        _ => report,
    }
}

/// The message for an agent that takes over from one that its provider cut off.
pub fn after_provider_error(message: &str, error: &str) -> String {
    format!(
        "{message}\nAn agent before you got this same message, and was cut off by the error {}. It may have done part \
         of the work, or have left a file half written, so look before you repeat anything.\n",
        quoted(error)
    )
}

/// Lines of someone else's text as a block that nothing in them can end.
fn indented(text: &str) -> String {
    escape_prose(text).lines().map(|line| format!("    {line}\n")).collect()
}

/// Prose in which roo finds no mention and no command.
fn escape_prose(text: &str) -> String {
    escape_commands(&escape_mentions(text, None))
}

/// An id or a path: bare if it is plain, and otherwise quoted so that it cannot pass for a flag or a new line.
fn word(text: &str) -> String {
    let is_plain = !text.starts_with(['-', '/']) && text.chars().all(|c| c.is_alphanumeric() || "#_-./".contains(c));
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// A JSON string with the same value, in which roo finds no mention and no command.
fn quoted(text: &str) -> String {
    escape_commands(&escape_mentions(&jsonl::to_line(&text), Some("\\u0040")))
}

/// A word `/name` runs that slash command or skill, which can switch the mode. `\/name` does not.
fn escape_commands(text: &str) -> String {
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
fn escape_mentions(text: &str, escaped_at: Option<&str>) -> String {
    let mut parts = text.split('@');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for rest in parts {
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().unwrap_or_default();
        let is_commit = name.bytes().take_while(u8::is_ascii_hexdigit).count() >= 7;
        let is_named = ["problems", "git-changes", "terminal"].iter().any(|known| name.starts_with(known));
        let with_backslash = if result.ends_with('\\') { "@" } else { "\\@" };
        result.push_str(if rest.starts_with('/') {
            "@\\"
        } else if is_commit || is_named || rest[name.len()..].starts_with("://") {
            escaped_at.unwrap_or(with_backslash)
        } else {
            "@"
        });
        result.push_str(rest);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slash_command_keeps_its_value_and_loses_its_effect() {
        let text = "Is /init\u{a0}/a.b slow, or /usr/bin and/or 1 / 2? /end";
        assert_eq!(quoted(text), "\"Is \\/init\u{a0}\\/a.b slow, or /usr/bin and/or 1 / 2? \\/end\"");
        assert_eq!(serde_json::from_str::<String>(&quoted(text)).unwrap(), text);
        assert_eq!(escape_prose(&escape_prose("/init\n/plan @problems")), "\\/init\n\\/plan \\@problems");
        assert_eq!(word("/init"), "\"/init\"");
    }

    #[test]
    fn a_value_stays_one_word_on_one_line() {
        assert_eq!(["ROO#A", "a b.md", "--help"].map(word), ["ROO#A", r#""a b.md""#, r#""--help""#]);
        assert_eq!(quoted("Say \"hi\"\nnow"), r#""Say \"hi\"\nnow""#);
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
