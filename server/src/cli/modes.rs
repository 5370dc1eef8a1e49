//! `roo-ls modes`.

use std::path::PathBuf;

use rustc_hash::FxHashSet;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::output::{self, DIM, Format};
use super::roo_settings::RooSettings;
use super::{CommandResult, context};
use crate::model::modes::{Mode, Source};
use crate::text::table::Table;
use crate::text::{Page, path, words};
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  roo-ls modes
  roo-ls modes --can-edit docs/intro.md
  roo-ls modes --can-use execute_command
  roo-ls modes --format json | jq -r '.modes[].slug'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// List only the modes that may edit PATH, and say why the others may not
    #[arg(long, value_name = "PATH")]
    can_edit: Option<PathBuf>,

    /// List only the modes that can use TOOL: a built-in tool, an MCP server, or mcp--SERVER--TOOL
    #[arg(long, value_name = "TOOL")]
    can_use: Option<String>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    roo: RooSettings,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    // Files outside the workspace count towards tokens and permissions, but their text needs `--outside`.
    let workspace = arguments.roo.open()?;
    let is_shown = |mode: &&Mode| arguments.roo.outside || !is_from_outside(&workspace, mode);
    let is_question = arguments.can_edit.is_some() || arguments.can_use.is_some();
    let versions = |mode| [Some(mode), workspace.hidden_version(mode).filter(|_| is_question)];
    let (mut modes, hidden): (Vec<&Mode>, Vec<_>) =
        workspace.modes().all.iter().flat_map(|mode| versions(mode)).flatten().partition(is_shown);
    if !hidden.is_empty() {
        let count = words::count(hidden.len(), "mode");
        output::warning(&format!("a link out of the workspace leads to {count}, which only `--outside` lists"));
    }
    if let Some(refusal) = modes.iter().find_map(|mode| workspace.prompt(mode).refusal()) {
        return Err(refusal.into());
    }
    let (mut stopped, mut remarks, mut protection) = (Vec::new(), Vec::new(), None);
    if let Some(typed) = &arguments.can_edit {
        let path = context::locate(&context::root()?, typed)?;
        let access = workspace.access_of_each(&modes, &[&path]);
        stopped = remove_stopped(&mut modes, access.iter().map(|access| access[0].obstacle()));
        protection = workspace.protection(&path);
        remarks.extend(protection.as_ref().map(|pattern| {
            format!(
                "The file is protected (`{pattern}`): each edit needs approval, unless {} is set to skip that.",
                workspace.target()
            )
        }));
    }
    if let Some(name) = &arguments.can_use {
        let tool = workspace.tool(name)?;
        let reasons: Vec<_> = modes.iter().map(|mode| workspace.tool_obstacle(mode, &tool)).collect();
        stopped.extend(remove_stopped(&mut modes, reasons));
        remarks.extend(tool.remark());
    }
    // A mode is listed if either of its versions may.
    modes.dedup_by_key(|mode| &*mode.slug);
    let mut answered: FxHashSet<&str> = modes.iter().map(|mode| &*mode.slug).collect();
    for (mode, why) in stopped.iter().filter(|(mode, _)| answered.contains(&*mode.slug)) {
        let place = workspace.definition_of(mode).map_or("the built-in modes", |(path, _)| path);
        remarks.push(format!("The version of `{}` in {place} may not: {why}.", mode.slug));
    }
    stopped.retain(|(mode, _)| answered.insert(&mode.slug));

    if arguments.format == Format::Json {
        let stopped = stopped.iter().map(|(mode, reason)| Stopped { slug: &mode.slug, reason }).collect();
        let answer = is_question.then_some(Answer { stopped, needs_approval: protection.is_some(), remarks });
        return output::exact_json(&Listing { modes: ListedModes { workspace: &workspace, modes }, answer });
    }
    let (none, heading) = match arguments.can_use {
        None => ("No mode may edit this file.\n", "MAY NOT EDIT"),
        Some(_) => ("No mode can do that.\n", "CANNOT"),
    };
    let mut page = if modes.is_empty() { none.into() } else { listing(&workspace, &modes) };
    if !modes.is_empty() {
        for remark in &remarks {
            page.line("").line(remark);
        }
    }
    if !stopped.is_empty() {
        let mut table = Table::new(&[heading, "BECAUSE"]);
        stopped.iter().for_each(|(mode, why)| table.row([&*mode.slug, why]));
        page.line("").append(table.render(output::width()));
    }
    output::print(page)
}

