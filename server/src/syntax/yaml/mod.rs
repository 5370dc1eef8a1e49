//! A YAML parser that accepts the same texts and gives the same values as the npm package `yaml` 2.8.0, used by Roo.
//!
//! `granit_parser` supplies events and stops at the first error. `builder` makes the tree, `dialect` compensates for
//! the differences between the two parsers, and `recovery` gets past each error with the guesses from `diagnosis`.

mod anchors;
mod builder;
mod diagnosis;
mod dialect;
mod duplicates;
mod js_yaml;
mod recovery;
mod scalars;
#[cfg(test)]
mod tests;

use super::Parsed;
use super::rewritten::Rewritten;
use builder::{Built, ParseOptions};
pub use js_yaml::MERGE;

/// The total number of bytes that may be reparsed to work around granit, and again to recover from errors.
const REPARSE_BUDGET: usize = 4 << 20;

/// Parses one document under the core schema. A leading byte order mark is skipped.
pub fn parse(text: &str) -> Parsed {
    Attempt::new(Rewritten::new(text)).recover(text)
}

/// Parses one document as js-yaml 3 does, which reads the front matter of skills and commands.
pub fn parse_front_matter(text: &str) -> Parsed {
    Attempt::of(Rewritten::new(text), true).recover(text)
}

/// Whether this text, unquoted, would be a number, a boolean or null.
pub(super) fn is_typed(text: &str) -> bool {
    scalars::typed(text).is_some()
}

/// A text parsed up to its first error, which is enough to know whether Roo accepts it.
pub(super) struct Attempt<'a> {
    source: Rewritten<'a>,
    options: ParseOptions,
    built: Built,
}

impl<'a> Attempt<'a> {
    pub fn new(source: Rewritten<'a>) -> Self {
        Self::of(source, false)
    }

    fn of(source: Rewritten<'a>, is_js_yaml: bool) -> Self {
        let changed = dialect::with_substitutes(&source);
        let options = ParseOptions { has_substitutes: changed.is_some(), is_js_yaml };
        Self::run(changed.unwrap_or(source), options, &mut Budget(REPARSE_BUDGET))
    }

    fn run(mut source: Rewritten<'a>, options: ParseOptions, budget: &mut Budget) -> Self {
        let workaround = if options.is_js_yaml { js_yaml::workaround } else { dialect::workaround };
        loop {
            let built = builder::build(&source, options);
            match built.failure.as_ref().and_then(|failure| workaround(source.text(), failure)) {
                Some(edits) if budget.spend(&source) => source = source.edited(&edits),
                _ => return Self { source, options, built },
            }
        }
    }

    pub fn is_accepted(&self) -> bool {
        self.built.failure.is_none() && self.built.errors.is_empty()
    }

    pub fn is_too_large(&self) -> bool {
        self.built.failure.as_ref().is_some_and(|failure| failure.cause.is_size_limit())
    }

    /// The tree and all errors. `original` is the text that the source was made from.
    pub fn recover(self, original: &'a str) -> Parsed {
        recovery::recover(self, original)
    }
}

/// The bytes that may still be parsed again.
struct Budget(usize);

impl Budget {
    /// Pays for one more parse of `source`, if the budget allows. The minimum cost also limits the number of parses.
    fn spend(&mut self, source: &Rewritten) -> bool {
        const MIN_COST: usize = 16 << 10;
        let Some(left) = self.0.checked_sub(source.text().len().max(MIN_COST)) else { return false };
        self.0 = left;
        true
    }
}
