//! A plain-text table with aligned columns, which wraps its cells to fit a width.

use anstyle::Style;
use textwrap::{Options, WordSplitter};
use unicode_width::UnicodeWidthStr;

use super::{Page, safe};

/// The space between two columns.
const GAP: &str = "  ";
/// Text in a column that is narrower than this is hard to read.
const READABLE: usize = 24;
/// No column is narrowed further than this.
const NARROWEST: usize = 8;

pub struct Table {
    /// The headings are the first row.
    rows: Vec<Row>,
    right_aligned: Vec<bool>,
    bar_width: usize,
}

#[derive(Default)]
struct Row {
    bar: Option<Page>,
    cells: Vec<String>,
    notes: Vec<(Style, String)>,
}

impl Table {
    /// Starts a table. A heading that starts with `>` marks a column of numbers, which is right-aligned and never wraps.
    pub fn new(headings: &[&str]) -> Self {
        let cells = headings.iter().map(|heading| heading.trim_start_matches('>').to_owned()).collect();
        Self {
            rows: vec![Row { cells, ..Row::default() }],
            right_aligned: headings.iter().map(|heading| heading.starts_with('>')).collect(),
            bar_width: 0,
        }
    }

    /// Adds a row. The cells are escaped here, so that column widths match what is displayed.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let cells = cells.into_iter().map(|cell| safe::line(cell.as_ref()).into_owned()).collect();
        self.rows.push(Row { cells, ..Row::default() });
    }

    /// Draws `bar` in front of the last row. All bars of a table have the same `width`.
    pub fn bar(&mut self, bar: Page, width: usize) {
        self.bar_width = width + GAP.len();
        self.last_row().bar = Some(bar);
    }

    /// Adds an indented line below the last row.
    pub fn note(&mut self, style: Style, text: &str) {
        self.last_row().notes.push((style, safe::line(text).into_owned()));
    }

    fn last_row(&mut self) -> &mut Row {
        let last = self.rows.len() - 1;
        &mut self.rows[last]
    }

    /// Lays the table out for a terminal that is `width` cells wide.
    pub fn render(self, width: usize) -> Page {
        let (mut page, widths) = (Page::default(), self.column_widths(width));
        for (index, mut row) in self.rows.into_iter().enumerate() {
            let cells: Vec<_> = row.cells.iter().zip(&widths).map(|(cell, width)| wrap(cell, *width)).collect();
            for line in 0..cells.iter().map(Vec::len).max().unwrap_or(1) {
                match row.bar.take() {
                    Some(bar) => page.append(bar).part(Style::new(), GAP),
                    None => page.part(Style::new(), " ".repeat(self.bar_width)),
                };
                let padded = cells.iter().zip(&widths).zip(&self.right_aligned).map(|((cell, width), is_right)| {
                    let text = cell.get(line).map_or("", String::as_str);
                    let padding = " ".repeat(width.saturating_sub(text.width()));
                    if *is_right { padding + text } else { format!("{text}{padding}") }
                });
                let style = if index == 0 { Style::new().bold() } else { Style::new() };
                page.styled_line(style, padded.collect::<Vec<_>>().join(GAP).trim_end());
            }
            for (style, note) in &row.notes {
                for line in wrap(note, width.saturating_sub(GAP.len()).max(NARROWEST)) {
                    page.styled_line(*style, format!("{GAP}{line}"));
                }
            }
        }
        page
    }

    /// Narrows the widest columns of text until the table fits. Words, such as paths and ids, are broken last.
    fn column_widths(&self, width: usize) -> Vec<usize> {
        let columns = 0..self.right_aligned.len();
        let cells = |column| self.rows.iter().filter_map(move |row| row.cells.get(column).map(String::as_str));
        let mut widths: Vec<usize> = columns.clone().map(|column| widest(cells(column))).collect();
        let room = width.saturating_sub(self.bar_width + GAP.len() * widths.len().saturating_sub(1));
        if widths.iter().sum::<usize>() <= room {
            return widths;
        }
        let text_columns: Vec<usize> = columns.clone().filter(|column| !self.right_aligned[*column]).collect();
        text_columns.iter().for_each(|column| widths[*column] = widths[*column].min(room.max(NARROWEST)));
        let words: Vec<usize> = columns.map(|column| widest(cells(column).flat_map(|cell| cell.split(' ')))).collect();
        for (least, keeps_words) in [(READABLE, true), (NARROWEST, true), (READABLE, false)] {
            while widths.iter().sum::<usize>() > room {
                let has_slack = |at: &usize| widths[*at] > least && (!keeps_words || widths[*at] > words[*at]);
                let Some(column) = text_columns.iter().copied().filter(has_slack).max_by_key(|at| widths[*at]) else {
                    break;
                };
                widths[column] -= 1;
            }
        }
        // The first columns name a row, so the last ones give way.
        for column in text_columns.into_iter().rev() {
            let excess = widths.iter().sum::<usize>().saturating_sub(room);
            widths[column] -= excess.min(widths[column].saturating_sub(NARROWEST));
        }
        widths
    }
}

fn widest<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    texts.map(UnicodeWidthStr::width).max().unwrap_or(0)
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    if text.width() <= width {
        return vec![text.to_owned()];
    }
    // textwrap adds up single characters, and so takes an emoji with a variation selector for narrower than it is.
    let selectors = text.matches('\u{fe0f}').count().min(width / 2);
    let options = Options::new(width - selectors).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(width: usize) -> String {
        let mut table = Table::new(&["FILE", ">TOKENS", "BECAUSE"]);
        table.row([".roo/rules-review/a.md", "12,345", "Roo has no mode of this name"]);
        table.note(Style::new(), "The nearest is `reviewer`, in line 2.");
        table.render(width).render(false)
    }

    #[test]
    fn text_wraps_and_numbers_and_paths_stay_whole() {
        assert_eq!(render(usize::MAX).lines().count(), 3);
        let expected = "\
FILE                    TOKENS  BECAUSE
.roo/rules-review/a.md  12,345  Roo has no
                                mode of
                                this name
  The nearest is `reviewer`, in line 2.
";
        assert_eq!(render(42), expected);
    }

    #[test]
    fn the_first_column_is_broken_last() {
        let mut table = Table::new(&["MODE", "GROUPS"]);
        table.row(["rooroo-idea-sparker", "(^docs/.*[.]md$)"]);
        assert!(table.render(32).render(false).contains("rooroo-idea-sparker  (^docs/.*[.\n"));
    }

    #[test]
    fn a_narrow_terminal_breaks_words_and_loses_nothing() {
        let letters = |text: &str| text.chars().filter(|c| !c.is_whitespace()).count();
        for width in 0..70 {
            let text = render(width);
            assert!(width < 26 || text.lines().all(|line| line.width() <= width), "{text}");
            assert!(text.contains("12,345") && letters(&text) == letters(&render(usize::MAX)), "{text}");
        }
    }
}
