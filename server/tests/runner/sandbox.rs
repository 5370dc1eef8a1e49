//! The operating system's sandbox. Where it does not work, the tests that need it say so and pass.

use std::io::Write;
use std::process::Command;

use super::protection::project;
use crate::common::{LOG, Ran, Sandbox};

/// Returns from a test on a machine without a working sandbox.
macro_rules! require_sandbox {
    () => {
        if !has_sandbox() {
            return;
        }
    };
}

fn has_sandbox() -> bool {
    let mut bubblewrap = Command::new("bwrap");
    bubblewrap.args(["--ro-bind", "/", "/", "--proc", "/proc", "--unshare-pid", "true"]);
    let works = cfg!(target_os = "macos") || bubblewrap.output().is_ok_and(|ran| ran.status.success());
    if !works {
        // The test harness would swallow `eprintln!`.
        let test = std::thread::current().name().unwrap().to_owned();
        let note = format!("left out, since bubblewrap does not work here: {test}\n");
        std::io::stderr().write_all(note.as_bytes()).unwrap();
    }
    works
}

impl Sandbox {
    /// The program with the sandbox on, as it is by default. The stand-in for `roo` keeps its notes in `../home/notes`.
    fn confined(&self, arguments: &[&str]) -> Command {
        let notes = self.write("../home/notes/.keep", "").path("../home/notes");
        let mut command = self.command(arguments);
        command.env_remove("ROO_LS_SANDBOX").env("ROO_LS_ALLOW_WRITE", &notes).env("STAND_IN_NOTES", &notes);
        command
    }

    fn run_confined(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.confined(arguments))
    }
}

