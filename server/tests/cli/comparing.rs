//! `diff`, against a real git repository.

use crate::common::Sandbox;

fn commit(sandbox: &Sandbox) {
    sandbox.git(&["init", "-q"]);
    sandbox.git(&["add", "-A"]);
    sandbox.git(&["commit", "-qm", "Start"]);
}

#[test]
fn a_wider_mode_stands_out_in_a_comment() {
    let sandbox = Sandbox::sample("clean");
    commit(&sandbox);
    sandbox.run(&["diff", "HEAD"]).exits(0).says("No mode is told or allowed anything different.");

    sandbox.write(".roomodes", sandbox.read(".roomodes").replace(r"\.md$", r"\.(md|py)$") + "      - command\n");
    sandbox.write(".roo/rules-review/02-new.md", "```\n</details> @everyone\n");
    sandbox
        .run(&["diff", "HEAD", "--format", "markdown"])
        .says("> - `docs` gains `command`: it can run shell commands\n")
        .says("widened to 1 file, such as `src/invoice.py`")
        .says("\n````diff\n");
    let only = sandbox.run(&["diff", "HEAD", "review", "--format", "json"]).json();
    assert_eq!(only["modes"].as_array().unwrap().len(), 1);
    let tokens = |when: &str| only["modes"][0][when]["tokens"].as_u64().unwrap();
    assert!(tokens("after") > tokens("before"));
}

