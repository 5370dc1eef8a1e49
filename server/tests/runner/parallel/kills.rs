//! A runner that is killed, and a disk that fills up.

use serde_json::json;

use crate::common::{Ran, Sandbox, with_room_for};
use crate::runner::signal;

/// Puts a `git` on `PATH` that kills the runner after its first command with these words.
fn kill_after(sandbox: &Sandbox, words: &str) {
    let git = sandbox.shell("command -v git");
    let script =
        format!("#!/bin/sh\n'{git}' \"$@\" || exit\ncase \"$*\" in *'{words}'*) rm \"$0\"; kill -KILL $PPID;; esac\n");
    sandbox.write("../home/git", script).shell("chmod +x ../home/git; cp ../home/git ../home/bin");
}

#[test]
fn after_a_kill_at_any_step_the_task_lands_exactly_once() {
    // Until the agent's report is logged, the task needs another agent.
    for (words, calls) in [
        ("worktree add", 1),
        ("commit-tree", 2),
        ("update-ref", 2),
        ("worktree remove", 2),
        ("cherry-pick", 1),
        ("commit --quiet", 1),
        ("diff-index", 1),
        ("merge --ff-only", 1),
        ("update-ref -d", 1),
    ] {
        let sandbox = Sandbox::project(&["a"]);
        sandbox.settings("verify: ls a").agents("echo x >>a").hook("pre-commit", "true");
        kill_after(&sandbox, words);
        assert_eq!(sandbox.run(&["run", "--jobs", "1"]).status, None, "{words}");
        sandbox.run(&["run", "--jobs", "1"]).exits(0);
        sandbox.assert_landed("a", "");
        let landed = sandbox.shell("cat a; git rev-list --count main; git status --short --untracked-files=no");
        assert_eq!((&*landed, sandbox.calls(), sandbox.queued().len()), ("x\n2", calls, 0), "{words}");
    }
}

#[test]
fn work_that_had_landed_is_not_repeated_even_if_it_was_changed_since() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.agents("cost 1; echo x >shared");
    kill_after(&sandbox, "merge --ff-only");
    sandbox.run(&["run", "--jobs", "1"]);
    sandbox.shell("echo later >shared; git commit -qam Later");
    sandbox.run(&["run"]).exits(0).says("had landed before");
    assert_eq!((&*sandbox.read("shared"), sandbox.totals()), ("later\n", json!([["done", 1, 1.0]])));
    sandbox.assert_landed("", "");
}

#[test]
fn any_next_run_saves_unfinished_work_and_leaves_the_users_worktrees_alone() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.agents("[ $try != 1 ] || { echo half >a; echo notes >.rooroo/tasks/ROO#a/notes.md; hang; }");
    let runner = sandbox.start_hanging(&["run", "--jobs", "1"]);
    signal(&runner, libc::SIGKILL);
    Ran::wait_for(runner);
    sandbox.assert_no_survivor();
    sandbox.shell("git worktree add -q --detach ../unmounted; rm -r ../unmounted");

    sandbox.run(&["run"]).exits(0).says("It is kept on the branch `roo-ls/a`");
    assert!(sandbox.prompt(2).contains("on the git branch `roo-ls/a`"));
    assert_eq!(sandbox.shell("git show roo-ls/a:a; cat .rooroo/tasks/*/notes.md"), "half\nnotes");
    sandbox.shell("git worktree list | grep unmounted && git worktree prune");
    sandbox.assert_landed("", "a");
}

#[test]
fn work_that_a_full_disk_keeps_off_a_branch_stays_in_its_worktree_until_there_is_room() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.shell("head -c 300000 /dev/urandom >../home/large");
    sandbox.agents(r#"[ $try != 1 ] || ln "$HOME/large" large"#);
    with_room_for(100_000, sandbox.command(&["run", "--jobs", "1"])).exits(2).says("the next run saves it from there");
    assert_eq!(sandbox.queued(), ["ROO#a"]);
    sandbox.run(&["run", "--jobs", "1"]).exits(0).says("It is kept on the branch `roo-ls/a`");
    sandbox.shell("git show roo-ls/a:large | cmp - ../home/large");
    sandbox.assert_landed("", "a");
}
