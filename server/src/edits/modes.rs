//! Adds modes to `.roomodes`, the only modes file of a project that released Roo reads.

use serde::Deserialize;
use serde_json::{Value, json};

use super::change::Change;
use super::slug::slug_from_name;
use super::{Creation, modes_text};
use crate::model::modes::ModesFile;
use crate::snapshot::Content;
use crate::snapshot::layout::ROOMODES;
use crate::target::fields;
use crate::text::{apply_edits, is_blank, words};
use crate::workspace::Workspace;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewMode {
    pub name: String,
    role_definition: Option<String>,
    when_to_use: Option<String>,
    groups: Option<Vec<String>>,
}

impl NewMode {
    pub fn create(&self, workspace: &Workspace) -> Result<Creation, String> {
        let slug = slug_from_name(&self.name);
        if slug.is_empty() {
            return Err("the name needs a letter or a digit, because the mode's slug is made from it".into());
        }
        if workspace.modes().get(&slug).is_some() {
            return Err(format!("there is a mode `{slug}` already; choose another name"));
        }
        check_groups(self.groups.as_deref().unwrap_or_default())?;
        let mode = self.fields(&slug);
        append(workspace, &[modes_text::yaml(&mode)], &[mode])
    }

    fn fields(&self, slug: &str) -> Value {
        let given = |text: &Option<String>| text.as_deref().filter(|text| !is_blank(text)).map(|t| t.trim().to_owned());
        let name = self.name.trim();
        let role = given(&self.role_definition).unwrap_or_else(|| format!("You are the project's {name}."));
        let mut fields = json!({ "slug": slug, "name": name, "roleDefinition": role });
        if let Some(text) = given(&self.when_to_use) {
            fields["whenToUse"] = text.into();
        }
        fields["groups"] = self.groups.clone().unwrap_or_else(|| vec!["read".into()]).into();
        fields
    }
}

fn check_groups(groups: &[String]) -> Result<(), String> {
    for (index, group) in groups.iter().enumerate() {
        if fields::find(&fields::GROUPS, group).is_none() {
            let known = words::list(fields::names(&fields::GROUPS), "and");
            return Err(format!("there is no group `{group}`; the groups are {known}"));
        }
        if groups[..index].contains(group) {
            return Err(format!("group `{group}` is listed twice"));
        }
    }
    Ok(())
}

/// Appends `modes`. `sources` has each one as block YAML without a dash. The cursor ends up on the last one's slug.
pub fn append(workspace: &Workspace, sources: &[String], modes: &[Value]) -> Result<Creation, String> {
    let (path, existing) = (ROOMODES.to_owned(), workspace.modes().file(ROOMODES));
    let file = existing.cloned().unwrap_or_else(|| ModesFile::read(ROOMODES, &Content::new("")));
    if !file.loads() {
        return Err(format!("Roo cannot load {path}; fix its errors first (`roo-ls --check` says how)"));
    }
    let edits = modes_text::append_sources(&file, modes, sources);
    let after = ModesFile::read(ROOMODES, &Content::new(apply_edits(file.text(), &edits)));
    let last = after.declared().last().filter(|_| after.modes.len() == file.modes.len() + modes.len());
    let last =
        last.ok_or_else(|| format!("cannot add a mode to {path} as it is laid out; make `customModes` a plain list"))?;
    let change = match existing {
        Some(_) => Change::Edit { path, edits },
        None => Change::Create { path, text: after.text().to_owned() },
    };
    change.check(workspace)?;
    Ok(Creation { change, content: after.content.clone(), cursor: last.anchor().end })
}
