//! Makes a slug from a name that the user has typed.

use deunicode::deunicode_char;

/// Letters of any script are transliterated, so that "Sécurité" becomes `securite`. Emoji and other symbols are not.
pub fn slug_from_name(name: &str) -> String {
    let to_ascii = |c: char| match deunicode_char(c) {
        Some(ascii) if c.is_alphanumeric() => ascii.replace(['\'', '`'], ""),
        // A combining accent is a part of the letter before it.
        Some("") => String::new(),
        _ => " ".to_owned(),
    };
    let ascii = name.chars().map(to_ascii).collect::<String>().to_lowercase();
    ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_every_letter() {
        for (name, slug) in [
            ("Sécurité", "securite"),
            ("Se\u{301}curite\u{301}", "securite"),
            ("🔍 Größe & Łódź", "grosse-lodz"),
            ("Ревью кода", "reviu-koda"),
            ("安全 review", "an-quan-review"),
            ("code_review 2", "code-review-2"),
            ("🔍?", ""),
        ] {
            assert_eq!(super::slug_from_name(name), slug);
        }
    }
}