fn is_from_outside(workspace: &Workspace, mode: &Mode) -> bool {
    let site = mode.site.as_ref().filter(|_| mode.source == Source::Project);
    site.is_some_and(|site| path::leaves_root(workspace.snapshot.real_path(&site.path)))
}

/// Given each mode's reason for being stopped, if any, removes the stopped modes and returns them with their reasons.
fn remove_stopped<'a>(
    modes: &mut Vec<&'a Mode>,
    reasons: impl IntoIterator<Item = Option<String>>,
) -> Vec<(&'a Mode, String)> {
    let mut stopped = Vec::new();
    for (mode, reason) in std::mem::take(modes).into_iter().zip(reasons) {
        match reason {
            Some(reason) => stopped.push((mode, reason)),
            None => modes.push(mode),
        }
    }
    stopped
}

#[derive(Serialize)]
struct Listing<'a> {
    modes: ListedModes<'a>,
    #[serde(flatten)]
    answer: Option<Answer<'a>>,
}

/// Serializes the modes one at a time, since a tree of all of them would take many times the memory of the text.
struct ListedModes<'a> {
    workspace: &'a Workspace,
    modes: Vec<&'a Mode>,
}

impl Serialize for ListedModes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.modes.iter().map(|mode| as_json(self.workspace, mode)))
    }
}

/// What `--can-edit` and `--can-use` add to the listing.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    stopped: Vec<Stopped<'a>>,
    needs_approval: bool,
    remarks: Vec<String>,
}

#[derive(Serialize)]
struct Stopped<'a> {
    slug: &'a str,
    reason: &'a str,
}

fn as_json(workspace: &Workspace, mode: &Mode) -> Value {
    let (mut fields, designed) = (mode.to_json(), workspace.modes().get(&mode.slug).unwrap_or(mode));
    let (path, line) = workspace.definition_of(mode).unzip();
    fields.extend([
        ("source".to_owned(), json!(mode.source.name())),
        ("path".to_owned(), json!(path)),
        ("line".to_owned(), json!(line)),
        ("tokens".to_owned(), json!(workspace.prompt(mode).tokens())),
        ("listing".to_owned(), json!(mode.listing())),
        ("synced".to_owned(), json!(!workspace.modes().is_out_of_sync(designed))),
    ]);
    fields.into()
}

fn listing(workspace: &Workspace, modes: &[&Mode]) -> Page {
    let mut table = Table::new(&["MODE", "FROM", ">INSTRUCTIONS", "GROUPS"]);
    for mode in modes {
        let from = match workspace.definition_of(mode) {
            Some((path, line)) if !workspace.snapshot.is_in_home(path) => format!("{path}:{line}"),
            _ => mode.source.name().to_owned(),
        };
        table.row([&*mode.slug, &from, &words::thousands(workspace.prompt(mode).tokens()), &mode.groups_summary()]);
        if workspace.modes().is_out_of_sync(mode) {
            let differently = |seen: &Mode| format!("sees it differently, with the groups {}", seen.groups_summary());
            let effect = workspace.hidden_version(mode).map_or("misses it".into(), differently);
            let mark = format!("only in .roo/modes: {} reads .roomodes, and {effect}", workspace.target());
            table.note(anstyle::AnsiColor::Yellow.on_default(), &mark);
        }
        if let Some(seen_by_others) = mode.listing() {
            table.note(DIM, &words::excerpt(&seen_by_others, 116));
        }
    }
    let mut page = table.render(output::width());
    page.line("").styled_line(DIM, "INSTRUCTIONS is the size of a mode's custom instructions, in estimated tokens.");
    page
}
