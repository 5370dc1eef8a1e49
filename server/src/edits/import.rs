//! Adds the modes and rules of an export. Unlike Roo's own import, it deletes nothing.

use std::collections::BTreeMap;

use serde_json::Value;

use super::change::Change;
use super::export::FILES_KEY;
use super::rules::{rule_name, shared_through};
use super::{Proposal, modes, modes_text};
use crate::model::modes::{ModesFile, Source};
use crate::snapshot::layout::{self, ROOMODES};
use crate::snapshot::{Content, limits};
use crate::syntax::{Node, json, yaml};
use crate::target::fields::LIST_KEY;
use crate::text::{js_trim, path, words};
use crate::workspace::Workspace;

/// One mode of an export.
struct Imported {
    slug: String,
    fields: Value,
    /// Each rule's text, by its path in the workspace.
    rules: BTreeMap<String, String>,
}

pub enum ImportError {
    /// Existing modes or files conflict with the import. A forced import would go ahead.
    Conflict(String),
    Other(String),
}

impl From<String> for ImportError {
    fn from(cause: String) -> Self {
        Self::Other(cause)
    }
}

impl ImportError {
    /// The error message. `force` is the flag or command with which the user can force the import.
    pub fn describe(&self, force: &str) -> String {
        match self {
            Self::Conflict(conflicts) => {
                format!("{conflicts}; nothing was changed, and `{force}` imports it anyway")
            }
            Self::Other(cause) => cause.clone(),
        }
    }
}

/// Plans an import. `name` is the export's name in messages. Unless `overwrites` is set, any conflict is an error.
pub fn import(workspace: &Workspace, name: &str, export: &Content, overwrites: bool) -> Result<Proposal, ImportError> {
    let mut proposal = Proposal::new(workspace);
    let imported = read(workspace, name, export, &mut proposal.remarks)?;
    let conflicts: Vec<String> = imported.iter().flat_map(|mode| conflicts(workspace, mode)).take(20).collect();
    if !overwrites && !conflicts.is_empty() {
        return Err(ImportError::Conflict(conflicts.join("; ")));
    }
    add_modes(workspace, &imported, &mut proposal)?;
    for mode in &imported {
        add_rules(workspace, mode, &mut proposal)?;
        proposal.remarks.extend(consequences(workspace, mode));
    }
    Ok(proposal)
}

fn read(
    workspace: &Workspace,
    name: &str,
    export: &Content,
    remarks: &mut Vec<String>,
) -> Result<Vec<Imported>, String> {
    let text = match export.misencoding() {
        Some(found) => export.transcoded().ok_or(format!("{name} {}; save it as UTF-8", found.describe()))?,
        None => export.text.clone(),
    };
    // Roo parses an export as it is, without the character replacement that it applies to a modes file.
    let parsed = Some(json::parse(&text)).filter(|json| json.errors.is_empty()).unwrap_or_else(|| yaml::parse(&text));
    if let Some(error) = parsed.errors.first() {
        let line = Content::new(&*text).line_number(error.span.start);
        return Err(format!("cannot read {name}, line {line}: {}", error.message));
    }
    let list = parsed.root.as_ref().and_then(|root| root.get(LIST_KEY)).map(Node::items).unwrap_or_default();
    if list.is_empty() {
        return Err(format!("{name} has no modes; an export lists them under `{LIST_KEY}`"));
    }
    let fields = |node: &Node| {
        let mut fields = node.to_json();
        if let Some(object) = fields.as_object_mut() {
            object.retain(|key, _| key != FILES_KEY && key != "source");
        }
        fields
    };
    let fields: Vec<Value> = list.iter().map(fields).collect();
    if !ModesFile::read(ROOMODES, &Content::new(modes_text::file(&fields))).for_target(workspace.target()).loads() {
        let program = workspace.target();
        return Err(format!("{program} would refuse the modes of {name}; `roo-ls --check {name}` says why"));
    }
    let mode = |(node, fields): (&Node, Value)| {
        let slug = node.text("slug").unwrap_or_default().to_owned();
        let rules =
            read_rules(node, &slug, remarks).map_err(|why| format!("cannot import `{slug}` from {name}: {why}"))?;
        Ok(Imported { slug, fields, rules })
    };
    list.iter().zip(fields).map(mode).collect()
}

fn read_rules(mode: &Node, slug: &str, remarks: &mut Vec<String>) -> Result<BTreeMap<String, String>, String> {
    const SHAPE: &str = "`rulesFiles` has to be a list, with a `relativePath` and a `content` in each item";
    let Some(files) = mode.get(FILES_KEY).filter(|files| !files.is_null()) else { return Ok(BTreeMap::new()) };
    let (folder, mut rules) = (layout::for_mode(layout::RULES, Some(slug)), BTreeMap::<String, String>::new());
    for file in files.as_list().ok_or(SHAPE)? {
        let (written, text) = file.text("relativePath").zip(file.text("content")).ok_or(SHAPE)?;
        let Some(name) = rule_name(written) else {
            remarks.push(format!("left out `{}`, which is not a path inside {folder}/", words::excerpt(written, 120)));
            continue;
        };
        if rules.insert(path::join(&folder, &name), text.to_owned()).is_some_and(|earlier| earlier != text) {
            return Err(format!("it has two different rules named `{name}`"));
        }
    }
    if rules.len() > limits::FOLDER_FILES {
        return Err(format!("it {}", limits::Limit::FolderFiles));
    }
    if let Some(both) = rules.keys().flat_map(|file| path::folders(file)).find(|folder| rules.contains_key(*folder)) {
        return Err(format!("{both} would have to be both a file and a folder"));
    }
    Ok(rules)
}

