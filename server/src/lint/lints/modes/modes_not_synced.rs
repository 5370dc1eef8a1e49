use crate::edits::sync::Update;
use crate::lint::fix;
use crate::lint::prelude::*;
use crate::model::modes::{Declared, Mode};

declare_lint! {
    /// A mode in `.roo/modes` is missing from `.roomodes`, or is different there.
    ///
    /// roo-ls reads both, and `.roo/modes` takes precedence. Released versions of Roo and Zoo read only `.roomodes`, so
    /// they lack the mode or use another version of it. `roo-ls sync` and the fix update `.roomodes`, and keep its
    /// comments and the keys that Roo does not know. If a mode that only `.roomodes` has differs from a missing mode only in its slug,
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
    let update = Update::of(modes, |path| path == document.path);
    let fix = update.change().ok().flatten().map(|change| Fix::new_unsafe(title(&update), [change]));
    for (mode, site) in update.stale.iter().filter_map(|mode| Some((mode, mode.site.as_ref()?))) {
        let message = match released.and_then(|file| file.mode(&mode.slug)).map(Mode::to_json) {
            None => {
                let old = update
                    .former
                    .get(&*mode.slug)
                    .map(|old| format!("; it may be there under its old slug `{}`", old.slug));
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

fn title(update: &Update<'_>) -> String {
    let (mut title, mut tokens) = (String::from("Update .roomodes"), 0);
    for mode in &update.stale {
        let old = update.replaced_by(mode);
        tokens += super::tokens_of(mode).saturating_sub(old.map_or(0, super::tokens_of));
        if let Some(old) = old.filter(|old| old.slug != mode.slug && title.len() < 100) {
            title += &format!(", renaming `{}` to `{}`", old.slug, mode.slug);
        }
    }
    fix::adding(&title, tokens)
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
