//! Hostile rule files and folders.

use crate::*;

/// The lint that tells where the search for references stops, and how.
const UNSEARCHED: &str = "dead-reference";
const UNSEARCHED_FROM: &str = "references are not checked from here on";

#[test]
fn a_file_name_cannot_send_control_codes() {
    let workspace = Sandbox::with(".roo/rules/a\u{202e}\u{9b}.md", "");
    for format in ["pretty", "concise", "json", "sarif", "github"] {
        let report = workspace.exits(&format!("--check --format {format}"), 0);
        assert!(report.contains("empty-rule") && !report.contains(['\u{202e}', '\u{9b}']), "{report}");
    }
}

heavy! {
    fn text_that_is_hard_to_count() {
        let mut random = fastrand::Rng::with_seed(1);
        let letters: String = (0..LARGEST).map(|_| random.lowercase()).collect();
        for text in ["a", "Be brief. ", "語", "=", "1", "🔍"].map(filled).into_iter().chain([letters]) {
            Sandbox::with(RULE, text).finds(&["token-budget"]).exits("preview code --format json", 0);
        }
        Sandbox::with(RULE, filled("x\n")).finds(&[UNSEARCHED, "token-budget"]).is_past(UNSEARCHED_FROM, true);
        Sandbox::with(RULE, vec![0xff; LARGEST]).finds(&["rule-encoding", "token-budget"]).exits("preview code", 0);
    }

    fn the_most_text_in_all() {
        let workspace = Sandbox::with(MODES, "");
        for number in 0..16 {
            workspace.write(&format!(".roo/rules/{number:x}.md"), filled(&format!("Keep rule {number} in mind.\n")));
        }
        workspace.finds(&["token-budget"]).exits("preview code", 0);
    }

    fn hidden_characters_on_one_line() {
        let workspace = Sandbox::with(RULE, filled("a\u{202e}"));
        workspace.is_reported_and_fixed(&["hidden-character", "token-budget"], &["token-budget"]);
    }

    fn hidden_characters_on_every_line() {
        let codes = [UNSEARCHED, "hidden-character", "token-budget"];
        Sandbox::with(RULE, filled("a\u{202e}\n")).is_reported_and_fixed(&codes, &codes);
    }

    fn secrets_on_one_line() {
        let text = filled_by(|n| format!("{}_{n:08}aB3dE6gH9jK2mN5pQ8sT1vW4yZ7c ", "ghp"));
        Sandbox::with(RULE, text).is_reported_and_fixed(&["secret", "token-budget"], &["secret", "token-budget"]);
    }

    fn removed_tools_on_one_line() {
        let codes = ["removed-tool", "token-budget"];
        Sandbox::with(RULE, filled("insert_content ")).is_reported_and_fixed(&codes, &codes);
    }

    fn other_agents_syntax_without_end() {
        Sandbox::with(RULE, filled("<read_file> <path>")).finds(&[UNSEARCHED, "token-budget", "xml-tool-call"]);
        Sandbox::with(RULE, filled("@a.md\n")).finds(&[UNSEARCHED, "foreign-syntax", "token-budget"]);
        Sandbox::with(".roo/commands/a.md", filled("!`a` $ARGUMENTS ")).finds(&[UNSEARCHED, "foreign-syntax"]);
    }

    fn near_copies_of_the_largest_file() {
        let text = filled_by(|n| format!("Keep module number {n} free of global state.\n"));
        let workspace = Sandbox::with("AGENTS.md", &text);
        workspace.write(RULE, text + "Be brief.").finds(&["duplicate-rule", "token-budget"]);
    }

    fn ignore_comments_on_one_line() {
        let workspace = Sandbox::with(RULE, filled("insert_content <!-- roo-ls: ignore[nothing] --> "));
        let codes = [UNSEARCHED, "removed-tool", "token-budget", "unknown-ignore-code"];
        workspace.is_reported_and_fixed(&codes, &codes);
    }

    fn many_files_with_findings() {
        let workspace = Sandbox::with(".roorules", "Shadowed.");
        for number in 0..20_000 {
            workspace.write(&format!(".roo/rules/{number}-a.md"), ["", "Use insert_content.\u{202e}"][number % 2]);
        }
        let of_each = ["duplicate-rule", "empty-rule", "hidden-character", "removed-tool"];
        let codes = [&of_each[..], &["rule-order", "shadowed-rules", "token-budget"]].concat();
        // Moving `.roorules` into the folder would take that past 20,000 files.
        workspace.is_reported_and_fixed(&codes, &["empty-rule", "removed-tool", "shadowed-rules", "token-budget"]);
    }

    fn many_folders_for_unknown_modes() {
        let modes = numbered(5_000, |n| mode(&format!("mode-{n}"), "[read]"));
        let workspace = Sandbox::with(MODES, format!("customModes:\n{modes}"));
        for number in 0..5_000 {
            workspace.write(&format!(".roo/rules-mode-{number}x/a.md"), "Be brief.");
            workspace.write(&format!(".roorules-mode-{number}"), "Be kind.");
        }
        let codes = ["legacy-rules", "token-budget", "unknown-mode-rules"];
        workspace.is_reported_and_fixed(&codes, &codes);
    }

    fn link_loops() {
        let workspace = Sandbox::with(RULE, "Be brief.");
        for folder in [".roo/rules", ".roo/skills", ".roo/commands", ".rooroo/tasks"] {
            workspace.link(&format!("{folder}/a"), "b").link(&format!("{folder}/b"), "a");
            (0..100).for_each(|number| _ = workspace.link(&format!("{folder}/self{number}"), "."));
        }
        workspace.finds(&["broken-symlink", "too-large"]).exits("preview code", 2);
    }

    fn link_fans() {
        let workspace = Sandbox::with("4/a.md", "Be brief.");
        for number in 0..200 {
            workspace.link(&format!(".roo/rules/{number:03}"), "../../1");
            (1..4).for_each(|level| _ = workspace.link(&format!("{level}/{number}"), &format!("../{}", level + 1)));
        }
        workspace.finds(&["too-large"]).exits("preview code", 2);
    }

    fn many_links_to_one_large_file() {
        let workspace = Sandbox::with("large.md", filled("Be brief. "));
        (0..5_000).for_each(|number| _ = workspace.link(&format!(".roo/rules/{number:04}.md"), "../../large.md"));
        workspace.finds(&["too-large"]).exits("preview code", 2);
    }

    fn the_longest_rooignore() {
        let workspace = Sandbox::with(".rooignore", filled_by(|n| format!("./a{n}/**/*.b \n")));
        workspace.write(BRIEFING, "[a](.rooignore)").finds(&["ignore-pattern", "ignored-link", "token-budget"]);
        workspace.exits("modes --can-edit a", 0);
    }
}
