//! A mode as Roo holds it after loading.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::Declared;
use crate::snapshot::Content;
use crate::syntax::{self, Node};
use crate::target::built_in::{self, BuiltIn};
use crate::target::fields::SERVERS_KEY;
use crate::target::tools::Tool;
use crate::text::is_blank;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    #[default]
    BuiltIn,
    Global,
    Project,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::BuiltIn => "built-in",
            Self::Global => "global",
            Self::Project => "project",
        }
    }
}

/// The file and the node that define a custom mode.
#[derive(Clone, Debug)]
pub struct DefinitionSite {
    pub path: String,
    pub node: Node,
}

impl DefinitionSite {
    /// The mode's first line, given the text of its file.
    pub fn line(&self, content: &Content) -> usize {
        content.line_number(self.node.span.start)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mode {
    pub slug: Arc<str>,
    pub name: Arc<str>,
    /// `None` for a built-in mode, whose texts roo-ls does not include.
    pub role_definition: Option<Arc<str>>,
    pub when_to_use: Option<Arc<str>>,
    pub description: Option<Arc<str>>,
    pub custom_instructions: Option<Arc<str>>,
    pub groups: Vec<Group>,
    /// The MCP servers that the mode may use. `None` allows all of them, and is the only value for Roo.
    pub allowed_mcp_servers: Option<Vec<String>>,
    pub source: Source,
    pub site: Option<DefinitionSite>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Group {
    pub name: Arc<str>,
    pub has_options: bool,
    pub file_regex: Option<Arc<str>>,
    pub description: Option<Arc<str>>,
}

fn shared_text(node: Option<&Node>, key: &str) -> Option<Arc<str>> {
    match &node?.get(key)?.value {
        syntax::Value::String(text) => Some(text.clone()),
        _ => None,
    }
}

impl Mode {
    /// Reads a mode as Roo does, as far as it is valid.
    pub fn from_declared(declared: Declared<'_>, path: &str, source: Source) -> Self {
        let text = |key| shared_text(Some(declared.node), key);
        let groups = declared.groups().filter(|group| !group.is_removed()).map(|group| Group {
            name: group.name().unwrap_or_default().into(),
            has_options: group.options().is_some(),
            file_regex: shared_text(group.options(), "fileRegex"),
            description: shared_text(group.options(), "description"),
        });
        Self {
            slug: text("slug").unwrap_or_default(),
            name: text("name").unwrap_or_default(),
            role_definition: text("roleDefinition"),
            when_to_use: text("whenToUse"),
            description: text("description"),
            custom_instructions: text("customInstructions"),
            groups: groups.collect(),
            allowed_mcp_servers: None,
            source,
            site: Some(DefinitionSite { path: path.to_owned(), node: declared.node.clone() }),
        }
    }

    /// The data about this mode, if it is one of Roo's built-in modes.
    pub fn built_in(&self) -> Option<&'static BuiltIn> {
        built_in::find(&self.slug).filter(|_| self.source == Source::BuiltIn)
    }

    pub fn group(&self, name: &str) -> Option<&Group> {
        self.groups.iter().find(|group| &*group.name == name)
    }

    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().map(|group| &*group.name)
    }

    /// Whether its groups give it `tool`.
    pub fn has(&self, tool: &Tool) -> bool {
        tool.group.is_none_or(|group| self.group(group).is_some())
    }

    /// Whether it may use the MCP server of this name.
    pub fn may_use_server(&self, name: &str) -> bool {
        self.group("mcp").is_some()
            && self.allowed_mcp_servers.as_ref().is_none_or(|list| list.iter().any(|n| n == name))
    }

    /// The `fileRegex` that restricts editing, if any. An empty pattern restricts nothing.
    pub fn edit_pattern(&self) -> Option<&str> {
        self.group("edit")?.file_regex.as_deref().filter(|pattern| !pattern.is_empty())
    }

    /// The text that tells other modes what this one is for. `None` for a built-in mode.
    pub fn purpose(&self) -> Option<&str> {
        let when_to_use = self.when_to_use.as_deref().filter(|text| !is_blank(text));
        when_to_use.or(self.role_definition.as_deref().map(Self::role_up_to_first_dot))
    }

    /// Roo's fallback for a missing `whenToUse`: the role definition up to its first `.`, even one inside a word.
    pub fn role_up_to_first_dot(role: &str) -> &str {
        role.split('.').next().unwrap_or_default()
    }

    /// Whether [`Self::purpose`] is a `whenToUse`, and not the start of the role.
    pub fn has_when_to_use(&self) -> bool {
        self.when_to_use.as_deref().is_some_and(|text| !is_blank(text))
    }

    /// [`Self::purpose`], indented as in the list of modes.
    pub fn indented_purpose(&self) -> Option<String> {
        Some(self.purpose()?.replace('\n', if self.has_when_to_use() { "\n    " } else { "\n" }))
    }

    /// This mode's line in the list of modes that is part of every system prompt.
    pub fn listing(&self) -> Option<String> {
        self.indented_purpose().map(|purpose| self.listing_with(&purpose))
    }

    pub fn listing_with(&self, purpose: &str) -> String {
        format!("  * \"{}\" mode ({}) - {purpose}", self.name, self.slug)
    }

    /// The fields as a modes file would hold them.
    pub fn to_json(&self) -> Map<String, Value> {
        let mut fields = present([
            ("slug", Some(&self.slug)),
            ("name", Some(&self.name)),
            ("roleDefinition", self.role_definition.as_ref()),
            ("whenToUse", self.when_to_use.as_ref()),
            ("description", self.description.as_ref()),
            ("customInstructions", self.custom_instructions.as_ref()),
        ]);
        fields.insert("groups".into(), self.groups.iter().map(Group::to_json).collect());
        if let Some(servers) = self.site.as_ref().and_then(|site| Declared { node: &site.node }.servers()) {
            fields.insert(SERVERS_KEY.into(), servers.collect());
        }
        fields
    }

    /// The groups in a few words: `read, edit (\.md$)`.
    pub fn groups_summary(&self) -> String {
        let describe = |group: &Group| match self.edit_pattern() {
            Some(pattern) if &*group.name == "edit" => format!("edit ({pattern})"),
            _ => group.name.to_string(),
        };
        if self.groups.is_empty() {
            "none".into()
        } else {
            self.groups.iter().map(describe).collect::<Vec<_>>().join(", ")
        }
    }
}

impl Group {
    pub fn to_json(&self) -> Value {
        let options = present([("fileRegex", self.file_regex.as_ref()), ("description", self.description.as_ref())]);
        if self.has_options { json!([&*self.name, options]) } else { json!(&*self.name) }
    }
}

fn present<const N: usize>(fields: [(&str, Option<&Arc<str>>); N]) -> Map<String, Value> {
    fields.into_iter().filter_map(|(key, text)| Some((key.to_owned(), Value::from(&**text?)))).collect()
}

impl From<&BuiltIn> for Mode {
    fn from(built_in: &BuiltIn) -> Self {
        let group = |&name: &&str| {
            let file_regex = built_in.file_regex.filter(|_| name == "edit").map(Arc::from);
            Group { name: name.into(), has_options: file_regex.is_some(), file_regex, description: None }
        };
        Self {
            slug: built_in.slug.into(),
            name: built_in.name.into(),
            groups: built_in.groups.iter().map(group).collect(),
            ..Self::default()
        }
    }
}
