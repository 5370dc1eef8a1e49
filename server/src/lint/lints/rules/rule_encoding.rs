use crate::lint::prelude::*;
use crate::text::encoding;

declare_lint! {
    /// A rule file is binary, UTF-16, or otherwise not UTF-8.
    ///
    /// Roo reads every file of a rules folder as UTF-8, images too, and sends what comes out with every request.
    LINT = {
        id: "rule-encoding", level: Warning, run: Each(&[Role::Rule], check),
        bad: "@@ .roo/rules/style.md (saved as UTF-16)",
        good: "@@ .roo/rules/style.md\nUse tabs.",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let bytes = document.content.bytes();
    let has_nul = memchr::memchr(0, bytes).is_some();
    if !has_nul && document.content.undecoded.is_none() {
        return;
    }
    let strays = || bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum::<usize>();
    let rewrite = |title, text| Some(Fix::risky(title, [Change::Rewrite { path: document.path.clone(), text }]));
    let (message, fix) = if let Some(text) = encoding::utf16(bytes) {
        (
            "this file is UTF-16, so the model gets garbage; save it as UTF-8".into(),
            rewrite("Convert it to UTF-8", text),
        )
    } else if has_nul {
        ("this file is binary, and Roo sends it to the model as garbage; move it out of the rules".into(), None)
    } else {
        let line = document.content.line_number(document.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        let message =
            format!("this file is not UTF-8, so the model gets `\u{fffd}` for some characters, first on line {line}");
        // Text in which most letters are strays is in some other code page, which cannot be guessed.
        let is_western = strays() * 3 < bytes.len();
        (message, is_western.then(|| rewrite("Convert it from Windows-1252", encoding::windows_1252(bytes))).flatten())
    };
    findings.add(Location::file(workspace, &document.path), message).fix = fix;
}

#[cfg(test)]
mod tests {
    #[test]
    fn converts_western_text_and_keeps_what_was_utf8() {
        let fixture = crate::testing::Fixture::default();
        fixture.write(".roorules", b"Caf\xe9 \x93menu\x94, na\xc3\xafve text\r\n").fix(&super::LINT);
        assert_eq!(fixture.read(".roorules"), "Café “menu”, naïve text\r\n");
    }
}
