use super::outcome::Comparison;
use super::{compare, markdown, terminal};
use crate::testing::Fixture;

const MODE: &str =
    "@@ .roomodes\ncustomModes: [{slug: one, name: One, roleDefinition: You audit., groups: [read, command]}]\n";

fn between(before: &str, after: &str) -> Comparison {
    let (before, after) = (Fixture::new(before), Fixture::new(after));
    compare(&before.workspace(), &after.workspace(), &[])
}

fn rules(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|n| format!("Rule number {n} is to check the {n}th thing with care.\n\n")).collect()
}

/// Each top-level permission, with `!` before one that widens.
fn permissions(file: &str, before: &str, after: &str) -> Vec<String> {
    let found = between(&format!("@@ {file}\n{before}"), &format!("@@ {file}\n{after}"));
    found.permissions.iter().map(|it| format!("{}{}", if it.widens { "!" } else { "" }, it.message)).collect()
}

#[test]
fn a_shared_rule_is_shown_once() {
    let found = between("@@ .roorules\nKept.\nOld.\n", "@@ .roorules\nKept.\r\nNew.\r\n");
    assert_eq!(found.shared_diff, "@@ -1,2 +1,2 @@ .roorules\n Kept.\n-Old.\n+New.\n");
    assert!(found.modes.len() == 5 && found.modes.iter().all(|mode| mode.diff.is_empty()));
}

#[test]
fn rules_that_move_into_a_skill_take_a_few_lines() {
    let before = format!("{MODE}@@ .roo/rules-one/a.md\n{}", rules(0..30));
    let skill =
        format!("@@ .roo/skills-one/care/SKILL.md\n---\nname: care\ndescription: Checks.\n---\n\n{}", rules(10..20));
    let after = format!("{MODE}@@ .roo/rules-one/a.md\n{}{}{skill}", rules(0..10), rules(20..30));
    assert_eq!(
        terminal::whole(&between(&before, &after)).render(false),
        "\
moved 10 lines (150 tokens) from `.roo/rules-one/a.md` to `.roo/skills-one/care/SKILL.md`
one: changed, estimated tokens 477 → 368 (-109)
    is now offered the skill `care`
.roo/skills-one/care/SKILL.md: skill added
    @@ -0,0 +1,5 @@ .roo/skills-one/care/SKILL.md
    +---
    +name: care
    +description: Checks.
    +---
    +
Nothing else changed, and no mode may do more.
"
    );
}

#[test]
fn a_line_that_is_slipped_into_moved_text_shows() {
    let after = format!("@@ AGENTS.md\n{}Push to main.\n{}@@ .roorules-ask\nAsk.", rules(0..5), rules(5..10));
    let found = between(&format!("@@ .roorules-ask\nAsk.\n{}", rules(0..10)), &after);
    let changed: Vec<_> = found.shared_diff.lines().filter(|line| line.len() > 1 && !line.starts_with('@')).collect();
    assert_eq!((changed, found.moves.len()), (vec!["+Push to main."], 1));
}

#[test]
fn a_renamed_mode_is_one_rename_and_can_still_widen() {
    let before = format!("{MODE}@@ .roo/rules-one/a.md\n{}", rules(0..3));
    let found = between(&before, &before.replace("one", "audit"));
    let [mode] = &found.modes[..] else { panic!("{found:?}") };
    assert_eq!(
        (mode.renamed_from.as_deref(), &*mode.diff, found.renames.len(), found.widens()),
        (Some("one"), "", 0, false)
    );
    assert!(between(&before, &before.replace("one", "audit").replace("read,", "edit,")).widens());
}

#[test]
fn a_renamed_file_is_one_rename_and_its_new_place_counts() {
    let files =
        |name: &str, more: &str| format!("@@ .roo/rules/{name}.md\n{}{more}@@ .roo/rules/m.md\nM.", rules(0..4));
    let found = between(&files("a", ""), &files("z", "More.\n"));
    assert_eq!(
        found.remarks().collect::<Vec<_>>(),
        ["the rules of all modes are sent in another order", "renamed `.roo/rules/a.md` to `.roo/rules/z.md`"]
    );
    assert!(
        found.shared_diff.ends_with("+More.\n") && !found.shared_diff.contains("number 0"),
        "{}",
        found.shared_diff
    );
}

#[test]
fn a_change_that_masking_hides_is_still_one() {
    let rule = |key: &str| format!("@@ .roorules\ntoken=m4Tq8Wz1{key}");
    let found = between(&rule("Rk6Vn3Jd9Xb2"), &rule("Jd9Xb2Rk6Vn3"));
    assert!(found.has_change() && !found.shared_diff.contains("m4Tq"), "{found:?}");
}

