//! Inspections for a terminal, with bars that can be told apart without colour.

use anstyle::{AnsiColor, Style};

use super::inspection::{Common, Inspection, Skipped};
use super::wording;
use crate::prompt::PartKind;
use crate::target::Target;
use crate::text::Page;
use crate::text::table::Table;
use crate::text::words::{count, excerpt, thousands};
use crate::workspace::Workspace;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
/// The cells of the longest bar: of one source, and of a whole mode.
const WIDTHS: (usize, usize) = (20, 40);
/// More files than this that are skipped for one reason are only counted.
const MOST_ALIKE: usize = 8;

fn ink(kind: PartKind) -> (&'static str, Style) {
    match kind {
        PartKind::Role => ("▓", AnsiColor::Magenta.on_default()),
        PartKind::Modes => ("▞", AnsiColor::Yellow.on_default()),
        PartKind::Skills => ("▒", AnsiColor::Green.on_default()),
        PartKind::Instructions => ("█", AnsiColor::Blue.on_default()),
        PartKind::BuiltIn => ("░", DIM),
        PartKind::Tools => ("·", DIM),
    }
}

/// Draws `shares` end to end, so that `most` tokens fill `width` cells, and pads them to that.
fn bar(page: &mut Page, shares: &[(PartKind, usize)], most: usize, width: usize) {
    let (mut sum, mut drawn) = (0, 0);
    for &(kind, tokens) in shares {
        sum += tokens;
        let (end, (cell, style)) = ((sum * width + most / 2) / most.max(1), ink(kind));
        page.part(style, cell.repeat(end - drawn));
        drawn = end;
    }
    page.part(Style::new(), " ".repeat(width - drawn + 2));
}

pub fn one(workspace: &Workspace, of: &Inspection<'_>) -> Page {
    let mut page = Page::default();
    page.part(BOLD, of.mode).line(format!(" · {} · {}", excerpt(of.name, 80), wording::origin(of))).line("");
    page.append(tokens(of));

    let mut choice = Table::new(&["WHEN IT IS PICKED", ""]);
    wording::choice(workspace, of).iter().for_each(|(label, text)| choice.row([label, &**text]));
    page.line("").append(choice.render());

    let mut abilities = Table::new(&["IT MAY", "", ""]);
    for (label, may, text) in wording::abilities(workspace, of) {
        abilities.row([label, if may { "yes" } else { "no" }, &text]);
    }
    page.line("").append(abilities.render());

    let skills = of.skills.iter().map(|skill| [skill.name.to_owned(), excerpt(skill.description, 90)]);
    listing(&mut page, ["SKILL", "WHAT THE MODEL READS OF IT"], skills);
    commands(&mut page, of.common);
    skipped(&mut page, &of.skipped);
    page
}

fn tokens(of: &Inspection<'_>) -> Page {
    let mut page = Page::default();
    let [yours, total, budget] = [of.tokens.yours, of.tokens.total, of.tokens.budget].map(thousands);
    let over =
        if of.tokens.yours > of.tokens.budget { format!(", over the budget of {budget}") } else { String::new() };
    page.line(format!(
        "{} sends an estimated {total} tokens before the task. Your files put in {yours}{over}.",
        of.target
    ));
    page.append(wording::uncounted(std::slice::from_ref(of)).into_iter().collect()).line("");

    let mut table = Table::new(&[">TOKENS", "PART", "SOURCE"]);
    for section in &of.sections {
        table.row([thousands(section.tokens), wording::kind(section.kind, of.target), wording::source(section, of)]);
    }
    let (mut rows, most) = (table.lines(), of.sections.iter().map(|section| section.tokens).max().unwrap_or(0));
    bar(&mut page, &[], most, WIDTHS.0);
    page.styled_line(BOLD, rows.next().unwrap_or_default());
    for (row, section) in rows.zip(&of.sections) {
        // The least source gets a cell too, so that its kind shows.
        bar(&mut page, &[(section.shown_kind(), section.tokens.max(most / WIDTHS.0))], most, WIDTHS.0);
        page.line(row);
    }
    page
}

pub fn all(inspections: &[Inspection<'_>], common: &Common<'_>, target: Target) -> Page {
    let mut page = Page::default();
    page.line(format!("What {target} sends before the task, in estimated tokens:")).line("");
    let mut table = Table::new(&["MODE", ">YOURS", ">TOTAL", ">SKILLS", "GROUPS"]);
    for of in inspections {
        let [yours, total, skills] = [of.tokens.yours, of.tokens.total, of.skills.len()].map(thousands);
        table.row([of.mode, &yours, &total, &skills, &excerpt(&of.of.groups_summary(), 60)]);
    }
    let (mut rows, most) = (table.lines(), inspections.iter().map(|of| of.tokens.total).max().unwrap_or(0));
    bar(&mut page, &[], most, WIDTHS.1);
    page.styled_line(BOLD, rows.next().unwrap_or_default());
    for (row, of) in rows.zip(inspections) {
        bar(&mut page, &of.shares(), most, WIDTHS.1);
        page.line(row);
    }
    page.line("");
    for kind in PartKind::ALL {
        let gap = if kind == PartKind::Tools { "" } else { "  " };
        page.part(ink(kind).1, ink(kind).0).part(Style::new(), format!(" {}{gap}", wording::kind(kind, target)));
    }
    page.line("").append(wording::uncounted(inspections).into_iter().collect());

    let users = |name| inspections.iter().filter(|of| of.mcp_servers.iter().any(|server| server.name == name)).count();
    let servers = common.servers.iter().map(|server| {
        let unasked = if server.always_allow.is_empty() { "none".into() } else { wording::names(&server.always_allow) };
        [server.name.to_owned(), count(users(server.name), "mode"), unasked]
    });
    listing(&mut page, ["MCP SERVER", "USED BY", "TOOLS THAT NEED NO APPROVAL"], servers);
    commands(&mut page, common);
    skipped(&mut page, &common.skipped);
    page.line("").styled_line(DIM, "`roo-ls inspect MODE` shows each source, and what only that mode misses.");
    page
}

fn listing<const N: usize>(page: &mut Page, headings: [&str; N], rows: impl Iterator<Item = [String; N]>) {
    let (mut table, mut rows) = (Table::new(&headings), rows.peekable());
    if rows.peek().is_some() {
        rows.for_each(|row| table.row(row));
        page.line("").append(table.render());
    }
}

fn commands(page: &mut Page, common: &Common<'_>) {
    let rows = common.commands.iter().map(|command| {
        let switch = command.mode.map(|mode| format!(", switches to {}", excerpt(mode, 60))).unwrap_or_default();
        [format!("/{}", command.name), format!("{}{switch}", command.path)]
    });
    listing(page, ["SLASH COMMAND", "SOURCE"], rows);
    let tools = common.custom_tools.iter().map(|file| [file.clone()]);
    listing(page, ["CUSTOM TOOLS, IF THAT EXPERIMENT IS ON"], tools);
}

fn skipped(page: &mut Page, skipped: &[Skipped]) {
    let rows = skipped.chunk_by(|a, b| a.reason == b.reason).flat_map(|alike| {
        let shown = if alike.len() > MOST_ALIKE { MOST_ALIKE - 1 } else { alike.len() };
        let more = (shown < alike.len()).then(|| format!("and {} more", thousands(alike.len() - shown)));
        let paths = alike[..shown].iter().map(|file| file.path.clone()).chain(more);
        paths.map(|path| [path, alike[0].reason.clone()])
    });
    listing(page, ["NOT LOADED", "BECAUSE"], rows);
}
