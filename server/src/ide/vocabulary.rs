//! Texts that hovers, hints and completions share.

use serde_json::Value;

use crate::model::settings;
use crate::tasks::{Key, State, Task};
use crate::text::words;
use crate::workspace::Workspace;

pub const MODES_LIST: &str = "The custom modes. One error anywhere in this file makes Roo drop all of them.";

/// The front matter keys of a file type, as the name, a snippet for the value, and the documentation.
pub type Keys = [(&'static str, &'static str, &'static str); 3];

pub const SKILL: Keys = [
    ("name", "$1", "The skill's name, which has to be that of its folder."),
    ("description", "$1", "When to use the skill. The model sees only this until it loads the skill."),
    ("modeSlugs", "[$1]", "The modes that get the skill. By default, all modes do."),
];

pub const COMMAND: Keys = [
    ("description", "$1", "What the command does, for the menu of commands."),
    ("argument-hint", "$1", "A hint in the menu about what to type after the command."),
    ("mode", "$1", "The mode that Roo switches to before it runs the command."),
];

pub const SERVERS_LIST: &str = "The MCP servers, by name.";

pub fn queue_key(key: Key) -> &'static str {
    match key {
        Key::Id => "The task's id, which starts with `ROO#`. It names the task's folder in `.rooroo/tasks/`.",
        Key::Mode => "The expert that does the task: one of the modes under `experts` in the settings.",
        Key::Briefing => "The briefing that the expert reads first, as a path from the workspace root.",
        Key::Goal => "What is wanted, in a sentence or two. It is sent to the expert with the briefing's path.",
        Key::Parent => "The task or plan that this one was split off from.",
        Key::Plan => "The plan that this task is a step of.",
        Key::AutoProceed => "Whether the next step of the same plan starts without asking once this one is done.",
        Key::Status => "`NeedsClarificationInQueue` while the task waits for an answer.",
        Key::Sequence => "The step's number in its plan. The order of the lines decides what runs next.",
        Key::ExpertOptions => "The experts between which the Planner could not choose.",
        Key::AmbiguityNote => "Why the Planner could not choose an expert.",
        Key::DependsOn => {
            "The ids of the tasks that have to be done first. By default, a step waits for the earlier steps."
        }
    }
}

/// Returns the schema of each setting below the keys `path`, by name.
pub fn settings_at(path: &[&str]) -> serde_json::Map<String, Value> {
    let found = path.iter().fold(settings::schema(), |schema, key| {
        settings::resolved(schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]))
    });
    found["properties"].as_object().cloned().unwrap_or_default()
}

/// Formats a token count as an estimate.
pub fn about_tokens(count: usize) -> String {
    format!("about {}", words::count(count, "token"))
}

/// Describes the state of a task in a few words.
pub fn task_state(workspace: &Workspace, id: &str) -> String {
    let queue = workspace.queue();
    match queue.position(id) {
        Some(index) => queued_state(workspace, &queue.tasks[index], index),
        None => match workspace.tasks().status_of(id).state {
            state @ (State::Done | State::Failed | State::Removed | State::Lost) => state.name().into(),
            state @ (State::Started | State::Waiting) => format!("{}, not queued", state.name()),
            _ => "not queued".into(),
        },
    }
}

/// Describes the state of the task at `index` in the queue.
pub fn queued_state(workspace: &Workspace, task: &Task, index: usize) -> String {
    let place = format!("{} of {} in the queue", index + 1, workspace.queue().tasks.len());
    let unmet = workspace.tasks().unmet_dependencies(task);
    match workspace.tasks().status_of_queued(task).state {
        State::Queued if !unmet.is_empty() => format!("{place}, after {}", words::count(unmet.len(), "other task")),
        State::Queued => place,
        State::Waiting => format!("{place}, waiting for an answer"),
        State::Unassigned => format!("{place}, waiting for an expert to be chosen"),
        state => format!("{place}, {}", state.name()),
    }
}

pub fn server_key(key: &str) -> Option<&'static str> {
    Some(match key {
        "type" => "How the server is reached. Without it, a `command` means `stdio` and a `url` means `sse`.",
        "command" => "The program that Roo starts.",
        "args" => "The program's arguments.",
        "env" => "Environment variables for the program. `${env:NAME}` inserts a variable of the editor.",
        "cwd" => "The folder in which the program starts.",
        "url" => "The address of a server that runs elsewhere.",
        "headers" => "HTTP headers for each request to it.",
        "disabled" => "Whether Roo leaves the server off.",
        "timeout" => "How many seconds Roo waits for a tool's answer.",
        "alwaysAllow" => "The tools that run without approval.",
        "disabledTools" => "The tools that the model is not offered.",
        "watchPaths" => "Files whose change restarts the server.",
        _ => return None,
    })
}
