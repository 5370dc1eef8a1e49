//! Completion in `mcp.json`.

use super::context::Slot;
use super::{Item, Writer};
use crate::ide::vocabulary::{SERVERS_LIST, server_key};
use crate::target::servers::{KEYS, LIST_KEY, Shape, Transport};
use crate::workspace::Workspace;

pub fn suggest(_: &Workspace, writer: &Writer) -> Vec<Item> {
    let is_flag = |name: &str| KEYS.iter().any(|(key, shape, _)| *key == name && *shape == Shape::Flag);
    match (&writer.path()[..], writer.context.slot) {
        ([], Slot::Key) if writer.is_new(LIST_KEY) => vec![writer.key(LIST_KEY, "{$1}", SERVERS_LIST)],
        ([LIST_KEY, _], Slot::Key) => keys(writer),
        ([LIST_KEY, _, "type"], Slot::Value) => {
            ["stdio", "streamable-http", "sse"].map(|at| writer.value(at, None)).into()
        }
        ([LIST_KEY, _, key], Slot::Value) if is_flag(key) => writer.booleans(),
        _ => Vec::new(),
    }
}

/// Suggests the missing keys that fit the transport which the existing keys imply.
fn keys(writer: &Writer) -> Vec<Item> {
    let chosen: Option<Transport> = KEYS.iter().filter(|(key, ..)| !writer.is_new(key)).find_map(|(.., only)| *only);
    let fitting =
        KEYS.iter().filter(|(key, _, only)| writer.is_new(key) && only.zip(chosen).is_none_or(|(a, b)| a == b));
    let value = |shape| match shape {
        Shape::Text => "\"$1\"",
        Shape::Flag => "${1:true}",
        Shape::Seconds => "${1:60}",
        Shape::Texts => "[$1]",
        Shape::TextsByName => "{$1}",
    };
    fitting.map(|&(key, shape, _)| writer.key(key, value(shape), server_key(key).unwrap_or_default())).collect()
}
