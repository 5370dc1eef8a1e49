//! Inspections as one HTML page, with no script and no outside resource.
//!
//! An element that names a source has a `data-path`, and perhaps a `data-line`, so that an editor can open it.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::inspection::{Common, Inspection, Skipped};
use super::wording;
use crate::prompt::PartKind;
use crate::text::words::{count, excerpt, thousands};
use crate::text::{markup, safe};
use crate::workspace::Workspace;

const STYLE: &str = include_str!("page.css");
/// The height of a mode's row and the room for the arrows beside the rows, in pixels.
const ROW: usize = 48;
const ARROWS: usize = 120;

fn text(text: &str) -> String {
    markup::xml(&safe::line(text))
}

fn source(label: &str, path: Option<&str>, line: Option<usize>) -> String {
    let line = line.map(|line| format!(" data-line=\"{line}\"")).unwrap_or_default();
    path.map_or_else(|| text(label), |path| format!("<code data-path=\"{}\"{line}>{}</code>", text(path), text(label)))
}

/// A heading and a table whose cells are already HTML. Empty if there are no rows.
fn table<const N: usize>(heading: &str, rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: String = rows.map(|cells| format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"))).collect();
    if rows.is_empty() { rows } else { format!("<h3>{heading}</h3>\n<table>\n{rows}</table>\n") }
}

pub fn render(workspace: &Workspace, inspections: &[Inspection<'_>], common: &Common<'_>) -> String {
    let target = workspace.target();
    let rows: FxHashMap<&str, usize> = inspections.iter().map(|inspection| inspection.mode).zip(0..).collect();
    let pairs = inspections
        .iter()
        .zip(0..)
        .flat_map(|(inspection, from)| inspection.hands_over_to.iter().map(move |to| (from, to)));
    let hand_overs: Vec<(usize, usize)> = pairs.filter_map(|(from, to)| Some((from, *rows.get(&**to)?))).collect();
    let max_tokens = inspections.iter().map(|inspection| inspection.tokens.total).max().unwrap_or(1);

    let title = format!("What {target} sends to {}", count(inspections.len(), "mode"));
    let legend = PartKind::ALL
        .map(|kind| format!("<li><i class=\"k{}\"></i>{}</li>", kind as u8, text(&wording::kind(kind, target))));
    let uncounted = text(&wording::uncounted(inspections).unwrap_or_default());
    let arrows_note = if hand_overs.is_empty() {
        ""
    } else {
        "An arrow leads from a mode to one that its text names; point at a row to see its own."
    };
    let indent = if hand_overs.is_empty() { 0 } else { ARROWS };
    let chart: String =
        inspections.iter().zip(0..).map(|(inspection, index)| row(inspection, index, max_tokens)).collect();
    let details: String =
        inspections.iter().zip(0..).map(|(inspection, index)| details(workspace, inspection, index)).collect();
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{STYLE}.chart {{ --row: {ROW}px; --arrows: {indent}px; }}
{highlights}</style>
</head>
<body>
<h1>{title}</h1>
<p>Estimated tokens that go before every task. {uncounted} {arrows_note}</p>
<ul class="legend">{legend}</ul>
<div class="scroll"><div class="chart">
<div class="row head"><span>Mode</span><span>Request</span><span class="n">Instructions</span><span class="n">Yours</span><span class="n">Total</span><span>May</span></div>
{arrows}{chart}</div></div>
{shared}<h2>Each mode</h2>
{details}</body>
</html>
"#,
        highlights = highlights(&hand_overs),
        legend = legend.concat(),
        arrows = arrows(&hand_overs, inspections.len()),
        shared = shared(common),
    )
}

fn row(inspection: &Inspection<'_>, index: usize, max_tokens: usize) -> String {
    let segments = inspection.shares().into_iter().filter(|(_, tokens)| *tokens > 0).map(|(kind, tokens)| {
        let (width, name) = (100.0 * tokens as f64 / max_tokens as f64, text(&wording::kind(kind, inspection.target)));
        format!("<i class=\"k{}\" style=\"width:{width:.2}%\" title=\"{name}: {}\"></i>", kind as u8, thousands(tokens))
    });
    let in_force = inspection.in_force.as_ref().map(|version| (version.loaded, &version.mcp_servers));
    let (mode, servers) = in_force.unwrap_or((inspection.loaded, &inspection.mcp_servers));
    let chips = [
        ("read", "read".to_owned()),
        ("edit", mode.edit_pattern().map_or("edit".into(), |pattern| format!("edit {}", excerpt(pattern, 200)))),
        ("command", "run".to_owned()),
        ("mcp", format!("MCP {}", servers.len())),
    ];
    let chips = chips.map(|(group, label)| {
        if mode.group(group).is_some() {
            format!("<b title=\"{0}\">{0}</b>", text(&label))
        } else {
            "<span></span>".to_owned()
        }
    });
    let over = if inspection.tokens.yours > inspection.tokens.budget { " over\" title=\"Over its budget" } else { "" };
    format!(
        "<div class=\"row\" id=\"r{index}\"><a href=\"#m{index}\">{}<small>{}</small></a>\
         <a class=\"bar\" href=\"#m{index}\" tabindex=\"-1\">{}</a>\
         <span class=\"n\">{}</span><span class=\"n{over}\">{}</span><span class=\"n\">{}</span><span class=\"may\">{}</span></div>\n",
        text(&excerpt(inspection.name, 80)),
        text(inspection.mode),
        segments.collect::<String>(),
        thousands(inspection.tokens.instructions),
        thousands(inspection.tokens.yours),
        thousands(inspection.tokens.total),
        chips.concat(),
    )
}

/// Draws an arc for each hand-over. It starts above the middle of one row and ends below the middle of the other.
fn arrows(hand_overs: &[(usize, usize)], rows: usize) -> String {
    let Some(longest) = hand_overs.iter().map(|(from, to)| from.abs_diff(*to)).max() else { return String::new() };
    let mut svg = format!("<svg width=\"{ARROWS}\" height=\"{}\" aria-hidden=\"true\">\n", rows * ROW);
    for &(from, to) in hand_overs {
        let (start, end) = (from * ROW + ROW / 2 - 7, to * ROW + ROW / 2 + 7);
        let reach = 30.0 + 115.0 * (from.abs_diff(to) as f64 / longest.max(4) as f64).sqrt();
        let (edge, tip, bend) = (ARROWS - 2, ARROWS - 9, ARROWS as f64 - reach);
        let _ = writeln!(
            svg,
            "<g class=\"a{from} a{to}\"><path d=\"M{edge} {start}C{bend:.0} {start} {bend:.0} {end} {tip} {end}\"/>\
             <path class=\"tip\" d=\"M{tip} {}l7 4-7 4z\"/></g>",
            end - 4
        );
    }
    svg + "</svg>\n"
}

fn highlights(hand_overs: &[(usize, usize)]) -> String {
    let rows: std::collections::BTreeSet<usize> = hand_overs.iter().flat_map(|&(from, to)| [from, to]).collect();
    let rule =
        |row| format!(".chart:has(#r{row}:is(:hover, :focus-within)) .a{row} {{ color: var(--link); opacity: 1; }}\n");
    rows.into_iter().map(rule).collect()
}

fn shared(common: &Common<'_>) -> String {
    let commands = common.commands.iter().map(|command| {
        let switch = command.mode.map(|mode| format!(" Switches to {mode}.")).unwrap_or_default();
        let about = excerpt(command.description.unwrap_or_default(), 300) + &switch;
        [source(&format!("/{}", command.name), Some(&command.path), None), text(&about)]
    });
    let tools = common.custom_tools.iter().map(|file| [source(file, Some(file), None)]);
    let tables = table("Slash commands", commands) + &table("Custom tools", tools) + &skipped(&common.skipped);
    if tables.is_empty() { tables } else { format!("<h2>Every mode</h2>\n{tables}") }
}

fn skipped(skipped: &[Skipped]) -> String {
    table("Not loaded", skipped.iter().map(|file| [source(&file.path, Some(&file.path), None), text(&file.reason)]))
}

fn details(workspace: &Workspace, inspection: &Inspection<'_>, index: usize) -> String {
    let sections = inspection.sections.iter().map(|section| {
        let kind = text(&wording::kind(section.kind, inspection.target));
        [
            format!("<i class=\"k{}\"></i>{kind}", section.shown_kind() as u8),
            format!("<span class=\"n\">{}</span>", thousands(section.tokens)),
            source(&wording::source(section, inspection), section.path.as_deref(), section.line),
        ]
    });
    let choice = wording::choice(workspace, inspection).into_iter().map(|(label, value)| [label.into(), text(&value)]);
    let permissions = wording::permissions(workspace, inspection).into_iter();
    let permissions =
        permissions.map(|(label, may, value)| [label.into(), if may { "yes" } else { "no" }.into(), text(&value)]);
    let skills =
        inspection.skills.iter().map(|skill| [source(skill.name, Some(&skill.path), None), text(skill.description)]);
    format!(
        "<details><summary>{} <small>{} · {}</small></summary><div id=\"m{index}\">\n{}{}{}{}{}</div></details>\n",
        text(&excerpt(inspection.name, 80)),
        text(inspection.mode),
        source(&wording::origin(inspection), inspection.path.as_deref(), inspection.line),
        table("Tokens", sections),
        table("When it is picked", choice),
        table("It may", permissions),
        table("Skills", skills),
        skipped(inspection.own_skipped()),
    )
}
