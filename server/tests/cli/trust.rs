//! What was not read is named, and a write loses nothing.

use std::fs;

use crate::common::*;

const FIXABLE: &str =
    "@@ .roomodes\ncustomModes: [{slug: a, name: A, roleDefinition: R., whenToUse: W., groups: [Read]}]";

#[cfg(unix)]
#[test]
fn an_unreadable_file_fails_the_check() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let sandbox = Sandbox::new("@@ .roo/rules/deep/a.md\nA.\n@@ .roo/skills/a/notes/b.md\n@@ .roorules-code\nB.");
    let set_mode = |path, mode| fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(mode)).unwrap();
    // Root can read everything, and another user may not reach the build's folder.
    let program = sandbox.path("../roo-ls");
    assert!(
        std::process::Command::new("cp").arg(env!("CARGO_BIN_EXE_roo-ls")).arg(&program).status().unwrap().success()
    );
    set_mode("..", 0o755);
    let check = |closed| {
        let mut command = sandbox.isolated(&program);
        if fs::metadata(&program).unwrap().uid() == 0 {
            command.uid(65534);
        }
        set_mode(closed, 0);
        let ran = Ran::of(command.args(["--check", "--select", "secret"]));
        set_mode(closed, 0o755);
        ran
    };
    check(".roo").exits(2).says("cannot read .roo: permission denied");
    for closed in [".roo/rules", ".roo/rules/deep", ".roo/skills/a", ".roorules-code"] {
        check(closed).exits(2).says(&format!("cannot read {closed}: ")).says(": 1 path could not be read.");
    }
    check(".roo/skills/a/notes").exits(0);
}

#[test]
fn a_skill_is_found_beside_any_number_of_other_files() {
    let sandbox = Sandbox::new("@@ .roo/skills/z/SKILL.md\nNo front matter.");
    (0..5_100).for_each(|n| _ = sandbox.write(&format!(".roo/skills/z/data/{n}"), ""));
    sandbox.run(&["--check", "--format", "concise"]).says("invalid-skill");
}

#[cfg(unix)]
#[test]
fn a_link_into_gits_folder_is_neither_read_nor_written() {
    let sandbox = Sandbox::new(
        "@@ .git/config\n[core]\n@@ .roorules -> .git/config\n@@ .rooroo/logs/activity.jsonl -> ../../.git/config",
    );
    sandbox.run(&["--check", "--format", "concise"]).says(".roorules:1:1: warning");
    sandbox.run(&["queue", "add", "--mode", "rooroo-developer", "--goal", "G"]).exits(2);
    assert_eq!(sandbox.read(".git/config"), "[core]\n");
}

#[cfg(unix)]
#[test]
fn a_workspaces_own_setting_starts_no_search_outside() {
    let sandbox = Sandbox::new(
        "@@ .roo/roo-ls.yaml\nsubfolder-rules: true\n@@ ext -> ../other\n@@ ../other/p/.roo/rules/a.md\nMARKER",
    );
    sandbox.run(&["--check"]).says("symlink-leaves-workspace");
    assert!(!sandbox.run(&["preview", "code"]).says("was not searched").out.contains("MARKER"));
    sandbox.remove(".roo/roo-ls.yaml");
    sandbox.run(&["preview", "code", "--subfolder-rules"]).says("MARKER");
}

#[test]
fn a_fix_leaves_a_read_only_file_alone() {
    let sandbox = Sandbox::new(FIXABLE);
    let mut permissions = fs::metadata(sandbox.path(".roomodes")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path(".roomodes"), permissions).unwrap();
    sandbox.run(&["--check", "--fix"]).exits(2).says(".roomodes is read-only");
    assert!(sandbox.read(".roomodes").contains("Read"));
}

#[cfg(unix)]
#[test]
fn a_fix_does_not_break_hard_links() {
    let sandbox = Sandbox::new(FIXABLE);
    fs::hard_link(sandbox.path(".roomodes"), sandbox.path("../twin")).unwrap();
    sandbox.run(&["--check", "--fix"]).exits(2).says("hard links");
    assert!(sandbox.read(".roomodes").contains("Read"));
}

#[test]
fn a_write_sweeps_what_a_killed_writer_left_and_not_what_a_live_one_holds() {
    let sandbox =
        Sandbox::new(&format!("@@ .rooroo/tasks/a/.roo-ls-1.tmp\n@@ .roo-ls-2.tmp\n@@ .roo/.roo-ls-3.tmp\n{FIXABLE}"));
    let live = fs::File::open(sandbox.path(".roo/.roo-ls-3.tmp")).unwrap();
    live.lock().unwrap();
    sandbox.run(&["--check", "--fix"]).exits(0);
    assert_eq!(sandbox.files(), [".roo/.roo-ls-3.tmp", ".roomodes"]);
}

#[test]
fn reports_stay_within_githubs_limits() {
    let sandbox = Sandbox::new(&format!("@@ .rooignore\n{}", "*.{a,b}\n".repeat(11)));
    let sarif = sandbox.run(&["--check", "--format", "sarif"]).json();
    assert!(sarif["runs"][0]["results"][0]["message"]["text"].as_str().unwrap().contains("`{{a,b}}`"));
    let github = ["--check", "--format", "github"];
    assert!(sandbox.run(&github).out.starts_with("::notice title=roo-ls::GitHub shows only 10 "));

    sandbox.write(".roo/roo-ls.yaml", format!("exclude: ['{}']", "*a".repeat(100_000)));
    assert!(sandbox.run(&github).exits(2).out.starts_with("::error file=.roo/roo-ls.yaml,line=1"));
}
