//! Hostile modes files, settings and `mcp.json`.

use crate::*;

fn modes(items: &str) -> Sandbox {
    Sandbox::with(MODES, format!("customModes:\n{items}"))
}

fn faulty_mode(number: usize) -> String {
    let groups = r"[Read, read, browser, bad, [mcp, {fileRegex: /a/}], [edit, {fileRegex: '*.md'}]]";
    format!("{{slug: m_{}, name: 1, whenToUs: W, description: , groups: {groups}}}", number / 2)
}

heavy! {
    fn the_most_valid_modes() {
        let workspace = modes(&filled_by(|n| mode(&format!("m{n}"), "[read]")));
        workspace.write(RULE, "Be brief. ".repeat(1000)).finds(&[]).exits("modes", &[0]);
        workspace.exits("modes --format json", &[0]);
        workspace.exits("preview mode", &[2]);
    }

    fn many_modes_with_every_fault() {
        modes(&numbered(20_000, |n| format!("  - {}\n", faulty_mode(n))))
            .finds(&["invalid-slug", "duplicate-slug", "missing-field", "field-type", "unknown-field", "invalid-group"])
            .is_reported_and_fixed();
    }

    fn many_faulty_modes_on_one_line() {
        let items = numbered(20_000, |n| faulty_mode(n) + ", ");
        modes(&format!("  [{items}]")).finds(&["invalid-group"]).is_reported_and_fixed();
    }

    fn many_modes_with_every_warning() {
        let item = |n| {
            let groups = r"[browser, [edit, {fileRegex: '/\\.md/'}]]";
            let purpose = if n % 2 == 0 { "whenToUse" } else { "description" };
            let start = format!("  - slug: m{n}\n    name: A #1\n    roleDefinition: Use execute_command.\n");
            format!("{start}    {purpose}: Same.\n    groups: {groups}\n")
        };
        let workspace = Sandbox::with(".roo/modes", format!("customModes:\n{}", numbered(20_000, item)));
        workspace.write(MODES, format!("customModes:\n{}", numbered(10_000, |n| mode(&format!("m{n}"), "[read]"))));
        workspace.finds(&["modes-not-synced", "duplicate-when-to-use", "text-cut-by-comment"]).is_reported_and_fixed();
    }

    fn the_most_empty_modes() {
        modes(&format!("  [{}]", "{},".repeat(2_900_000))).finds(&["missing-field"]).is_reported_and_fixed();
    }

    fn very_many_groups() {
        let groups = format!("[{}]", "read,Edit,x,".repeat(500_000));
        modes(&mode("a", &groups)).finds(&["duplicate-group", "invalid-group"]).is_reported_and_fixed();
    }

    fn the_most_keys() {
        modes(&format!("  - slug: a\n{}", filled_by(|n| format!("    k{n}: 1\n")))).finds(&["unknown-field"]);
        modes(&format!("  - slug: a\n{}", filled("    name: 1\n"))).finds(&["modes-syntax"]);
    }

    fn a_syntax_error_in_every_mode() {
        for fault in ["\tname: A", "    name: a: b", "    name: \"a", "    name: [a", "    name: “a” b"] {
            let workspace = modes(&numbered(20_000, |n| format!("  - slug: m{n}\n{fault}\n")));
            workspace.finds(&["modes-syntax"]).exits("--check --unsafe-fixes --fix", &[0, 1]);
        }
    }

    fn one_character_over_and_over() {
        let inline = ["\u{a0}", "—", "\x01", "\"", "a: ", "&a ", "? ", "slug:"];
        for unit in inline.into_iter().chain(["\r", ":\n", "- \n", "---\n", "```\n", "<<<<<<< a\n"]) {
            Sandbox::with(MODES, filled(unit)).finds(&[]);
        }
    }

    fn a_long_text_under_many_aliases() {
        let aliases = numbered(99, |n| mode(&format!("m{n}"), "[read], customInstructions: *a"));
        let text = format!("a: &a {}\ncustomModes:\n{aliases}", "some words ".repeat(LARGEST / 12));
        Sandbox::with(MODES, text).finds(&["token-budget"]).exits("modes", &[0]);
    }

    fn aliases_of_empty_lists() {
        let levels = numbered(40, |n| format!("a{}: &a{} [*a{n}, *a{n}]\n", n + 1, n + 1));
        let items = mode("a", "[[edit, {fileRegex: *a40}], [edit, {fileRegex: *a40}]], *a40 : 1");
        Sandbox::with(MODES, format!("a0: &a0 []\n{levels}customModes:\n{items}")).finds(&[]).is_reported_and_fixed();
    }

    fn huge_regexes() {
        let edits = |pattern: &str| format!("[[edit, {{fileRegex: '{pattern}'}}]]");
        let nested = "(".repeat(2000) + &")".repeat(2000);
        for pattern in [filled("("), filled(r"\\."), nested, "(a{999}){999}".repeat(300)] {
            modes(&mode("a", &edits(&pattern))).finds(&[]).exits("modes --can-edit a", &[0, 1, 2]);
        }
        modes(&filled_by(|n| mode(&format!("m{n}"), &edits(&format!("{n}{}", "(a|b)".repeat(800)))))).finds(&[]);
    }

    fn the_most_servers() {
        let servers = numbered(100_000, |n| format!(r#""s{n}": {{"url": "${{X}}", "autoApprove": [], "args": 1}},"#));
        let workspace = Sandbox::with(MCP, format!(r#"{{"mcpServers": {{{servers} "z": 1}}}}"#));
        workspace.finds(&["mcp-server"]).is_reported_and_fixed();
    }

    fn the_longest_settings() {
        let workspace = Sandbox::with(SETTINGS, format!("exclude:\n{}", filled_by(|n| format!("- a{n}/**\n"))));
        workspace.write(RULE, "").exits("--check", &[0, 1, 2]);
        workspace.write(SETTINGS, filled("[")).exits("--check", &[2]);
    }
}
