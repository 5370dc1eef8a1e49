//! The languages of Roo's interface.

const NAMES: [(&str, &str); 18] = [
    ("ca", "Català"),
    ("de", "Deutsch"),
    ("en", "English"),
    ("es", "Español"),
    ("fr", "Français"),
    ("hi", "हिन्दी"),
    ("id", "Bahasa Indonesia"),
    ("it", "Italiano"),
    ("ja", "日本語"),
    ("ko", "한국어"),
    ("nl", "Nederlands"),
    ("pl", "Polski"),
    ("pt-BR", "Português"),
    ("ru", "Русский"),
    ("tr", "Türkçe"),
    ("vi", "Tiếng Việt"),
    ("zh-CN", "简体中文"),
    ("zh-TW", "繁體中文"),
];

/// The name that Roo gives a language. A tag that it does not know is its own name.
pub fn name(tag: &str) -> &str {
    NAMES.iter().find(|(known, _)| *known == tag).map_or(tag, |(_, name)| name)
}

/// The language that Roo takes from an editor, which writes its tags in lower case. `None` if Roo does not speak it.
pub fn of_editor(tag: &str) -> Option<&'static str> {
    NAMES.iter().map(|(known, _)| *known).find(|known| known.eq_ignore_ascii_case(tag))
}
