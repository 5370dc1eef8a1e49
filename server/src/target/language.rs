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

/// Roo's display name for a language tag. An unknown tag is returned unchanged.
pub fn name(tag: &str) -> &str {
    NAMES.iter().find(|(known, _)| *known == tag).map_or(tag, |(_, name)| name)
}

/// Roo's tag for an editor's display language, which editors write in lower case. `None` if Roo does not support it.
pub fn of_editor(tag: &str) -> Option<&'static str> {
    NAMES.iter().map(|(known, _)| *known).find(|known| known.eq_ignore_ascii_case(tag))
}
