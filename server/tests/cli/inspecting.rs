//! `inspect`, `preview --whole`, `modes --can-use`, and Zoo as the target.

use serde_json::{Value, json};

use crate::common::{Ran, Sandbox, list};

const SHOP: &str = r#"
@@ .roomodes
customModes:
  - {slug: lead-dev, name: Lead, roleDefinition: You lead. Hand reviews to `qa-bot`., groups: [read, mcp], allowedMcpServers: [docs]}
  - {slug: qa-bot, name: "<b>QA</b>", roleDefinition: You test., whenToUse: "Before\na merge.", groups: [[edit, {fileRegex: '\.md$'}]]}
@@ .roo/rules/a.md
Be brief.
@@ .roo/skills-qa-bot/pdf/SKILL.md
---
name: pdf
description: Reads <PDFs> & more.
---
@@ .roo/commands/fix.md
Fix it.
@@ .roo/mcp.json
{"mcpServers": {"docs": {"command": "d", "alwaysAllow": ["find"], "disabledTools": ["wipe"]}, "my db": {"command": "b"}}}
"#;

const STORAGE: &str = "../home/.vscode-server/data/User/globalStorage";

fn inspect(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.run(&[&["inspect", "--format", "json"], arguments].concat()).exits(0).json()
}

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    list(rows).iter().map(|row| row[key].as_str().unwrap_or("-")).collect()
}

