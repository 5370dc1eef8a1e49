//! Recognises a file that fails to parse because of its encoding.

use crate::snapshot::{Content, Misencoding};
use crate::syntax::{Parsed, SyntaxError};
use crate::text::Span;

/// Replaces the parse result of a UTF-16 or binary file with one error about its encoding. The parser itself sees such
/// a file as many errors, or as one long string.
pub fn diagnose(content: &Content, parsed: &Parsed) -> Option<Parsed> {
    let is_readable = parsed.errors.is_empty() && parsed.root.as_ref().is_none_or(|root| root.as_str().is_none());
    let misencoding = content.misencoding().filter(|found| !is_readable && *found != Misencoding::NotUtf8)?;
    let message = format!("the file {}; save it as UTF-8", misencoding.describe());
    Some(Parsed { errors: vec![SyntaxError::new(Span::at(0), message)], ..Parsed::default() })
}
