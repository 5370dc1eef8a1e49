//! Keeps keys out of everything that is shown, logged or passed on. The agent's commands inherit its environment, so any
//! text that comes back from it can hold one.

use crate::text::{secrets, words};

/// Shorter values are ordinary words more often than keys.
const SHORTEST: usize = 6;
/// A shorter value, such as the password `postgres`, may stand in a text as a mere word.
const UNMISTAKABLE: usize = 16;
const MASK: &str = "********";

/// Text from an agent or a command. It cannot be printed or cut short, which could leave half a key that nothing would
/// recognise, until [`Redactor::redact`] has made a `String` of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unredacted(String);

impl Unredacted {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The text with its keys, for parsing it.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug, Default)]
pub struct Redactor {
    /// Longest first, so that a key that contains another is hidden whole.
    known: Vec<String>,
}

impl Redactor {
    /// Knows the keys in these environment variables, and among these arguments for `roo`.
    pub fn new(variables: impl IntoIterator<Item = (String, String)>, arguments: &[String]) -> Self {
        let is_secret = |name: &str| ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"].iter().any(|end| name.ends_with(end));
        let in_environment = variables.into_iter().filter(|(name, _)| is_secret(name)).map(|(_, value)| value);
        let in_arguments = (0..arguments.len()).filter_map(|index| key_in(arguments, index)).map(str::to_owned);
        let mut known: Vec<String> = in_environment.chain(in_arguments).map(|key| key.trim().to_owned()).collect();
        known.retain(|key| key.len() >= SHORTEST);
        known.sort_by_key(|key| std::cmp::Reverse(key.len()));
        Self { known }
    }

    pub fn redact(&self, text: &Unredacted) -> String {
        self.hide(&text.0)
    }

    /// `text` without the known keys, and without anything else that looks like one.
    pub fn hide(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for key in &self.known {
            text = text.replace(key, MASK);
        }
        secrets::mask(&text).into_owned()
    }

    /// A user's text on one line of at most `most` characters, without keys.
    pub fn excerpt(&self, text: &str, most: usize) -> String {
        words::excerpt(&self.hide(text), most)
    }

    /// Whether `text` holds what can only be a key. It is then refused where masking would change its meaning.
    pub fn finds_key(&self, text: &str) -> bool {
        self.known.iter().any(|key| key.len() >= UNMISTAKABLE && text.contains(key)) || !secrets::find(text).is_empty()
    }

    /// A command line without its keys, however short they are.
    pub fn hide_arguments(&self, arguments: &[String]) -> Vec<String> {
        let hide = |(index, argument): (usize, &String)| match key_in(arguments, index) {
            Some(key) => format!("{}{MASK}", &argument[..argument.len() - key.len()]),
            None => self.hide(argument),
        };
        arguments.iter().enumerate().map(hide).collect()
    }
}

/// The key that the argument at `index` ends with, if it is the value of `--api-key` or `-k`.
fn key_in(arguments: &[String], index: usize) -> Option<&str> {
    let argument = arguments[index].as_str();
    let follows_flag = index > 0 && matches!(arguments[index - 1].as_str(), "--api-key" | "-k");
    let attached = || argument.strip_prefix("--api-key=").or_else(|| argument.strip_prefix("-k"));
    if follows_flag { Some(argument) } else { attached().filter(|key| !key.is_empty()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_keys_of_any_shape_once_it_knows_them() {
        let variables = [("ROO_API_KEY", "plain words"), ("HOME", "/home/me")].map(|(n, v)| (n.into(), v.into()));
        let arguments = ["-k", "abc", "--api-key=open-sesame", "--model", "m"].map(String::from);
        let redactor = Redactor::new(variables, &arguments);
        assert_eq!(redactor.hide("plain words, open-sesame, /home/me"), "********, ********, /home/me");
        assert_eq!(redactor.hide_arguments(&arguments), ["-k", "********", "--api-key=********", "--model", "m"]);
    }
}