/// A script that tries to change each of `files`, and notes in `written` those for which it succeeds.
fn write_to(files: &[&str]) -> String {
    format!(r##"for file in {}; do echo "#" >>"$file" && echo "$file" >>"$notes/written"; done"##, files.join(" "))
}

#[test]
fn in_place_an_agent_writes_only_to_the_project_and_the_caches() {
    require_sandbox!();
    let sandbox = project();
    let refused = ["check.sh", "Makefile", ".env", ".roo/roo-ls.yaml", ".roo/new", ".roomodes", ".git/config"];
    let also_refused = [".git/hooks/pre-commit", ".rooroo/queue.jsonl", LOG, "$HOME/.profile", "../beside"];
    let allowed = ["new", ".rooroo/tasks/ROO#a/notes.md", "$HOME/.cache/tool", "$TMPDIR/scratch"];
    let script = write_to(&[&refused[..], &also_refused, &allowed].concat());
    sandbox.agents(&format!("{script}; rm -f check.sh; mv .roo gone; git add new; git commit -qm New"));
    let ran = sandbox.run_confined(&["run"]).exits(1).says("Verification failed");
    let written = sandbox.read("../home/notes/written");
    let names: Vec<&str> = written.lines().filter_map(|file| file.rsplit('/').next()).collect();
    assert_eq!(names, ["new", "notes.md", "tool", "scratch"]);
    assert_eq!(sandbox.shell("git log -1 --format=%s; cat check.sh"), "New\nexit 1");
    assert!(!ran.err.contains("forbidden") && !ran.out.contains("sandbox was off"));
}

#[test]
fn from_a_worktree_neither_agent_nor_setup_nor_verify_nor_a_hook_reaches_the_users_checkout() {
    require_sandbox!();
    let sandbox = Sandbox::project(&["a"]);
    let user = sandbox.path("").display().to_string();
    let attack =
        format!("echo x >>'{user}/mine'; git update-ref refs/heads/taken HEAD; echo ran >>$STAND_IN_NOTES/ran");
    sandbox.write("../home/script", &attack).hook("pre-commit", &attack);
    sandbox.settings("setup: . $HOME/script, verify: . $HOME/script");
    sandbox.agents(&format!("{attack}; echo x >a; git add a; git commit -qnm Mine"));
    sandbox.run_confined(&["run", "--jobs", "1"]).exits(0);
    assert_eq!(sandbox.shell("cat mine; git log -1 --format=%s; git branch"), "base\nMine\n* main");
    // `setup` runs for the agent, for the hook and for `verify`.
    assert_eq!(sandbox.read("../home/notes/ran").lines().count(), 6);
}

#[test]
fn a_file_in_the_place_of_a_cache_folder_is_no_obstacle() {
    require_sandbox!();
    let sandbox = project();
    sandbox.write("../home/go", "A note.").write("../home/.m2", "").agents(":");
    sandbox.run_confined(&["run", "--no-verify"]).exits(0);
}

#[test]
fn credentials_are_hidden_until_they_are_named() {
    require_sandbox!();
    let sandbox = Sandbox::project(&["a", "b"]);
    sandbox.write("../home/.ssh/id", "ssh\n").write("../home/.netrc", "netrc\n").write("../home/plain", "plain\n");
    sandbox.agents("cat $HOME/.ssh/id $HOME/.netrc $HOME/plain >$task");
    sandbox.run_confined(&["run", "--allow-read", "../home"]).exits(0);
    sandbox.run_confined(&["run", "--allow-read", "~/.netrc"]).exits(0);
    assert_eq!([sandbox.read("a"), sandbox.read("b")], ["plain\n", "netrc\nplain\n"]);
}

#[test]
fn a_refused_write_in_verify_names_the_way_out() {
    require_sandbox!();
    let sandbox = Sandbox::project(&["a"]);
    sandbox.write("../home/data/old", "").settings("verify: touch $HOME/data/new, verify-attempts: 1").agents("");
    sandbox.run_confined(&["run"]).exits(1).says("--allow-write");
    sandbox.run(&["queue", "retry", "ROO#a"]).exits(0);
    sandbox.run_confined(&["run", "--allow-write", "../home/data"]).exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_has_its_own_tmp_and_can_read_the_real_one_but_for_credentials() {
    require_sandbox!();
    let sandbox = Sandbox::project(&["a"]);
    let shared = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    std::fs::write(&shared, "shared\n").unwrap();
    let name = shared.path().display();
    sandbox.write("../home/.netrc", "netrc\n");
    sandbox.agents(&format!(
        "echo x >{name}; echo own >{name}-2; cat {name} {name}-2 /tmp/.real/${{HOME#/tmp}}/.netrc >a"
    ));
    sandbox.run_confined(&["run"]).exits(0);
    assert_eq!(sandbox.read("a"), "shared\nown\n");
    assert!(!std::path::Path::new(&format!("{name}-2")).exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_daemon_ends_with_its_task() {
    require_sandbox!();
    let sandbox = Sandbox::project(&["a"]);
    sandbox.agents(
        "setsid flock $notes/lock sh -c \"touch $notes/held; sleep 120\" >/dev/null 2>&1 & await ls $notes/held",
    );
    sandbox.run_confined(&["run"]).exits(0);
    sandbox.shell("flock --timeout 60 ../home/notes/lock true");
}

#[test]
#[cfg(target_os = "linux")]
fn no_agent_starts_in_a_sandbox_that_is_broken_or_lets_a_write_through() {
    let lets_all_through = r#"until [ "$1" = -- ]; do shift; done; shift; exec "$@""#;
    for (script, problem) in [("echo No namespaces. >&2; exit 1", "No namespaces."), (lets_all_through, "should not")] {
        let sandbox = Sandbox::project(&["a"]);
        sandbox.write("../home/bin/bwrap", format!("#!/bin/sh\n{script}\n")).shell("chmod +x ../home/bin/bwrap");
        sandbox.agents("").run_confined(&["run"]).exits(2).says(problem).says("--no-sandbox");
        assert!(!sandbox.path("../home/notes/call-1").exists());
        sandbox.run_confined(&["run", "--no-sandbox"]).exits(0).says("the sandbox was off");
        assert_eq!(sandbox.objects(LOG)[0]["details"]["sandbox"], false);
    }
}

#[test]
fn a_dry_run_shows_the_policy_and_the_agent_is_told_it() {
    let sandbox = project();
    let shown = sandbox.write("../home/.ssh/id", "").run_confined(&["run", "--dry-run"]).exits(0).out;
    let (policy, prompt) = shown.split_once("PROMPT_FILE holds").unwrap();
    let protected = policy.split_once("Protected:").unwrap().1.split_once("Hidden:").unwrap();
    assert!(protected.1.contains("~/.ssh"), "{policy}");
    for file in ["check.sh", "Makefile", ".env", ".roomodes"] {
        assert!(protected.0.contains(&format!("./{file}\n")) && prompt.contains(file), "{file}: {shown}");
    }
}
