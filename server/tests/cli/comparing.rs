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
    assert_eq!(
        ran.out,
        "! the MCP server `db` is new: `db`\n! the MCP server `db` now runs without approval: `wipe`\n"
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
