//! A comparison as a pull-request comment.

use super::outcome::{Comparison, ModeGroup};
use super::words;
use crate::text::markup::{self, code, xml};
use crate::text::safe;
use crate::text::words::{count, thousands};

/// GitHub refuses a comment of more than 65,536 characters.
const COMMENT_BYTES: usize = 60_000;
const LIST_BYTES: usize = 15_000;
const DIFF_BYTES: usize = 12_000;
const MAX_ROWS: usize = 100;

/// With `is_brief`, only the alarms and the table.
pub fn render(comparison: &Comparison, is_brief: bool) -> String {
    let title = format!("### What this changes for {}'s modes\n", comparison.target);
    let summaries = comparison.parts().flat_map(|part| summary(part, is_brief));
    let diffs = comparison.parts().filter(|_| !is_brief).flat_map(diffs);
    let (mut blocks, mut size, mut left_out) = (vec![title], 0, 0);
    for block in summaries.chain(diffs).filter(|block| !block.is_empty()) {
        if size + block.len() > COMMENT_BYTES {
            left_out += 1;
        } else {
            size += block.len() + 1;
            blocks.push(block);
        }
    }
    blocks.extend(
        (left_out > 0).then(|| format!("{} did not fit; `roo-ls diff` prints them all.\n", count(left_out, "part"))),
    );
    blocks.extend(comparison.closing(is_brief).into_iter().map(|line| line + "\n"));
    blocks.join("\n")
}

fn summary(comparison: &Comparison, is_brief: bool) -> [String; 4] {
    let groups = comparison.mode_groups();
    let (mut wider, mut others) =
        (Vec::from_iter(comparison.alarms().map(str::to_owned)), Vec::from_iter(comparison.remarks()));
    for group in &groups {
        let about = |message: &String| format!("{} {message}", group.title(code));
        for permission in &group.first.permissions {
            if permission.widens { &mut wider } else { &mut others }.push(about(&permission.message));
        }
        others.extend(group.first.notes.iter().map(about));
    }
    let alarms = list("> - ", wider.into_iter().chain(comparison.warnings.iter().cloned()));
    [
        if comparison.path.is_empty() { String::new() } else { format!("#### In {}\n", code(&comparison.path)) },
        if alarms.is_empty() { alarms } else { format!("> [!WARNING]\n{alarms}") },
        table(&groups),
        if is_brief { String::new() } else { list("- ", others.into_iter()) },
    ]
}

fn list(bullet: &str, items: impl Iterator<Item = String>) -> String {
    let (mut text, mut left_out) = (String::new(), 0);
    for item in items {
        match text.len() + item.len() < LIST_BYTES {
            true => text += &format!("{bullet}{item}\n"),
            false => left_out += 1,
        }
    }
    if left_out > 0 {
        format!("{text}{bullet}and {} more, which `roo-ls diff` prints\n", thousands(left_out))
    } else {
        text
    }
}

fn table(groups: &[ModeGroup<'_>]) -> String {
    if groups.is_empty() {
        return String::new();
    }
    let mut text = String::from("| Mode | Change | Instructions (estimated tokens) |\n|---|---|--:|\n");
    for group in groups.iter().take(MAX_ROWS) {
        let flag = if group.first.widens() { ", **may do more**" } else { "" };
        text += &format!("| {} | {}{flag} | {} |\n", group.title(code), group.first.what(), group.tokens());
    }
    if groups.len() > MAX_ROWS {
        text += &format!("| and {} more | | |\n", thousands(groups.len() - MAX_ROWS));
    }
    text
}

fn diffs(comparison: &Comparison) -> Vec<String> {
    let html = |text: &str| format!("<code>{}</code>", xml(&safe::line(text)));
    let own = comparison.mode_groups().into_iter().map(|group| (group.title(html), &group.first.diff));
    let files = comparison
        .files
        .iter()
        .map(|file| (format!("{}: {} {}", html(&file.path), file.kind, file.status.word()), &file.diff));
    let all = [("Every mode".to_owned(), &comparison.shared_diff)].into_iter().chain(own).chain(files);
    let place = if comparison.path.is_empty() { String::new() } else { format!(" in {}", html(&comparison.path)) };
    all.filter(|(_, hunks)| !hunks.is_empty())
        .map(|(title, hunks)| details(&(title + &place), &words::marked(hunks)))
        .collect()
}

fn details(title: &str, hunks: &str) -> String {
    let shown = &hunks[..hunks.floor_char_boundary(DIFF_BYTES)];
    let cut = if shown.len() < hunks.len() { "\n… (cut; `roo-ls diff` prints all of it)\n" } else { "" };
    format!("<details><summary>{title}</summary>\n\n{}\n\n</details>\n", markup::block("diff", &[shown, cut].concat()))
}
