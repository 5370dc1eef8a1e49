use super::{broken_front_matter, documents, unknown_mode};
use crate::lint::prelude::*;
use crate::model::front_matter::FrontMatter;
use crate::text::js_trim;

declare_lint! {
    /// Roo skips a skill, or offers it to other modes than were meant.
    ///
    /// A skill is `.roo/skills/<name>/SKILL.md`. Its front matter needs a `name` that equals the folder's (lower-case
    /// letters and digits, joined by single hyphens, at most 64 characters) and a `description` of at most 1,024
    /// characters. `modeSlugs` is a list of modes.
    LINT = {
        id: "invalid-skill", level: Warning, run: Once(check),
        bad: "@@ .roo/skills/pdf-tools/SKILL.md\n---\nname: pdf\ndescription: Reads PDF files.\n---",
        good: "@@ .roo/skills/pdf-tools/SKILL.md\n---\nname: pdf-tools\ndescription: Reads PDF files.\n---",
    }
}

const SKIPPED: &str = "Roo skips this skill";

fn check(workspace: &Workspace, findings: &mut Findings) {
    for document in documents(workspace, Role::Skill) {
        let Some(matter) = FrontMatter::parse(document.text()) else {
            let message = "a skill must start with front matter that has its `name` and `description`";
            findings.add(Location::file(workspace, &document.path), message).stake(SKIPPED);
            continue;
        };
        match broken_front_matter(document, &matter, findings) {
            Some(finding) => drop(finding.stake(SKIPPED)),
            None => check_fields(workspace, document, &matter, findings),
        }
    }
    let snapshot = &workspace.snapshot;
    for (folder, _) in snapshot.children(".roo").filter(|(at, _)| layout::mode_in(path::name(at), "skills").is_some()) {
        let has_skill = |at: &str| snapshot.entry(&path::join(at, "SKILL.md")).is_some();
        for (at, _) in snapshot.descendants(folder).filter(|(at, entry)| entry.is_file() && Role::of(at).is_none()) {
            let rest = path::below(at, folder).unwrap_or_default();
            let is_meant = match rest.split_once('/') {
                None => rest.ends_with(".md") && !rest.eq_ignore_ascii_case("readme.md"),
                Some((top, _)) => {
                    path::name(at).eq_ignore_ascii_case("skill.md") && !has_skill(&path::join(folder, top))
                }
            };
            if is_meant {
                findings
                    .add(Location::file(workspace, at), format!("a skill must be exactly {folder}/<name>/SKILL.md"))
                    .stake(SKIPPED);
            }
        }
    }
}

fn check_fields(workspace: &Workspace, document: &Document, matter: &FrontMatter, findings: &mut Findings) {
    let at = |node: &Node| document.at(matter.locate(node.span));
    let folder = path::name(path::parent(&document.path));
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    for key in ["name", "description"] {
        let node = matter.get(key);
        let message =
            match (key, node.and_then(Node::as_str).map(|text| if key == "name" { text } else { js_trim(text) })) {
                (_, None | Some("")) => format!("a skill needs a `{key}`, as text"),
                ("name", Some(name)) if name != folder => {
                    format!("`name` must be that of the skill's folder, `{folder}`")
                }
                ("name", Some(name)) if name.len() > 64 || !name.split('-').all(is_word) => {
                    "a skill's name has at most 64 lower-case letters and digits, joined by single hyphens".into()
                }
                ("description", Some(text)) if text.encode_utf16().count() > 1024 => {
                    "`description` is longer than 1,024 characters".into()
                }
                _ => continue,
            };
        findings.add(node.map_or_else(|| Location::file(workspace, &document.path), at), message).stake(SKIPPED);
    }

    let slugs = matter.get("modeSlugs").filter(|slugs| !slugs.is_null());
    if let Some(slugs) = slugs.filter(|slugs| slugs.as_list().is_none()) {
        findings.add(at(slugs), "`modeSlugs` must be a list such as `[code]`; Roo ignores anything else");
    }
    let named = slugs.and_then(Node::as_list).map_or(Vec::from_iter(matter.get("mode")), |list| list.iter().collect());
    for (node, slug) in named.into_iter().filter_map(|node| Some((node, node.as_str()?))) {
        unknown_mode(workspace, at(node), slug, "the skill is not offered there", findings);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_each_reason() {
        let fixture = "
@@ .roo/skills/a/SKILL.md
---
name: a
description: A.
modeSlugs: [code, debugg]
                  ^^^^^^ did you mean `debug`?
---
@@ .roo/skills/a/examples/skill.md
@@ .roo/skills/My_Skill/SKILL.md
---\r
name: My_Skill\r
      ^^^^^^^^ lower-case letters
description: [a]\r
             ^^^ needs a `description`
---\r
@@ .roo/skills/group/b/SKILL.md
Text.
^ must be exactly .roo/skills/<name>/SKILL.md
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
