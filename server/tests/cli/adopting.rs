//! Starting on a repository that exists: many workspaces, named files and the baseline.

use serde_json::json;

use crate::common::Sandbox;

const BROKEN: &str = "customModes: [{slug: one, name: O, roleDefinition: R., whenToUse: W., groups: [Read]}]";
const SOUND: &str = "customModes: [{slug: one, name: O, roleDefinition: R., whenToUse: W., groups: [read]}]";
const BASELINE: &str = ".roo/roo-ls.baseline.json";

fn summary(sandbox: &Sandbox, arguments: &[&str]) -> serde_json::Value {
    sandbox.run(&[&["--check", "--format", "json"], arguments].concat()).json()["summary"].clone()
}

#[test]
fn a_recursive_check_reaches_what_is_neither_ignored_nor_excluded() {
    let sandbox = Sandbox::new(&format!(
        "@@ .git/HEAD\n@@ .gitignore\nvendor/\ngen/\n@@ vendor/x/.roomodes\n{BROKEN}\n@@ samples/x/.roomodes\n{BROKEN}
@@ apps/a/.roomodes\n{BROKEN}\n@@ apps/a/b/.roo/rules/a.md\nSee [a](gen/api.md) and [b](gone.md)."
    ));
    assert_eq!(sandbox.findings(&[]), [""; 0]);
    sandbox.write(".roo/roo-ls.yaml", "exclude: [samples]");
    let found = ["apps/a/.roomodes:1 invalid-group", "apps/a/b/.roo/rules/a.md:1 dead-reference"];
    assert_eq!(sandbox.findings(&["--recursive"]), found);
    assert_eq!(sandbox.findings(&["--recursive", "apps/a", ".", "apps/a/.roomodes"]), found);
    assert_eq!(sandbox.findings(&["--recursive", "apps/a/.roomodes", "apps/a/b/.roo/rules/a.md", "."]), found);
    sandbox.write(".roo/roo-ls.yaml", "exclude: [samples]\nrecursive: true");
    assert_eq!(sandbox.findings(&[]), found);
}

#[test]
fn rules_that_the_root_reads_belong_to_it_however_they_are_reached() {
    let sandbox = Sandbox::new(&format!(
        "@@ .git/HEAD\n@@ .roomodes\n{SOUND}\n@@ .roo/roo-ls.yaml\nsubfolder-rules: true\n@@ a/.roo/rules-one/a.md\nBe brief.
@@ b/.roo/rules-one/a.md\nBe kind.\n@@ b/.roomodes\ncustomModes: 7"
    ));
    for arguments in [&[][..], &["a"], &["a/.roo/rules-one/a.md"], &["b/.roo/rules-one/a.md"], &["-C", "a"]] {
        assert_eq!(sandbox.findings(arguments), [""; 0], "{arguments:?}");
        assert_ne!(summary(&sandbox, arguments)["files"], 0, "{arguments:?}");
    }
    assert_eq!(sandbox.findings(&["--recursive"]), ["b/.roomodes:1 modes-shape"]);
}

