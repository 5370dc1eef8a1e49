//! One `.rooignore` pattern. Roo's matcher turns it into a case-insensitive JavaScript regex, so it works on UTF-16
//! units and passes unknown syntax on to the regex. A pattern that depends on the latter is rejected here.

use crate::text::{BOM, is_space};

/// One element of a pattern, at either of two levels: the components of a path, or the characters of a component.
#[derive(Clone, Debug)]
enum Piece<T> {
    /// Matches any number of components or characters.
    Any,
    One(T),
}

#[derive(Clone, Debug)]
enum Unit {
    Any,
    Exactly(u16),
    Among(Vec<(u16, u16)>),
}

#[derive(Debug)]
pub struct Pattern {
    names: Vec<Piece<Vec<Piece<Unit>>>>,
    /// Whether the last component can match the empty string after a folder's trailing slash.
    matches_trailing_slash: bool,
    /// Whether it can match only that, so that the pattern applies only to folders.
    is_folder_only: bool,
}

/// A path component, with its case folded.
pub struct Name(Vec<u16>);

impl Name {
    pub fn new(name: &str) -> Self {
        Self(name.encode_utf16().map(folded).collect())
    }
}

const ESCAPE: &str = "`\\` here starts an escape of a regex";
const BRACKET: &str = "this `[` starts no plain class of characters; write `\\[` for the bracket itself";

impl Pattern {
    /// Parses `line`, which must not have its leading `!`. The error describes the unsupported syntax.
    pub fn parse(line: &str) -> Result<Self, &'static str> {
        let is_anchored = line.strip_suffix('/').unwrap_or(line).contains('/');
        let line = line.strip_prefix(BOM).unwrap_or(line);
        let trimmed = line.trim_end_matches(is_space);
        let body = if trimmed.ends_with('\\') && trimmed.len() < line.len() { &format!("{trimmed} ") } else { trimmed };
        let written: Vec<&str> = body.strip_prefix('/').unwrap_or(body).split('/').collect();
        let starts_with_globstar = written.len() > 1 && written[0] == "**";
        let mut names = Vec::new();
        if body.is_empty() || starts_with_globstar || !(is_anchored || body.starts_with('/')) {
            names.push(Piece::Any);
        }
        let own = &written[usize::from(starts_with_globstar)..];
        let non_empty_name = || Piece::One(vec![Piece::One(Unit::Any), Piece::Any]);
        for (index, name) in own.iter().enumerate() {
            match (*name, index > 0, index + 1 == own.len()) {
                _ if body.is_empty() => names.push(non_empty_name()),
                ("**", true, false) => names.push(Piece::Any),
                ("**", true, true) => names.extend([Piece::Any, non_empty_name()]),
                ("*", true, true) => names.push(non_empty_name()),
                (name, _, true) if name.ends_with("\\*") => return Err(ESCAPE),
                (name, ..) => names.push(Piece::One(units(name)?)),
            }
        }
        let last = match names.last() {
            Some(Piece::One(last)) => &last[..],
            _ => &[],
        };
        let matches_trailing_slash = last.iter().all(|piece| matches!(piece, Piece::Any));
        let is_folder_only = last.is_empty();
        Ok(Self { names, matches_trailing_slash, is_folder_only })
    }

    pub fn matches(&self, path: &[Name], is_folder: bool) -> bool {
        let glob_match =
            |pieces| glob_match(pieces, path, |units: &Vec<_>, name| glob_match(units, &name.0, Unit::accepts));
        (!self.is_folder_only && glob_match(&self.names))
            || (is_folder && self.matches_trailing_slash && glob_match(&self.names[..self.names.len() - 1]))
    }

    pub fn to_regex(&self) -> String {
        let literal = |unit: u16| {
            // A surrogate is no character, so it gets a number that no other unit has.
            let c = char::from_u32(folded(unit).into())
                .map_or(u32::from(unit) + 0x1_0000, |c| c.to_ascii_lowercase().into());
            format!(r"\x{{{c:x}}}")
        };
        let of_unit = |piece: &Piece<Unit>| match piece {
            Piece::Any => "[^/]*".to_owned(),
            Piece::One(Unit::Any) => "[^/]".to_owned(),
            Piece::One(Unit::Exactly(unit)) => literal(*unit),
            // The line break, which no path has, keeps an empty class valid.
            Piece::One(Unit::Among(ranges)) => {
                format!(
                    r"[\n{}]",
                    ranges.iter().flat_map(|&(first, last)| first..=last).map(literal).collect::<String>()
                )
            }
        };
        let of_name = |piece: &Piece<Vec<Piece<Unit>>>| match piece {
            Piece::Any => "(?:[^/]+/)*".to_owned(),
            Piece::One(units) => units.iter().map(of_unit).collect::<String>() + "/",
        };
        self.names.iter().map(of_name).collect::<String>() + "?"
    }
}

