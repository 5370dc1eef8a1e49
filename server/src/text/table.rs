//! A plain-text table with aligned columns.

use unicode_width::UnicodeWidthStr;

use super::{Page, safe};

pub struct Table {
    rows: Vec<Vec<String>>,
    right_aligned: Vec<bool>,
}

impl Table {
    /// Starts a table. A heading that starts with `>` marks a right-aligned column.
    pub fn new(headings: &[&str]) -> Self {
        Self {
            rows: vec![headings.iter().map(|heading| heading.trim_start_matches('>').to_owned()).collect()],
            right_aligned: headings.iter().map(|heading| heading.starts_with('>')).collect(),
        }
    }

    /// Adds a row. The cells are escaped here, so that column widths match what is displayed.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(cells.into_iter().map(|cell| safe::line(cell.as_ref()).into_owned()).collect());
    }

    /// The heading and then each row, without line ends.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let width = |column| self.rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max();
        let widths: Vec<usize> = (0..self.right_aligned.len()).map(|column| width(column).unwrap_or(0)).collect();
        self.rows.iter().map(move |row| {
            let cells = row.iter().zip(&widths).zip(&self.right_aligned).map(|((cell, width), is_right)| {
                let padding = " ".repeat(width - cell.width());
                if *is_right { padding + cell } else { format!("{cell}{padding}") }
            });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        })
    }

    pub fn render(&self) -> Page {
        let (mut page, mut lines) = (Page::default(), self.lines());
        page.styled_line(anstyle::Style::new().bold(), lines.next().unwrap_or_default()).append(lines.collect());
        page
    }
}
