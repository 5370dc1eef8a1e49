//! `fileRegex`: a JavaScript regular expression without flags.

use regress::{Flags, Regex};

/// Compiling a longer pattern could overflow the stack.
const LONGEST: usize = 4096;
/// `regress` refuses groups that are nested much deeper, and JavaScript does not.
const DEEPEST: usize = 200;

/// Why `pattern` can be neither checked nor matched, if that is so.
pub fn excess(pattern: &str) -> Option<&'static str> {
    if pattern.len() > LONGEST {
        return Some("it is longer than 4,096 bytes");
    }
    let step = |depth: &mut usize, atom: Atom<'_>| {
        *depth = (*depth + usize::from(atom.text == "(")).saturating_sub(usize::from(atom.text == ")"));
        Some(*depth)
    };
    let mut depths = atoms(pattern).into_iter().filter(|atom| !atom.in_class).scan(0, step);
    depths.any(|depth| depth > DEEPEST).then_some("its groups are nested deeper than 200 levels")
}

/// Whether `new RegExp(pattern)` succeeds, and if not, why. A pattern with an [`excess`] passes.
pub fn validate(pattern: &str) -> Result<(), String> {
    if excess(pattern).is_some() {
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

/// A pattern that matches what any of `patterns` does. `None` if one is empty or invalid, or would change its meaning.
pub fn either(patterns: &[&str]) -> Option<String> {
    let counts_groups = |atom: &Atom<'_>| matches!(atom.text.as_bytes(), [b'\\', b'1'..=b'9' | b'k']);
    let is_apt = |one: &&str| !one.is_empty() && validate(one).is_ok() && !atoms(one).iter().any(counts_groups);
    Some(patterns.join("|")).filter(|all| excess(all).is_none() && patterns.iter().all(is_apt) && validate(all).is_ok())
}

/// A matcher that may run for ever, so it belongs in a process that can be killed.
pub fn compile(pattern: &str) -> Option<impl Fn(&str) -> bool + use<>> {
    let regex = excess(pattern).is_none().then(|| build(pattern, Flags::default()).ok())??;
    Some(move |path: &str| regex.find(&as_code_units(path)).is_some())
}

fn build(pattern: &str, flags: Flags) -> Result<Regex, regress::Error> {
    Regex::with_flags(&as_code_units(pattern), flags)
}

/// Without the `u` flag JavaScript sees an emoji as two characters. Each surrogate becomes a private-use character
/// here, in the same order, so that `.` and ranges behave as they do there.
fn as_code_units(text: &str) -> String {
    let stand_in = |unit: u16| char::from_u32(unit.into()).or(char::from_u32(u32::from(unit) + 0x1000));
    text.encode_utf16().filter_map(stand_in).collect()
}

fn starts_quantifier(rest: &str) -> bool {
    let counts = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).map(|(counts, _)| counts);
    let is_count = |counts: &str| {
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        !least.is_empty() && least.chars().chain(most.chars()).all(|c| c.is_ascii_digit())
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
        for depth in [DEEPEST, DEEPEST + 1, 2000] {
            let pattern = "(".repeat(depth) + &")".repeat(depth);
            assert_eq!((validate(&pattern), excess(&pattern).is_some()), (Ok(()), depth > DEEPEST));
        }
    }

    #[test]
    fn matches_code_units() {
        assert!(compile("^..$").unwrap()("😀") && !compile("^.$").unwrap()("😀"));
        assert!(compile(r"😀\.md").unwrap()("docs/😀.md"));
    }
}
