//! A comparison for a terminal.

use anstyle::{AnsiColor, Style};

use super::outcome::Comparison;
use super::words;
use crate::text::Page;
use crate::text::table::Table;

const BOLD: Style = Style::new().bold();
const ALARM: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// With `is_brief`, there is one line for each mode, and no diff.
pub fn render(comparison: &Comparison, is_brief: bool, width: usize) -> Page {
    let mut page = Page::default();
    for part in comparison.parts() {
        if !part.path.is_empty() {
            page.line("").styled_line(BOLD.underline(), format!("In {}/", part.path));
        }
        part.alarms().for_each(|alarm| _ = page.styled_line(ALARM, format!("! {alarm}")));
        part.warnings.iter().for_each(|warning| _ = page.part(WARNING, "warning: ").line(warning));
        page.append(if is_brief { table(part, width) } else { details(part) });
    }
    page.append(comparison.closing(is_brief).into_iter().collect());
    page
}

fn details(comparison: &Comparison) -> Page {
    let mut page: Page = comparison.remarks().collect();
    for group in comparison.mode_groups() {
        let mode = group.first;
        page.part(BOLD, group.title(str::to_owned)).line(format!(
            ": {}, instructions (est. tokens) {}",
            mode.what(),
            group.tokens()
        ));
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
    page
}

fn table(comparison: &Comparison, width: usize) -> Page {
    let mut table = Table::new(&["MODE", "CHANGE", ">INSTRUCTIONS (EST. TOKENS)", "WIDENS"]);
    for mode in &comparison.modes {
        let wider: Vec<&str> = mode.permissions.iter().filter(|it| it.widens).map(|it| &*it.message).collect();
        table.row([mode.slug.clone(), mode.what(), mode.tokens(), wider.join("; ")]);
    }
    if comparison.modes.is_empty() { Page::default() } else { table.render(width) }
}

fn add_hunks(page: &mut Page, hunks: &str) {
    for line in words::marked(hunks).lines() {
        let style = match line.as_bytes().first() {
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        page.block(style, format!("    {line}").trim_end()).line("");
    }
}
