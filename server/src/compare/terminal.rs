//! A comparison for a terminal.

use anstyle::{AnsiColor, Style};

use super::outcome::Comparison;
use crate::text::Page;
use crate::text::table::Table;

const BOLD: Style = Style::new().bold();
const ALARM: Style = AnsiColor::Red.on_default().bold();

fn alarms(comparison: &Comparison) -> Page {
    let mut page = Page::default();
    comparison.alarms().for_each(|alarm| _ = page.styled_line(ALARM, format!("! {alarm}")));
    page
}

pub fn whole(comparison: &Comparison) -> Page {
    let mut page = alarms(comparison);
    page.append(comparison.remarks().collect());
    for mode in &comparison.modes {
        page.part(BOLD, &mode.slug).line(format!(": {}, estimated tokens {}", mode.what(), mode.tokens()));
        for permission in &mode.permissions {
            let (style, mark) = if permission.widens { (ALARM, '!') } else { (Style::new(), ' ') };
            page.styled_line(style, format!("  {mark} {}", permission.message));
        }
        page.append(mode.notes.iter().map(|note| format!("    {note}")).collect());
        add_hunks(&mut page, &mode.diff);
    }
    if !comparison.shared_diff.is_empty() {
        add_hunks(page.styled_line(BOLD, "Every mode:"), &comparison.shared_diff);
    }
    for file in &comparison.files {
        page.part(BOLD, &file.path).line(format!(": {} {}", file.kind, file.status.word()));
        add_hunks(&mut page, &file.diff);
    }
    page.append(Some(comparison.verdict()).filter(|verdict| !verdict.is_empty()).into_iter().collect());
    page
}

/// One line for each mode.
pub fn stat(comparison: &Comparison) -> Page {
    let mut page = alarms(comparison);
    let mut table = Table::new(&["MODE", "CHANGE", ">TOKENS (EST.)", "WIDENS"]);
    for mode in &comparison.modes {
        let wider: Vec<&str> = mode.permissions.iter().filter(|it| it.widens).map(|it| &*it.message).collect();
        table.row([mode.slug.clone(), mode.what(), mode.tokens(), wider.join("; ")]);
    }
    if !comparison.modes.is_empty() {
        page.append(table.render());
    }
    page.append(comparison.brief().into_iter().collect());
    page
}

fn add_hunks(page: &mut Page, hunks: &str) {
    for line in hunks.lines() {
        let style = match line.as_bytes().first() {
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        page.block(style, format!("    {line}").trim_end()).line("");
    }
}
