//! A class of characters in a `.rooignore` pattern, such as `[a-z]`.

use crate::target::IgnoreDialect;

/// The POSIX classes, each with the first and the last character of its ranges.
const NAMED: [(&str, &str); 12] = [
    ("alnum", "09AZaz"),
    ("alpha", "AZaz"),
    ("blank", "  \t\t"),
    ("cntrl", "\0\x1f\x7f\x7f"),
    ("digit", "09"),
    ("graph", "!~"),
    ("lower", "az"),
    ("print", " ~"),
    ("punct", "!/:@[`{~"),
    ("space", "  \t\n\r\r"),
    ("upper", "AZ"),
    ("xdigit", "09AFaf"),
];

#[derive(Clone, Debug)]
pub struct Class {
    /// The first and the last UTF-16 unit of each range.
    pub ranges: Vec<(u16, u16)>,
    pub is_negated: bool,
}

impl Class {
    /// Reads the class whose `[` comes just before `text`, and returns it with the text after its `]`.
    pub fn parse(text: &str, dialect: IgnoreDialect) -> Option<(Self, &str)> {
        match dialect {
            IgnoreDialect::Regex => {
                let (members, after) = text.split_once(']')?;
                Some((Self { ranges: regex_ranges(members)?, is_negated: false }, after))
            }
            IgnoreDialect::Git => {
                let is_negated = text.starts_with(['!', '^']);
                let (ranges, after) = git_ranges(&text[usize::from(is_negated)..])?;
                Some((Self { ranges, is_negated }, after))
            }
        }
    }
}

/// The members of a class as git reads them, and the text after the class. The first member may be a `]`.
fn git_ranges(mut rest: &str) -> Option<(Vec<(u16, u16)>, &str)> {
    let mut ranges = Vec::new();
    while ranges.is_empty() || !rest.starts_with(']') {
        if let Some(named) = rest.strip_prefix("[:") {
            let (name, after) = named.split_once(":]")?;
            let (_, ends) = NAMED.iter().find(|(known, _)| *known == name)?;
            ranges.extend(ends.as_bytes().chunks(2).map(|pair| (u16::from(pair[0]), u16::from(pair[1]))));
            rest = after;
            continue;
        }
        let (first, after) = member(rest)?;
        let end_of_range = after.strip_prefix('-').filter(|end| !end.starts_with(']'));
        let (last, after) = end_of_range.map_or(Some((first, after)), member)?;
        // Of a range that runs backwards, only the first character is a member.
        ranges.push((first, last.max(first)));
        rest = after;
    }
    Some((ranges, &rest[1..]))
}

/// The character that `text` starts with, which may be escaped, and the text after it. `None` if it takes two units.
fn member(text: &str) -> Option<(u16, &str)> {
    let mut chars = text.strip_prefix('\\').unwrap_or(text).chars();
    Some((u16::try_from(chars.next()?).ok()?, chars.as_str()))
}

/// The members of a class in the older dialect. Neither `!` nor `^` negates it, and a range that runs backwards is
/// empty.
fn regex_ranges(class: &str) -> Option<Vec<(u16, u16)>> {
    if class == "\\-" {
        return Some(vec![(b'-'.into(), b'-'.into())]);
    }
    if class.is_empty() || class.contains(['\\', '*', '?', '/']) || class.starts_with("[:") || class.contains("--") {
        return None;
    }
    const DASH: u16 = b'-' as u16;
    const SLASH: u16 = b'/' as u16;
    let units: Vec<u16> = class.encode_utf16().collect();
    let mut ranges = Vec::new();
    let mut rest = &units[..];
    while let [first, after @ ..] = rest {
        let (last, after) = match after {
            [DASH, _, DASH, _, ..] => return None,
            [DASH, last, after @ ..] => (last, after),
            _ => (first, after),
        };
        let is_alphanumeric = |unit: &u16| u8::try_from(*unit).is_ok_and(|byte| byte.is_ascii_alphanumeric());
        let is_regex_syntax = "$.|+(){^".encode_utf16().any(|unit| unit == *last) || (first..=last).contains(&&SLASH);
        if (first > last && !(is_alphanumeric(first) && is_alphanumeric(last))) || (first != last && is_regex_syntax) {
            return None;
        }
        ranges.push((*first, *last));
        rest = after;
    }
    Some(ranges)
}
