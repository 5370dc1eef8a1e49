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
/// More files than this that are skipped for one reason are only counted.
const MAX_PER_REASON: usize = 8;

fn bar_style(kind: PartKind) -> (&'static str, Style) {
    match kind {
        PartKind::Role => ("▓", AnsiColor::Magenta.on_default()),
        PartKind::Modes => ("▞", AnsiColor::Yellow.on_default()),
        PartKind::Skills => ("▒", AnsiColor::Green.on_default()),
        PartKind::Instructions => ("█", AnsiColor::Blue.on_default()),
        PartKind::BuiltIn => ("░", DIM),
        PartKind::Tools => ("·", DIM),
    }
}

/// How many cells the longest bar takes in a terminal that is `width` cells wide. A pipe gets the size for 80.
fn bar_width(width: usize) -> usize {
    if width == usize::MAX { 12 } else { (12 + width.saturating_sub(80) / 2).min(40) }
}

/// Draws `shares` as one bar, scaled so that `max_tokens` fill `width` cells, and pads it to that width.
fn bar(shares: &[(PartKind, usize)], max_tokens: usize, width: usize) -> Page {
    let (mut page, mut sum, mut drawn) = (Page::default(), 0, 0);
    for &(kind, tokens) in shares {
        sum += tokens;
        let (end, (cell, style)) = ((sum * width + max_tokens / 2) / max_tokens.max(1), bar_style(kind));
        page.part(style, cell.repeat(end - drawn));
        drawn = end;
    }
    page.part(Style::new(), " ".repeat(width - drawn));
    page
}

pub fn one(workspace: &Workspace, inspection: &Inspection<'_>, width: usize) -> Page {
    let mut page = Page::default();
    page.part(BOLD, inspection.mode)
        .line(format!(" · {} · {}", excerpt(inspection.name, 80), wording::origin(inspection)))
        .line("");
    page.append(tokens(inspection, width));

    let mut choice = Table::new(&["WHEN IT IS PICKED", ""]);
    wording::choice(workspace, inspection).iter().for_each(|(label, text)| choice.row([label, &**text]));
    page.line("").append(choice.render(width));

    let mut permissions = Table::new(&["IT MAY", "", ""]);
    for (label, may, text) in wording::permissions(workspace, inspection) {
        permissions.row([label, if may { "yes" } else { "no" }, &text]);
    }
    page.line("").append(permissions.render(width));

    let skills = inspection.skills.iter().map(|skill| [skill.name.to_owned(), excerpt(skill.description, 90)]);
    listing(&mut page, ["SKILL", "DESCRIPTION THAT THE MODEL SEES"], skills, width);
    commands(&mut page, inspection.common, width);
    skipped(&mut page, &inspection.skipped, width);
    page
}

fn tokens(inspection: &Inspection<'_>, width: usize) -> Page {
    let mut page = Page::default();
    let [yours, total, budget] =
        [inspection.tokens.yours, inspection.tokens.total, inspection.tokens.budget].map(thousands);
    let over = if inspection.tokens.yours > inspection.tokens.budget {
        format!(", over the budget of {budget}")
    } else {
        String::new()
    };
    page.line(format!("Its custom instructions are an estimated {}.", count(inspection.tokens.instructions, "token")));
    page.line(format!("Your files put {yours} into the request{over}."));
    page.line(format!("In total, {} sends {total} before the task.", inspection.target));
    page.append(wording::uncounted(std::slice::from_ref(inspection)).into_iter().collect()).line("");

    let mut table = Table::new(&[">TOKENS", "PART", "SOURCE"]);
    let max_tokens = inspection.sections.iter().map(|section| section.tokens).max().unwrap_or(0);
    let cells = bar_width(width);
    for section in &inspection.sections {
        table.row([
            thousands(section.tokens),
            wording::kind(section.kind, inspection.target),
            wording::source(section, inspection),
        ]);
        // Even the smallest source gets one cell, so that its kind is visible.
        table.bar(bar(&[(section.shown_kind(), section.tokens.max(max_tokens / cells))], max_tokens, cells), cells);
    }
    page.append(table.render(width));
    page
}

