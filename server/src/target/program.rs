//! The two programs that read the same files.

use std::borrow::Cow;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::behavior::{self, Behavior};

/// Roo Code, or its successor Zoo Code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    #[default]
    Roo,
    Zoo,
}

impl Target {
    /// The oldest comes first.
    pub const ALL: [Self; 2] = [Self::Roo, Self::Zoo];

    pub fn behavior(self) -> &'static Behavior {
        match self {
            Self::Roo => &behavior::ROO,
            Self::Zoo => &behavior::ZOO,
        }
    }

    pub fn settings_prefix(self) -> &'static str {
        self.behavior().settings_prefix
    }

    /// The programs that this one has replaced. It ignores their settings.
    pub fn predecessors(self) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().take_while(move |earlier| *earlier != self)
    }

    /// Replaces "Roo" with "Zoo" in `message` if the target is Zoo. Quoted text, the full name "Roo Code" and
    /// references to Roo's releases are left unchanged.
    pub fn reword(self, message: &str) -> Cow<'_, str> {
        if self == Self::Roo || !message.contains("Roo") {
            return message.into();
        }
        let mut open_quote = None;
        let letters = message.char_indices().map(|(at, c)| {
            if matches!(c, '`' | '"') && open_quote.is_none_or(|quote| quote == c) {
                open_quote = if open_quote.is_some() { None } else { Some(c) };
            }
            let starts_word = message[..at].chars().next_back().is_none_or(|c| c.is_whitespace() || c == '(');
            let is_name = message[at..].strip_prefix("Roo").is_some_and(|after| {
                let is_longer = [" Code", " 3.", " and Zoo"].iter().any(|more| after.starts_with(more));
                !is_longer && (after.is_empty() || after.starts_with([' ', '\n', '\'', ',', ';', ')']))
            });
            if open_quote.is_none() && starts_word && is_name { 'Z' } else { c }
        });
        letters.collect::<String>().into()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Roo => "Roo",
            Self::Zoo => "Zoo",
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_names_zoo_and_keeps_the_users_words() {
        let message = r#"Roo skips docs/Roo.md and `a "Roo" b`; "ask Roo now" ended with Roo 3.48.0 (Roo's Root, Roo)"#;
        let wanted = r#"Zoo skips docs/Roo.md and `a "Roo" b`; "ask Roo now" ended with Roo 3.48.0 (Zoo's Root, Zoo)"#;
        assert_eq!(super::Target::Zoo.reword(message), wanted);
        assert_eq!(super::Target::Roo.reword(message), message);
    }
}
