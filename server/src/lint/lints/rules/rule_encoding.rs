use crate::lint::prelude::*;
use crate::snapshot::Misencoding;

declare_lint! {
    /// A rule file is binary, UTF-16, or otherwise not UTF-8.
    ///
    /// Roo reads every file in a rules folder as UTF-8, even images, and sends the result with every request. There is
    /// a fix only if a byte order mark identifies the encoding, since a wrong guess would corrupt the text permanently.
    LINT = {
        id: "rule-encoding", level: Warning, run: Each(&[Role::Rule], check),
        bad: "@@ .roo/rules/style.md (saved as UTF-16)",
        good: "@@ .roo/rules/style.md\nUse tabs.",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let Some(misencoding) = document.content.misencoding() else { return };
    let effect = match misencoding {
        Misencoding::Utf16 => "garbage; save it as UTF-8".into(),
        Misencoding::Nul => "garbage; save it as UTF-8, or move it out of the rules".into(),
        Misencoding::NotUtf8 => {
            let line = document.content.line_number(document.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
            format!("`\u{fffd}` for some characters, first on line {line}; save it as UTF-8")
        }
    };
    let message = format!("this file {}, so the model gets {effect}", misencoding.describe());
    findings.add(Location::file(workspace, &document.path), message).fix = Fix::transcoding(document);
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn converts_what_names_its_encoding_and_guesses_no_other() {
        let fixture = Fixture::default();
        fixture.write(".roo/rules/marked.md", b"\xff\xfe\x14\x04\x30\x04");
        fixture.write(".roo/rules/cyrillic.md", b"Answer like this: \xc4\xe0.").write(".roo/rules/bare.md", b"a\0b\0");
        assert_eq!(fixture.fix(&super::LINT).read(".roo/rules/marked.md"), "Да");
        assert_eq!(
            fixture.findings(),
            [".roo/rules/bare.md:1 rule-encoding", ".roo/rules/cyrillic.md:1 rule-encoding"]
        );
    }
}
