use crate::lint::prelude::*;
use crate::prompt::RuleFile;

declare_lint! {
    /// Numbered rule files are not sent in the order of their numbers.
    ///
    /// Roo sorts names as text, so `10-` comes before `2-`. It also sorts by the file's name alone, so the numbers of
    /// subfolders play no part.
    LINT = {
        id: "rule-order", level: Warning, run: Once(check),
        bad: "@@ .roo/rules/2-style.md\nUse tabs.\n@@ .roo/rules/10-release.md\nTag it.",
        good: "@@ .roo/rules/02-style.md\nUse tabs.\n@@ .roo/rules/10-release.md\nTag it.",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let folders = super::sets_in_use(workspace).flat_map(|(_, set)| set.files.chunk_by(|a, b| a.folder == b.folder));
    for files in folders {
        let by_name: Vec<_> =
            files.iter().filter_map(|file| Some((file, number(path::name(&file.found_at))?))).collect();
        let by_subfolder =
            || files.iter().filter_map(|file| Some((file, number(subfolder(file)?)?))).collect::<Vec<_>>();
        if let Some((early, late)) = first_inversion(&by_name) {
            let message =
                format!("Roo sends this before {}, because it sorts names as text; pad the numbers", path::name(late));
            findings.add(Location::file(workspace, early), message).fix(padding(&by_name));
        } else if let Some((early, late)) = first_inversion(&by_subfolder()) {
            let message = format!(
                "Roo sends this before {late}, because it sorts by file name alone; number the files, not the folders"
            );
            findings.add(Location::file(workspace, early), message);
        }
    }
}

/// A file with the value of its number, and how many digits that is written with.
type Numbered<'a> = (&'a RuleFile, (u64, usize));

/// The number at the start of `name`, if it looks like a position and not like a year or the `3` of `3d-models.md`.
fn number(name: &str) -> Option<(u64, usize)> {
    path::number_prefix(name).filter(|&(_, digits)| digits <= 3 && !name[digits..].starts_with(char::is_alphabetic))
}

fn subfolder(file: &RuleFile) -> Option<&str> {
    Some(path::below(&file.found_at, file.folder.as_deref()?)?.split_once('/')?.0)
}

/// The first file that comes before one with a smaller number, and that one.
fn first_inversion<'a>(files: &[Numbered<'a>]) -> Option<(&'a str, &'a str)> {
    let mut smallest_after = files.last()?;
    let mut found = None;
    for file in files.iter().rev() {
        if file.1.0 > smallest_after.1.0 {
            found = Some((file.0.found_at.as_str(), smallest_after.0.found_at.as_str()));
        } else {
            smallest_after = file;
        }
    }
    found
}

fn padding(files: &[Numbered<'_>]) -> Fix {
    let width = files.iter().map(|(_, (_, digits))| *digits).max().unwrap_or(0);
    let pad = |(file, (_, digits)): &Numbered<'_>| {
        let name = "0".repeat(width - digits) + path::name(&file.found_at);
        (*digits < width)
            .then(|| Change::Move { from: file.found_at.clone(), to: path::join(path::parent(&file.found_at), &name) })
    };
    let mut moves: Vec<Change> = files.iter().filter_map(pad).collect();
    moves.dedup();
    Fix::new_unsafe(format!("Pad the numbers to {width} digits"), moves)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_link_follows_the_file_that_is_renamed() {
        let fixture = crate::testing::Fixture::new("@@ .roo/rules/2-a.md\nA.\n@@ .roo/rules/10-b.md\nSee [a](2-a.md).");
        assert_eq!(fixture.fix(&super::LINT).read(".roo/rules/10-b.md").trim_end(), "See [a](02-a.md).");
    }

    #[test]
    fn a_folder_gets_one_finding() {
        let fixture = "
@@ .roo/rules/2-b.md
@@ .roo/rules/10-c.md
C.
^ before 2-b.md
@@ .roo/rules/11-d.md
@@ .roo/rules/2024-notes.md
@@ .roo/rules-code/1-first/z.md
@@ .roo/rules-code/2-second/a.md
A.
^ number the files, not the folders
";
        crate::testing::assert_lint(&super::LINT, fixture).fixture.read(".roo/rules/02-b.md");
    }
}
