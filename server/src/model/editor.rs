//! The settings of Roo or Zoo in a workspace's `.vscode/settings.json`, or in the user's own `settings.json`.

use std::sync::Arc;

use crate::snapshot::Content;
use crate::syntax::{Entry, Node, Parsed, Value, json};
use crate::target::Target;

pub const ALLOWED_COMMANDS: &str = "allowedCommands";
pub const DENIED_COMMANDS: &str = "deniedCommands";
pub const USE_AGENT_RULES: &str = "useAgentRules";
const STORAGE: &str = "customStoragePath";

struct Tree(Parsed);

/// The settings of one program. Like the editor, this reads what it can from a file that has syntax errors.
pub struct EditorSettings {
    tree: Option<Arc<Tree>>,
    target: Target,
}

impl EditorSettings {
    pub fn of(content: Option<&Content>, target: Target) -> Self {
        // A key can also be spelled with escapes.
        let content = content.filter(|it| it.text.contains(target.settings_prefix()) || it.text.contains("\\u"));
        Self { tree: content.map(|content| content.memo(|text| Tree(json::parse_commented(text)))), target }
    }

    /// Whether the file may have settings of the program, and has a syntax error.
    pub fn is_unsure(&self) -> bool {
        self.tree.as_ref().is_some_and(|tree| !tree.0.errors.is_empty())
    }

    /// The file's keys that belong to the program: `roo-cline.x`, or `roo-cline` with an object of settings.
    pub fn written(&self) -> impl Iterator<Item = &Entry> {
        let root = self.tree.as_ref().and_then(|tree| tree.0.root.as_ref());
        root.into_iter().flat_map(Node::entries).filter(|entry| belongs_to(entry, self.target))
    }

    /// Each setting, with its name stripped of the prefix.
    pub fn all(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.written().flat_map(|entry| {
            let dotted = entry.name.split_once('.').map(|(_, name)| (name, &entry.value));
            let nested = if dotted.is_none() { entry.value.entries() } else { &[] };
            dotted.into_iter().chain(nested.iter().map(|entry| (&*entry.name, &entry.value)))
        })
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.all().filter(|(written, _)| *written == name).last().map(|(_, value)| value)
    }

    /// `None` if the file does not say.
    pub fn uses_agent_rules(&self) -> Option<bool> {
        self.get(USE_AGENT_RULES).map(|node| !matches!(node.value, Value::Bool(false)))
    }

    /// The command prefixes in `list`, which is [`ALLOWED_COMMANDS`] or [`DENIED_COMMANDS`].
    pub fn commands(&self, list: &str) -> impl Iterator<Item = &str> {
        self.get(list).into_iter().flat_map(Node::items).filter_map(Node::as_str)
    }

    /// The folder that replaces the extension's storage. A network share is ignored, because a repository must not be
    /// able to make roo-ls access one.
    pub fn storage(&self) -> Option<&str> {
        let is_share = |folder: &&str| folder.len() - folder.trim_start_matches(['/', '\\']).len() > 1;
        self.get(STORAGE)?.as_str().filter(|folder| !folder.is_empty() && !is_share(folder))
    }
}

fn belongs_to(entry: &Entry, target: Target) -> bool {
    entry.name.split('.').next() == Some(target.settings_prefix())
}

/// The settings of Roo and Zoo in a `.code-workspace` file, as text to compare. With a syntax error, that is all of it.
pub fn in_workspace_file(text: &str) -> String {
    let parsed = json::parse_commented(text);
    if !parsed.errors.is_empty() {
        return text.to_owned();
    }
    let sections = parsed.root.iter().flat_map(Node::entries).filter(|entry| &*entry.name == "settings");
    let settings = sections.flat_map(|section| section.value.entries());
    let own = settings.filter(|entry| Target::ALL.into_iter().any(|target| belongs_to(entry, target)));
    own.map(|entry| format!("{}: {}\n", entry.name, entry.value.to_json())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_file_as_the_editor_does() {
        let text = format!(
            "\u{feff}{{\r\n{}/* a */ \"roo-cline.useAgentRules\": false,\r\n\"zoo-code\": {{\"allowedCommands\": [\"ls\", 1,]}},}}",
            "// one of many\r\n".repeat(100)
        );
        let content = Content::new(text);
        let [roo, zoo] = Target::ALL.map(|target| EditorSettings::of(Some(&content), target));
        assert_eq!([roo.uses_agent_rules(), zoo.uses_agent_rules()], [Some(false), None]);
        assert_eq!(roo.commands(ALLOWED_COMMANDS).chain(zoo.commands(ALLOWED_COMMANDS)).collect::<Vec<_>>(), ["ls"]);
    }
}
