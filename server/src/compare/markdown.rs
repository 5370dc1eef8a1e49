//! A comparison as a pull-request comment.

use super::outcome::{Comparison, ModeChange};
use crate::text::markup::{self, xml};
use crate::text::safe;
use crate::text::words::{count, thousands};

/// GitHub refuses a comment of more than 65,536 characters.
const COMMENT_BYTES: usize = 60_000;
const LIST_BYTES: usize = 15_000;
const DIFF_BYTES: usize = 12_000;
const MOST_ROWS: usize = 100;

/// With `is_brief`, only the alarms and the table.
pub fn render(comparison: &Comparison, is_brief: bool) -> String {
    let of_modes = |lines: fn(&ModeChange) -> Vec<&String>| {
        comparison
            .modes
            .iter()
            .flat_map(move |mode| lines(mode).into_iter().map(|line| format!("`{}` {line}", mode.slug)))
    };
    let wider = of_modes(|mode| mode.permissions.iter().filter(|it| it.widens).map(|it| &it.message).collect());
    let others = of_modes(|mode| {
        mode.permissions.iter().filter(|it| !it.widens).map(|it| &it.message).chain(&mode.notes).collect()
    });

    let alarms = list("> - ", comparison.alarms().map(str::to_owned).chain(wider));
    let alarms = if alarms.is_empty() { alarms } else { format!("> [!WARNING]\n{alarms}") };
    let mut blocks =
        vec![format!("### What this changes for {}'s modes\n", comparison.target), alarms, table(&comparison.modes)];
    if is_brief {
        blocks.extend(comparison.brief().into_iter().map(|line| line + "\n"));
    } else {
        blocks.push(list("- ", comparison.remarks().chain(others)));
        add_diffs(comparison, &mut blocks);
        blocks.push(comparison.verdict() + "\n");
    }
    blocks.retain(|block| !block.trim().is_empty());
    blocks.join("\n")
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

fn table(modes: &[ModeChange]) -> String {
    if modes.is_empty() {
        return String::new();
    }
    let mut text = String::from("| Mode | Change | Tokens (estimate) |\n|---|---|--:|\n");
    for mode in modes.iter().take(MOST_ROWS) {
        let flag = if mode.widens() { ", **may do more**" } else { "" };
        text += &format!("| `{}` | {}{flag} | {} |\n", mode.slug, mode.what(), mode.tokens());
    }
    if modes.len() > MOST_ROWS {
        text += &format!("| and {} more | | |\n", thousands(modes.len() - MOST_ROWS));
    }
    text
}

fn add_diffs(comparison: &Comparison, blocks: &mut Vec<String>) {
    let own = comparison.modes.iter().map(|mode| (format!("<code>{}</code>", mode.slug), &mode.diff));
    let files = comparison.files.iter().map(|file| {
        (format!("<code>{}</code>: {} {}", xml(&safe::line(&file.path)), file.kind, file.status.word()), &file.diff)
    });
    let all = [("Every mode".to_owned(), &comparison.shared_diff)].into_iter().chain(own).chain(files);
    let (mut size, mut left_out) = (blocks.iter().map(String::len).sum::<usize>(), 0);
    for details in all.filter(|(_, hunks)| !hunks.is_empty()).map(|(title, hunks)| details(&title, hunks)) {
        if size + details.len() > COMMENT_BYTES {
            left_out += 1;
        } else {
            size += details.len() + 1;
            blocks.push(details);
        }
    }
    blocks.extend(
        (left_out > 0).then(|| format!("{} did not fit; `roo-ls diff` prints them all.\n", count(left_out, "diff"))),
    );
}

fn details(title: &str, hunks: &str) -> String {
    let shown = &hunks[..hunks.floor_char_boundary(DIFF_BYTES)];
    let cut = if shown.len() < hunks.len() { "\n… (cut; `roo-ls diff` prints all of it)\n" } else { "" };
    format!("<details><summary>{title}</summary>\n\n{}\n\n</details>\n", markup::block("diff", &[shown, cut].concat()))
}
