#[path = "../../tests/properties/diff.rs"]
mod properties;

use super::outcome::Comparison;
use super::{Side, compare, markdown, terminal};
use crate::io::{self, walk::Sources};
use crate::target::Target;
use crate::testing::Fixture;

const MODE: &str =
    "@@ .roomodes\ncustomModes: [{slug: one, name: One, roleDefinition: You audit., groups: [read, command]}]\n";

fn side(fixture: &Fixture) -> Side {
    side_for(fixture, &Target::ALL)
}

fn side_for(fixture: &Fixture, targets: &[Target]) -> Side {
    let paths = Sources::of(&fixture.root).files.into_iter().collect();
    io::side::load(&fixture.root, "", targets, &paths).unwrap()
}

fn between(before: &str, after: &str) -> Comparison {
    let (before, after) = (Fixture::new(before), Fixture::new(after));
    compare(&[side(&before), side(&after)], &Default::default(), &[])
}

fn text(comparison: &Comparison) -> String {
    terminal::render(comparison, false, usize::MAX).render(false)
}

/// Checks for each change whether it widens, and something that the report says. A change is laid over `base`.
#[track_caller]
fn assert_changes(base: &str, changes: &[(&str, bool, &str)]) {
    for (change, widens, says) in changes {
        let found = between(&format!("{}\n", base.trim_end()), &format!("{}\n{change}", base.trim_end()));
        assert!(found.widens() == *widens && text(&found).contains(says), "{change}\n{}", text(&found));
    }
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
    assert!(text(&found).starts_with("5 modes: shared text changed, instructions (est. tokens) +0 each\nEvery mode:"));
}

