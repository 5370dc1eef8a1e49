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
/// The width of the longest bar in cells, for one source and for a whole mode.
const WIDTHS: (usize, usize) = (20, 40);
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

/// Draws `shares` as one bar, scaled so that `max_tokens` fill `width` cells, and pads it to that width.
fn bar(page: &mut Page, shares: &[(PartKind, usize)], max_tokens: usize, width: usize) {
    let (mut sum, mut drawn) = (0, 0);
    for &(kind, tokens) in shares {
        sum += tokens;
        let (end, (cell, style)) = ((sum * width + max_tokens / 2) / max_tokens.max(1), bar_style(kind));
        page.part(style, cell.repeat(end - drawn));
        drawn = end;
    }
    page.part(Style::new(), " ".repeat(width - drawn + 2));
}

pub fn one(workspace: &Workspace, inspection: &Inspection<'_>) -> Page {
    let mut page = Page::default();
    page.part(BOLD, inspection.mode)
        .line(format!(" · {} · {}", excerpt(inspection.name, 80), wording::origin(inspection)))
        .line("");
    page.append(tokens(inspection));

    let mut choice = Table::new(&["WHEN IT IS PICKED", ""]);
    wording::choice(workspace, inspection).iter().for_each(|(label, text)| choice.row([label, &**text]));
    page.line("").append(choice.render());

    let mut permissions = Table::new(&["IT MAY", "", ""]);
    for (label, may, text) in wording::permissions(workspace, inspection) {
        permissions.row([label, if may { "yes" } else { "no" }, &text]);
    }
    page.line("").append(permissions.render());

    let skills = inspection.skills.iter().map(|skill| [skill.name.to_owned(), excerpt(skill.description, 90)]);
    listing(&mut page, ["SKILL", "DESCRIPTION THAT THE MODEL SEES"], skills);
    commands(&mut page, inspection.common);
    skipped(&mut page, &inspection.skipped);
    page
}

fn tokens(inspection: &Inspection<'_>) -> Page {
    let mut page = Page::default();
    let [yours, total, budget] =
        [inspection.tokens.yours, inspection.tokens.total, inspection.tokens.budget].map(thousands);
    let over = if inspection.tokens.yours > inspection.tokens.budget {
        format!(", over the budget of {budget}")
    } else {
        String::new()
    };
    page.line(format!(
        "{} sends an estimated {total} tokens before the task. Your files put in {yours}{over}.",
        inspection.target
    ));
    page.append(wording::uncounted(std::slice::from_ref(inspection)).into_iter().collect()).line("");

    let mut table = Table::new(&[">TOKENS", "PART", "SOURCE"]);
    for section in &inspection.sections {
        table.row([
            thousands(section.tokens),
            wording::kind(section.kind, inspection.target),
            wording::source(section, inspection),
        ]);
    }
    let (mut rows, max_tokens) =
        (table.lines(), inspection.sections.iter().map(|section| section.tokens).max().unwrap_or(0));
    bar(&mut page, &[], max_tokens, WIDTHS.0);
    page.styled_line(BOLD, rows.next().unwrap_or_default());
    for (row, section) in rows.zip(&inspection.sections) {
        // Even the smallest source gets one cell, so that its kind is visible.
        bar(&mut page, &[(section.shown_kind(), section.tokens.max(max_tokens / WIDTHS.0))], max_tokens, WIDTHS.0);
        page.line(row);
    }
    page
}

pub fn all(inspections: &[Inspection<'_>], common: &Common<'_>, target: Target) -> Page {
    let mut page = Page::default();
    page.line(format!("What {target} sends before the task, in estimated tokens:")).line("");
    let mut table = Table::new(&["MODE", ">YOURS", ">TOTAL", ">SKILLS", "GROUPS"]);
    for inspection in inspections {
        let [yours, total, skills] =
            [inspection.tokens.yours, inspection.tokens.total, inspection.skills.len()].map(thousands);
        let mut groups = excerpt(&inspection.loaded.groups_summary(), 60);
        let in_force = inspection.in_force.as_ref().map(|version| excerpt(&version.loaded.groups_summary(), 60));
        groups.extend(in_force.filter(|other| *other != groups).map(|other| format!("; in force: {other}")));
        table.row([inspection.mode, &yours, &total, &skills, &groups]);
    }
    let (mut rows, max_tokens) =
        (table.lines(), inspections.iter().map(|inspection| inspection.tokens.total).max().unwrap_or(0));
    bar(&mut page, &[], max_tokens, WIDTHS.1);
    page.styled_line(BOLD, rows.next().unwrap_or_default());
    for (row, inspection) in rows.zip(inspections) {
        bar(&mut page, &inspection.shares(), max_tokens, WIDTHS.1);
        page.line(row);
    }
    page.line("");
    for kind in PartKind::ALL {
        let gap = if kind == PartKind::Tools { "" } else { "  " };
        page.part(bar_style(kind).1, bar_style(kind).0)
            .part(Style::new(), format!(" {}{gap}", wording::kind(kind, target)));
    }
    page.line("").append(wording::uncounted(inspections).into_iter().collect());

    let users = |name| {
        inspections.iter().filter(|inspection| inspection.mcp_servers.iter().any(|server| server.name == name)).count()
    };
    let servers = common.servers.iter().map(|server| {
        let auto_approved =
            if server.always_allow.is_empty() { "none".into() } else { wording::names(&server.always_allow) };
        [server.name.to_owned(), count(users(server.name), "mode"), auto_approved]
    });
    listing(&mut page, ["MCP SERVER", "USED BY", "TOOLS THAT NEED NO APPROVAL"], servers);
    commands(&mut page, common);
    skipped(&mut page, &common.skipped);
    page.line("")
        .styled_line(DIM, "`roo-ls inspect MODE` shows each source, and the files that only that mode does not get.");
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
    let rows = skipped.chunk_by(|a, b| a.reason == b.reason).flat_map(|same_reason| {
        let shown = if same_reason.len() > MAX_PER_REASON { MAX_PER_REASON - 1 } else { same_reason.len() };
        let more = (shown < same_reason.len()).then(|| format!("and {} more", thousands(same_reason.len() - shown)));
        let paths = same_reason[..shown].iter().map(|file| file.path.clone()).chain(more);
        paths.map(|path| [path, same_reason[0].reason.clone()])
    });
    listing(page, ["NOT LOADED", "BECAUSE"], rows);
}
