//! Completion in a line of the queue.

use std::collections::BTreeSet;

use super::context::{ITEM, Slot};
use super::{Item, Kind, Writer};
use crate::ide::vocabulary;
use crate::syntax::edit;
use crate::tasks::{self, Key, Task};
use crate::text::{markup, path};
use crate::workspace::Workspace;

pub fn suggest(workspace: &Workspace, writer: &Writer) -> Vec<Item> {
    match (&writer.path()[..], writer.context.slot) {
        ([], Slot::Start) => unqueued(workspace).map(|id| whole_line(workspace, writer, id)).collect(),
        ([], Slot::Key) => keys(writer),
        ([key] | [key, ITEM], Slot::Value) => {
            Key::spelled(key).map(|key| values(workspace, writer, key)).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn keys(writer: &Writer) -> Vec<Item> {
    let present: Vec<Key> = writer.context.siblings.iter().filter_map(|name| Key::spelled(name)).collect();
    let item = |key: Key| {
        let value = match key {
            Key::AutoProceed => "${1:true}",
            Key::Sequence => "${1:1}",
            Key::ExpertOptions | Key::DependsOn => "[$1]",
            _ => writer.blank(),
        };
        writer.key(key.name(), value, vocabulary::queue_key(key))
    };
    Key::ALL.into_iter().filter(|key| !present.contains(key)).map(item).collect()
}

fn values(workspace: &Workspace, writer: &Writer, key: Key) -> Vec<Item> {
    let task = |id: &str| writer.value(id, Some(vocabulary::task_state(workspace, id)));
    match key {
        Key::Mode | Key::ExpertOptions => {
            let experts = workspace.settings().experts.iter().filter(|expert| writer.is_new(expert));
            experts.map(|expert| writer.mode(workspace, expert)).collect()
        }
        Key::Id => unqueued(workspace).map(task).collect(),
        Key::DependsOn => workspace.queue().ids().filter(|id| writer.is_new(id)).map(task).collect(),
        Key::Parent | Key::Plan => {
            let queue = workspace.queue();
            let known = queue.ids().chain(queue.tasks.iter().filter_map(Task::plan)).chain(with_briefings(workspace));
            known.collect::<BTreeSet<_>>().into_iter().map(|id| writer.value(id, None)).collect()
        }
        Key::Briefing => {
            let files = workspace
                .snapshot
                .descendants(tasks::FOLDER)
                .filter(|(at, entry)| entry.is_file() && at.ends_with(".md"));
            files.map(|(at, _)| Item { kind: Kind::File, ..writer.value(at, None) }).collect()
        }
        Key::Status => vec![writer.value(tasks::WAITING, None)],
        Key::AutoProceed => writer.booleans(),
        Key::Goal | Key::Sequence | Key::AmbiguityNote => Vec::new(),
    }
}

fn with_briefings(workspace: &Workspace) -> impl Iterator<Item = &str> {
    let folders = workspace.snapshot.children(tasks::TASKS).filter(|(_, entry)| entry.is_folder());
    folders.map(|(folder, _)| path::name(folder))
}

/// Lists the tasks that have a folder, but are neither queued nor finished.
fn unqueued(workspace: &Workspace) -> impl Iterator<Item = &str> {
    let queued: BTreeSet<&str> = workspace.queue().ids().collect();
    with_briefings(workspace).filter(move |id| !queued.contains(id) && !workspace.tasks().is_finished(id))
}

/// Builds the item for an empty line, which inserts a whole task for an existing briefing.
fn whole_line(workspace: &Workspace, writer: &Writer, id: &str) -> Item {
    let briefing = tasks::briefing_path(id);
    let goal = workspace.snapshot.content(&briefing).and_then(|content| tasks::briefing::goal_of(&content.text));
    let (goal, expert) = (goal.unwrap_or_default(), workspace.settings().experts.first().cloned().unwrap_or_default());
    let fields = [(Key::Id, id), (Key::Mode, &expert), (Key::Briefing, &briefing), (Key::Goal, &goal)];
    let fields = fields.map(|(key, value)| format!("\"{}\":{}", key.name(), edit::quoted(value)));
    Item {
        text: format!("{{{}}}", fields.join(",")),
        kind: Kind::Snippet,
        ..writer.value(id, Some(markup::plain(&goal)))
    }
}
