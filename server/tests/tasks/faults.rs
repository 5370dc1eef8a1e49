//! Other writers, kills, and disks that will not cooperate.

use std::fs;
use std::time::Instant;

use serde_json::json;

use super::ADD;
use crate::common::{LOG, QUEUE, Ran, Sandbox, line};

fn sorted(mut ids: Vec<String>) -> Vec<String> {
    ids.sort();
    ids
}

#[test]
fn many_writers_lose_and_double_nothing() {
    let old = ["ROO#A", "ROO#B", "ROO#C", "ROO#D"];
    let sandbox = Sandbox::with_tasks(&old);
    let start = |arguments: &[&str]| sandbox.command(arguments).spawn().unwrap();
    let adding: Vec<_> = (0..16).map(|n| start(&[&ADD[..], &["Goal", "--front"][..1 + n % 2]].concat())).collect();
    let removing = old.map(|id| start(&["queue", "remove", id]));
    let finish = |child| Ran::wait_for(child).exits(0).out.trim().to_owned();
    let added: Vec<String> = adding.into_iter().map(finish).collect();
    removing.into_iter().map(finish).for_each(drop);
    assert_eq!(sorted(sandbox.queued()), sorted(added));
    assert_eq!(sandbox.objects(LOG).len(), 20);
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_queue_or_the_new_one() {
    let sandbox = Sandbox::with_tasks(&[]);
    let old: String = (0..300).map(|n| line(&format!("ROO#OLD_{n}"), json!({}))).collect();
    sandbox.write(QUEUE, &old);
    let started = Instant::now();
    sandbox.add(&["Timed", "--front"]);
    let whole = started.elapsed();
    for step in 0..30 {
        let mut child = sandbox.command(&[&ADD[..], &["Killed", "--front"]].concat()).spawn().unwrap();
        std::thread::sleep(whole * step / 24);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(sandbox.read(QUEUE).ends_with(&old));
    }
    sandbox.add(&["No lock is left", "--front"]);
    let (queue, log) = (sandbox.objects(QUEUE), sandbox.objects(LOG));
    for task in &queue[..queue.len() - 300] {
        assert!(sandbox.read(task["context_file_path"].as_str().unwrap()).starts_with("# Goal"));
        assert_eq!(log.iter().filter(|event| event["details"]["task"] == *task).count(), 1);
    }
    let names =
        fs::read_dir(sandbox.path(".rooroo")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(sorted(names.collect()), ["logs", "queue.jsonl", "tasks"]);
}

#[test]
fn a_queue_that_cannot_be_used_is_left_alone() {
    let sandbox = Sandbox::with_tasks(&[]);
    for (bytes, reason) in [
        (b"\xff\xfe{\0}\0".to_vec(), "save it as UTF-8"),
        (b"{\0\"\0".to_vec(), "holds NUL"),
        (vec![b'\n'; (16 << 20) + 1], "16 MiB"),
    ] {
        sandbox.write(QUEUE, bytes);
        let before = sandbox.contents();
        sandbox.try_add(&["x"]).exits(2).says(reason);
        sandbox.run(&["queue", "list"]).exits(2).says(reason);
        assert!(sandbox.contents() == before);
    }
}

#[test]
fn a_full_queue_takes_no_task_that_it_could_not_give_back() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write(QUEUE, "{}\n".repeat(120_000));
    let before = sandbox.contents();
    sandbox.try_add(&["x"]).exits(2).says("would pass the limit");
    assert!(sandbox.contents() == before);
}

#[test]
fn a_conflicted_queue_is_neither_run_nor_repaired() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    let [ours, theirs] = ["ROO#A", "ROO#B"].map(|id| line(id, json!({})));
    sandbox.write(QUEUE, format!("<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> main\n"));
    let before = sandbox.contents();
    for (command, status) in
        [(&["run"][..], 2), (&["answer", "Yes"], 2), (&["queue", "repair"], 2), (&["queue", "list"], 0)]
    {
        let ran = sandbox.run(command).exits(status).says("queue.jsonl:1: unresolved merge conflict");
        assert_eq!(ran.err.lines().count(), 1, "{}", ran.err);
    }
    assert_eq!(sandbox.contents(), before);
}

#[cfg(unix)]
mod unix {
    use std::io::Write;
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    use super::*;
    #[cfg(target_os = "linux")]
    use crate::common::until;
    use crate::common::with_room_for;

    #[test]
    fn a_full_disk_changes_nothing_whichever_file_meets_it() {
        let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B", "ROO#C", "ROO#D"]);
        sandbox.write(LOG, "{}\n".repeat(500));
        let before = sandbox.contents();
        for (room, file) in [(10, "context.md"), (400, QUEUE), (1510, LOG)] {
            with_room_for(room, sandbox.command(&[&ADD[..], &["x"]].concat()))
                .exits(2)
                .says(file)
                .says("free some space");
            assert_eq!(sandbox.contents(), before, "{file}");
        }
    }

