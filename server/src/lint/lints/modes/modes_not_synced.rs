use serde_json::Value;

use crate::edits::modes_text;
use crate::lint::prelude::*;
use crate::model::modes::ModesFile;
use crate::model::modes::{Declared, Mode};

declare_lint! {
    /// A mode of `.roo/modes` is missing from `.roomodes`, or differs there.
    ///
    /// roo-ls reads both, and `.roo/modes` wins. Released versions of Roo and Zoo read only `.roomodes`, so they miss
    /// the mode or run another version of it. The fix brings `.roomodes` in line.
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
    // While Roo refuses `.roomodes`, its errors say all there is to say.
    if !document.modes().is_unreleased() || released.is_some_and(|file| !file.loads()) {
        return;
    }
    let is_ours = |mode: &&Mode| mode.site.as_ref().is_some_and(|site| site.path == document.path);
    let stale: Vec<&Mode> =
        modes.all.iter().map(|mode| &**mode).filter(is_ours).filter(|m| modes.is_out_of_sync(m)).collect();
    if stale.is_empty() {
        return;
    }
    let fix = Fix::risky("Bring .roomodes in line", [sync(released, &stale)]);
    for (mode, site) in stale.iter().filter_map(|mode| Some((mode, mode.site.as_ref()?))) {
        let message = match released.and_then(|file| file.mode(&mode.slug)).map(Mode::to_json) {
            None => format!("released Roo reads only .roomodes, and will not find mode `{}` there", mode.slug),
            Some(seen) => {
                let wanted = mode.to_json();
                let keys = wanted.keys().chain(seen.keys().filter(|key| !wanted.contains_key(*key)));
                let differing = words::list(keys.filter(|key| wanted.get(*key) != seen.get(*key)), "and");
                format!("released Roo reads only .roomodes, where mode `{}` differs in {differing}", mode.slug)
            }
        };
        findings.add(document.at(Declared { node: &site.node }.anchor()), message).fix(fix.clone());
    }
}

fn sync(released: Option<&ModesFile>, stale: &[&Mode]) -> Change {
    let path = layout::ROOMODES.to_owned();
    let values = |modes: &[&Mode]| modes.iter().map(|mode| Value::from(mode.to_json())).collect::<Vec<_>>();
    let Some(file) = released else { return Change::Create { path, text: modes_text::file(&values(stale)) } };
    let (differing, missing): (Vec<&Mode>, Vec<&Mode>) = stale.iter().partition(|mode| file.mode(&mode.slug).is_some());
    let replace = |mode: &&Mode| Some(modes_text::replace(file, file.index_of(&mode.slug)?, &mode.to_json().into()));
    let mut edits: Vec<Edit> = differing.iter().filter_map(replace).flatten().collect();
    if !missing.is_empty() {
        edits.extend(modes_text::append(file, &values(&missing)));
    }
    Change::Edit { path, edits }
}

#[cfg(test)]
mod tests {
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
