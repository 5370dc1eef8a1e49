//! A comparison for a terminal, and for a pull-request comment.

use anstyle::{AnsiColor, Style};

use super::{Comparison, ModeChange, Status};
use crate::text::words::{count, thousands};
use crate::text::{Page, markup};

/// GitHub refuses a comment of more than 65,536 characters.
const COMMENT_BYTES: usize = 60_000;
const DIFF_BYTES: usize = 12_000;
const MOST_ROWS: usize = 100;

const NOTHING: &str = "No mode is told or allowed anything different.\n";

impl ModeChange {
    /// `412 → 530 (+118)`.
    fn tokens(&self) -> String {
        match [&self.before, &self.after].map(|state| state.as_ref().map(|state| state.tokens)) {
            [Some(old), Some(new)] if old != new => {
                format!(
                    "{} → {} ({}{})",
                    thousands(old),
                    thousands(new),
                    if new > old { '+' } else { '-' },
                    thousands(old.abs_diff(new))
                )
            }
            [old, new] => thousands(new.or(old).unwrap_or(0)),
        }
    }

    fn what(&self) -> &'static str {
        match self.status {
            Status::Added => "added",
            Status::Removed => "removed",
            Status::Changed if !self.diff.is_empty() => "changed",
            Status::Changed if !self.permissions.is_empty() => "permissions changed",
            Status::Changed => "shared rules changed",
        }
    }
}

pub fn text(comparison: &Comparison) -> Page {
    let (bold, alarm) = (Style::new().bold(), AnsiColor::Red.on_default().bold());
    let mut page = Page::default();
    comparison.warnings.iter().for_each(|warning| _ = page.styled_line(alarm, format!("! {warning}")));
    for mode in &comparison.modes {
        page.part(bold, &mode.slug).line(format!(": {}, estimated tokens {}", mode.what(), mode.tokens()));
        for permission in &mode.permissions {
            let (style, mark) = if permission.widens { (alarm, '!') } else { (Style::new(), ' ') };
            page.styled_line(style, format!("  {mark} {}", permission.message));
        }
        add_hunks(&mut page, &mode.diff);
    }
    if !comparison.shared_diff.is_empty() {
        add_hunks(page.styled_line(bold, "Every mode:"), &comparison.shared_diff);
    }
    if page.is_empty() { NOTHING.into() } else { page }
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

pub fn markdown(comparison: &Comparison) -> String {
    let mut text = String::from("### What this changes for Roo's modes\n\n");
    if comparison.modes.is_empty() && comparison.warnings.is_empty() {
        return text + NOTHING;
    }
    let permissions = |widens: bool| {
        let of_mode = move |mode: &ModeChange| {
            let chosen = mode.permissions.iter().filter(|permission| permission.widens == widens);
            chosen.map(|permission| format!("`{}` {}", mode.slug, permission.message)).collect::<Vec<_>>()
        };
        comparison.modes.iter().flat_map(of_mode).take(MOST_ROWS)
    };
    let alarms: String =
        comparison.warnings.iter().cloned().chain(permissions(true)).map(|line| format!("> - {line}\n")).collect();
    if !alarms.is_empty() {
        text += &format!("> [!WARNING]\n{alarms}\n");
    }

    text += "| Mode | Change | Tokens (estimate) |\n|---|---|--:|\n";
    for mode in comparison.modes.iter().take(MOST_ROWS) {
        let flag = if mode.widens() { ", **may do more**" } else { "" };
        text += &format!("| `{}` | {}{flag} | {} |\n", mode.slug, mode.what(), mode.tokens());
    }
    if comparison.modes.len() > MOST_ROWS {
        text += &format!("| and {} more | | |\n", thousands(comparison.modes.len() - MOST_ROWS));
    }
    text.push('\n');
    text.extend(permissions(false).map(|line| format!("- {line}\n")));

    let own = comparison.modes.iter().map(|mode| (format!("<code>{}</code>", mode.slug), &mode.diff));
    let mut left_out = 0;
    for (title, hunks) in [("Every mode".to_owned(), &comparison.shared_diff)]
        .into_iter()
        .chain(own)
        .filter(|(_, hunks)| !hunks.is_empty())
    {
        let details = details(&title, hunks);
        if text.len() + details.len() > COMMENT_BYTES {
            left_out += 1;
        } else {
            text += &details;
        }
    }
    if left_out > 0 {
        text += &format!("\n{} did not fit; `roo-ls diff` prints them all.\n", count(left_out, "diff"));
    }
    text
}

fn details(title: &str, hunks: &str) -> String {
    let shown = &hunks[..hunks.floor_char_boundary(DIFF_BYTES)];
    let cut = if shown.len() < hunks.len() { "\n… (cut; `roo-ls diff` prints all of it)\n" } else { "" };
    format!(
        "\n<details><summary>{title}</summary>\n\n{}\n\n</details>\n",
        markup::block("diff", &[shown, cut].concat())
    )
}
