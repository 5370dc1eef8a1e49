//! Modes and rules from elsewhere: `import`, `export` and `migrate --cursor`.

use serde_json::{Value, json};

use crate::common::Sandbox;

fn export_of(slug: &str, files: &[(&str, &str)]) -> String {
    let files: Value = files.iter().map(|(name, text)| json!({ "relativePath": name, "content": text })).collect();
    let mode = json!({ "slug": slug, "name": "N", "roleDefinition": "New.", "groups": ["read"], "rulesFiles": files });
    json!({ "customModes": [mode] }).to_string()
}

#[test]
fn an_export_brings_the_mode_to_another_workspace_and_names_what_it_lacks() {
    let from = Sandbox::new(
        r#"
@@ .roomodes
customModes: [{slug: qa, name: Q, roleDefinition: "You \u201ctest\u201d.", groups: [[edit, {fileRegex: '\.md$'}]]}]
@@ .roo/rules-qa/a.md
# One: “two” — three
  four
"#,
    );
    let preview = |sandbox: &Sandbox| sandbox.run(&["preview", "qa"]).exits(0).out;
    let before = preview(&from);
    assert!(before.contains("“two”"));
    from.write(".roo/rules-qa/blank.md", "\n")
        .write(".roo/rules-qa/more/b.md", "B.")
        .write(".roo/skills-qa/s/SKILL.md", "");
    let export =
        from.run(&["export", "qa"]).exits(0).says("left out .roo/rules-qa/more").says("left out .roo/skills-qa");
    for text in [export.out.clone(), format!("\u{feff}{}", export.out.replace('\n', "\r\n"))] {
        let to = Sandbox::empty();
        to.write("qa.yaml", text).run(&["import", "qa.yaml"]).exits(0);
        assert_eq!(preview(&to), before);
        assert_eq!(to.run(&["export", "qa"]).out, export.out);
    }
    from.run(&["export", "code"]).exits(2).says("built in");
}

#[test]
fn an_import_overwrites_only_by_force_and_deletes_nothing() {
    let modes =
        "customModes:\n  - slug: qa # ours\n    name: N\n    # Why.\n    roleDefinition: Old.\n    groups: [read]\n";
    let sandbox =
        Sandbox::new(&format!("@@ .roomodes\n{modes}@@ .roo/rules-qa/a.md\nOld.\n@@ .roo/rules-qa/own.md\nOwn."));
    sandbox.write("in.json", export_of("qa", &[("rules-qa\\a.md", "New."), ("../out.md", "x"), ("/abs.md", "x")]));
    let before = sandbox.contents();
    sandbox
        .run(&["import", "in.json"])
        .exits(2)
        .says("has a mode `qa` already")
        .says("a.md exists with different content");
    sandbox.run(&["import", "in.json", "--force", "--dry-run"]).exits(0);
    assert_eq!(sandbox.contents(), before);

    sandbox
        .run(&["import", "in.json", "--force"])
        .exits(0)
        .says("left out `../out.md`")
        .says("kept .roo/rules-qa/own.md");
    assert_eq!(sandbox.read(".roomodes"), modes.replace("Old.", "New."));
    assert_eq!(sandbox.read(".roo/rules-qa/a.md"), "New.");
    assert!(sandbox.contents().keys().eq(before.keys()));
}

#[test]
fn a_bad_export_changes_nothing() {
    let sandbox = Sandbox::new("@@ .roorules-qa\nIn use.");
    for (text, cause) in [
        ("a: [".to_owned(), "line 1"),
        ("customModes: []".to_owned(), "has no modes"),
        (export_of("../x", &[]), "would refuse"),
        (export_of("x", &[("a", "1"), ("a/b", "2")]), "both a file and a folder"),
        (export_of("x", &[("a", "1"), ("./a", "2")]), "two different rules"),
        (export_of("qa", &[("a.md", "1")]), "would switch .roorules-qa off"),
    ] {
        sandbox.write("in.yaml", text).run(&["import", "in.yaml"]).exits(2).says(cause);
        assert_eq!(sandbox.files(), [".roorules-qa", "in.yaml"]);
    }
}

#[test]
fn cursors_rules_are_copied_once_and_switch_nothing_off() {
    let sandbox = Sandbox::new(
        "
@@ .gitignore
.cursor/
@@ .roorules
Ours.
@@ .cursorrules
General.
@@ .cursor/rules/10-style.mdc
---
alwaysApply: true
---
Use tabs.
@@ .cursor/rules/sql.mdc
---
globs: *.sql
---
Follow [the guide](../../docs/sql.md).
@@ web/.cursor/rules/ui.mdc
---
alwaysApply: true
---
No tables.
@@ docs/sql.md
",
    );
    sandbox.run(&["migrate", "--cursor"]).exits(0);
    let rules =
        ["01-roorules", "02-cursorrules", "03-style"].map(|name| sandbox.read(&format!(".roo/rules/{name}.md")));
    assert_eq!(rules, ["Ours.\n", "General.\n", "Use tabs.\n"]);
    assert!(sandbox.read(".roo/skills/sql/SKILL.md").ends_with("---\n\nFollow [the guide](../../../docs/sql.md).\n"));
    assert!(sandbox.read(".roo/skills/web-ui/SKILL.md").contains("files that match web/**"));
    assert_eq!(sandbox.read(".roo/.gitignore"), "/rules/03-style.md\n/skills/sql/SKILL.md\n/skills/web-ui/SKILL.md\n");
    sandbox.assert_clean();
    sandbox.write("CLAUDE.md", "A.").write(".cursorignore", "keys/");
    sandbox.run(&["migrate"]).exits(0).says("left CLAUDE.md").says("left .cursorignore").says("migrate --cursor");

    let before = sandbox.write(".roo/rules/03-style.md", "Edited.").contents();
    sandbox.run(&["migrate", "--cursor"]).exits(0).says("Roo has .roo/rules/03-style.md already");
    assert_eq!(sandbox.contents(), before);
}