pub fn all(inspections: &[Inspection<'_>], common: &Common<'_>, target: Target, width: usize) -> Page {
    let mut page = Page::default();
    page.line(format!("What {target} sends before the task, in estimated tokens:")).line("");
    let mut table = Table::new(&["MODE", ">INSTRUCTIONS", ">YOURS", ">TOTAL", "GROUPS"]);
    let max_tokens = inspections.iter().map(|inspection| inspection.tokens.total).max().unwrap_or(0);
    for inspection in inspections {
        let [instructions, yours, total] =
            [inspection.tokens.instructions, inspection.tokens.yours, inspection.tokens.total].map(thousands);
        let mut groups = excerpt(&inspection.loaded.groups_summary(), 60);
        let in_force = inspection.in_force.as_ref().map(|version| excerpt(&version.loaded.groups_summary(), 60));
        groups.extend(in_force.filter(|other| *other != groups).map(|other| format!("; in force: {other}")));
        table.row([inspection.mode, &instructions, &yours, &total, &groups]);
        table.bar(bar(&inspection.shares(), max_tokens, bar_width(width)), bar_width(width));
    }
    page.append(table.render(width)).line("");
    for kind in PartKind::ALL {
        let (cell, style) = bar_style(kind);
        page.part(style, cell).part(Style::new(), format!(" {}", wording::kind(kind, target)));
        match kind {
            PartKind::Instructions | PartKind::Tools => page.line(""),
            _ => page.part(Style::new(), "  "),
        };
    }
    page.append(wording::uncounted(inspections).into_iter().collect());

    let users = |name| {
        inspections.iter().filter(|inspection| inspection.mcp_servers.iter().any(|server| server.name == name)).count()
    };
    let servers = common.servers.iter().map(|server| {
        let auto_approved =
            if server.always_allow.is_empty() { "none".into() } else { wording::names(&server.always_allow) };
        [server.name.to_owned(), count(users(server.name), "mode"), auto_approved]
    });
    listing(&mut page, ["MCP SERVER", "USED BY", "TOOLS THAT NEED NO APPROVAL"], servers, width);
    commands(&mut page, common, width);
    skipped(&mut page, &common.skipped, width);
    page.line("").styled_line(DIM, "`roo-ls inspect MODE` shows one mode's sources, skills and skipped files.");
    page
}

fn listing<const N: usize>(
    page: &mut Page,
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    width: usize,
) {
    let (mut table, mut rows) = (Table::new(&headings), rows.peekable());
    if rows.peek().is_some() {
        rows.for_each(|row| table.row(row));
        page.line("").append(table.render(width));
    }
}

fn commands(page: &mut Page, common: &Common<'_>, width: usize) {
    let rows = common.commands.iter().map(|command| {
        let switch = command.mode.map(|mode| format!(", switches to {}", excerpt(mode, 60))).unwrap_or_default();
        [format!("/{}", command.name), format!("{}{switch}", command.path)]
    });
    listing(page, ["SLASH COMMAND", "SOURCE"], rows, width);
    let tools = common.custom_tools.iter().map(|file| [file.clone()]);
    listing(page, ["CUSTOM TOOLS, IF THAT EXPERIMENT IS ON"], tools, width);
}

fn skipped(page: &mut Page, skipped: &[Skipped], width: usize) {
    let rows = skipped.chunk_by(|a, b| a.reason == b.reason).flat_map(|same_reason| {
        let shown = if same_reason.len() > MAX_PER_REASON { MAX_PER_REASON - 1 } else { same_reason.len() };
        let more = (shown < same_reason.len()).then(|| format!("and {} more", thousands(same_reason.len() - shown)));
        let paths = same_reason[..shown].iter().map(|file| file.path.clone()).chain(more);
        paths.map(|path| [path, same_reason[0].reason.clone()])
    });
    listing(page, ["NOT LOADED", "BECAUSE"], rows, width);
}