    #[test]
    fn a_read_only_place_changes_nothing() {
        let sandbox = Sandbox::with_tasks(&["ROO#A"]);
        sandbox.write(LOG, "");
        let before = sandbox.contents();
        for place in [".rooroo", ".rooroo/tasks", QUEUE, LOG] {
            let mut command = sandbox.command(&[&ADD[..], &["x"]].concat());
            // SAFETY: a plain system call. It takes from root the power to override permissions, and fails for others.
            unsafe {
                command.pre_exec(|| {
                    #[cfg(target_os = "linux")]
                    libc::prctl(libc::PR_CAPBSET_DROP, 1);
                    Ok(())
                });
            }
            fs::set_permissions(sandbox.path(place), PermissionsExt::from_mode(0o555)).unwrap();
            let ran = Ran::of(&mut command);
            fs::set_permissions(sandbox.path(place), PermissionsExt::from_mode(0o755)).unwrap();
            ran.exits(2).says(place);
            assert_eq!(sandbox.contents(), before, "{place}");
        }
    }

    #[test]
    fn nothing_is_written_through_a_link_that_leads_out() {
        let sandbox = Sandbox::with_tasks(&[]);
        sandbox.write("../home/notes", "mine\n");
        let links = [
            (".rooroo", ""),
            (".rooroo/tasks", ""),
            (".rooroo/logs", ""),
            (LOG, "notes"),
            (QUEUE, "notes"),
            (LOG, "new"),
        ];
        for (link, target) in links {
            fs::remove_dir_all(sandbox.path(".rooroo")).unwrap();
            sandbox.link(link, sandbox.path("../home").join(target).to_str().unwrap());
            let before = sandbox.contents();
            sandbox.try_add(&["x"]).exits(2).says("link");
            assert_eq!(sandbox.contents(), before, "{link}");
        }
    }

    #[test]
    fn a_link_within_the_workspace_stays_a_link() {
        let sandbox = Sandbox::with_tasks(&["ROO#A"]);
        fs::rename(sandbox.path(QUEUE), sandbox.path("queue.jsonl")).unwrap();
        sandbox.link(QUEUE, "../queue.jsonl");
        let id = sandbox.add(&["x"]);
        assert!(sandbox.path(QUEUE).is_symlink() && sandbox.read("queue.jsonl").contains(&id));
    }

    fn for_appending(sandbox: &Sandbox) -> fs::File {
        fs::File::options().append(true).open(sandbox.path(QUEUE)).unwrap()
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_line_that_is_appended_to_the_file_just_replaced_survives() {
        let sandbox = Sandbox::with_tasks(&["ROO#A"]);
        let mut old_queue = for_appending(&sandbox);
        let child = sandbox.command(&["queue", "remove", "ROO#A"]).spawn().unwrap();
        until(|| sandbox.read(QUEUE).is_empty());
        old_queue.write_all(line("ROO#B", json!({})).as_bytes()).unwrap();
        drop(old_queue);
        Ran::wait_for(child).exits(0);
        assert_eq!(sandbox.queued(), ["ROO#B"]);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_queue_that_is_rewritten_in_place_during_the_swap_loses_nothing() {
        let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
        let rewritten = line("ROO#URGENT", json!({})) + &sandbox.read(QUEUE);
        let mut old_queue = fs::File::options().write(true).open(sandbox.path(QUEUE)).unwrap();
        let child = sandbox.command(&["queue", "remove", "ROO#A"]).spawn().unwrap();
        until(|| sandbox.queued() == ["ROO#B"]);
        old_queue.write_all(rewritten.as_bytes()).unwrap();
        drop(old_queue);
        Ran::wait_for(child).exits(0);
        assert_eq!((sandbox.queued(), sandbox.objects(LOG).len()), (vec!["ROO#URGENT".into(), "ROO#B".into()], 1));
    }

    #[test]
    fn a_writer_waits_for_the_lock() {
        let sandbox = Sandbox::with_tasks(&["ROO#A"]);
        let lock = fs::File::open(sandbox.path(".rooroo")).unwrap();
        lock.lock().unwrap();
        let mut child = sandbox.command(&["queue", "remove", "ROO#A"]).spawn().unwrap();
        sandbox.run(&["queue", "list"]).exits(0).says("ROO#A");
        for_appending(&sandbox).write_all(line("ROO#B", json!({})).as_bytes()).unwrap();
        assert_eq!(child.try_wait().unwrap(), None);
        lock.unlock().unwrap();
        Ran::wait_for(child).exits(0);
        assert_eq!(sandbox.queued(), ["ROO#B"]);
    }
}