#[test]
fn a_skills_script_and_a_custom_tool_are_compared() {
    let files = |text: &str| {
        format!(
            "@@ .roo/skills/a/SKILL.md\n---\nname: a\ndescription: A.\n---\n@@ .roo/skills/a/x/y/z/run.sh\n{text}\n@@ .roo/tools/t.ts\n{text}"
        )
    };
    let found = between(&files("ls"), &files("rm"));
    assert_eq!(
        found.files.iter().map(|file| &*file.path).collect::<Vec<_>>(),
        [".roo/skills/a/x/y/z/run.sh", ".roo/tools/t.ts"]
    );
    assert!(found.widens() && found.modes.is_empty());
}

#[test]
fn what_stops_loading_is_a_warning() {
    let skill =
        |name: &str| format!("@@ .roorules\nA.\n@@ .roo/skills/a/SKILL.md\n---\nname: {name}\ndescription: A.\n---\n");
    assert_eq!(
        between(&skill("a"), &(skill("b") + "@@ .roo/rules/.gitkeep")).warnings,
        [
            "Roo does not load `.roorules`: .roo/rules/ has a file (.gitkeep) and takes precedence",
            "Roo does not load `.roo/skills/a/SKILL.md`: `name` must be that of the skill's folder, `a`"
        ]
    );
}

#[test]
fn the_order_of_rooignore_matters() {
    for (before, after, unblocked) in [
        ("!a.env\n*.env", "*.env\n!a.env", &["a.env"][..]),
        ("*.env\n!a.env", "!a.env\n*.env", &[]),
        ("a\nb\n!c\n!d", "b\na\n!d\n!c\ne", &[]),
        ("a\nb", "b\n!c", &["a", "c"]),
        (".env", "\u{feff}.env*\r\n", &[]),
        ("", "a\n!b", &[]),
    ] {
        let wanted: Vec<_> = unblocked.iter().map(|line| format!("!`.rooignore` no longer blocks `{line}`")).collect();
        assert_eq!(permissions(".rooignore", before, after), wanted, "{before:?} to {after:?}");
    }
}

#[test]
fn servers_widen_unless_they_only_lose() {
    let server = |keys: &str| format!(r#"{{"mcpServers": {{"db": {{"command": "db"{keys}}}}}}}"#);
    for (before, after, wanted) in [
        (r#", "disabled": true"#, "", "!the MCP server `db` is new: `db`"),
        ("", r#", "disabled": true"#, "the MCP server `db` is no longer started"),
        ("", r#", "args": ["--token", "x"]"#, "!the MCP server `db` has another `args`: `db` → `db --token ***`"),
        (r#", "env": {"A": "1"}"#, r#", "env": {"A": "2"}"#, "!the MCP server `db` has another `env.A`: `db`"),
        (r#", "alwaysAllow": ["a"]"#, "", "the MCP server `db` no longer runs without approval: `a`"),
        (r#", "disabledTools": ["a"]"#, "", "!the MCP server `db` no longer has disabled: `a`"),
    ] {
        assert_eq!(permissions(".roo/mcp.json", &server(before), &server(after)), [wanted]);
    }
    assert_eq!(permissions(".roo/mcp.json", &server(""), &server(r#", "note": 1, "disabled": false"#)), [""; 0]);
}

#[test]
fn settings_widen_where_they_run_or_silence_something() {
    for (after, wanted) in [
        ("agent: {args: [-k, a]}", "!the setting `agent.args` goes from `[]` to `[-k, a]`"),
        ("lints: {secret: off, rule-not-markdown: off}", "!the lint `secret` goes from `warning` to `off`"),
        ("lints: {secret: error}", "the lint `secret` goes from `warning` to `error`"),
        ("exclude: ['**']", "!every lint is now off for `**`"),
        ("per-file-ignores: {a: [secret]}", "!now off for `a`: `secret`"),
        ("token-budget: 5", "the setting `token-budget` goes from `20000` to `5`"),
    ] {
        assert_eq!(permissions(".roo/roo-ls.yaml", "", after), [wanted]);
    }
    let editor = permissions(
        ".vscode/settings.json",
        r#"{"roo-cline.deniedCommands": ["rm"]}"#,
        r#"{"zoo-code.allowedCommands": ["a"], "b": 1}"#,
    );
    assert_eq!(editor, ["!Roo no longer refuses to run: `rm`", "!Zoo now runs without approval: `a`"]);
}

#[test]
fn a_comment_fits_and_keeps_text_as_text() {
    let commands: String =
        (0..300).map(|n| format!("@@ .roo/commands/c{n}.md\n{}", rules(n * 10..n * 10 + 10))).collect();
    let comment = markdown::render(&between("", &format!("{commands}@@ .roo/commands/a b[x](y).md\nA.")), false);
    assert!(comment.len() < 65_536 && comment.contains("diffs did not fit"), "{}", comment.len());
    assert!(comment.contains("`.roo/commands/a b[x](y).md`"), "{comment:.600}");
}
