//! Styled text for a terminal. Everything added goes through [`safe`], so the styles are its only escape sequences.

use anstyle::Style;

use super::safe;

#[derive(Debug, Default)]
pub struct Page(Vec<(Style, String)>);

impl Page {
    /// Adds to the current line.
    pub fn part(&mut self, style: Style, text: impl AsRef<str>) -> &mut Self {
        self.push(style, &safe::line(text.as_ref()))
    }

    /// Adds text to the current line and ends the line.
    pub fn styled_line(&mut self, style: Style, text: impl AsRef<str>) -> &mut Self {
        self.part(style, text).push(Style::new(), "\n")
    }

    pub fn line(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.styled_line(Style::new(), text)
    }

    /// Adds text that may span several lines, keeping its line endings and tabs.
    pub fn block(&mut self, style: Style, text: impl AsRef<str>) -> &mut Self {
        self.push(style, &safe::lines(text.as_ref()))
    }

    pub fn append(&mut self, other: Self) -> &mut Self {
        self.0.extend(other.0);
        self
    }

    /// The length of the text in bytes.
    pub fn len(&self) -> usize {
        self.0.iter().map(|(_, text)| text.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn render(self, has_colour: bool) -> String {
        let paint = |(style, text): (Style, String)| if has_colour { format!("{style}{text}{style:#}") } else { text };
        self.0.into_iter().map(paint).collect()
    }

    fn push(&mut self, style: Style, safe: &str) -> &mut Self {
        match self.0.last_mut().filter(|(last, _)| *last == style) {
            Some((_, text)) => text.push_str(safe),
            None => self.0.push((style, safe.to_owned())),
        }
        self
    }
}

/// Makes each item one line.
impl<T: AsRef<str>> FromIterator<T> for Page {
    fn from_iter<I: IntoIterator<Item = T>>(lines: I) -> Self {
        let mut page = Self::default();
        for line in lines {
            page.line(line);
        }
        page
    }
}

/// Keeps the line endings of the text.
impl From<&str> for Page {
    fn from(text: &str) -> Self {
        Self(vec![(Style::new(), safe::lines(text).into_owned())])
    }
}
