//! YAML, with the verdict and the values of the npm package `yaml` 2.8.0, which Roo uses.

mod anchors;
mod builder;
mod dialect;
mod duplicates;
mod scalars;

use super::source::Source;
use super::{Parsed, SyntaxError};
use crate::text::Span;
use builder::Built;

/// Parses one document under the core schema. A leading byte order mark is skipped.
pub fn parse(text: &str) -> Parsed {
    Attempt::new(&Source::new(text)).recover(text)
}

/// Whether this text, unquoted, would be a number, a boolean or null.
pub(super) fn is_typed(text: &str) -> bool {
    scalars::typed(text).is_some()
}

pub(super) struct Attempt<'a> {
    source: Source<'a>,
    built: Built,
}

impl<'a> Attempt<'a> {
    pub fn new(source: &Source<'a>) -> Self {
        let changed = dialect::with_stand_ins(source);
        let has_stand_ins = changed.is_some();
        let source = changed.unwrap_or_else(|| source.clone());
        Self { built: builder::build(&source, has_stand_ins), source }
    }

    pub fn is_accepted(&self) -> bool {
        self.built.failure.is_none() && self.built.duplicates.is_empty()
    }

    pub fn recover(self, original: &str) -> Parsed {
        let errors = self.built.duplicates.into_iter().map(|(error, _)| error).collect();
        let mut parsed = Parsed { root: self.built.root, errors, unsure: Vec::new() };
        if let Some(failure) = self.built.failure {
            let span = self.source.original(super::layout::char_at(self.source.text(), failure.at));
            parsed.errors.push(SyntaxError::new(span, format!("invalid YAML: {:?}", failure.cause)));
            parsed.unsure.push(Span::new(self.source.original(Span::at(failure.read_to)).start, original.len()));
        }
        parsed
    }
}
