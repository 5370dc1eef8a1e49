//! `fileRegex`: a JavaScript regular expression without flags.

use regress::{Flags, Regex};

/// Compiling a longer pattern could overflow the stack.
const MAX_LEN: usize = 4096;
/// `regress` refuses groups that are nested much deeper, and JavaScript does not.
const MAX_DEPTH: usize = 200;

/// Which limit `pattern` exceeds, if any. Such a pattern is neither validated nor matched.
pub fn exceeded_limit(pattern: &str) -> Option<&'static str> {
    if pattern.len() > MAX_LEN {
        return Some("it is longer than 4,096 bytes");
    }
    let mut depth: usize = 0;
    for atom in atoms(pattern).iter().filter(|atom| !atom.in_class) {
        match atom.text {
            "(" if depth == MAX_DEPTH => return Some("its groups are nested deeper than 200 levels"),
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// Checks whether `new RegExp(pattern)` succeeds. A pattern that exceeds a limit (see [`exceeded_limit`]) is accepted.
pub fn validate(pattern: &str) -> Result<(), String> {
    if exceeded_limit(pattern).is_some() {
        return Ok(());
    }
    let atoms = atoms(pattern);
    let repeats_boundary = atoms.windows(2).any(|pair| {
        matches!(pair[0].text, r"\b" | r"\B") && !pair[0].in_class && starts_quantifier(&pattern[pair[1].at..])
    });
    if repeats_boundary {
        return Err("a word boundary cannot be repeated".into());
    }
    build(pattern, Flags { no_opt: true, ..Flags::default() }).map(drop).map_err(|error| error.text.to_lowercase())
}

/// Joins `patterns` with `|`. `None` if one is empty or invalid, or has a backreference that joining would break.
pub fn union(patterns: &[&str]) -> Option<String> {
    let is_backreference = |atom: &Atom<'_>| matches!(atom.text.as_bytes(), [b'\\', b'1'..=b'9' | b'k']);
    let can_be_joined =
        |one: &&str| !one.is_empty() && validate(one).is_ok() && !atoms(one).iter().any(is_backreference);
    Some(patterns.join("|"))
        .filter(|all| exceeded_limit(all).is_none() && patterns.iter().all(can_be_joined) && validate(all).is_ok())
}

/// Compiles a matcher. Matching can take forever, so call it only in a process that can be killed.
pub fn compile(pattern: &str) -> Option<impl Fn(&str) -> bool + use<>> {
    if exceeded_limit(pattern).is_some() {
        return None;
    }
    let regex = build(pattern, Flags::default()).ok()?;
    Some(move |path: &str| regex.find(&as_code_units(path)).is_some())
}

/// `pattern` in the syntax of the `regex` crate, as patterns for a whole path, each with whether it has to match. There
/// are several if it starts with lookaheads, as `^(?!src/).*\.md$` does. What cannot be expressed so gives `None`, or a
/// pattern that the crate refuses.
pub fn to_rust_syntax(pattern: &str) -> Option<Vec<(String, bool)>> {
    let pattern = as_code_units(Some(pattern).filter(|pattern| exceeded_limit(pattern).is_none())?);
    let (mut conditions, mut text, mut depth) = (Vec::new(), String::new(), 0_usize);
    // Whether the lookahead that is open has to match.
    let mut lookahead = None;
    let mut atoms = atoms(&pattern).into_iter();
    while let Some(Atom { at, text: atom, in_class }) = atoms.next() {
        let (before, rest) = (&pattern[..at], &pattern[at + atom.len()..]);
        let is_in_range = in_class && (before.ends_with('-') || (rest.starts_with('-') && !rest.starts_with("-]")));
        match (atom, in_class) {
            ("(", false) if text == "^" && rest.starts_with("?") && rest[1..].starts_with(['=', '!']) => {
                (lookahead, depth) = (Some(atoms.nth(1)?.text == "="), 1);
                text = "(?:".into();
            }
            ("(", false) if rest.starts_with('?') && !rest[1..].starts_with([':', '<']) => return None,
            ("(", false) => (text, depth) = (text + "(", depth + 1),
            (")", false)
                if depth == 1
                    && let Some(must_match) = lookahead.take() =>
            {
                conditions.push((format!("(?s){text}).*"), must_match));
                (text, depth) = ("^".into(), 0);
            }
            (")", false) => (text, depth) = (text + ")", depth.checked_sub(1)?),
            ("|", false) if depth == 0 && !conditions.is_empty() => return None,
            ("*" | "?" | "{", false) if text == "^" => return None,
            ("[", false) if rest.trim_start_matches('^').starts_with(']') => return None,
            ("-", true) if rest.starts_with('-') => return None,
            ("{", false) if !starts_quantifier(&pattern[at..]) => text += r"\{",
            ("[" | "&" | "~", true) => text += &format!(r"\{atom}"),
            (r"\b", false) => text += r"(?-u:\b)",
            (r"\d" | r"\D" | r"\w" | r"\W" | r"\s" | r"\S", _) if !is_in_range => text += &class_of(atom),
            _ => match atom.strip_prefix('\\') {
                Some(escaped) if escaped.starts_with(char::is_alphanumeric) => return None,
                Some(escaped) => text += &regex_syntax::escape(escaped),
                None => text += atom,
            },
        }
    }
    conditions.push((format!("(?s).*(?:{text}).*"), true));
    Some(conditions)
}

/// The characters that an escape such as `\d` stands for in JavaScript.
fn class_of(escape: &str) -> String {
    let members = match &*escape.to_lowercase() {
        r"\d" => "0-9",
        r"\w" => "0-9A-Za-z_",
        _ => r"\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}",
    };
    format!("[{}{members}]", if escape.ends_with(char::is_uppercase) { "^" } else { "" })
}

fn build(pattern: &str, flags: Flags) -> Result<Regex, regress::Error> {
    Regex::with_flags(&as_code_units(pattern), flags)
}

/// Without the `u` flag, JavaScript sees an emoji as two characters. This maps each surrogate to a private-use
/// character, keeping their order, so that `.` and ranges behave as in JavaScript.
fn as_code_units(text: &str) -> String {
    let substitute = |unit: u16| char::from_u32(unit.into()).or(char::from_u32(u32::from(unit) + 0x1000));
    text.encode_utf16().filter_map(substitute).collect()
}

fn starts_quantifier(rest: &str) -> bool {
    let counts = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).map(|(counts, _)| counts);
    let is_count = |counts: &str| {
        let (min, max) = counts.split_once(',').unwrap_or((counts, ""));
        !min.is_empty() && min.chars().chain(max.chars()).all(|c| c.is_ascii_digit())
    };
    rest.starts_with(['*', '+', '?']) || counts.is_some_and(is_count)
}

/// One character of a pattern, or a backslash with the character after it.
#[derive(Clone, Copy, Debug)]
pub struct Atom<'a> {
    pub at: usize,
    pub text: &'a str,
    /// Between `[` and `]`.
    pub in_class: bool,
}