fn has_content(workspace: &Workspace, file: &str, text: &str) -> bool {
    workspace.snapshot.content(file).is_some_and(|there| js_trim(&there.text) == js_trim(text))
}

/// Describes what the import would overwrite or disable.
fn conflicts(workspace: &Workspace, mode: &Imported) -> Vec<String> {
    let site = workspace.modes().get(&mode.slug).and_then(|known| known.site.as_ref());
    let defined = site.map(|site| format!("{} has a mode `{}` already", site.path, mode.slug));
    let differing =
        mode.rules.iter().filter(|(file, text)| workspace.is_taken(file) && !has_content(workspace, file, text));
    let differing = differing.map(|(file, _)| format!("{file} exists with different content"));
    let single = disabled_single_file(workspace, mode).map(|single| format!("its rules would switch {single} off"));
    defined.into_iter().chain(differing).chain(single).collect()
}

fn disabled_single_file<'a>(workspace: &'a Workspace, mode: &'a Imported) -> Option<&'a str> {
    workspace.rules().single_file(Some(&mode.slug)).filter(|_| !mode.rules.is_empty())
}

fn add_modes(workspace: &Workspace, imported: &[Imported], proposal: &mut Proposal) -> Result<(), String> {
    let (mut edits, mut new) = (Vec::new(), Vec::new());
    let file = workspace.modes().file(ROOMODES);
    for mode in imported {
        match file.and_then(|file| Some((file, file.index_of(&mode.slug)?))) {
            Some((file, index)) => edits.extend(modes_text::replace(file, index, &mode.fields)),
            None => new.push(mode.fields.clone()),
        }
    }
    if !edits.is_empty() {
        proposal.add(workspace, &Change::Edit { path: ROOMODES.into(), edits })?;
    }
    let replaced = workspace.with_snapshot(proposal.plan.snapshot.clone());
    if file.is_some_and(|file| file.loads()) && !replaced.modes().file(ROOMODES).is_some_and(|file| file.loads()) {
        return Err(format!(
            "replacing the mode would break {ROOMODES}, as when others use its anchors; remove it by hand"
        ));
    }
    if !new.is_empty() {
        let sources: Vec<String> = new.iter().map(modes_text::yaml).collect();
        proposal.plan.apply(&modes::append(&replaced, &sources, &new)?.change);
    }
    Ok(())
}

fn add_rules(workspace: &Workspace, mode: &Imported, proposal: &mut Proposal) -> Result<(), String> {
    for (file, text) in mode.rules.iter().filter(|(file, text)| !has_content(workspace, file, text)) {
        let (path, text) = (file.clone(), text.clone());
        if let Some(link) = shared_through(&workspace.snapshot, file) {
            return Err(format!("other modes may share {file} through the link {link}; remove the link first"));
        }
        let change =
            if workspace.is_taken(file) { Change::Rewrite { path, text } } else { Change::Create { path, text } };
        proposal.add(workspace, &change)?;
    }
    Ok(())
}

/// Notes on how the imported mode will differ from what the export says.
fn consequences(workspace: &Workspace, mode: &Imported) -> Vec<String> {
    let (slug, known) = (&mode.slug, workspace.modes().get(&mode.slug));
    let folder = layout::for_mode(layout::RULES, Some(slug));
    let kept = workspace
        .snapshot
        .descendants(&folder)
        .filter(|(file, entry)| entry.is_file() && !mode.rules.contains_key(*file));
    let mut remarks: Vec<String> =
        kept.map(|(file, _)| format!("kept {file}, which the export does not have")).collect();
    remarks.extend(
        disabled_single_file(workspace, mode)
            .map(|single| format!("Roo no longer reads {single}, now that there is {folder}/")),
    );
    if known.is_some_and(|known| known.source == Source::BuiltIn) {
        remarks.push(format!("`{slug}` takes the place of the built-in mode"));
    }
    let elsewhere = known.and_then(|known| known.site.as_ref()).filter(|site| site.path != ROOMODES);
    remarks.extend(
        elsewhere.map(|site| format!("{} has its own `{slug}`, which takes precedence; update it too", site.path)),
    );
    remarks
}

#[cfg(test)]
mod tests {
    #[cfg(unix)]
    #[test]
    fn writes_no_rule_that_a_link_would_give_to_other_modes() {
        let rules = "rulesFiles: [{relativePath: b.md, content: B.}]";
        let export = format!("customModes: [{{slug: qa, name: Q, roleDefinition: R., groups: [], {rules}}}]");
        for (files, is_shared) in [
            ("@@ .roo/rules/a.md\n@@ .roo/rules-qa -> rules", true),
            ("@@ .roo/rules-qa/a.md\n@@ .roo/rules-code -> rules-qa", true),
            ("@@ docs/a.md\n@@ .roo/rules-qa/a.md -> ../../docs/a.md", false),
        ] {
            let workspace = crate::testing::Fixture::new(files).workspace();
            let result = super::import(&workspace, "a.yaml", &super::Content::new(&export), true);
            assert_eq!(
                result.is_err_and(|error| error.describe("").contains("through the link")),
                is_shared,
                "{files}"
            );
        }
    }
}
