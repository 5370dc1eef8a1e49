use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::edits::modes_text;
use crate::lint::fix;
use crate::lint::prelude::*;
use crate::model::modes::{Declared, Mode, Modes, ModesFile};

declare_lint! {
    /// A mode in `.roo/modes` is missing from `.roomodes`, or is different there.
    ///
    /// roo-ls reads both, and `.roo/modes` takes precedence. Released versions of Roo and Zoo read only `.roomodes`, so
    /// they lack the mode or use another version of it. The fix updates `.roomodes`, and keeps its comments and the
    /// keys that Roo does not know. If a mode that only `.roomodes` has differs from a missing mode only in its slug,
    /// the fix treats that as a rename.
    LINT = {
        id: "modes-not-synced", level: Warning, run: Each(&[Role::Modes], check),
        bad: "@@ .roo/modes\ncustomModes:\n  - { slug: review, name: Review, roleDefinition: You review., groups: [read] }",
        good: "@@ .roo/modes\ncustomModes:\n  - { slug: review, name: Review, roleDefinition: You review., groups: [read] }\n\
               @@ .roomodes\ncustomModes:\n  - { slug: review, name: Review, roleDefinition: You review., groups: [read] }",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let modes = workspace.modes();
    let released = modes.file(layout::ROOMODES);
    // If Roo rejects `.roomodes`, the errors on that file are enough.
    if !document.modes().is_unreleased() || released.is_some_and(|file| !file.loads()) {
        return;
    }
    let is_ours = |mode: &&Mode| mode.site.as_ref().is_some_and(|site| site.path == document.path);
    let stale: Vec<&Mode> =
        modes.all.iter().map(|mode| &**mode).filter(is_ours).filter(|m| modes.is_out_of_sync(m)).collect();
    if stale.is_empty() {
        return;
    }
    let former = released.map(|file| probable_renames(modes, file, &stale)).unwrap_or_default();
    let fix = document.content.misencoding().is_none().then(|| sync(document, released, &stale, &former));
    for (mode, site) in stale.iter().filter_map(|mode| Some((mode, mode.site.as_ref()?))) {
        let message = match released.and_then(|file| file.mode(&mode.slug)).map(Mode::to_json) {
            None => {
                let old =
                    former.get(&*mode.slug).map(|old| format!("; it may be there under its old slug `{}`", old.slug));
                let old = old.unwrap_or_default();
                format!("released Roo reads only .roomodes, and will not find mode `{}` there{old}", mode.slug)
            }
            Some(seen) => {
                let wanted = mode.to_json();
                let keys = wanted.keys().chain(seen.keys().filter(|key| !wanted.contains_key(*key)));
                let differing = words::list(keys.filter(|key| wanted.get(*key) != seen.get(*key)), "and");
                format!("released Roo reads only .roomodes, where mode `{}` differs in {differing}", mode.slug)
            }
        };
        findings.add(document.at(Declared { node: &site.node }.anchor()), message).fix = fix.clone();
    }
}

/// Finds probable renames. Maps the slug of each mode that `released` lacks to a mode with the same name or role that
/// only `released` has.
fn probable_renames<'a>(modes: &Modes, released: &'a ModesFile, stale: &[&'a Mode]) -> FxHashMap<&'a str, &'a Mode> {
    let is_only_there = |mode: &&Mode| modes.get(&mode.slug).is_some_and(|winner| std::ptr::eq(winner, *mode));
    let identifiers = |mode: &'a Mode| [&*mode.name, mode.role_definition.as_deref().unwrap_or_default()];
    let left = released.modes.iter().map(|mode| &**mode).filter(is_only_there);
    let mut by_identifier: FxHashMap<&str, &Mode> =
        left.flat_map(|mode| identifiers(mode).map(|identifier| (identifier, mode))).collect();
    let pair = |mode: &&'a Mode| {
        let old = identifiers(mode).into_iter().find_map(|identifier| by_identifier.get(identifier).copied())?;
        for identifier in identifiers(old) {
            by_identifier.remove(identifier);
        }
        Some((&*mode.slug, old))
    };
    stale.iter().filter(|mode| released.mode(&mode.slug).is_none()).filter_map(pair).collect()
}

