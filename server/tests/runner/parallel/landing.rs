//! What lands, and what does not.

use serde_json::json;

use crate::common::{QUEUE, Sandbox, line};

#[test]
fn a_conflict_goes_to_a_fresh_agent_on_the_new_head() {
    let sandbox = Sandbox::project(&["a", "b"]);
    let script = r#"case $task$try in
        a1) await ls "$HOME/try-b-1"; echo a >shared;;
        b1) await ls "$HOME/try-a-1"; await grep -x a "$user/shared"; echo b >shared;;
        b2) grep -x +b .rooroo/earlier-try.patch && echo b >>shared;;
        esac"#;
    sandbox
        .agents(script)
        .run(&["run", "--jobs", "2"])
        .exits(0)
        .says("conflicts with newer commits on `main`, in `shared`");
    assert!(sandbox.prompt(3).contains("in `shared`") && sandbox.read("shared") == "a\nb\n");
    sandbox.assert_landed("", "");
}

#[test]
fn verify_sees_only_what_lands_and_the_work_of_each_try_is_kept() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox
        .write(".git/info/exclude", "*.local\n")
        .settings("verify: 'ls helper.local || ls good', verify-attempts: 2");
    sandbox.agents("touch helper.local try-$try; [ $try != 4 ] || touch good");
    let ran = sandbox.run(&["run", "--jobs", "1"]).exits(1);
    ran.says("since git ignores it: helper.local").says("branch:\n    roo-ls/a\n    roo-ls/a-2");
    sandbox.run(&["queue", "retry", "ROO#a"]).exits(0);
    sandbox.run(&["run", "--jobs", "1"]).exits(0).says("    roo-ls/a-3");
    sandbox.assert_landed("good try-4", "a a-2 a-3");
}

#[test]
fn what_the_mode_may_not_edit_is_left_out_and_the_tasks_folder_goes_back() {
    let sandbox = Sandbox::project(&["a"]);
    let folder = ".rooroo/tasks/ROO#a";
    sandbox
        .write(QUEUE, line("ROO#a", json!({"suggested_mode": "rooroo-analyzer"})))
        .write(".git/info/exclude", ".rooroo/\n");
    let script = format!(
        "echo half >shared; cd '{folder}'; echo found >report.md; echo theirs >context.md; echo newer >\"$user/{folder}/context.md\""
    );
    let ran = sandbox.agents(&script).run(&["run", "--jobs", "1"]).exits(3);
    ran.says("Left out: shared (the agent may not change it").says("the agent's version is");
    let files = ["report.md", "context.md", "context.md.agent-1"].map(|name| sandbox.read(&format!("{folder}/{name}")));
    assert_eq!(files, ["found\n", "newer\n", "theirs\n"]);
    assert_eq!(sandbox.shell("cat shared; git show roo-ls/a:shared; git rev-list --count main"), "base\nhalf\n1");
    sandbox.assert_landed("", "a");
}

#[test]
fn nothing_that_was_set_up_is_committed() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox
        .write("shared", "1\n2\n3\n4\n5\n")
        .write(".gitignore", "deps/\n")
        .shell("git add shared .gitignore; git commit -qm More");
    let setup = "mkdir deps; touch deps/lib stamp; { echo set-up; cat shared; } >new; mv new shared; git add stamp";
    sandbox.settings(&format!("setup: '{setup}', verify: 'ls deps/lib \"$ROO_LS_WORKSPACE\"'"));
    sandbox.hook("pre-commit", "git add .roomodes; echo tidied >>a; git add a");
    sandbox.agents("echo 6 >>shared; echo x >stamp; echo x >a; : >.gitignore; git add --all; git commit -qnm Mine");
    sandbox.run(&["run", "--jobs", "1"]).exits(3).says("stamp (it was copied in or written by `setup`");
    sandbox.assert_landed(".gitignore a", "a");
    assert_eq!(sandbox.read("shared") + &sandbox.read("a"), "1\n2\n3\n4\n5\n6\nx\ntidied\n");
}

