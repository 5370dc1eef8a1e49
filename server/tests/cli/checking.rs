//! `--check` and `--fix`.

use serde_json::json;

use crate::common::{LOG, Sandbox};

const BRIEFING: &str = ".rooroo/tasks/ROO#TASK_20260105090000_A1B2/context.md";
const KEY: &str = concat!("ghp_", "n5Rt8Wq2Zk7Vb3Jd9Xm4", "Lc6Fg1Hp0Ys8Ne2U");

#[test]
fn good_workspaces_have_no_findings() {
    Sandbox::sample("clean").assert_clean();
    Sandbox::sample("team").assert_clean();
}

#[test]
fn one_run_finds_every_mistake() {
    assert_eq!(
        Sandbox::sample("mistakes").findings(&[]),
        [
            ".roo/mcp.json:3 mcp-server",
            ".roo/rules-reveiw/01-checklist.md:1 unknown-mode-rules",
            ".roo/rules/10-release.md:1 rule-order",
            ".roo/rules/10-release.md:1 removed-tool",
            ".rooignore:1 ignore-pattern",
            ".roomodes:5 invalid-group",
            ".roomodes:11 unknown-field",
            ".roomodes:15 invalid-file-regex",
            &format!("{BRIEFING}:5 embedded-file"),
            &format!("{BRIEFING}:12 broken-link"),
            ".roorules:1 shadowed-rules",
        ]
    );
}

#[test]
fn the_readme_shows_real_output() {
    let readme = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../README.md")).unwrap();
    let sessions = readme.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let runs: Vec<&str> = sessions.flat_map(|session| session.split("$ roo-ls ").skip(1)).collect();
    assert!(!runs.is_empty());
    for run in runs {
        let (arguments, shown) = run.split_once('\n').unwrap();
        let printed = Sandbox::sample("mistakes").run(&arguments.split(' ').collect::<Vec<_>>()).out;
        shown.split("...\n").for_each(|part| assert!(printed.contains(part.trim()), "{part}\nis not in:\n{printed}"));
    }
}

#[test]
fn the_exit_status_follows_the_worst_finding() {
    let sandbox = Sandbox::sample("mistakes");
    sandbox.run(&["--check"]).exits(1);
    sandbox.run(&["--select", "rule-order", "--check"]).exits(0);
    sandbox.run(&["check", "--select", "rule-order", "--deny-warnings"]).exits(1);
    sandbox.run(&["check", "--ignore", "mcp-server,invalid-group,invalid-file-regex"]).exits(0);
    sandbox.run(&["check", "--select", "rule-ordre"]).exits(2).says("did you mean `rule-order`?");
    sandbox.run(&["check", "gone.md"]).exits(2).says("gone.md");
}

#[test]
fn bad_settings_stop_every_command() {
    let sandbox = Sandbox::sample("clean");
    sandbox.write(".roo/roo-ls.yaml", "lints:\n  secrets: off\n");
    for command in [&["check"][..], &["preview", "code"], &["modes"]] {
        sandbox.run(command).exits(2).says(".roo/roo-ls.yaml:2:3").says("did you mean `secret`?");
    }
}

#[test]
fn paths_are_relative_to_the_current_folder() {
    let sandbox = Sandbox::sample("mistakes");
    assert_eq!(sandbox.findings(&["-C", "src", "../.rooignore"]), ["../.rooignore:1 ignore-pattern"]);
    assert_eq!(
        sandbox.findings(&["-C", ".roo/rules", "--select", "shadowed-rules"]),
        ["../../.roorules:1 shadowed-rules"]
    );
    sandbox.write("apps/web/.roorules", "Web.");
    sandbox.write("apps/api/.roorules", "API.");
    let found = sandbox.findings(&["apps/web", "apps/api"]);
    assert_eq!(found, ["apps/api/.roorules:1 legacy-rules", "apps/web/.roorules:1 legacy-rules"]);
}

#[test]
fn the_home_folder_counts_only_when_asked() {
    let sandbox = Sandbox::sample("legacy");
    sandbox.write("../home/.roo/rules/mine.md", "Mine.");
    assert_eq!(sandbox.findings(&["--select", "shadowed-rules"]), [""; 0]);
    assert_eq!(sandbox.findings(&["--select", "shadowed-rules", "--home"]), [".roorules:1 shadowed-rules"]);
}

#[test]
fn a_finished_briefing_is_checked_when_it_is_named() {
    let sandbox = Sandbox::sample("mistakes");
    let event = json!({"event_type": "EXPERT_REPORT", "task_id": "ROO#TASK_20260105090000_A1B2", "details": {"status": "Done"}});
    sandbox.write(LOG, event.to_string());
    assert_eq!(sandbox.findings(&["--select", "broken-link"]), [""; 0]);
    assert_eq!(sandbox.findings(&["--select", "broken-link", BRIEFING]).len(), 1);
    sandbox.run(&["check"]).says("1 briefing of finished tasks");
}

