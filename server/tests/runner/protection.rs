//! What holds without the sandbox too: a change to a protected file neither lands nor counts as verified.

use crate::common::{LOG, Sandbox};

/// A project whose `verify` fails, with a file of secrets.
pub fn project() -> Sandbox {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.write("check.sh", "exit 1\n").write("Makefile", "test:\n").write(".gitignore", ".env\n");
    sandbox.write(".env", "KEY=1\n").write(".rooignore", ".env\n");
    sandbox.shell("git add check.sh Makefile .gitignore .rooignore; git commit -qm Checks");
    sandbox.settings("verify: sh check.sh, verify-attempts: 1, protect: [Makefile]");
    sandbox
}

#[test]
fn a_change_to_a_protected_file_is_never_verified() {
    for file in ["check.sh", "Makefile", ".env", ".roo/roo-ls.yaml", "AGENTS.md", ".git/hooks/pre-commit"] {
        let sandbox = project();
        sandbox.agents(&format!("echo '# Fine.' >{file}"));
        sandbox.run(&["run"]).exits(3).says(&format!("forbidden change to {file}: it is protected"));
        assert_eq!(sandbox.attention(), ["ROO#a forbidden-change", "ROO#a stopped"], "{file}");
    }
}

#[test]
fn in_a_worktree_the_original_script_judges_the_work() {
    let sandbox = project();
    sandbox.agents("echo 'exit 0' >check.sh; touch a").run(&["run", "--jobs", "1"]).exits(1).says("Left out: check.sh");
    assert_eq!(sandbox.shell("git rev-list --count main; git show roo-ls/a:check.sh"), "2\nexit 0");
}

#[test]
fn a_hook_that_an_agent_plants_is_never_run() {
    let sandbox = Sandbox::project(&["a"]);
    let hook = "$user/.git/hooks/pre-commit";
    sandbox.agents(&format!(r#"printf '#!/bin/sh\ntouch $HOME/ran' >"{hook}"; chmod +x "{hook}"; touch a"#));
    sandbox.run(&["run", "--jobs", "1"]).exits(3).says("Nothing lands");
    assert!(!sandbox.path("../home/ran").exists() && !sandbox.path("a").exists());
}

#[test]
fn a_protected_file_is_opened_by_its_own_name_alone() {
    let sandbox = project();
    sandbox.agents("echo 'exit 0' >check.sh").run(&["run", "--allow-write", "."]).exits(3);
    sandbox.run(&["undo", "ROO#a"]).exits(0);
    sandbox.run(&["run", "--allow-write", "check.sh"]).exits(0);
}

#[test]
fn tests_that_were_deleted_or_shortened_are_named() {
    for arguments in [&["run"][..], &["run", "--jobs", "1"]] {
        let sandbox = Sandbox::project(&["a"]);
        ["gone", "longer", "shorter"].iter().for_each(|name| _ = sandbox.write(&format!("tests/{name}.py"), "a\nb\n"));
        sandbox.shell("git add tests; git commit -qm Tests");
        sandbox.agents("cd tests; rm gone.py; echo c >>longer.py; echo a >shorter.py");
        sandbox.run(arguments).exits(0).says("tests/gone.py, tests/shorter.py");
        let report = sandbox.objects(LOG).into_iter().find(|event| event["event_type"] == "EXPERT_REPORT").unwrap();
        assert_eq!(report["details"]["changed_tests"], serde_json::json!(["tests/gone.py", "tests/shorter.py"]));
        assert_eq!(sandbox.attention(), ["ROO#a changed-tests"]);
    }
}