#[test]
fn a_failing_setup_starts_no_agent_and_ends_the_run() {
    let sandbox = Sandbox::project(&["a", "b"]);
    sandbox.settings("setup: 'echo no network; false'").agents("");
    sandbox.run(&["run", "--jobs", "1", "--keep-going"]).exits(1).says("no network").says("Fix `setup`");
    assert_eq!((sandbox.queued().len(), sandbox.calls()), (2, 0));
    sandbox.assert_landed("", "");
}

#[test]
fn work_that_a_hook_refuses_lands_later_without_an_agent() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.hook("commit-msg", "echo Name a ticket. >&2; exit 1");
    sandbox.agents("cost 1; echo x >a").run(&["run", "--jobs", "1"]).exits(3).says("Name a ticket.").says("roo-ls/a");
    sandbox.assert_landed("", "a");
    sandbox.remove(".git/hooks/commit-msg");
    sandbox.run(&["run", "--dry-run"]).exits(0).says("with no agent");
    sandbox.run(&["run", "--jobs", "1"]).exits(0);
    sandbox.assert_landed("a", "");
    assert_eq!((sandbox.calls(), sandbox.totals()), (1, json!([["done", 1, 1.0]])));
}

#[test]
fn where_nothing_could_land_no_agent_starts() {
    for (spoil, reason) in [
        ("rm -rf .git", "need a git branch with a commit"),
        ("git checkout -q --orphan new", "has no commit yet"),
        ("git checkout -q --detach", "on no branch"),
        ("git branch roo-ls", "rename it"),
        ("git config user.name ''", "git config user.name NAME"),
    ] {
        let sandbox = Sandbox::project(&["a"]);
        sandbox.agents("").shell(spoil);
        let before = sandbox.contents();
        sandbox.run(&["run", "--jobs", "2"]).exits(2).says(reason);
        assert_eq!(sandbox.contents(), before);
    }
}

#[test]
fn a_workspace_below_the_top_has_its_current_configuration_and_a_tracked_queue_is_not_committed() {
    let sandbox = Sandbox::with_tasks(&["ROO#a"]);
    sandbox.write("NOTES.md", "old\n").write(".roo/rules/gone.md", "old\n").link("AGENTS.md", "NOTES.md");
    sandbox.shell("mkdir app; mv .roo* *.md app");
    sandbox.commit_all();
    sandbox.write("app/NOTES.md", "new\n").remove("app/.roo/rules/gone.md");
    sandbox.agents(
        "cat AGENTS.md .roo/rules/gone.md .rooroo/queue.jsonl >seen; echo x >../top; echo '{}' >.rooroo/queue.jsonl",
    );
    sandbox.run(&["-C", "app", "run", "--jobs", "1", "--verify", "ls seen"]).exits(0).says("../top\n    seen");
    assert_eq!(sandbox.shell("git show --format= --name-only; cat app/seen"), "app/seen\ntop\nnew");
    assert_eq!(sandbox.read("app/.rooroo/queue.jsonl"), "");
}

#[test]
fn submodules_are_there_and_a_change_to_one_is_kept_in_it() {
    let sandbox = Sandbox::project(&["a", "b"]);
    sandbox.shell("git init -q ../lib; echo lib >../lib/file; git -C ../lib add file; git -C ../lib commit -qm Lib");
    sandbox.shell("git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Lib; rm -rf ../lib");
    sandbox.agents("cp lib/file $task; [ $task = a ] || echo changed >lib/file");
    sandbox.run(&["run", "--jobs", "1", "--verify", "ls lib/file"]).exits(1).says("lib (on its branch `roo-ls/b`");
    sandbox.assert_landed(".gitmodules a lib", "b");
    assert_eq!(
        sandbox.shell("cat a lib/file; cd lib; git show $(git branch --list 'roo-ls/*'):file"),
        "lib\nlib\nchanged"
    );
}
