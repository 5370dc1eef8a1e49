//! What rules, skills and modes say about files and modes.

use serde_json::json;

use crate::common::{Editor, Sandbox, list, texts};

const RULE: &str = ".roo/rules/a.md";

#[test]
fn a_finding_follows_its_source_and_the_folders_above_it() {
    let editor = &mut Editor::open(&format!("@@ {RULE}\nStart at `src/a/b/c.ts`.\n@@ src/main.ts"));
    editor.expect(RULE, &["dead-reference"]);
    editor.sandbox.write("src/a/b/c.ts", "");
    editor.expect(RULE, &[]);
    std::fs::rename(editor.sandbox.path("src/a"), editor.sandbox.path("src/z")).unwrap();
    editor.expect(RULE, &["dead-reference"]);
    editor.sandbox.write("src/.gitignore", "a/");
    editor.expect(RULE, &[]);
}

#[test]
fn a_path_in_unsaved_text_is_followed_too() {
    let editor = &mut Editor::open(&format!("@@ {RULE}\nBe brief.\n@@ docs/a.md"));
    editor.open_file(RULE);
    editor.replace(RULE, "Be brief.", "Read docs/b.md.");
    editor.expect(RULE, &["dead-reference"]);
    editor.sandbox.write("docs/b.md", "");
    editor.expect(RULE, &[]);
}

#[test]
fn paths_and_slugs_in_a_rule_are_links_and_have_references() {
    let command = ".roo/commands/go.md";
    let editor = &mut Editor::open(&format!(
        "@@ {RULE}\nUse `src/a.ts:2` in the `qa` mode, not src/gone.ts.\n@@ src/a.ts\n@@ {command}\nRead @/src/a.ts
@@ .roomodes\ncustomModes: [{{slug: qa, name: Q, roleDefinition: R., groups: []}}]"
    ));
    let links = editor.go_to(RULE, "src/a").ask("documentLink", json!({}));
    let uri = |path| editor.sandbox.uri(path);
    assert_eq!(texts(list(&links), "/target"), [uri("src/a.ts") + "#L2", uri(".roomodes") + "#L1"]);
    let users = [uri(command), uri(RULE)];
    let found = editor.ask("references", json!({ "context": { "includeDeclaration": true } }));
    assert_eq!(texts(list(&found), "/uri"), users);
}

#[test]
fn moving_a_folder_changes_what_refers_to_it() {
    let editor = &mut Editor::open(&format!("@@ {RULE}\nUse `src/util/a.ts`.\n@@ src/util/a.ts\n@@ b.ts"));
    let mut moving = |from, to| {
        let files = json!([{ "oldUri": editor.sandbox.uri(from), "newUri": editor.sandbox.uri(to) }]);
        editor.request("workspace/willRenameFiles", json!({ "files": files }))
    };
    assert!(moving("b.ts", "c.ts").is_null());
    let edit = moving("src/util", "lib");
    assert!(editor.apply(&edit));
    assert_eq!(editor.text(RULE).trim_end(), "Use `lib/a.ts`.");
}

#[test]
fn renaming_a_member_of_the_team_leaves_no_trace_of_its_old_slug() {
    for old in ["navigator", "planner", "developer", "analyzer", "documenter", "idea-sparker"] {
        let (old, sandbox) = (format!("rooroo-{old}"), Sandbox::empty());
        sandbox.run(&["init", "--team"]).exits(0);
        let editor = &mut Editor::start(sandbox, |_, _| ());
        let text = editor.sandbox.read(".roomodes").replacen(&format!("slug: {old}"), &format!("slug: {old} # x"), 1);
        editor.sandbox.write(".roomodes", text);
        let edit = editor.go_to(".roomodes", &format!("{old} # x")).ask("rename", json!({ "newName": "our-own" }));
        assert!(editor.apply(&edit));
        for file in editor.sandbox.files() {
            let text = editor.text(&file);
            assert!(!file.contains(&old) && !text.contains(&old), "{old} in {file}");
            editor.sandbox.write(&file, text);
        }
        editor.sandbox.assert_clean();
    }
}

#[test]
fn completion_offers_paths_slugs_and_keys() {
    let (skill, command, servers) = (".roo/skills/pdf/SKILL.md", ".roo/commands/go.md", ".roo/mcp.json");
    let editor = &mut Editor::open("@@ .roo/rules/b.md\n@@ src/pay.py\n@@ .roo/skills/pdf/scripts/split.py");
    for (path, before, after, offered) in [
        (RULE, "Use `src/", "`", "src/pay.py"),
        (RULE, "Read @/", "", "src/"),
        (RULE, "<mode>", "", "debug"),
        (skill, "---\nname: pdf\n---\n[Split](scripts/", ")", "scripts/split.py"),
        (skill, "---\nname: pdf\nde", "\n---\n", "description"),
        (skill, "---\nmodeSlugs:\n  - ", "\n---\n", "ask"),
        (command, "---\nmode: ", "\n---\n", "architect"),
        (servers, r#"{"mcpServers": {"a": {"url": "u", ""#, r#""}}}"#, "headers"),
        (servers, r#"{"mcpServers": {"a": {"type": ""#, r#""}}}"#, "streamable-http"),
    ] {
        editor.open_text(path, &format!("{before}{after}"));
        let place = json!({ "uri": editor.sandbox.uri(path) });
        let params = json!({ "textDocument": place, "position": editor.position(before, before.len()) });
        let found = editor.request("textDocument/completion", params);
        assert!(texts(list(&found["items"]), "/label").contains(&offered), "{before}: {found}");
        editor.close(path);
    }
}
