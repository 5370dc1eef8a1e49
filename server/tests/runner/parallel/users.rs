//! A user who goes on working during the run.

use crate::common::Sandbox;

#[test]
fn a_commit_during_verification_is_built_on_and_verified_again() {
    let sandbox = Sandbox::project(&["a"]);
    let verify = r#"ls >>"$HOME/verified"; cd "$ROO_LS_WORKSPACE"; [ -e theirs ] || { touch theirs; git add theirs; git commit -qm Theirs; }"#;
    sandbox.agents("echo x >a").run(&["run", "--jobs", "1", "--verify", verify]).exits(0);
    sandbox.assert_landed("a theirs", "");
    assert_eq!(sandbox.shell("git log --format=%s; grep -c . ../home/verified"), "Do ROO#a.\nTheirs\nStart\n7");
    assert_eq!(sandbox.calls(), 1);
}

#[test]
fn nothing_lands_once_the_user_has_switched_branch() {
    let sandbox = Sandbox::project(&["a", "b"]);
    sandbox.agents(r#"echo x >$task; [ $task = b ] || git -C "$user" checkout -qb other"#);
    sandbox
        .run(&["run", "--jobs", "1", "--keep-going"])
        .exits(3)
        .says("no longer on the branch `main`")
        .says("roo-ls/a");
    assert_eq!((&*sandbox.shell("git rev-list --count main other"), sandbox.calls()), ("1", 1));
    sandbox.git(&["checkout", "main"]);
    sandbox.run(&["run", "--jobs", "1"]).exits(0);
    sandbox.assert_landed("a b", "");
    assert_eq!(sandbox.calls(), 2);
}

#[test]
fn uncommitted_changes_of_any_kind_are_never_touched() {
    let state = "git status --short -- mine new; git stash list; cat mine new 2>&1; git rev-parse main";
    for change in [
        "echo edited >mine",
        "echo staged >mine; git add mine",
        "rm mine",
        "echo own >new",
        "echo own >new; echo new >.gitignore",
    ] {
        let sandbox = Sandbox::project(&["a"]);
        sandbox.shell("git config merge.autoStash true");
        sandbox.agents("echo x | tee mine new");
        let verify = format!(r#"cd "$ROO_LS_WORKSPACE"; {change}; {{ {state}; }} >../home/state"#);
        sandbox.run(&["run", "--jobs", "1", "--verify", &verify]).exits(3).says("are in the way").says("roo-ls/a");
        assert_eq!(sandbox.shell(state), sandbox.read("../home/state").trim(), "{change}");
        assert_eq!(sandbox.queued(), ["ROO#a"]);
    }
}

#[test]
fn a_waiting_branch_lands_as_the_user_has_left_it_or_not_at_all() {
    let amend = "git checkout -q roo-ls/a; touch added; git add added; git commit -qm Added; git checkout -q main";
    for (change, files, calls) in
        [(amend, "a added", 1), ("git branch -D roo-ls/a", "a", 2), ("git merge roo-ls/a", "a", 1)]
    {
        let sandbox = Sandbox::project(&["a"]);
        sandbox.write("a", "own").agents("echo x >a").run(&["run", "--jobs", "1"]).exits(3);
        sandbox.shell(&format!("rm a; {change}"));
        sandbox.run(&["run"]).exits(0);
        sandbox.assert_landed(files, "");
        assert_eq!((&*sandbox.shell("git rev-list --count main"), sandbox.calls()), ("2", calls), "{change}");
    }
}