#[test]
fn the_users_own_editor_settings_count_unless_the_workspace_has_others() {
    let sandbox = Sandbox::new("@@ .roo/roo-ls.yaml\ntarget: zoo\n@@ AGENTS.md\nRun the tests.");
    let is_sent = |flags: &[&str]| {
        let found = inspect(&sandbox, &[&["code"], flags].concat());
        column(&found["sections"], "path").contains(&"AGENTS.md")
    };
    let settings = format!("{}/settings.json", STORAGE.trim_end_matches("/globalStorage"));
    sandbox.write(&settings, r#"{"roo-cline.useAgentRules": false}"#);
    assert!(is_sent(&[]));
    sandbox.write(&settings, r#"{/* mine */ "zoo-code.useAgentRules": false}"#);
    assert!(!is_sent(&[]) && is_sent(&["--no-home"]));
    sandbox.write(".vscode/settings.json", r#"{"zoo-code.useAgentRules": true}"#);
    assert!(is_sent(&[]));
}

#[test]
fn a_global_mode_that_the_project_replaces_is_named() {
    let modes =
        |role| format!("customModes: [{{slug: a, name: A, roleDefinition: {role}, whenToUse: W., groups: []}}]");
    let sandbox = Sandbox::new(&format!("@@ .roomodes\n{}", modes("Ours.")));
    sandbox.write("../home/settings/custom_modes.yaml", modes("Ours."));
    assert!(!sandbox.run(&["--check", "--home"]).exits(0).out.contains("global"));
    sandbox.write("../home/settings/custom_modes.yaml", modes("Mine."));
    assert!(sandbox.run(&["--check", "--home"]).exits(0).out.contains("replaces your global `a` mode"));
    assert_eq!(column(&inspect(&sandbox, &["a"])["skipped"], "reason"), ["the project's mode `a` takes precedence"]);
}

#[test]
fn the_sections_add_up_and_have_their_sources() {
    let found = inspect(&Sandbox::new(SHOP), &["qa-bot"]);
    let sections = &found["sections"];
    assert_eq!(column(sections, "kind"), ["role", "modes", "modes", "skills", "instructions", "built-in", "tools"]);
    assert_eq!(
        column(sections, "path"),
        [".roomodes", "-", ".roomodes", ".roo/skills-qa-bot/pdf/SKILL.md", ".roo/rules/a.md", "-", "-"]
    );
    let sum = |only_files: bool| -> u64 {
        let counted = list(sections).iter().filter(|section| !only_files || section["path"].is_string());
        counted.map(|section| section["tokens"].as_u64().unwrap()).sum()
    };
    assert_eq!([&found["tokens"]["yours"], &found["tokens"]["total"]], [sum(true), sum(false)]);
    assert_eq!((&found["namedBy"], &found["modes"][6]["says"]), (&json!(["lead-dev"]), &json!("Before\n    a merge.")));
}

#[test]
fn everything_that_is_not_loaded_has_its_reason() {
    let sandbox = Sandbox::new(&format!(
        "{SHOP}@@ .roo/skills/bad/SKILL.md\nText.\n@@ .roo/skills-gone/a/SKILL.md\n@@ .roo/rules.md\nA.\n@@ .claude/skills/a/SKILL.md
@@ web/.roomodes\n@@ web/.roo/rules/a.md\n@@ web/.roo/rules/b.md\n@@ ../home/AGENTS.md\n@@ ../home/.roo/commands/fix.md"
    ));
    let skipped = &inspect(&sandbox, &["lead-dev", "--target", "zoo"])["skipped"];
    let lines: Vec<_> = column(skipped, "path").into_iter().zip(column(skipped, "reason")).collect();
    assert_eq!(
        lines,
        [
            (".roo/skills-qa-bot/pdf/SKILL.md", "it is only for `qa-bot`"),
            (".roo/mcp.json", "the server `my db` is not in this mode's `allowedMcpServers`"),
            (".roo/skills/bad/SKILL.md", "a skill must start with front matter that has its `name` and `description`"),
            (".roo/skills-gone", "Zoo has no mode `gone`"),
            ("~/.roo/commands/fix.md", ".roo/commands/fix.md takes precedence"),
            (".roo/rules.md", "Zoo never reads .roo/rules.md; rules belong in .roo/rules/"),
            (".claude/skills", "it belongs to another agent; Zoo reads .roo/skills/ and .agents/skills/"),
            ("~/AGENTS.md", "in the home folder, Zoo reads rules only from ~/.roo/rules/"),
            ("web/.roo/rules", "subfolder rules are switched off"),
            ("web/.roomodes", "Zoo reads it only where web/ itself is opened as the workspace"),
        ]
    );
}

#[test]
fn the_terminal_says_why_a_mode_cannot_and_how_it_is_picked() {
    let out = Sandbox::new(SHOP).run(&["inspect", "lead-dev"]).exits(0).out;
    let words = out.split_whitespace().collect::<Vec<_>>().join(" ");
    for wanted in [
        "other modes see \"You lead\" note it has no `whenToUse`",
        "hands over to qa-bot",
        "edit no it has no `edit` group",
        "use MCP yes docs (d); without approval: find; disabled: wipe",
        "The size of the MCP servers' tools is unknown",
        "/fix .roo/commands/fix.md",
    ] {
        assert!(words.contains(wanted), "{wanted}\n{out}");
    }
}

#[test]
fn the_page_has_an_arrow_and_no_markup_of_the_users() {
    let page = Sandbox::new(SHOP).run(&["inspect", "--format", "html"]).exits(0).out;
    assert!(page.contains("<g class=\"a5 a6\">") && page.contains("&lt;b&gt;QA") && !page.contains("<b>QA"));
    assert!(!page.contains("<script") && !page.contains("http"));
}

#[test]
fn the_whole_prompt_is_exact_where_files_feed_it() {
    let sandbox = Sandbox::new(SHOP);
    let whole = sandbox.run(&["preview", "qa-bot", "--whole"]).exits(0).out;
    assert!(
        whole.starts_with(
            "You test.\n\n====\n\nMARKDOWN RULES\n\n[roo-ls: Roo's own text stands here, about 64 tokens]\n"
        )
    );
    assert!(whole.contains(
        "(lead-dev) - You lead\n  * \"<b>QA</b>\" mode (qa-bot) - Before\n    a merge.\n\n====\n\nAVAILABLE SKILLS\n\n\
         <available_skills>\n  <skill>\n    <name>pdf</name>\n    <description>Reads &lt;PDFs&gt; &amp; more.</description>\n"
    ));
    assert!(whole.ends_with(&format!("tokens]\n\n{}", sandbox.run(&["preview", "qa-bot"]).out)));
}

#[test]
fn modes_are_kept_by_tool_and_a_protected_file_is_marked() {
    let sandbox = Sandbox::new(SHOP);
    let listing =
        |arguments: &[&str]| sandbox.run(&[&["modes", "--format", "json"], arguments].concat()).exits(0).json();
    for (arguments, slugs) in [
        (&["execute_command"][..], "code debug"),
        (&["write_file"], "architect code debug qa-bot"),
        (&["mcp--my_db--query"], "architect code ask debug lead-dev"),
        (&["my db", "--target", "zoo"], "architect code ask debug"),
        (&["mcp--docs--wipe"], ""),
    ] {
        assert_eq!(column(&listing(&[&["--can-use"], arguments].concat())["modes"], "slug").join(" "), slugs);
    }
    sandbox.run(&["modes", "--can-use", "read_fil"]).exits(2).says("did you mean `read_file`?");
    sandbox.run(&["modes", "--can-use", "insert_content"]).exits(2).says("was removed in Roo 3.36.0");
    let needs_approval = |path| listing(&["--can-edit", path])["needsApproval"] == true;
    assert_eq!([".roo/rules/a.md", "docs/agents.md", "AGENTS.local.md"].map(needs_approval), [true, true, false]);
}

#[test]
fn global_modes_and_servers_come_from_the_storage_that_defines_any() {
    let (roo, zoo) = ("rooveterinaryinc.roo-cline/settings", "zoocodeorganization.zoo-code/settings");
    let sandbox = Sandbox::new(&format!(
        r#"
@@ .roo/mcp.json
{{"mcpServers": {{"a": {{"command": "ours"}}}}}}
@@ {STORAGE}/{zoo}/custom_modes.yaml
customModes: [{{slug: mine, name: M, roleDefinition: R, groups: [mcp]}}]
@@ {STORAGE}/{zoo}/mcp_settings.json
{{"mcpServers": {{"a": {{"command": "theirs"}}, "bad": {{}}, "b": {{"command": "b"}}}}}}
@@ {STORAGE}/{roo}/custom_modes.yaml
customModes: []
"#
    ));
    let run = |arguments: &[&str]| Ran::of(sandbox.command(arguments).env_remove("ROO_LS_GLOBAL_MODES"));
    assert_eq!(column(&run(&["inspect", "mine", "--format", "json"]).json()["mcpServers"], "launch"), ["ours", "b"]);
    run(&["preview", "mine", "--explain"]).exits(0).says(zoo);
    run(&["preview", "mine", "--target", "roo"]).exits(2);
}

#[test]
fn a_command_in_a_subfolder_names_the_root() {
    let sandbox = Sandbox::new("@@ .roorules\nA.\n@@ src/a.ts");
    assert!(sandbox.run(&["-C", "src", "inspect"]).exits(0).err.starts_with("note: the workspace is "));
    assert_eq!(sandbox.run(&["inspect"]).exits(0).err, "");
}

#[cfg(unix)]
#[test]
fn zoo_follows_a_link_from_its_real_folder() {
    let sandbox =
        Sandbox::new("@@ team/docs/a.md\nREAL\n@@ team/rules/a.md -> ../docs/a.md\n@@ .roo/rules -> ../team/rules");
    assert!(!sandbox.run(&["preview", "code"]).out.contains("REAL"));
    sandbox.run(&["preview", "code", "--target", "zoo"]).says("# Rules from team/docs/a.md:\nREAL");
}

#[cfg(unix)]
#[test]
fn text_from_outside_is_shown_only_when_asked_for() {
    let sandbox = Sandbox::new(
        "@@ ../other/a/SKILL.md\n---\nname: a\ndescription: PRIVATE\n---\n@@ .roo/skills -> ../../other
@@ ../m.yaml\ncustomModes: [{slug: m, name: PRIVATE, roleDefinition: PRIVATE, groups: []}]\n@@ .roomodes -> ../m.yaml",
    );
    for format in ["text", "json", "html"] {
        assert!(!sandbox.run(&["inspect", "--format", format]).exits(0).says("--outside").out.contains("PRIVATE"));
    }
    assert_eq!(inspect(&sandbox, &["m", "--outside"])["skills"][0]["description"], "PRIVATE");
}

#[test]
fn no_answer_about_permissions_overlooks_roomodes() {
    let modes = |groups| format!("customModes: [{{slug: qa, name: QA, roleDefinition: R., groups: [{groups}]}}]\n");
    let sandbox = Sandbox::new(&format!("@@ .roomodes\n{}@@ .roo/modes\n{}", modes("command"), modes("read")));
    for tool in ["execute_command", "read_file"] {
        let answer = sandbox.run(&["modes", "--can-use", tool, "--format", "json"]).json();
        assert_eq!(answer["modes"].as_array().unwrap().last().unwrap()["slug"], "qa", "{tool}");
        assert!(answer["remarks"][0].as_str().unwrap().starts_with("The version of `qa` in .roo"));
    }
    sandbox.run(&["inspect", "qa"]).says("in force, as Roo does not read .roo/modes: any");
    sandbox.run(&["sync"]).exits(0).says("Changed .roomodes");
    assert!(sandbox.run(&["inspect", "qa", "--format", "json"]).json()["inForce"].is_null());
}

#[cfg(unix)]
#[test]
fn what_is_made_for_sharing_has_nothing_from_outside_unless_asked() {
    let sandbox = Sandbox::new(
        "@@ ../home/.roo/rules/mine.md\nA.\n@@ ../diary.md\nPrivate.\n@@ .roo/rules/a.md -> ../../../diary.md",
    );
    let page = sandbox.run(&["inspect", "--format", "html"]).out;
    assert!(!page.contains("mine.md") && !page.contains("diary"));
    sandbox.run(&["inspect", "--format", "html", "--home"]).says("mine.md");
    assert!(!sandbox.run(&["preview", "code", "--no-home"]).says("is left out").out.contains("Private."));
    sandbox.run(&["preview", "code", "--no-home", "--outside"]).says("Private.");
}
