//! One pattern. Roo's matcher turns it into a JavaScript regex that ignores case, so it works on UTF-16 units, and
//! passes on to the regex whatever it does not know. A pattern that depends on that is refused here.

use crate::text::{BOM, is_space};

/// What a pattern is made of, at two levels: names in a path, and characters in a name.
#[derive(Clone, Debug)]
enum Piece<T> {
    /// Any number of them.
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
    /// Whether its last name can be the nothing after a folder's closing slash, and whether it can only be that.
    takes_slash: bool,
    needs_slash: bool,
}

/// A name of a path, with its case folded.
pub struct Name(Vec<u16>);

impl Name {
    pub fn new(name: &str) -> Self {
        Self(name.encode_utf16().map(folded).collect())
    }
}

const ESCAPE: &str = "`\\` here starts an escape of a regex";
const BRACKET: &str = "this `[` starts no plain class of characters; write `\\[` for the bracket itself";

impl Pattern {
    /// `line` is without its `!`. The error says what is in doubt.
    pub fn parse(line: &str) -> Result<Self, &'static str> {
        let is_anchored = line.strip_suffix('/').unwrap_or(line).contains('/');
        let line = line.strip_prefix(BOM).unwrap_or(line);
        let trimmed = line.trim_end_matches(is_space);
        let body = if trimmed.ends_with('\\') && trimmed.len() < line.len() { &format!("{trimmed} ") } else { trimmed };
        let written: Vec<&str> = body.strip_prefix('/').unwrap_or(body).split('/').collect();
        let has_lead = written.len() > 1 && written[0] == "**";
        let mut names = Vec::new();
        if body.is_empty() || has_lead || !(is_anchored || body.starts_with('/')) {
            names.push(Piece::Any);
        }
        let own = &written[usize::from(has_lead)..];
        let something = || Piece::One(vec![Piece::One(Unit::Any), Piece::Any]);
        for (index, name) in own.iter().enumerate() {
            match (*name, index > 0, index + 1 == own.len()) {
                _ if body.is_empty() => names.push(something()),
                ("**", true, false) => names.push(Piece::Any),
                ("**", true, true) => names.extend([Piece::Any, something()]),
                ("*", true, true) => names.push(something()),
                (name, _, true) if name.ends_with("\\*") => return Err(ESCAPE),
                (name, ..) => names.push(Piece::One(units(name)?)),
            }
        }
        let last = match names.last() {
            Some(Piece::One(last)) => &last[..],
            _ => &[],
        };
        let (takes_slash, needs_slash) = (last.iter().all(|piece| matches!(piece, Piece::Any)), last.is_empty());
        Ok(Self { names, takes_slash, needs_slash })
    }

    pub fn matches(&self, path: &[Name], is_folder: bool) -> bool {
        let fits = |pieces| fits(pieces, path, |units: &Vec<_>, name| fits(units, &name.0, Unit::takes));
        (!self.needs_slash && fits(&self.names))
            || (is_folder && self.takes_slash && fits(&self.names[..self.names.len() - 1]))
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
                // Roo's matcher takes a class behind an escaped bracket for a part of that.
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
    let (units, mut ranges): (Vec<u16>, _) = (class.encode_utf16().collect(), Vec::new());
    let mut rest = &units[..];
    while let [first, after @ ..] = rest {
        let (last, after) = match after {
            [0x2d, _, 0x2d, _, ..] => return None,
            [0x2d, last, after @ ..] => (last, after),
            _ => (first, after),
        };
        let is_alphanumeric = |unit: &u16| u8::try_from(*unit).is_ok_and(|byte| byte.is_ascii_alphanumeric());
        let is_odd = "$.|+(){^".encode_utf16().any(|unit| unit == *last) || (first..=last).contains(&&0x2f);
        if (first > last && !(is_alphanumeric(first) && is_alphanumeric(last))) || (first != last && is_odd) {
            return None;
        }
        ranges.push((*first, *last));
        rest = after;
    }
    Some(ranges)
}

impl Unit {
    fn takes(&self, unit: &u16) -> bool {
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

/// JavaScript folds to upper case, unless that takes several units or leads into ASCII.
fn folded(unit: u16) -> u16 {
    let Some(upper) = char::from_u32(unit.into()).map(char::to_uppercase) else { return unit };
    let single = upper.clone().next().filter(|c| upper.len() == 1 && c.is_ascii() == (unit < 0x80));
    single.and_then(|c| u16::try_from(c).ok()).unwrap_or(unit)
}

/// Matches from the end, where most patterns fail at once. Only the latest [`Piece::Any`] ever needs to take more.
fn fits<P, T>(mut pieces: &[Piece<P>], mut items: &[T], takes: impl Fn(&P, &T) -> bool) -> bool {
    let mut retry: Option<(&[Piece<P>], &[T])> = None;
    loop {
        match (pieces, items, retry) {
            ([Piece::Any], ..) | ([], [], _) => return true,
            ([before @ .., Piece::Any], ..) => (pieces, retry) = (before, Some((before, items))),
            ([before @ .., Piece::One(piece)], [earlier @ .., item], _) if takes(piece, item) => {
                (pieces, items) = (before, earlier)
            }
            (_, _, Some((before, [earlier @ .., _]))) => {
                (pieces, items, retry) = (before, earlier, Some((before, earlier)))
            }
            _ => return false,
        }
    }
}
