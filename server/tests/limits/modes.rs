//! Hostile modes files, settings and `mcp.json`.

use crate::*;

fn modes(items: &str) -> Sandbox {
    Sandbox::with(MODES, format!("customModes:\n{items}"))
}

fn faulty_mode(number: usize) -> String {
    let groups = r"[Read, read, browser, bad, [mcp, {fileRegex: /a/}], [edit, {fileRegex: '*.md'}]]";
    format!("{{slug: m_{}, name: 1, whenToUs: W, description: , groups: {groups}}}", number / 2)
}

/// What is wrong with many of [`faulty_mode`], and what one run of the fixes leaves.
const FAULTS: &[&str] = &[
    "duplicate-slug",
    "field-type",
    "ignored-file-regex",
    "invalid-file-regex",
    "invalid-group",
    "invalid-slug",
    "missing-field",
    "removed-group",
    "unknown-field",
];
const FAULTS_LEFT: &[&str] =
    &["duplicate-when-to-use", "field-type", "ignored-file-regex", "invalid-group", "invalid-slug", "missing-field"];

heavy! {
    fn the_most_valid_modes() {
        let workspace = modes(&filled_by(|n| mode(&format!("m{n}"), "[read]")));
        workspace.write(RULE, "Be brief. ".repeat(1000)).finds(&["token-budget"]).exits("modes", 0);
        workspace.exits("modes --format json", 0);
        workspace.exits("preview mode", 2);
    }

    fn many_modes_with_every_fault() {
        modes(&numbered(20_000, |n| format!("  - {}\n", faulty_mode(n)))).is_reported_and_fixed(FAULTS, FAULTS_LEFT);
    }

    fn many_faulty_modes_on_one_line() {
        let items = numbered(20_000, |n| faulty_mode(n) + ", ");
        modes(&format!("  [{items}]")).is_reported_and_fixed(FAULTS, FAULTS_LEFT);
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
        let of_purpose = ["duplicate-when-to-use", "missing-when-to-use"];
        let others = ["modes-not-synced", "removed-group", "suspicious-file-regex", "token-budget", "tool-not-granted"];
        let left = [&of_purpose[..], &others].concat();
        workspace.is_reported_and_fixed(&[&left[..], &["text-cut-by-comment"]].concat(), &left);
    }

    fn the_most_empty_modes() {
        let workspace = modes(&format!("  [{}]", "{},".repeat(2_900_000)));
        workspace.is_reported_and_fixed(&["missing-field"], &["missing-field"]);
    }

    fn very_many_groups() {
        let groups = format!("[{}]", "read,Edit,x,".repeat(500_000));
        let codes = ["duplicate-group", "invalid-group"];
        modes(&mode("a", &groups)).is_reported_and_fixed(&codes, &codes);
    }

    fn rounds_of_fixes_on_the_most_values() {
        let groups = "read,read,read,Edit,Edit,";
        let workspace = modes(&mode("a", &format!("[{groups}{}]", "x,".repeat(2_990_000))));
        workspace.is_fixed_to(&["invalid-group"]);
        let keys = numbered(1_490_000, |n| format!("k{n:x},"));
        modes(&mode("a", &format!("[{groups}], notes: {{{keys}}}"))).is_fixed_to(&["unknown-field"]);
    }

    fn the_most_keys() {
        let keys = |lines: String| modes(&format!("  - slug: a\n{lines}"));
        keys(filled_by(|n| format!("    k{n}: 1\n"))).finds(&["missing-field", "unknown-field"]);
        let typo = |n| format!("    name{}: 1\n", format!("{n:b}").replace('0', "-").replace('1', "_"));
        keys(filled_by(typo)).finds(&["missing-field", "unknown-field"]);
        keys(filled("    name: 1\n")).finds(&["field-type", "missing-field", "modes-syntax"]);
    }

    fn a_syntax_error_in_every_mode() {
        let each = |fault: &str| modes(&numbered(20_000, |n| format!("  - slug: m{n}\n{fault}\n")));
        each("\tname: A").finds(&["missing-field", "modes-syntax"]).is_fixed_to(&["missing-field"]);
        each("    name: [a").finds(&["modes-syntax"]).is_fixed_to(&["field-type", "missing-field", "modes-syntax"]);
        for fault in ["    name: a: b", "    name: \"a", "    name: “a” b"] {
            each(fault).finds(&["modes-syntax"]).is_fixed_to(&["missing-field", "modes-syntax"]);
        }
    }

    fn one_character_over_and_over() {
        for unit in ["\x01", "\"", "a: ", "&a ", "? ", "slug:", ":\n", "- \n", "---\n", "```\n"] {
            Sandbox::with(MODES, filled(unit)).finds(&["modes-syntax"]);
        }
        for unit in ["—", "\r", "<<<<<<< a\n"] {
            Sandbox::with(MODES, filled(unit)).finds(&["modes-shape"]);
        }
        // Roo turns these into spaces, which leaves an empty file.
        Sandbox::with(MODES, filled("\u{a0}")).finds(&[]);
    }

    fn a_long_text_under_many_aliases() {
        let aliases = numbered(99, |n| mode(&format!("m{n}"), "[read], customInstructions: *a"));
        let text = format!("a: &a {}\ncustomModes:\n{aliases}", "some words ".repeat(LARGEST / 12));
        Sandbox::with(MODES, text).finds(&["token-budget"]).exits("modes", 0);
    }

    fn aliases_of_empty_lists() {
        let levels = numbered(40, |n| format!("a{}: &a{} [*a{n}, *a{n}]\n", n + 1, n + 1));
        let items = mode("a", "[[edit, {fileRegex: *a40}], [edit, {fileRegex: *a40}]], *a40 : 1");
        let workspace = Sandbox::with(MODES, format!("a0: &a0 []\n{levels}customModes:\n{items}"));
        workspace.is_reported_and_fixed(&["modes-syntax"], &["modes-syntax"]);
    }

    fn huge_regexes() {
        let edits = |pattern: &str| format!("[[edit, {{fileRegex: '{pattern}'}}]]");
        let unchecked = [filled(r"\\."), filled("("), "(".repeat(2000) + &")".repeat(2000)];
        let unchecked = unchecked.map(|pattern| (pattern, &["suspicious-file-regex"][..]));
        for (pattern, codes) in unchecked.into_iter().chain([("(a{999}){999}".repeat(300), &[][..])]) {
            modes(&mode("a", &edits(&pattern))).finds(codes).exits("modes --can-edit a", 0);
        }
        let many = filled_by(|n| mode(&format!("m{n}"), &edits(&format!("{n}{}", "(a|b)".repeat(800)))));
        modes(&many).finds(&["token-budget"]);
    }

    fn the_most_servers() {
        let servers = numbered(100_000, |n| format!(r#""s{n}": {{"url": "${{X}}", "autoApprove": [], "args": 1}},"#));
        let workspace = Sandbox::with(MCP, format!(r#"{{"mcpServers": {{{servers} "z": 1}}}}"#));
        workspace.is_reported_and_fixed(&["mcp-server", "mcp-setting"], &["mcp-server", "mcp-setting"]);
    }

    fn the_longest_settings() {
        let workspace = Sandbox::with(SETTINGS, format!("exclude:\n{}", filled_by(|n| format!("- a{n}/**\n"))));
        workspace.write(RULE, "").exits("--check", 2);
        workspace.write(SETTINGS, filled("[")).exits("--check", 2);
    }
}
