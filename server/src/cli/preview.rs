//! `roo-ls preview`.

use std::io::{self, IsTerminal};

use serde_json::json;

use super::output::{self, Format};
use super::table::Table;
use super::{Outcome, context};
use crate::model::modes::Mode;
use crate::prompt::{Kind, Options, Prompt, Reason, Section};
use crate::text::{Page, safe, words};
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  roo-ls preview code                  The text that Roo sends
  roo-ls preview code --explain        Where it comes from, and what is left out
  roo-ls preview review --no-home      The same on every machine";

/// Print a mode's custom instructions as Roo sends them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The mode's slug
    mode: String,

    /// List each source with its tokens, and each skipped file with the reason
    #[arg(long)]
    explain: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    roo: RooSettings,
}

/// What Roo keeps in its own settings, where roo-ls cannot see it.
#[derive(clap::Args)]
#[command(next_help_heading = "Roo's settings")]
pub struct RooSettings {
    /// Leave out ~/.roo and the global modes
    #[arg(long)]
    no_home: bool,

    /// The language of Roo's interface
    #[arg(long, value_name = "TAG", default_value = "en")]
    language: String,

    /// The "Custom Instructions for All Modes"
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    global_instructions: Option<String>,

    /// Also read the .roo folders of subfolders
    #[arg(long)]
    subfolder_rules: bool,

    /// Leave out AGENTS.md and its kin
    #[arg(long)]
    no_agent_rules: bool,
}

impl RooSettings {
    /// The workspace around the current folder, for a command that shows its modes.
    pub fn open(&self, outside: bool) -> Outcome<Workspace> {
        let options = Options {
            language: self.language.clone(),
            global_instructions: self.global_instructions.clone().unwrap_or_default(),
            subfolder_rules: self.subfolder_rules,
            agent_rules: !self.no_agent_rules,
            outside,
            ..Options::default()
        };
        let workspace = context::open(&context::root()?, !self.no_home, options)?;
        context::vet_modes(&workspace)?;
        Ok(workspace)
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut workspace = arguments.roo.open(true)?;
    for link in workspace.snapshot.links_out() {
        output::note(&format!("{link} leads out of the workspace; Roo follows it, and so does this preview"));
    }
    for link in &workspace.snapshot.places.unsearched {
        output::warning(&format!(
            "{link} leads out of the workspace, and was not searched for subfolder rules; Roo does search it"
        ));
    }
    if arguments.explain && !workspace.options.subfolder_rules {
        // Rules in subfolders are not sent, and someone who asks why would want to see them listed.
        let scope = crate::io::Scope {
            home: workspace.options.home.then(crate::io::Home::find),
            subfolders: true,
            outside: true,
            ..<_>::default()
        };
        workspace = workspace.with_snapshot(crate::io::load(&context::root()?, &scope, None));
    }
    let modes = workspace.modes();
    let mode = modes.get(&arguments.mode).ok_or_else(|| modes.explain_unknown(&arguments.mode))?;
    let prompt = workspace.prompt(mode);
    prompt.refusal().map_or(Ok(()), Err)?;
    for skipped in prompt.skipped().filter(|skipped| matches!(skipped.reason, Reason::Unreadable(_))) {
        output::warning(&format!("{} is left out, because {}", skipped.path, skipped.reason));
    }
    if let Some(site) = mode.site.as_ref().filter(|_| modes.is_out_of_sync(mode)) {
        output::warning(&format!(
            "this is mode `{}` as {} has it; released Roo reads only .roomodes, where it is missing or different",
            mode.slug, site.path
        ));
    } else if let Some(site) =
        mode.site.as_ref().filter(|site| modes.file(&site.path).is_some_and(|f| f.is_unreleased()))
    {
        output::note(&format!("this mode comes from {}; released Roo reads its twin in .roomodes", site.path));
    }
    match arguments.format {
        Format::Json if let Some(refusal) = prompt.refusal_to_hold() => Err(refusal.into()),
        Format::Json => output::exact_json(&as_json(mode, &prompt)),
        Format::Text if arguments.explain => output::print(explanation(mode, &prompt)),
        // A rule file can hold escape sequences. They are exact in a pipe, and spelt out on a terminal.
        Format::Text if io::stdout().is_terminal() => {
            output::stream(prompt.sections().flat_map(Section::parts).map(safe::escaped_lines))
        }
        Format::Text => output::stream(prompt.sections().flat_map(Section::parts)),
    }
}

fn as_json(mode: &Mode, prompt: &Prompt<'_>) -> serde_json::Value {
    let sources = prompt.sources().map(|(path, section)| json!({ "path": path, "tokens": section.tokens() }));
    let skipped = prompt.skipped().map(|skipped| json!({ "path": skipped.path, "reason": skipped.reason.to_string() }));
    json!({
        "mode": &*mode.slug,
        "text": prompt.text(),
        "tokens": prompt.tokens(),
        "sources": sources.collect::<Vec<_>>(),
        "skipped": skipped.collect::<Vec<_>>(),
    })
}

fn explanation(mode: &Mode, prompt: &Prompt<'_>) -> Page {
    let (mut page, total) = (Page::default(), prompt.tokens());
    page.line(format!("Mode `{}` is told {} (an estimate).", mode.slug, words::count(total, "token"))).line("");

    let mut sources = Table::new(&[">TOKENS", ">SHARE", "SOURCE, IN THE ORDER SENT"]);
    let mut row = |tokens: usize, source: &str| {
        sources.row([&words::thousands(tokens), &format!("{}%", (tokens * 100 + total / 2) / total), source]);
    };
    row(
        total - prompt.sources().map(|(_, section)| section.tokens()).sum::<usize>(),
        "(Roo's own wording and settings)",
    );
    for (path, section) in prompt.sources() {
        let is_field = section.kind == Kind::Instructions;
        row(section.tokens(), &if is_field { format!("{path} (customInstructions)") } else { path.to_owned() });
    }
    page.append(sources.render());

    if prompt.skipped().next().is_some() {
        let mut skipped = Table::new(&["NOT SENT", "BECAUSE"]);
        prompt.skipped().for_each(|file| skipped.row([&file.path, &file.reason.to_string()]));
        page.line("").append(skipped.render());
    }
    if prompt.sections().any(|section| section.kind == Kind::BuiltInInstructions) {
        page.line("").line("Roo adds instructions of its own to this built-in mode. They are not counted.");
    }
    page
}
