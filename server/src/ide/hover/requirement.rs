//! Hovers on the items of a requirement in the settings.

use crate::lint;
use crate::target::fields;
use crate::text::markup::{self, code};
use crate::text::words;
use crate::workspace::Workspace;

const MAX_ITEMS: usize = 12;

/// The paragraphs that say what `item`, in the list under `key`, stands for.
pub fn describe(workspace: &Workspace, key: &str, item: &str) -> Option<Vec<String>> {
    let (noun, lead, names) = match key {
        "groups" => return Some(vec![format!("{}: {}", code(item), fields::find(&fields::GROUPS, item)?.meaning)]),
        "cannot-use" => {
            let (tool, modes) = (workspace.tool(item).ok()?, workspace.modes().all.iter());
            let versions = |mode| [Some(mode), workspace.hidden_version(mode)].into_iter().flatten();
            let able = modes.filter(|mode| versions(mode).any(|it| workspace.tool_obstacle(it, &tool).is_none()));
            ("mode", "It can be used by", able.map(|mode| mode.slug.to_string()).collect())
        }
        _ => ("path", "It stands for", lint::required_files(workspace, item).ok()?),
    };
    let list = markup::list(names.iter().map(|name| code(name)), MAX_ITEMS);
    Some(vec![format!("{lead} {}.", words::count(names.len(), noun)), list])
}
