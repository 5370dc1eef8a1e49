//! Workspaces within a workspace, and the baseline.

use serde_json::json;

use crate::common::{Editor, Sandbox};

const SETTINGS: &str = ".roo/roo-ls.yaml";

#[test]
fn nested_workspaces_come_and_go_with_the_setting_and_the_disk() {
    let editor =
        &mut Editor::open(&format!("@@ {SETTINGS}\nrecursive: true\n@@ a/.roomodes\ncustomModes: 7\n@@ b/c/x"));
    editor.expect("a/.roomodes", &["modes-shape"]);
    editor.sandbox.write("b/c/.roomodes", "customModes: 7");
    editor.expect("b/c/.roomodes", &["modes-shape"]);
    editor.sandbox.write(SETTINGS, "recursive: true\nexclude: [b]");
    editor.expect("b/c/.roomodes", &[]);
    editor.sandbox.write(SETTINGS, "");
    editor.expect("a/.roomodes", &[]);
}

#[test]
fn nested_workspaces_follow_unsaved_settings_until_those_are_discarded() {
    let (broken, fine) = (&["modes-shape"][..], &[][..]);
    for (saved, typed, when_saved, when_typed) in [
        ("recursive: true", "recursive: true\nexclude: [a]", broken, fine),
        ("recursive: true\nexclude: [a]", "recursive: true", fine, broken),
        ("recursive: false", "recursive: true", fine, broken),
    ] {
        let editor = &mut Editor::open(&format!("@@ {SETTINGS}\n{saved}\n@@ a/.roomodes\ncustomModes: 7"));
        editor.until(|editor| editor.codes("a/.roomodes") == when_saved);
        editor.replace(SETTINGS, saved, typed);
        editor.expect("a/.roomodes", when_typed);
        editor.close(SETTINGS);
        editor.expect("a/.roomodes", when_saved);
    }
}

#[test]
fn a_package_that_the_editor_names_is_judged_by_the_root_that_reads_its_rules() {
    let rule = "a/.roo/rules-one/a.md";
    let fixture = format!(
        "@@ .git/HEAD\n@@ {SETTINGS}\nsubfolder-rules: true\nknown-modes: [one]\n@@ {rule}\nUse insert_content."
    );
    let editor = &mut Editor::open_as(&fixture, |params, sandbox| {
        params["workspaceFolders"] = json!([{ "uri": sandbox.uri("a"), "name": "a" }]);
        params["initializationOptions"] = json!({});
    });

    editor.sandbox.write(".roomodes", "customModes: 7");
    editor.expect(".roomodes", &["modes-shape"]);
    editor.expect(rule, &["removed-tool"]);
}

#[test]
fn the_infos_of_a_lint_become_hints_when_there_are_many() {
    let rule = ".roo/rules/0.md";
    for (count, severity) in [(5, 3), (6, 4)] {
        let rules: String = (0..count).map(|n| format!("@@ .roo/rules/{n}.md\nIt is in src/{n}.py.\n")).collect();
        let editor = &mut Editor::start(Sandbox::new(&format!("@@ src/a.py\n{rules}")), |_, _| ());
        editor.expect(rule, &["dead-reference"]);
        assert_eq!(editor.diagnostics[rule][0]["severity"], severity);
    }
}

#[test]
fn what_the_baseline_covers_is_a_hint() {
    let rule = ".roo/rules/a.md";
    let sandbox = Sandbox::new(&format!("@@ {rule}\nSee [a](a1.md)."));
    sandbox.run(&["--check", "--write-baseline"]).exits(0);
    let editor = &mut Editor::start(sandbox, |_, _| ());
    editor.open_text(rule, "See [b](b1.md).\nSee [a](a1.md).");
    editor.expect(rule, &["dead-reference", "dead-reference"]);
    let published = editor.messages("textDocument/publishDiagnostics");
    let found = &published.last().unwrap()["diagnostics"];
    assert_eq!([&found[0]["severity"], &found[1]["severity"]], [2, 4]);
}
