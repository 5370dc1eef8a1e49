//! Formats commands for the user to paste into this platform's shell.

/// Joins `words` into one command line, quoting them where needed.
pub fn command(words: &[String]) -> String {
    if !cfg!(windows) {
        return shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default();
    }
    let is_plain = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || r"-_./\:".contains(c));
    words.iter().map(|word| if is_plain(word) { word.clone() } else { quoted(word) }).collect::<Vec<_>>().join(" ")
}

/// Quotes `word`, whether or not it needs quotes.
pub fn quoted(word: &str) -> String {
    if cfg!(windows) { for_windows(word) } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Uses double quotes, which work in both `cmd` and PowerShell. If either shell would expand something inside them,
/// uses PowerShell's single quotes instead.
fn for_windows(word: &str) -> String {
    if !word.contains(['"', '“', '”', '„', '$', '`', '%', '!', '\n', '\r']) && !word.ends_with('\\') {
        return format!("\"{word}\"");
    }
    let doubled = word.chars().flat_map(|c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 }));
    format!("'{}'", doubled.collect::<String>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn windows_shells_expand_nothing() {
        assert_eq!(super::for_windows("it's a & b"), "\"it's a & b\"");
        assert_eq!(super::for_windows("it's $(x)"), "'it''s $(x)'");
    }
}
