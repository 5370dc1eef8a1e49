//! Repositories as people really have them: hooks, signing, and projects that work only in their own folder.

use serde_json::json;

use crate::common::Sandbox;
use crate::runner::report;

#[test]
fn hooks_in_an_ignored_folder_are_run_and_their_leftovers_do_not_help_verify() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.write(".husky/_/.gitignore", "*\n").write(".husky/_/pre-commit", "#!/bin/sh\n. .husky/pre-commit\n");
    sandbox.write(".husky/pre-commit", "echo tidied >>a; git add a; touch leftover\n");
    sandbox.shell("chmod +x .husky/_/*; git add .husky; git commit -qm Husky; git config core.hooksPath .husky/_");
    sandbox.agents("echo x >a").run(&["run", "--jobs", "1", "--verify", "grep tidied a && ! ls leftover"]).exits(0);
    sandbox.assert_landed(".husky/pre-commit a", "");
}

#[test]
fn a_subject_that_a_hook_refuses_can_be_set_or_reworded() {
    let reword = "git checkout -q roo-ls/a; git commit -qn --amend -m 'fix: Mine'; git checkout -q main";
    let set = "echo \"agent: {commit-subject: 'fix: {goal}'}\" >.roo/roo-ls.yaml";
    for (remedy, subject) in [(reword, "fix: Mine"), (set, "fix: Do ROO#a.")] {
        let sandbox = Sandbox::project(&["a"]);
        sandbox.agents("echo x >a").hook("commit-msg", "grep -q ^fix: \"$1\"");
        sandbox.run(&["run", "--jobs", "1"]).exits(3).says("commit-subject");
        sandbox.shell(remedy);
        sandbox.run(&["run", "--jobs", "1"]).exits(0);
        sandbox.assert_landed("a", "");
        assert_eq!((&*sandbox.shell("git log -1 --format=%s"), sandbox.calls()), (subject, 1));
    }
}

#[test]
fn a_commit_is_signed_or_the_run_ends_at_once() {
    let sandbox = Sandbox::project(&["a", "b"]);
    let signs = r"cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo signed";
    sandbox.write("../home/bin/sign", format!("#!/bin/sh\n[ -e $HOME/unlocked ] || exit 2\n{signs}\n"));
    sandbox.shell("chmod +x ../home/bin/sign; git config gpg.program sign; git config commit.gpgSign true");
    sandbox.agents("echo x >$task").run(&["run", "--jobs", "1", "--keep-going"]).exits(3).says("unlock the key");
    assert_eq!(sandbox.calls(), 1);
    sandbox.write("../home/unlocked", "").run(&["run", "--jobs", "1"]).exits(0);
    assert_eq!((&*sandbox.shell("git log --format=raw | grep -c '^gpgsig signed'"), sandbox.calls()), ("2", 2));
}

#[test]
fn where_a_worktree_cannot_work_no_further_agent_is_paid_for() {
    let encrypted = "echo 'mine filter=crypt' >.gitattributes; git add .gitattributes; git commit -qm Crypt
        git config filter.crypt.clean cat; git config filter.crypt.smudge false; git config filter.crypt.required true";
    for (prepare, status, calls) in [(encrypted, 2, 0), ("mkdir ../library", 3, 1)] {
        let sandbox = Sandbox::project(&["a", "b"]);
        sandbox.agents("echo x >$task").shell(prepare);
        let ran = sandbox.run(&["run", "--jobs", "1", "--keep-going", "--verify", "ls ../library"]);
        ran.exits(status).says("without --jobs");
        assert_eq!((sandbox.calls(), sandbox.queued().len()), (calls, 2));
    }
}

#[test]
fn a_landing_that_fills_the_disk_leaves_the_users_files_as_they_were() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.write("mine", "edited\n").agents("echo x >a; yes | head -c 300000 >shared; echo x >mine");
    sandbox.run(&["run", "--jobs", "1"]).exits(3).says("in the way");
    sandbox.git(&["checkout", "mine"]);
    // Only the merge meets the limit.
    let git = sandbox.shell("command -v git");
    let script = format!("#!/bin/sh\ncase \"$*\" in *--ff-only*) ulimit -f 100;; esac\nexec '{git}' \"$@\"\n");
    sandbox.write("../home/bin/git", script).shell("chmod +x ../home/bin/git");
    sandbox.run(&["run"]).exits(3).says("Your files are as they were");
    assert_eq!(sandbox.shell("cat shared mine; git status --short -- a mine shared"), "base\nbase");
    sandbox.shell("rm ../home/bin/git; rm -f .git/index.lock");
    sandbox.run(&["run"]).exits(0);
    sandbox.assert_landed("a", "");
}

#[test]
fn a_commit_of_the_users_on_an_earlier_attempt_keeps_its_branch() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.agents(&format!("echo $try >a; [ $try != 1 ] || {{ {}; exit; }}", report("Failed", json!({}))));
    sandbox.run(&["run", "--jobs", "1"]).exits(1);
    sandbox.shell("git checkout -q roo-ls/a; echo mine >a; git commit -qam Mine; git checkout -q main");
    sandbox.run(&["queue", "retry", "ROO#a"]).exits(0);
    sandbox.run(&["run", "--jobs", "1"]).exits(0);
    sandbox.assert_landed("a", "a");
    assert_eq!(sandbox.attention(), ["ROO#a unlanded"]);
}

#[test]
fn a_new_submodule_does_not_land_as_plain_files() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.shell("git init -q ../lib; cd ../lib; echo lib >file; git add file; git commit -qm Lib");
    sandbox.agents(r#"git clone -q "$user/../lib"; git config -f .gitmodules submodule.lib.path lib; git add lib"#);
    sandbox.run(&["run", "--jobs", "1"]).exits(1).says("Changes to a submodule do not land");
    sandbox.assert_landed("", "a");
}

#[test]
fn in_a_long_queue_every_tasks_folder_can_be_read_and_a_change_to_one_is_kept() {
    let sandbox = Sandbox::project(&["a"]);
    (0..30).for_each(|number| _ = sandbox.write(&format!(".rooroo/tasks/{number}/notes.md"), "Notes.\n"));
    sandbox.agents("cd .rooroo/tasks; cat */notes.md | wc -l >../../count; rm -r 0; mkdir 0; echo new >0/other.md");
    sandbox.run(&["run", "--jobs", "1"]).exits(0);
    sandbox.assert_landed(".rooroo/tasks/0/other.md count", "");
    assert_eq!(sandbox.shell("cat .rooroo/tasks/0/notes.md; echo $(cat count)"), "Notes.\n30");
}

#[test]
fn links_and_modes_in_the_tasks_folder_come_back() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.agents("cd .rooroo/tasks/ROO#a; touch run; chmod +x run; ln -s run latest");
    sandbox.run(&["run", "--jobs", "1"]).exits(0);
    assert_eq!(sandbox.shell("cd .rooroo/tasks/ROO#a; test -x run && readlink latest"), "run");
}
