//! One `.rooignore` pattern. Roo's matcher turns it into a case-insensitive JavaScript regex, so it works on UTF-16
//! units and passes unknown syntax on to the regex. A pattern that depends on the latter is rejected here. Zoo's
//! newer matcher also works on UTF-16 units and ignores letter case, but reads classes and escapes as git does.

use super::class::Class;
use crate::target::IgnoreDialect;
use crate::text::{BOM, is_space, path};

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
    Among(Class),
}

#[derive(Debug, Default)]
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
const BACKSLASH: &str = "`\\` here escapes no character of a name";
const BRACKET: &str = "this `[` starts no plain class of characters; write `\\[` for the bracket itself";

impl Pattern {
    /// Parses `line`, which must not have its leading `!`. The error describes the unsupported syntax.
    pub fn parse(line: &str, dialect: IgnoreDialect) -> Result<Self, &'static str> {
        let is_git = dialect == IgnoreDialect::Git;
        let body = without_trailing_space(line.strip_prefix(BOM).unwrap_or(line), dialect);
        if body.is_empty() && is_git {
            return Ok(Self::default());
        }
        // The older matcher decides this before it trims the line.
        let anchoring = if is_git { &body } else { line };
        let is_anchored = anchoring.strip_suffix('/').unwrap_or(anchoring).contains('/') || body.starts_with('/');
        let written = components(body.strip_prefix('/').unwrap_or(&body), dialect)?;
        let is_globstar = |name: &str| name == "**" || (is_git && name.len() > 2 && name.bytes().all(|c| c == b'*'));
        let count = written.len();
        let ends_with_slash = body.ends_with('/');
        let mut names = if is_anchored { Vec::new() } else { vec![Piece::Any] };
        let non_empty_name = || Piece::One(vec![Piece::One(Unit::Any), Piece::Any]);
        let first_own = usize::from(count > 1 && is_globstar(written[0].0));
        for (index, (name, units)) in written.into_iter().enumerate() {
            let (is_first, is_last) = (index == first_own, index + 1 == count);
            let needs_a_name = is_last || (is_git && ends_with_slash && index + 2 == count);
            match name {
                _ if index < first_own => names = vec![Piece::Any],
                _ if body.is_empty() => names.push(non_empty_name()),
                _ if is_globstar(name) && (!is_first || is_git) => {
                    names.extend([Piece::Any].into_iter().chain(needs_a_name.then(non_empty_name)))
                }
                "*" if is_last && !is_first => names.push(non_empty_name()),
                _ if is_last && name.ends_with("\\*") && !is_git => return Err(ESCAPE),
                _ => names.push(Piece::One(units)),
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
        // A lone `!` matches nothing, and no path has a line break.
        if self.names.is_empty() {
            return r"\n".into();
        }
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
            Piece::One(Unit::Among(Class { ranges, is_negated })) => {
                let members = ranges.iter().flat_map(|&(first, last)| first..=last).map(literal).collect::<String>();
                format!(r"[[{}\n{members}]&&[^/]]", if *is_negated { "^" } else { "" })
            }
        };
        let of_name = |piece: &Piece<Vec<Piece<Unit>>>| match piece {
            Piece::Any => "(?:[^/]+/)*".to_owned(),
            Piece::One(units) => units.iter().map(of_unit).collect::<String>() + "/",
        };
        self.names.iter().map(of_name).collect::<String>() + "?"
    }
}

/// `line` without the white space at its end, apart from a space that is escaped.
fn without_trailing_space(line: &str, dialect: IgnoreDialect) -> String {
    let trimmed = match dialect {
        IgnoreDialect::Regex => line.trim_end_matches(is_space),
        IgnoreDialect::Git => line.trim_end_matches('\r').trim_end_matches(' '),
    };
    let backslashes = trimmed.len() - trimmed.trim_end_matches('\\').len();
    if backslashes % 2 == 1 && trimmed.len() < line.len() { format!("{trimmed} ") } else { trimmed.to_owned() }
}

/// One component of a pattern, as it is written and as it is matched.
type Component<'a> = (&'a str, Vec<Piece<Unit>>);

/// Splits `body` at each `/` that is outside a class.
fn components(mut body: &str, dialect: IgnoreDialect) -> Result<Vec<Component<'_>>, &'static str> {
    let mut found = vec![first_component(body, dialect)?];
    while let Some(rest) = found.last().and_then(|(name, _)| body[name.len()..].strip_prefix('/')) {
        body = rest;
        found.push(first_component(body, dialect)?);
    }
    Ok(found)
}

fn first_component(body: &str, dialect: IgnoreDialect) -> Result<Component<'_>, &'static str> {
    let (mut pieces, mut rest) = (Vec::new(), body);
    while let Some(c) = rest.chars().next().filter(|c| *c != '/') {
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
                let (class, after) = Class::parse(rest, dialect).ok_or(BRACKET)?;
                pieces.push(Piece::One(Unit::Among(class)));
                rest = after;
                continue;
            }
            '\\' if dialect == IgnoreDialect::Git => {
                let escaped = rest.chars().next().filter(|c| *c != '/').ok_or(BACKSLASH)?;
                rest = &rest[escaped.len_utf8()..];
                escaped
            }
            '\\' => {
                let escaped =
                    rest.chars().next().filter(|c| !c.is_ascii_alphanumeric() && !"?/".contains(*c)).ok_or(ESCAPE)?;
                rest = &rest[escaped.len_utf8()..];
                // Roo's matcher treats a character class after an escaped bracket as part of that bracket.
                if (escaped == '\\' && !rest.starts_with(char::is_alphanumeric))
                    || (escaped == '[' && path::top(rest).contains('['))
                {
                    return Err(ESCAPE);
                }
                if is_space(escaped) { ' ' } else { escaped }
            }
            _ => c,
        };
        pieces.extend(literal.encode_utf16(&mut [0; 2]).iter().map(|unit| Piece::One(Unit::Exactly(folded(*unit)))));
    }
    Ok((&body[..body.len() - rest.len()], pieces))
}

impl Unit {
    fn accepts(&self, unit: &u16) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(own) => own == unit,
            Self::Among(Class { ranges, is_negated }) => {
                let lower = char::from_u32((*unit).into()).into_iter().flat_map(char::to_lowercase);
                let mut cases =
                    lower.filter_map(|c| u16::try_from(c).ok()).filter(|c| folded(*c) == *unit).chain([*unit]);
                cases.any(|case| ranges.iter().any(|(first, last)| (*first..=*last).contains(&case))) != *is_negated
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