#[test]
fn no_format_prints_a_secret_or_a_control_code() {
    let sandbox = Sandbox::empty();
    sandbox
        .write(".roo/mcp.json", json!({"mcpServers": {"a": {"command": "a", "env": {"A": KEY, "B": 1}}}}).to_string());
    let mode = json!({"slug": "a", "name": "A", "roleDefinition": format!("Use {KEY}"), "groups": ["\u{1b}[2J"]});
    sandbox.write(".roomodes", json!({"customModes": [mode]}).to_string());
    sandbox.write(".roo/rules/\u{9b}.md", "\u{1b}[2J \u{9b} insert_content");
    let formats = ["pretty", "concise", "json", "sarif", "github"].map(|format| ["--format", format]);
    for arguments in formats.iter().chain([&["--diff", "--unsafe-fixes"]]) {
        let ran = sandbox.run(&[&["check"], &arguments[..]].concat()).exits(1);
        assert!(ran.out.contains(".roomodes"), "{arguments:?}: {}", ran.out);
        assert!(!ran.out.contains(&KEY[4..12]) && !ran.out.contains(['\u{1b}', '\u{9b}']), "{}", ran.out);
    }
}

#[test]
fn ci_formats_carry_each_finding() {
    let sandbox = Sandbox::sample("mistakes");
    let annotation =
        "::error file=.roomodes,line=5,endLine=5,col=14,endColumn=18,title=roo-ls (invalid-group)::there is no";
    assert_eq!(sandbox.run(&["check", "--format", "github"]).says(annotation).out.lines().count(), 11);

    let run = &sandbox.run(&["check", "--format", "sarif", BRIEFING]).json()["runs"][0];
    let result = &run["results"][0];
    assert_eq!(run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"], "embedded-file");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], BRIEFING.replace('#', "%23"));
}

#[test]
fn a_column_far_into_a_line_is_true_in_an_excerpt() {
    let sandbox = Sandbox::empty();
    sandbox.write(".roo/rules/a.md", format!("\u{feff}{} <read_file><path>", "é".repeat(999)));
    assert!(sandbox.run(&["check"]).says(".roo/rules/a.md:1:1001\n").out.len() < 600);
}

#[test]
fn fixes_converge_and_a_diff_changes_nothing() {
    let sandbox = Sandbox::sample("mistakes");
    let before = sandbox.contents();
    sandbox.run(&["check", "--diff"]).says("+    groups: [read, command]\n");
    assert_eq!(sandbox.contents(), before);

    sandbox.run(&["check", "--fix", "--unsafe-fixes"]).exits(0);
    assert_eq!(sandbox.findings(&[]), [".roo/rules/10-release.md:1 removed-tool"]);
    sandbox.run(&["preview", "review"]).says("every new route").says("Never log a card number");
    let fixed = sandbox.contents();
    sandbox.run(&["check", "--fix", "--unsafe-fixes"]).exits(0);
    assert_eq!(sandbox.contents(), fixed);
}

#[test]
fn a_named_file_is_the_only_one_that_is_fixed() {
    let sandbox = Sandbox::sample("mistakes");
    let before = sandbox.read(".roomodes");
    sandbox.run(&["check", "--fix", "--unsafe-fixes", ".rooignore"]).exits(0);
    assert_eq!((sandbox.read(".rooignore"), sandbox.read(".roomodes")), ("*.pem\n*.key\n".into(), before));
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_links_and_permissions_and_stays_inside() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::empty();
    sandbox.write("ai/modes.yaml", "\u{feff}customModes:\r\n  - groups: [Read] # mine");
    std::fs::set_permissions(sandbox.path("ai/modes.yaml"), PermissionsExt::from_mode(0o640)).unwrap();
    sandbox.link(".roomodes", "ai/modes.yaml");
    sandbox.write("../home/ignore", "./private");
    sandbox.link(".rooignore", "../home/ignore");

    assert!(!sandbox.run(&["check", "--fix", "--unsafe-fixes"]).out.contains("private"));
    assert_eq!(sandbox.read("ai/modes.yaml"), "\u{feff}customModes:\r\n  - groups: [read] # mine");
    assert_eq!(sandbox.path("ai/modes.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(sandbox.path(".roomodes").is_symlink() && sandbox.read("../home/ignore") == "./private");
}

#[test]
fn bytes_that_are_not_utf8_are_never_rewritten() {
    let sandbox = Sandbox::empty();
    sandbox.write(".roomodes", b"customModes:\n  - name: Caf\xe9\n    groups: [Read]\n");
    let before = sandbox.contents();
    sandbox.run(&["check", "--fix"]).exits(1);
    assert_eq!(sandbox.contents(), before);
}

#[test]
fn the_settings_say_how_many_lines_a_briefing_may_embed() {
    let sandbox = Sandbox::new(&format!("@@ {BRIEFING}\nRun:\n\n```sh\nmake a\nmake b\nmake c\n```\n"));
    for (allowed, status) in [(2, 1), (3, 0)] {
        sandbox.write(".roo/roo-ls.yaml", format!("max-embedded-lines: {allowed}"));
        sandbox.run(&["--check", "--select", "embedded-block", "--deny-warnings"]).exits(status);
    }
}