pub fn atoms(pattern: &str) -> Vec<Atom<'_>> {
    let mut atoms = Vec::new();
    let mut chars = pattern.char_indices();
    let mut in_class = false;
    while let Some((at, c)) = chars.next() {
        if c == '\\' {
            chars.next();
        }
        atoms.push(Atom { at, text: &pattern[at..chars.offset()], in_class });
        in_class = (in_class || c == '[') && c != ']';
    }
    atoms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_javascript() {
        for pattern in ["*.md", "(?i)a", "(?P<n>a)", "a++", "[b-a]", r"\b+", r"a\B{2}", "[😀-😎]", "(", "\\"] {
            assert!(validate(pattern).is_err(), "{pattern}");
        }
        for pattern in ["(?<!a)b", "{", "a{,1}", "[^]", r"\p{L}", r"[\b]+", r"\\b+", r"\b{x}", "😀+", ""] {
            assert_eq!(validate(pattern), Ok(()), "{pattern}");
        }
    }

    #[test]
    fn no_depth_of_nesting_is_called_invalid() {
        for depth in [MAX_DEPTH, MAX_DEPTH + 1, 2000] {
            let pattern = "(".repeat(depth) + &")".repeat(depth);
            assert_eq!((validate(&pattern), exceeded_limit(&pattern).is_some()), (Ok(()), depth > MAX_DEPTH));
        }
    }

    #[test]
    fn matches_code_units() {
        assert!(compile("^..$").unwrap()("😀") && !compile("^.$").unwrap()("😀"));
        assert!(compile(r"😀\.md").unwrap()("docs/😀.md"));
    }
}
