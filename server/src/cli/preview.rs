//! `roo-ls preview`.

use std::io::{self, IsTerminal};

use serde_json::json;

use super::output::{self, Format};
use super::roo_settings::RooSettings;
use super::{CommandResult, context};
use crate::io::{Home, Scope, Search};
use crate::model::modes::Mode;
use crate::prompt::{Kind, Prompt, Reason, Section, Skipped};
use crate::text::table::Table;
use crate::text::{Page, safe, words};
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  roo-ls preview code                  The text that Roo sends
  roo-ls preview code --explain        Where it comes from, and what is left out
  roo-ls preview code --whole          The whole system prompt
  roo-ls preview review --no-home      The same on every machine";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The mode's slug
    mode: String,

    /// List each source with its tokens, and each skipped file with the reason
    #[arg(long)]
    explain: bool,

    /// Print the whole system prompt, with a placeholder for each piece of Roo's own text
    #[arg(long, conflicts_with = "explain")]
    whole: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    roo: RooSettings,
}

pub fn run(arguments: Arguments) -> CommandResult {
    let roo = &arguments.roo;
    let mut workspace = if roo.no_home { roo.open_shareable(false)? } else { roo.open()? };
    let (program, outside) = (workspace.target(), workspace.options.outside);
    for link in workspace.snapshot.links_out().filter(|_| outside) {
        output::note(&format!("{link} leads out of the workspace; {program} follows it, and so does this preview"));
    }
    context::warn_of_unsearched(&workspace);
    if arguments.explain && !workspace.options.subfolder_rules {
        // Subfolder rules are not sent, but `--explain` should list them as skipped.
        let (home, target) = (workspace.options.home.then(Home::find), workspace.options.target);
        let scope = Scope { home, target, subfolders: Search::Inside, outside, ..Scope::default() };
        workspace = workspace.with_snapshot(crate::io::load(&context::root()?, &scope, None));
    }
    let modes = workspace.modes();
    let mode = modes.get(&arguments.mode).ok_or_else(|| modes.explain_unknown(&arguments.mode))?;
    let prompt = workspace.prompt(mode);
    if let Some(refusal) = prompt.refusal() {
        return Err(refusal.into());
    }
    for skipped in prompt.skipped().filter(|skipped| matches!(skipped.reason, Reason::Unreadable(_))) {
        output::warning(&format!("{} is left out, because {}", skipped.path, skipped.reason));
    }
    if let Some(site) = mode.site.as_ref().filter(|_| modes.is_out_of_sync(mode)) {
        output::warning(&format!(
            "this is mode `{}` as {} has it; released {program} reads only .roomodes, where it is missing or different",
            mode.slug, site.path
        ));
    } else if let Some(site) =
        mode.site.as_ref().filter(|site| modes.file(&site.path).is_some_and(|f| f.is_unreleased()))
    {
        output::note(&format!("this mode comes from {}; released {program} reads its copy in .roomodes", site.path));
    }
    let opening = if arguments.whole { workspace.request(mode).opening() } else { String::new() };
    let parts = [&*opening].into_iter().chain(prompt.sections().flat_map(Section::parts));
    match arguments.format {
        Format::Json if let Some(refusal) = prompt.refusal_if_oversized() => Err(refusal.into()),
        Format::Json => output::exact_json(&as_json(&workspace, mode, &prompt, parts.collect())),
        Format::Text if arguments.explain => output::print(explanation(&workspace, mode, &prompt)),
        // A rule file can contain escape sequences. They are kept in a pipe, and escaped on a terminal.
        Format::Text if io::stdout().is_terminal() => output::stream(parts.map(safe::escaped_lines)),
        Format::Text => output::stream(parts),
    }
}

fn reason(workspace: &Workspace, skipped: &Skipped) -> String {
    workspace.target().reword(&skipped.reason.to_string()).into_owned()
}

fn as_json(workspace: &Workspace, mode: &Mode, prompt: &Prompt<'_>, text: String) -> serde_json::Value {
    let sources = prompt.sources().map(|(path, section)| json!({ "path": path, "tokens": section.tokens() }));
    let skipped = prompt.skipped().map(|skipped| json!({ "path": skipped.path, "reason": reason(workspace, skipped) }));
    json!({
        "mode": &*mode.slug,
        "text": text,
        "tokens": prompt.tokens(),
        "sources": sources.collect::<Vec<_>>(),
        "skipped": skipped.collect::<Vec<_>>(),
    })
}

fn explanation(workspace: &Workspace, mode: &Mode, prompt: &Prompt<'_>) -> Page {
    let (mut page, total, program) = (Page::default(), prompt.tokens(), workspace.target());
    let (slug, count) = (&mode.slug, words::count(total, "token"));
    page.line(format!("The custom instructions of mode `{slug}` are {count} (an estimate)."));
    page.line(format!("`roo-ls inspect {slug}` shows the rest of its prompt."));
    let global =
        workspace.snapshot.places.global_modes.as_deref().filter(|file| workspace.modes().file(file).is_some());
    if let Some(file) = global {
        page.line(format!("The global modes are those of {}.", workspace.shown(file)));
    }
    page.line("");

    let mut sources = Table::new(&[">TOKENS", ">SHARE", "SOURCE, IN THE ORDER SENT"]);
    let mut row = |tokens: usize, source: &str| {
        sources.row([&words::thousands(tokens), &format!("{}%", (tokens * 100 + total / 2) / total), source]);
    };
    row(
        total - prompt.sources().map(|(_, section)| section.tokens()).sum::<usize>(),
        &format!("({program}'s own wording and settings)"),
    );
    for (path, section) in prompt.sources() {
        let is_field = section.kind == Kind::Instructions;
        row(section.tokens(), &if is_field { format!("{path} (customInstructions)") } else { path.to_owned() });
    }
    page.append(sources.render(output::width()));

    if prompt.skipped().next().is_some() {
        let mut skipped = Table::new(&["NOT SENT", "BECAUSE"]);
        prompt.skipped().for_each(|file| skipped.row([&file.path, &reason(workspace, file)]));
        page.line("").append(skipped.render(output::width()));
    }
    if prompt.sections().any(|section| section.kind == Kind::BuiltInInstructions) {
        page.line("")
            .line(format!("{program} adds instructions of its own to this built-in mode. They are not counted."));
    }
    page
}