#[test]
fn rules_that_move_into_a_skill_take_a_few_lines() {
    let before = format!("{MODE}@@ .roo/rules-one/a.md\n{}", rules(0..30));
    let skill =
        format!("@@ .roo/skills-one/care/SKILL.md\n---\nname: care\ndescription: Checks.\n---\n\n{}", rules(10..20));
    let after = format!("{MODE}@@ .roo/rules-one/a.md\n{}{}{skill}", rules(0..10), rules(20..30));
    assert_eq!(
        text(&between(&before, &after)),
        "\
moved 10 lines (150 tokens) from `.roo/rules-one/a.md` to `.roo/skills-one/care/SKILL.md`
one: changed, instructions (est. tokens) 529 → 379 (-150), yours -109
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
fn rooignore_widens_exactly_where_a_file_is_unblocked() {
    for (before, after, unblocked) in [
        ("!a.env\n*.env", "*.env\n!a.env", &["`a.env`, which `*.env` did"][..]),
        ("*.env\n!a.env", "!a.env\n*.env", &[]),
        ("a\nb\n!c\n!d", "b\na\n!d\n!c\ne", &[]),
        (".env", ".env*\n!apps/web/.env", &["`apps/web/.env`, which `.env` did"]),
        ("secrets", "secret*\n!secrets/", &["`secrets/a`, which `secrets` did"]),
        ("/keys/\n/.env", "/KEYS/*\n/.env\n*.log\n!/keep.log", &[]),
        (".env", "\u{feff}.env*\r\n", &[]),
        ("", "a\n!b", &[]),
        ("# Nothing.", "", &["`.rooignore`"]),
    ] {
        let wanted: Vec<_> = unblocked.iter().map(|it| format!("!`.rooignore` no longer blocks {it}")).collect();
        assert_eq!(permissions(".rooignore", before, after), wanted, "{before:?} to {after:?}");
    }
    assert!(permissions(".rooignore", "\\d.md\na", "a")[0].starts_with("!roo-ls cannot tell"));
}

#[test]
fn a_mode_widens_unless_it_provably_narrows() {
    let file = |groups: &str| {
        format!(
            "@@ a.md\n@@ docs/b.md\n@@ c.ts\n@@ .roomodes\ncustomModes: [{{slug: a, name: A, roleDefinition: R, groups: [{groups}]}}]"
        )
    };
    let edit = |pattern: &str| format!("[edit, {{fileRegex: '{pattern}'}}]");
    for (old, new, widens, says) in [
        ("read".into(), "read, command".into(), true, "it can run shell commands"),
        ("read, mcp".into(), "read".into(), false, "loses `mcp`"),
        ("read".into(), "[read, {sudo: true}]".into(), true, "`groups.read.sudo`, which roo-ls does not understand"),
        (edit(r"\.md$"), "edit".into(), true, "it can edit any file"),
        ("edit".into(), edit(r"\.md$"), false, "now limited"),
        (edit(r"\.md$"), edit(r"\.(md|ts)$"), true, "widened to 1 file, such as `c.ts`"),
        (edit(r"\.md$"), edit(r"\.(md|sh)$"), true, "widened to paths such as `a.sh`"),
        (edit(r"\.md$"), edit(r"\.md$|^é$"), true, "widened to paths such as `é`"),
        (edit(r"\.(md|ts)$"), edit(r"\.md$"), false, "narrowed by 1 file"),
        (edit(r"^docs/.*\.md$"), edit(r"^docs/[^/]+[.]md$"), false, "it allows nothing new"),
        (edit(r"\.md$"), edit(r"^(?!docs/).*\.md$"), false, "narrowed by 1 file, such as `docs/b.md`"),
        (edit(r"^(?!src/|lib/).*"), edit(r"^(?!src/).*"), true, "such as `lib/a.a`"),
        (edit(r"\.md$"), edit(r"(?<!a)\.md$"), true, "cannot tell"),
    ] {
        let (old, new): (String, String) = (old, new);
        let found = between(&file(&old), &file(&new));
        let [permission] = &found.modes[0].permissions[..] else { panic!("{found:?}") };
        assert!(permission.widens == widens && permission.message.contains(says), "{new}: {permission:?}");
    }
}

#[test]
fn every_program_is_judged_with_and_without_roo_modes() {
    let modes =
        |file: &str, keys: &str| format!("@@ {file}\ncustomModes: [{{slug: a, name: A, roleDefinition: R, {keys}}}]\n");
    let (narrow, wide) = ("groups: [mcp], allowedMcpServers: []", "groups: [mcp, command], allowedMcpServers: []");
    assert_changes(
        &(modes(".roo/modes", narrow) + &modes(".roomodes", narrow) + "@@ .roo/roo-ls.yaml\ntarget: roo"),
        &[
            (&modes(".roomodes", wide), true, "shell commands (for Roo, which reads `.roomodes` alone)\nAn agent"),
            (&modes(".roo/modes", wide), true, "shell commands\nAn agent"),
            (&modes(".roo/modes", "groups: [mcp]"), true, "it can use every server (for Zoo)"),
            (&modes(".roomodes", "groups: [mcp], allowedMcpServers: a"), true, "! Zoo now refuses `.roomodes`"),
        ],
    );
    assert!(
        !between(&modes(".roomodes", wide), &(modes(".roomodes", wide) + &modes(".roo/modes/a.yaml", wide))).widens()
    );
}

#[test]
fn a_file_widens_unless_it_is_known_to_be_harmless() {
    let base = r#"@@ .roo/tools/a.ts
import "../../lib/a.js"
@@ lib/a.ts
require('./b')
@@ lib/b/index.js
@@ .roo/mcp.json
{"mcpServers": {"a": {"command": "python", "args": ["${workspaceFolder}/mcp/main.py", "."]}}}
@@ mcp/main.py
from util.db import open
@@ mcp/util/db.py
@@ .roo/commands/a.md
A.
"#;
    assert_changes(
        base,
        &[
            ("@@ lib/b/index.js\nx", true, "`lib/b/index.js` is changed, and Roo runs it as code"),
            ("@@ lib/b.ts\nx", true, "`lib/b.ts` is added, and Roo runs it as code"),
            ("@@ mcp/util/db.py\nx", true, "Roo runs it as code"),
            (
                "@@ lib/c.ts\nx\n@@ index.js\nx\n@@ .vscode/settings.json\n{\"editor.tabSize\": 2}",
                false,
                "No mode is told",
            ),
            ("@@ .roo/hooks/start.sh\nx", true, "roo-ls does not know what it does"),
            ("@@ .agents/skills/a/run.sh\nx", true, "roo-ls does not know what it does"),
            ("@@ .roo/notes.md\nx\n@@ .roomodes.bak\nx", false, "`.roo/notes.md` is added, with no effect"),
            ("@@ .roo/commands/a.md\n---js\n{}\n---\nA.", true, "front matter as JavaScript"),
            ("@@ .roo/commands/a.md\n---\nmode: code\n---\nA.", true, "switches to the mode `code`"),
            ("@@ .roo/commands/a.md\nA. <!-- roo-ls: ignore[secret] -->", true, "now silences `secret`"),
            ("@@ .roomodes\n{customModes: [], autoApprove: true}", true, "differs in `autoApprove`"),
            ("@@ .roomodes\n]", true, "Roo now refuses"),
            ("@@ .vscode/settings.json\n{\"\\u007aoo-code.debug\": true}", true, "`zoo-code.debug`"),
        ],
    );
    assert!(!between(base, &base.replace("tools/a.ts", "tools/b.ts")).widens());
}

#[test]
fn a_rule_that_no_longer_reaches_a_mode_widens() {
    let rule = |path: &str| format!("@@ .roo/rules/z.md\nZ.\n@@ {path}\nNever print a key.\n");
    for (from, to, widens) in [
        (".roo/rules/a.md", ".roo/rules/a.md.bak", true),
        (".roo/rules/a.md", ".roo/rules-code/a.md", true),
        (".roo/rules/a.md", ".roo/rules/a.md (saved as UTF-16)", true),
        (".roo/rules-ask/a.md", "docs/a.md", true),
        (".roo/rules-ask/a.md", ".roo/rules/a.md", false),
        (".roo/rules/a.md", "AGENTS.md", false),
    ] {
        assert_eq!(between(&rule(from), &rule(to)).widens(), widens, "{from} to {to}");
    }
    assert!(between("@@ .roorules\nThe only file.", "").widens());
    let switch = "@@ .vscode/settings.json\n{\"zoo-code.useAgentRules\": false}";
    assert_changes(&rule("AGENTS.md"), &[(switch, true, "`AGENTS.md` is no longer sent to every mode (for Zoo)")]);
}

#[test]
fn a_removed_mode_is_one_line_and_what_refers_to_it_is_named() {
    let rule = "@@ AGENTS.md\nUse the `one` mode for src/a.ts,\n`Makefile` and main.ts.\n";
    let before = format!("{MODE}@@ .roo/rules-one/a.md\n{}@@ src/a.ts\n@@ Makefile\n@@ other.ts\n{rule}", rules(0..3));
    assert_eq!(
        text(&between(&before, rule)),
        "\
warning: `AGENTS.md:1` refers to `one`, which this change removes
warning: `AGENTS.md:1` refers to `src/a.ts`, which this change removes
warning: `AGENTS.md:2` refers to `Makefile`, which this change removes
one: removed, instructions (est. tokens) 152
Nothing else changed, and no mode may do more.
"
    );
}

#[test]
fn the_changed_words_of_a_long_line_are_marked() {
    let rule = |word| format!("@@ .roorules\n{}You {word} push to main.", "Check all of it. ".repeat(20));
    let found = between(&rule("must never"), &rule("may"));
    let shown = text(&found);
    assert!(
        shown.contains("You [-must never-] push") && shown.contains("You {+may+} push") && shown.contains('…'),
        "{shown}"
    );
    assert!(markdown::render(&found, false).contains("{+may+}") && !found.shared_diff.contains("{+"));
}

#[test]
fn servers_widen_unless_they_only_lose() {
    let server = |keys: &str| format!(r#"{{"mcpServers": {{"db": {{"command": "db"{keys}}}}}}}"#);
    for (before, after, wanted) in [
        (r#", "disabled": true"#, "", "!the MCP server `db` is new: `db`"),
        ("", r#", "disabled": true"#, "the MCP server `db` is no longer started"),
        ("", r#", "args": ["--token", "x"]"#, "!the MCP server `db` has another `args`: `db` → `db --token ***`"),
        (r#", "env": {"A": "1"}"#, r#", "env": {"A": "2"}"#, "!the MCP server `db` has another `env.A`: `db`"),
        (r#", "alwaysAllow": ["a"]"#, "", "`alwaysAllow` of the MCP server `db` loses `a`"),
        (r#", "disabledTools": ["a"]"#, "", "!`disabledTools` of the MCP server `db` loses `a`"),
        ("", r#", "runAsRoot": null"#, "!the MCP server `db` has another `runAsRoot`: `db`"),
    ] {
        assert_eq!(permissions(".roo/mcp.json", &server(before), &server(after)), [wanted]);
    }
    assert_eq!(permissions(".roo/mcp.json", &server(""), &server(r#", "disabled": false"#)), [""; 0]);
}

#[test]
fn servers_are_compared_for_the_program_that_starts_them() {
    // Zoo refuses a file in which a local server has `oauth`, and Roo drops that key.
    let file = |other: &str| {
        let db = r#""db": {"command": "node", "args": ["db.js"]}"#;
        format!("@@ .roo/mcp.json\n{{\"mcpServers\": {{{db}, \"x\": {{\"command\": \"x\"{other}}}}}}}\n")
    };
    let (refused, accepted) = (file(r#", "oauth": {"clientId": "a"}"#), file(""));
    for targets in [[Target::Roo, Target::Zoo], [Target::Zoo, Target::Roo]] {
        let report = |sides: [String; 2]| {
            let fixtures = sides.map(|files| Fixture::new(&files));
            text(&compare(&fixtures.each_ref().map(|it| side_for(it, &targets)), &Default::default(), &[]))
        };
        let changed_script = report(["old", "new"].map(|code| format!("{refused}@@ db.js\n{code}\n")));
        assert!(changed_script.contains("`db.js` is changed, and Roo runs it as code"), "{changed_script}");
        let mended = report([refused.clone(), accepted.clone()]);
        assert!(mended.contains("the MCP server `db` is new"), "{mended}");
    }
}

#[test]
fn settings_widen_unless_they_are_stricter() {
    let base = "lints: {dead-reference: warning}\nrecursive: true\nrequire: {ask: {groups: [read, mcp], cannot-edit: [a, b]}}\n";
    for (from, to, widens, says) in [
        ("recursive: true", "agent: {args: [-k, a]}", true, "`agent.args` goes from `[]` to `[-k, a]`"),
        ("warning}", "warning, secret: info}", true, "the lint `secret` goes from its default (`warning`) to `info`"),
        ("dead-reference: warning", "", true, "to its default (`warning`)\n"),
        ("warning}", "error, secret: warning, rule-not-markdown: off}", false, "from `warning` to `error`"),
        ("true", "false", true, "`recursive`"),
        ("true", "true\nexclude: ['**']", true, "`exclude` gains `**`"),
        ("true", "true\nper-file-ignores: {a: [secret]}", true, "`per-file-ignores.a` gains `secret`"),
        ("true", "true\ntoken-budget: 5\ntoken-budgets: {ask: 9}", false, "from `20000` to `5`"),
        ("true", "true\ntoken-budgets: {ask: 30000}", true, "`token-budgets.ask`"),
        ("read, mcp", "read", false, "`require.ask.groups`"),
        ("read, mcp", "read, edit", true, "`require.ask.groups`"),
        ("groups: [read, mcp], ", "", true, "to nothing"),
        ("[a, b]", "[a, c]", true, "`require.ask.cannot-edit` loses `b`"),
        ("ask:", "'*':", false, "`require.*.cannot-edit` gains"),
    ] {
        let after = format!("@@ .roo/roo-ls.yaml\n{}", base.replacen(from, to, 1));
        assert_changes(&format!("@@ .roo/roo-ls.yaml\n{base}"), &[(&after, widens, says)]);
    }
    let before = format!(
        "{MODE}@@ .roo/rules-one/a.md\nA.\n@@ .roo/roo-ls.yaml\nrequire: {{one: {{gets: [.roo/rules-one/a.md]}}}}"
    );
    assert!(!between(&before, &before.replace("one", "audit")).widens());
}

#[test]
fn a_command_list_widens_unless_a_shorter_entry_covers_the_change() {
    let lists = |allowed: &str, denied: &str| {
        format!(
            "@@ .vscode/settings.json\n{{\"zoo-code\": {{\"allowedCommands\": [{allowed}], \"deniedCommands\": [{denied}]}}}}"
        )
    };
    assert_changes(
        &lists(r#""npm""#, r#""npm publish", "rm -r""#),
        &[
            (&lists(r#""NPM test""#, r#""npm publish", "rm""#), false, "`zoo-code.allowedCommands` gains `NPM test`"),
            (&lists(r#""npm publish -f""#, r#""npm publish", "rm -r""#), true, "gains `npm publish -f`"),
            (&lists(r#""npm""#, r#""rm -r""#), true, "`zoo-code.deniedCommands` loses `npm publish`"),
        ],
    );
}

#[test]
fn a_baseline_widens_when_it_hides_anything_else() {
    let baseline = |entries: &[(&str, usize)]| {
        let entry = |(cause, size): &(&str, usize)| {
            format!(
                r#"{{"path": "a", "code": "token-budget", "mark": "0", "context": "0", "cause": "{cause}", "size": {size}}}"#
            )
        };
        let entries: Vec<_> = entries.iter().map(entry).collect();
        format!("@@ .roo/roo-ls.baseline.json\n{{\"version\": 1, \"findings\": [{}]}}", entries.join(","))
    };
    assert_changes(
        &baseline(&[("a", 50), ("b", 50)]),
        &[
            (&baseline(&[("a", 40)]), false, "1 fewer finding"),
            (&baseline(&[("c", 50)]), true, "1 more finding of `token-budget` in `a`"),
            (&baseline(&[("a", 51)]), true, "1 more finding"),
        ],
    );
}

#[test]
fn a_comment_fits_and_keeps_text_as_text() {
    let commands: String =
        (0..300).map(|n| format!("@@ .roo/commands/c{n}.md\n{}", rules(n * 10..n * 10 + 10))).collect();
    let comment = markdown::render(&between("", &format!("{commands}@@ .roo/commands/a b[x](y).md\nA.")), false);
    assert!(comment.len() < 65_536 && comment.contains("parts did not fit"), "{}", comment.len());
    assert!(comment.contains("`.roo/commands/a b[x](y).md`"), "{comment:.600}");
}
