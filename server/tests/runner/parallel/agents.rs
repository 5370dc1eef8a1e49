//! Agents that use git themselves.

use crate::common::Sandbox;

#[test]
fn an_agents_own_commits_branches_and_repositories_become_one_commit() {
    let sandbox = Sandbox::project(&["a"]);
    let script = "git checkout -qb feature; echo x >one; git add --all; git commit -qm One; git rm -q mine; echo x >two; chmod +x two
        git init -q app; echo x >app/three";
    sandbox.agents(script).run(&["run", "--jobs", "1"]).exits(0);
    sandbox.assert_landed("app/three one two", "");
    assert_eq!(sandbox.shell("git rev-list --count main; test -x two && test ! -e mine"), "2");
}

#[test]
fn nothing_lands_from_an_agent_that_has_switched_to_the_users_other_work() {
    for switch in
        ["git checkout -q wip", "git checkout -qb new wip", "git checkout -q --orphan new; git commit -qm New"]
    {
        let sandbox = Sandbox::project(&["a"]);
        sandbox.shell("git checkout -qb wip; touch secret; git add secret; git commit -qm Wip; git checkout -q main");
        sandbox.agents(&format!("{switch}; echo x >a"));
        sandbox.run(&["run", "--jobs", "1"]).exits(1).says("nothing of its work lands").says("roo-ls/a");
        sandbox.assert_landed("", "a");
        assert_eq!((&*sandbox.shell("git show roo-ls/a:a"), sandbox.queued().len()), ("x", 1), "{switch}");
    }
}

#[test]
fn the_git_file_of_a_worktree_is_not_believed() {
    let sandbox = Sandbox::project(&["a"]);
    let script = r#"rm .git; git init -q; git config core.fsmonitor "touch $HOME/ran"; git config filter.x.clean "touch $HOME/ran"
        echo '* filter=x' >.gitattributes; echo x >a"#;
    sandbox.agents(script).run(&["run", "--jobs", "1"]).exits(0);
    sandbox.assert_landed(".gitattributes a", "");
    assert!(!sandbox.path("../home/ran").exists());
}

#[test]
fn a_deleted_worktree_deletes_nothing_and_its_commits_are_kept() {
    let commit = "echo x >a; git add a; git commit -qm A";
    for (script, branch) in
        [(&*format!("{commit}; rm -rf \"$PWD\""), "a"), ("git worktree remove --force \"$PWD\"", "")]
    {
        let sandbox = Sandbox::project(&["a"]);
        sandbox.agents(script).run(&["run", "--jobs", "1"]).exits(1).says("deleted its worktree");
        sandbox.assert_landed("", branch);
        assert_eq!((&*sandbox.read("mine"), sandbox.queued().len()), ("base\n", 1));
    }
}

#[test]
fn a_change_to_configuration_that_git_does_not_have_is_never_lost_in_silence() {
    let sandbox = Sandbox::project(&["a", "b"]);
    sandbox
        .write(".git/info/exclude", "AGENTS.local.md\n")
        .write("AGENTS.local.md", "Mine.\n")
        .write(".rooroo/plans/p.md", "Plan.\n");
    sandbox.agents("sleep 0.1; case $task in a) echo x | tee -a AGENTS.local.md .rooroo/plans/p.md;; b) echo '#' >>.roomodes;; esac");
    let ran = sandbox.run(&["run", "--jobs", "1"]).exits(3).says("AGENTS.local.md (it was copied in");
    ran.says(".rooroo/plans/p.md (it was copied in").says("forbidden change to .roomodes");
    sandbox.assert_landed("", "a b");
}