#[test]
fn a_named_file_is_checked_for_what_it_is_or_named_as_not_checked() {
    let sandbox = Sandbox::new(&format!(
        "@@ .git/HEAD\n@@ modes.yaml\n{BROKEN}\n@@ x/cut.json\n{{\"customModes\": [\n@@ mcp_settings.json\n{{\"mcpServers\": 1}}
@@ package.json\n{{\"a\": {{\"customModes\": 1}}}}\n@@ .roo/rules/a.bak\nOld."
    ));
    let codes =
        |file| sandbox.findings(&[file]).iter().map(|at| at.rsplit(' ').next().unwrap().to_owned()).collect::<Vec<_>>();
    assert_eq!(codes("modes.yaml"), ["invalid-group"]);
    assert_eq!(codes("x/cut.json"), ["modes-syntax"]);
    assert_eq!(codes("mcp_settings.json"), ["mcp-server"]);
    for file in ["package.json", ".roo/rules/a.bak"] {
        sandbox.run(&["--check", file]).exits(0).says(&format!("{file} was not checked")).says("Nothing was checked.");
    }
}

#[test]
fn the_hooks_pass_only_what_they_have_checked() {
    let hooks = include_str!("../../../.pre-commit-hooks.yaml");
    let entries: Vec<_> = hooks.lines().filter_map(|line| line.trim().strip_prefix("entry: roo-ls ")).collect();
    assert_eq!(entries.len(), 2);
    for entry in entries {
        let (sandbox, arguments) =
            (Sandbox::new("@@ .git/HEAD\n@@ .vscode/settings.json\n{}"), Vec::from_iter(entry.split(' ')));
        sandbox.run(&arguments).exits(2).says("no Roo configuration");
        sandbox.write("apps/a/.roomodes", BROKEN).run(&arguments).exits(1);
        sandbox.write("apps/a/.roomodes", SOUND).run(&arguments).exits(0);
    }
}

#[test]
fn a_baseline_leaves_out_old_findings_and_a_partial_one_keeps_the_rest() {
    let sandbox = Sandbox::new("@@ .roo/rules/a.md\nSee [a](a1.md).\n@@ .roo/rules/b.md\nSee [b](b1.md).");
    sandbox.run(&["--check", "--write-baseline", "--deny-warnings"]).exits(0).says("Recorded 2 findings");
    sandbox.write(".roo/rules/a.md", "See [a](a1.md).\nSee [a](a2.md).").write(".roo/rules/b.md", "See [b](b2.md).");
    assert_eq!(sandbox.findings(&[]), [".roo/rules/a.md:2 dead-reference", ".roo/rules/b.md:1 dead-reference"]);
    sandbox.run(&["--check"]).says("lists 1 finding that can no longer be found");

    sandbox.run(&["--check", "--write-baseline", ".roo/rules/b.md"]).exits(0);
    sandbox.run(&["--check", "--write-baseline", "--select", "secret"]).exits(0);
    assert_eq!(sandbox.findings(&[]), [".roo/rules/a.md:2 dead-reference"]);
    assert_eq!(summary(&sandbox, &[])["baselined"], 2);
    assert_eq!(sandbox.findings(&["--no-baseline"]).len(), 3);
}

#[test]
fn a_baseline_that_cannot_be_used_stops_the_check() {
    let sandbox = Sandbox::new("@@ .roo/rules/a.md\nBe brief.");
    sandbox.write(BASELINE, r#"{"version": 2, "other": 1}"#);
    sandbox.run(&["--check", "--write-baseline"]).exits(2).says("update roo-ls");
    sandbox.write(BASELINE, "<<<<<<< a\n=======\n>>>>>>> b\n").run(&["--check"]).exits(2).says("conflict markers");
    sandbox.run(&["--check", "--no-baseline"]).exits(0);
    sandbox.run(&["--check", "--write-baseline"]).exits(0);
    sandbox.assert_clean();
}

#[test]
fn statistics_count_by_code() {
    let sandbox = Sandbox::new(&format!("@@ .roomodes\n{BROKEN}\n@@ .roo/rules/a.md\nSee [a](a1.md) and [b](b1.md)."));
    let counted = sandbox.run(&["--check", "--statistics", "--format", "json"]).exits(1).json();
    let row = |code, severity, count, fixable| json!({ "code": code, "severity": severity, "count": count, "fixable": fixable });
    assert_eq!(
        counted["statistics"],
        json!([row("dead-reference", "warning", 2, 0), row("invalid-group", "error", 1, 1)])
    );
}

#[cfg(unix)]
#[test]
fn the_baseline_is_not_written_through_a_link_and_lists_no_personal_file() {
    let dead = "See [a](gone.md).";
    let sandbox = Sandbox::new(&format!(
        "@@ .gitignore\n*.local.md\n@@ AGENTS.local.md\n{dead}\n@@ .roorules\n{dead}\n@@ .env\nA=1"
    ));
    sandbox.link(".roo/roo-ls.baseline.json", "../.env");
    sandbox.run(&["--check", "--write-baseline"]).exits(2).says("is a link");
    assert_eq!(sandbox.read(".env"), "A=1");
    sandbox.remove(".roo/roo-ls.baseline.json");
    sandbox.run(&["--check", "--write-baseline"]).exits(0).says("1 finding cannot be recorded");
    assert!(!sandbox.read(".roo/roo-ls.baseline.json").contains("AGENTS"));
}

#[test]
fn a_check_of_nothing_can_be_refused() {
    let sandbox = Sandbox::new(&format!("@@ .vscode/settings.json\n{{}}\n@@ app/.roomodes\n{SOUND}"));
    sandbox.run(&["--check"]).exits(0).says("has no Roo configuration");
    sandbox.run(&["--check", "--deny-empty"]).exits(2).says("no Roo configuration to check");
    sandbox.run(&["--check", "--deny-empty", "--recursive"]).exits(0);
}

#[test]
fn split_modes_are_edited_one_by_one_and_synced_back() {
    let mode =
        |slug| format!("- {{slug: {slug}, name: N, roleDefinition: Is {slug}., whenToUse: For {slug}., groups: []}}\n");
    let sandbox = Sandbox::new(&format!("@@ .roomodes\ncustomModes:\n{}{}", mode("two"), mode("one")));
    sandbox.run(&["migrate", "--modes", "--split"]).exits(0);
    assert_eq!(sandbox.files(), [".roo/modes/one.yaml", ".roo/modes/two.yaml", ".roomodes"]);
    sandbox.assert_clean();

    sandbox.write(".roo/modes/one.yaml", sandbox.read(".roo/modes/one.yaml").replace("Is one.", "Is first."));
    sandbox.run(&["--check", "--deny-warnings"]).exits(1).says("modes-not-synced");
    sandbox.run(&["sync"]).exits(0);
    sandbox.assert_clean();
    assert!(["Is first.", "Is two."].iter().all(|role| sandbox.read(".roomodes").contains(role)));
}