fn sync(source: &Document, released: Option<&ModesFile>, stale: &[&Mode], former: &FxHashMap<&str, &Mode>) -> Fix {
    let mut title = String::from("Update .roomodes");
    let mut tokens = 0;
    let (mut edits, mut missing) = (Vec::new(), Vec::<Value>::new());
    for mode in stale {
        let is_renamed = |old: &&Mode| Mode { slug: mode.slug.clone(), ..(*old).clone() }.to_json() == mode.to_json();
        let renamed = former.get(&*mode.slug).copied().filter(is_renamed);
        let old = released.and_then(|file| file.mode(&mode.slug)).or(renamed);
        tokens += super::tokens_of(mode).saturating_sub(old.map_or(0, super::tokens_of));
        match released.and_then(|file| Some((file, file.index_of(&old?.slug)?))) {
            Some((file, index)) => edits.extend(modes_text::replace(file, index, &mode.to_json().into())),
            None => missing.extend(mode.site.iter().map(|site| site.node.to_json())),
        }
        if let Some(old) = renamed.filter(|_| title.len() < 100) {
            title += &format!(", renaming `{}` to `{}`", old.slug, mode.slug);
        }
    }
    let path = layout::ROOMODES.to_owned();
    let change = match released {
        None if stale.len() == source.modes().modes.len() => Change::Create { path, text: source.text().to_owned() },
        None => Change::Create { path, text: modes_text::file(&missing) },
        Some(_) if missing.is_empty() => Change::Edit { path, edits },
        Some(file) => Change::Edit { path, edits: [edits, modes_text::append(file, &missing)].concat() },
    };
    Fix::new_unsafe(fix::adding(&title, tokens), [change])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_renamed_mode_is_renamed_and_not_added() {
        let fixture = "
@@ .roo/modes
customModes:
  - { slug: new, name: A, roleDefinition: R, groups: [] }
            ^^^ under its old slug `old`
@@ .roomodes
customModes:
  - { slug: old, name: A, roleDefinition: R, groups: [], version: 2 } # mine
";
        let text = crate::testing::assert_lint(&super::LINT, fixture).fixture.read(".roomodes");
        assert_eq!(
            text,
            "customModes:\n  - { slug: new, name: A, roleDefinition: R, groups: [], version: 2 } # mine\n"
        );
    }

    #[test]
    fn a_file_that_is_not_utf8_is_not_copied() {
        let fixture = crate::testing::Fixture::default();
        fixture.write(".roo/modes", b"customModes: [{slug: a, name: Caf\xe9, roleDefinition: R, groups: []}]");
        assert!(fixture.findings_of(&super::LINT)[0].fix.is_none());
    }

    #[test]
    fn a_json_file_stays_json_and_keeps_its_other_modes() {
        let fixture = r#"
@@ .roo/modes/team.yaml
customModes:
  - { slug: a, name: New, roleDefinition: R, groups: [] }
            ^ differs in `name`
  - { slug: b, name: B, roleDefinition: R, groups: [] }
            ^ will not find mode `b`
@@ .roomodes
{"customModes": [{"slug": "c", "name": "C", "roleDefinition": "R", "groups": []},
                 {"slug": "a", "name": "Old", "roleDefinition": "R", "groups": []}]}
"#;
        let text = crate::testing::assert_lint(&super::LINT, fixture).fixture.read(".roomodes");
        let json: serde_json::Value = serde_json::from_str(&text).unwrap();
        let names: Vec<_> = json["customModes"].as_array().unwrap().iter().map(|mode| &mode["name"]).collect();
        assert_eq!(names, ["C", "New", "B"]);
    }
}