fn units(name: &str) -> Result<Vec<Piece<Unit>>, &'static str> {
    let (mut pieces, mut rest) = (Vec::new(), name);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let literal = match c {
            '*' => {
                pieces.push(Piece::Any);
                continue;
            }
            '?' => {
                pieces.push(Piece::One(Unit::Any));
                continue;
            }
            '[' => {
                let (class, after) = rest.split_once(']').ok_or(BRACKET)?;
                pieces.push(Piece::One(Unit::Among(ranges(class).ok_or(BRACKET)?)));
                rest = after;
                continue;
            }
            '\\' => {
                let escaped = rest.chars().next().filter(|c| !c.is_ascii_alphanumeric() && *c != '?').ok_or(ESCAPE)?;
                rest = &rest[escaped.len_utf8()..];
                // Roo's matcher treats a character class after an escaped bracket as part of that bracket.
                if (escaped == '\\' && !rest.starts_with(char::is_alphanumeric))
                    || (escaped == '[' && rest.contains('['))
                {
                    return Err(ESCAPE);
                }
                if is_space(escaped) { ' ' } else { escaped }
            }
            _ => c,
        };
        pieces.extend(literal.encode_utf16(&mut [0; 2]).iter().map(|unit| Piece::One(Unit::Exactly(folded(*unit)))));
    }
    Ok(pieces)
}

/// The members of a class. Neither `!` nor `^` negates it, and a range that runs backwards is empty.
fn ranges(class: &str) -> Option<Vec<(u16, u16)>> {
    if class == "\\-" {
        return Some(vec![(b'-'.into(), b'-'.into())]);
    }
    if class.is_empty() || class.contains(['\\', '*', '?']) || class.starts_with("[:") || class.contains("--") {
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

impl Unit {
    fn accepts(&self, unit: &u16) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(own) => own == unit,
            Self::Among(ranges) => {
                let lower = char::from_u32((*unit).into()).into_iter().flat_map(char::to_lowercase);
                let mut cases =
                    lower.filter_map(|c| u16::try_from(c).ok()).filter(|c| folded(*c) == *unit).chain([*unit]);
                cases.any(|case| ranges.iter().any(|(first, last)| (*first..=*last).contains(&case)))
            }
        }
    }
}

/// Folds case as JavaScript does: to upper case, unless the result has several units or turns non-ASCII into ASCII.
fn folded(unit: u16) -> u16 {
    let Some(upper) = char::from_u32(unit.into()).map(char::to_uppercase) else { return unit };
    let single = upper.clone().next().filter(|c| upper.len() == 1 && c.is_ascii() == (unit < 0x80));
    single.and_then(|c| u16::try_from(c).ok()).unwrap_or(unit)
}

/// Matches from the end, where most patterns fail at once. Only the most recent [`Piece::Any`] needs backtracking.
fn glob_match<P, T>(mut pieces: &[Piece<P>], mut items: &[T], accepts: impl Fn(&P, &T) -> bool) -> bool {
    let mut retry: Option<(&[Piece<P>], &[T])> = None;
    loop {
        match (pieces, items, retry) {
            ([Piece::Any], ..) | ([], [], _) => return true,
            ([before @ .., Piece::Any], ..) => (pieces, retry) = (before, Some((before, items))),
            ([before @ .., Piece::One(piece)], [earlier @ .., item], _) if accepts(piece, item) => {
                (pieces, items) = (before, earlier)
            }
            (_, _, Some((before, [earlier @ .., _]))) => {
                (pieces, items, retry) = (before, earlier, Some((before, earlier)))
            }
            _ => return false,
        }
    }
}