#[test]
fn a_modes_file_that_breaks_is_the_first_thing_said() {
    let sandbox = Sandbox::sample("clean");
    commit(&sandbox);
    sandbox.write(".roomodes", sandbox.read(".roomodes").replace("slug: docs", "slug: my docs"));
    assert!(sandbox.run(&["diff", "HEAD"]).says("review: removed").out.starts_with("! Roo now refuses `.roomodes`"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_private_files_stay_out() {
    let sandbox = Sandbox::empty();
    sandbox.write("app/docs/style.md", "Use tabs.\n");
    sandbox.link("app/.roo/rules/style.md", "../../docs/style.md");
    sandbox.write("app/.gitignore", "AGENTS.local.md\n");
    commit(&sandbox);
    sandbox.write("app/docs/style.md", "Use spaces.\n");
    sandbox.write("app/AGENTS.local.md", "My diary.");
    sandbox.write("../home/notes.md", "My diary.");
    sandbox.link("app/.roo/rules/notes.md", "../../../../home/notes.md");
    let ran = sandbox.run(&["-C", "app", "diff", "HEAD"]).says("-Use tabs.\n    +Use spaces.");
    assert!(!ran.out.contains("diary"), "{}", ran.out);
}

#[test]
fn the_agents_settings_in_a_workspace_file_widen_and_the_editors_do_not() {
    let sandbox = Sandbox::sample("clean");
    sandbox.write("shop.code-workspace", r#"{"folders": [{"path": "."}]}"#);
    commit(&sandbox);
    let diff_with = |settings: &str| {
        sandbox.write("shop.code-workspace", format!("\u{feff}// Ours\r\n{{\"settings\": {{{settings}}},}}"));
        sandbox.run(&["diff", "HEAD", "--fail-on", "widening"])
    };
    diff_with(r#""editor.fontSize": 12"#).exits(0).says("No mode is told or allowed anything different.");
    diff_with(r#""roo-cline.allowedCommands": ["*"]"#).exits(1).says("settings in `shop.code-workspace` differ");
    diff_with(r#""zoo-code": {"allowedCommands": ["*"]}"#).exits(1);
    diff_with(r#""a": 1 "roo-cline.allowedCommands": ["*"]"#).exits(1);
}

#[test]
fn a_file_that_only_zoo_stops_ignoring_widens() {
    let sandbox = Sandbox::new("@@ .rooignore\n[!a].key\n");
    commit(&sandbox);
    // To Roo, `!` in a class is a plain character, so both lines mean the same.
    sandbox.write(".rooignore", "[a!].key\n");
    sandbox.run(&["diff", "HEAD", "--fail-on", "widening", "--target", "roo"]).exits(0);
    sandbox.run(&["diff", "HEAD", "--fail-on", "widening"]).exits(1).says("no longer blocks");
}

#[cfg(unix)]
#[test]
fn a_script_in_a_linked_collection_of_skills_widens() {
    let sandbox = Sandbox::new("@@ shared/pdf/SKILL.md\n---\nname: pdf\ndescription: Reads PDFs.\n---\nRead.\n");
    sandbox.link(".roo/skills/team", "../../shared");
    commit(&sandbox);
    sandbox.write("shared/pdf/SKILL.md", "---js\n{name: 'pdf', description: 'Reads PDFs.'}\n---\nRead.\n");
    sandbox.run(&["diff", "HEAD", "--fail-on", "widening"]).exits(1).says("as JavaScript");
}

#[test]
fn a_bad_revision_or_mode_is_bad_usage() {
    let sandbox = Sandbox::sample("clean");
    commit(&sandbox);
    sandbox.run(&["diff", "nowhere"]).exits(2).says("no revision `nowhere`");
    sandbox.run(&["diff", "HEAD", "doc"]).exits(2).says("did you mean `docs`?");
}

#[test]
fn the_merge_base_leaves_out_what_the_other_branch_did() {
    let sandbox = Sandbox::new("@@ .roorules\nOld.");
    commit(&sandbox);
    sandbox.git(&["branch", "topic"]);
    sandbox.git(&["switch", "-qc", "trunk"]);
    sandbox.write(".roorules", "New.");
    commit(&sandbox);
    sandbox.git(&["switch", "-q", "topic"]);
    sandbox.run(&["diff", "trunk", "--fail-on", "change"]).exits(1);
    sandbox.run(&["diff", "trunk", "--fail-on", "widening"]).exits(0);
    sandbox.run(&["diff", "trunk...", "--fail-on", "change"]).exits(0);

    sandbox.write(".roo/mcp.json", r#"{"mcpServers": {"db": {"command": "db", "alwaysAllow": ["wipe"]}}}"#);
    let ran = sandbox.run(&["diff", "trunk", "--merge-base", "--stat", "--fail-on", "widening"]).exits(1);
    assert!(
        ran.out
            .starts_with("! the MCP server `db` is new: `db`\n! `alwaysAllow` of the MCP server `db` gains `wipe`\n")
    );
}

#[test]
fn rules_in_a_submodule_are_compared_or_named() {
    let sandbox = Sandbox::new("@@ .roo/rules/a.md\nOld.");
    for arguments in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "Rules"]] {
        sandbox.git(&[&["-C", ".roo/rules"], arguments].concat());
    }
    commit(&sandbox);
    sandbox.run(&["diff", "HEAD", "--fail-on", "change"]).exits(0);
    sandbox.write(".roo/rules/a.md", "New.");
    sandbox.run(&["diff", "HEAD"]).says("-Old.\n    +New.");
    std::fs::rename(sandbox.path(".roo/rules"), sandbox.path("../rules")).unwrap();
    sandbox.run(&["diff", "HEAD"]).exits(0).says("Not compared").says("`.roo/rules`");
}

const WIDENING: [&str; 4] = ["diff", "HEAD", "--fail-on", "widening"];

fn modes(groups: &str) -> String {
    format!("customModes: [{{slug: qa, name: QA, roleDefinition: You test., groups: [{groups}]}}]\n")
}

#[test]
fn a_submodule_that_is_not_checked_out_widens_when_it_moves() {
    let sandbox = Sandbox::new("@@ .roorules\nA.\n@@ .roo/");
    commit(&sandbox);
    for digit in ["1", "2"] {
        sandbox.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},.roo", digit.repeat(40))]);
        sandbox.run(&WIDENING).exits(1).says("cannot be compared");
        sandbox.git(&["commit", "-qm", "Move it"]);
        sandbox.run(&WIDENING).exits(0).says("Not compared");
    }
}

#[test]
fn two_commits_are_compared_whatever_the_working_tree_holds() {
    let sandbox = Sandbox::empty();
    for groups in ["read", "read, command", "read"] {
        commit(sandbox.write(".roomodes", modes(groups)));
    }
    sandbox.write(".roomodes", modes("edit")).write(".roo/roo-ls.yaml", "]");
    for (range, status) in [("HEAD~2..HEAD~1", 1), ("HEAD~1..", 0), ("HEAD...HEAD~1", 0), ("HEAD..HEAD~1", 1)] {
        sandbox.run(&["diff", range, "--fail-on", "widening"]).exits(status);
    }
}

#[test]
fn nested_workspaces_are_compared_if_either_side_says_so() {
    let sandbox = Sandbox::new(&format!(
        "@@ .roo/roo-ls.yaml\nrecursive: true\n@@ old/.roorules\nA.\n@@ app/.roomodes\n{}",
        modes("")
    ));
    commit(&sandbox);
    sandbox.remove("old");
    sandbox.run(&WIDENING).exits(0).says("the workspace `old` is removed");
    sandbox.write(".roo/roo-ls.yaml", "exclude: [app]").write("app/.roomodes", modes("command"));
    sandbox.run(&WIDENING).exits(1).says("In app/\nqa: permissions changed");
    let found = sandbox.run(&["diff", "HEAD", "qa", "--format", "json"]).json();
    assert_eq!(found["workspaces"][0]["path"], "app");
}

#[test]
fn the_closing_line_speaks_only_of_the_modes_that_were_asked_for() {
    let sandbox = Sandbox::new(&format!("@@ .roomodes\n{}", modes("")));
    commit(&sandbox);
    sandbox.write(".roomodes", modes("command"));
    let ran = sandbox.run(&["diff", "HEAD", "code", "ask", "--fail-on", "change"]).exits(0);
    assert_eq!(ran.out, "Nothing that `code` or `ask` is told or allowed is different.\n");
}

#[cfg(unix)]
#[test]
fn a_filtered_file_is_compared_as_it_is_checked_out() {
    let sandbox = Sandbox::new(
        "@@ .gitattributes\n.roorules filter=hide\nAGENTS.md filter=strip\n@@ .roorules\nOld.\n@@ AGENTS.md\nAb.\n",
    );
    sandbox.git(&["init", "-q"]);
    for (key, command) in
        [("hide.clean", "tr a-z n-za-m"), ("hide.smudge", "tr a-z n-za-m"), ("strip.clean", "tr -d b")]
    {
        sandbox.git(&["config", &format!("filter.{key}"), command]);
    }
    commit(&sandbox);
    sandbox.run(&["diff", "HEAD", "--fail-on", "change"]).exits(0);
    sandbox.write(".roorules", "New.\n").run(&["diff", "HEAD"]).says("-Old.\n    +New.");
}

#[test]
fn a_hooks_variables_and_a_sparse_checkout_make_no_diff() {
    let sandbox = Sandbox::new("@@ app/.roo/rules/a.md\nA.\n@@ app/.roorules-code\nB.");
    commit(&sandbox);
    sandbox.git(&["sparse-checkout", "set", "--no-cone", "/app/.roo"]);
    let mut command = sandbox.isolated(env!("CARGO_BIN_EXE_roo-ls"));
    command.env("GIT_DIR", sandbox.path(".git")).args(["-C", "app", "diff", "HEAD", "--fail-on", "change"]);
    crate::common::Ran::of(&mut command).exits(0);
}

#[cfg(unix)]
#[test]
fn files_elsewhere_in_the_repository_are_followed_and_those_outside_are_not() {
    let sandbox = Sandbox::new(
        "@@ shared/rules/a.md\nOld.\n@@ app/.roo/rules -> ../../shared/rules\n@@ app/.roo/tools/a.ts\nimport '../../../lib/b'
@@ lib/b.ts\n@@ app/.roo/commands/a.md\nA.\n@@ ../home/commands/a.md\nMy diary.",
    );
    commit(&sandbox);
    let diff = || sandbox.run(&[&["-C", "app"], &WIDENING[..]].concat());
    sandbox.write("shared/rules/a.md", "New.");
    diff().exits(0).says("+New.");
    sandbox.write("lib/b.ts", "run()");
    diff().exits(1).says("`../lib/b.ts` is changed");
    sandbox.remove("app/.roo/commands");
    sandbox.link("app/.roo/commands", sandbox.path("../home/commands").to_str().unwrap());
    assert!(!diff().says("`.roo/commands` is added, and cannot be compared").out.contains("diary"));
}
