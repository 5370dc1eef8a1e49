//! `status`, `undo` and `stop ID`: bad news stays visible until it is dealt with.

use serde_json::json;

use super::{question, report, signal};
use crate::common::{LOG, QUEUE, Ran, Sandbox, line, until};

#[test]
fn each_item_stays_until_it_is_dealt_with_or_dismissed() {
    let sandbox = Sandbox::project(&["a", "b", "c", "d"]);
    sandbox.write(QUEUE, sandbox.read(QUEUE) + &line("ROO#e", json!({"depends_on": ["ROO#a"]})));
    sandbox.run(&["status"]).exits(0).says("Ready:\n  ROO#a  Do ROO#a.").says("Nothing needs a person.");
    let (fails, asks) = (report("Failed", json!({})), question("Which?"));
    sandbox.agents(&format!("cost 1; case $task$try in a1) touch a; {fails}; exit;; b1) {asks}; exit;; esac"));
    sandbox.run(&["run", "--jobs", "1", "--keep-going"]).exits(1);
    assert_eq!(sandbox.attention(), ["ROO#a failed", "ROO#b question", "ROO#e blocked", "ROO#a unlanded"]);
    let shown = sandbox.run(&["status"]).exits(3).says("Last run: 4 turns").says("$4.00");
    shown.says("Next: roo-ls queue retry 'ROO#a'").says("Next: git diff 'HEAD...roo-ls/a'");

    sandbox.run(&["answer", "This"]);
    sandbox.run(&["queue", "remove", "ROO#e"]).exits(0);
    sandbox.git(&["branch", "-D", "roo-ls/a"]);
    assert_eq!(sandbox.attention(), ["ROO#a failed"]);
    sandbox.run(&["queue", "remove", "ROO#a"]).exits(0);
    assert_eq!(sandbox.attention(), [""; 0]);
}

#[test]
fn undo_restores_every_byte_whatever_git_is_set_to_overlook_and_after_gc() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.write("mine", "unsaved\r\n").write("shared", "hidden\n").link("link", "mine");
    sandbox.shell(
        "git config core.autocrlf input; git config core.fileMode false; git update-index --skip-worktree shared",
    );
    let state = "cat mine shared | od -c; ls -l mine | cut -c 1-10; readlink link; ls; git ls-files -v --stage";
    let before = sandbox.shell(state);
    sandbox.agents("echo x | tee mine shared; chmod +x mine; ln -sf shared link; mkdir -p new/deep; touch new/deep/a");
    sandbox.run(&["run"]).exits(0).says("Changed:\n    link\n    mine\n    new/deep/a\n    shared\n");
    sandbox.git(&["gc", "--quiet", "--prune=now"]);
    sandbox.run(&["undo", "ROO#a"]).exits(0).says("Undone: ROO#a");
    assert_eq!(sandbox.shell(state), before);
    sandbox.run(&["undo", "ROO#a"]).exits(2).says("are left to undo");
}

#[test]
fn undo_changes_nothing_if_a_file_has_changed_since() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.agents("echo x | tee mine shared").run(&["run"]).exits(0);
    sandbox.write("mine", "later\n").run(&["undo", "ROO#a"]).exits(3).says("since ROO#a wrote it: mine");
    assert_eq!(sandbox.read("mine") + &sandbox.read("shared"), "later\nx\n");
}

#[test]
fn no_task_starts_on_top_of_what_a_failed_one_has_left() {
    let sandbox = Sandbox::project(&["a", "b"]);
    sandbox.agents(&format!("[ $task = b ] || {{ echo half >shared; {}; exit; }}", report("Failed", json!({}))));
    sandbox.run(&["run", "--all", "--keep-going"]).exits(1).says("roo-ls undo 'ROO#a'").says("--jobs 1");
    assert_eq!(sandbox.calls(), 1);
    sandbox.run(&["run"]).exits(0);
}

#[test]
fn a_forbidden_change_survives_a_kill() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.write(QUEUE, line("ROO#a", json!({"suggested_mode": "rooroo-analyzer"})));
    let runner = sandbox.agents("[ $try != 1 ] || { echo half >shared; hang; }").start_hanging(&["run"]);
    signal(&runner, libc::SIGKILL);
    Ran::wait_for(runner);
    sandbox.assert_no_survivor();
    assert_eq!(sandbox.attention(), ["ROO#a forbidden-change", "ROO#a stopped"]);
    sandbox.run(&["run"]).exits(3).says("forbidden change to shared");
    sandbox.run(&["undo", "ROO#a"]).exits(0);
    assert_eq!((&*sandbox.read("shared"), sandbox.attention()), ("base\n", vec!["ROO#a stopped".into()]));
}

#[test]
fn stopping_one_task_leaves_the_others_running() {
    let sandbox = Sandbox::project(&["a", "b"]);
    sandbox.agents(r#"echo x >$task; case $task in a) touch "$HOME/a"; hang;; b) await ls "$HOME/go";; esac"#);
    let runner = sandbox.command(&["run", "--jobs", "2"]).spawn().unwrap();
    until(|| sandbox.path("../home/a").exists());
    sandbox.run(&["stop", "ROO#a"]).exits(0);
    sandbox.write("../home/go", "");
    Ran::wait_for(runner).exits(1).says("Done: ROO#b");
    assert_eq!((sandbox.queued(), sandbox.shell("git show roo-ls/a:a main:b")), (vec!["ROO#a".into()], "x\nx".into()));
}

#[test]
fn no_agent_starts_if_git_fails() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.agents("").write(".git/config", "[broken");
    sandbox.run(&["run"]).exits(2).says("bad config");
    assert_eq!(sandbox.calls(), 0);
}

#[test]
fn a_list_that_is_cut_in_the_log_says_so() {
    let sandbox = Sandbox::project(&["a"]);
    sandbox.agents("mkdir many; cd many; touch $(seq -f %050.0f 1200)").run(&["run"]).exits(0);
    let details = &sandbox.objects(LOG)[1]["details"];
    let listed = details["changed_files"].as_array().unwrap().len() as u64;
    assert_eq!(listed + details["changed_files_omitted"].as_u64().unwrap(), 1200);
    sandbox.run(&["undo", "ROO#a"]).exits(0);
    assert!(!sandbox.path("many").exists());
}
