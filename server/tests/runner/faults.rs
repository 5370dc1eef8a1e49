//! Agents that hang, flood, lie or die; signals; a second runner; crashes.

use serde_json::json;

use super::{answer, done, question, report, signal};
use crate::common::{LOG, QUEUE, Ran, Sandbox, line, until, with_room_for};

/// Runs one task with this turn, and checks that it stays queued and that nothing lives on.
#[track_caller]
fn assert_stops(turn: &str, arguments: &[&str], cause: &str) {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.agent(&[turn]);
    sandbox.run(&[&["run", "--all"], arguments].concat()).exits(1).says(cause).says("stays in the queue");
    assert_eq!((sandbox.queued().len(), sandbox.calls()), (1, 1));
    assert_eq!(sandbox.events(), ["QUEUE_DISPATCH INFO", "AGENT_ERROR ERROR"]);
    sandbox.assert_no_survivor();
}

#[test]
fn an_agent_that_gives_no_report_leaves_the_task_queued() {
    assert_stops(&answer("All good."), &[], "holds no report: All good.");
    assert_stops(&report("Advice", json!({})), &[], "holds no report");
    assert_stops("echo '[CLI] Error: No API key provided.' >&2; exit 1", &[], "roo stopped: No API key provided.");
    assert_stops(r#"echo "  message: '401 Invalid API key'," >&2; error '"401"'; exit 1"#, &[], "401 Invalid API key");
    assert_stops(
        r#"error '"MODEL_NO_TOOLS_USED"'; pause_for mistake_limit_reached '""'; hang"#,
        &[],
        "consecutive mistakes",
    );
    assert_stops("kill -KILL $$", &[], "ended without an answer");
    assert_stops("child; exit 0", &[], "ended without an answer");
}

#[test]
fn an_error_stops_its_task_or_the_whole_run() {
    for (turn, cause, calls) in [
        (r#"error '"400 prompt is too long: 210000 tokens"'; exit 1"#, "Split the task", 2),
        (r#"execute '"echo ${!name}"'; hang"#, "waits for an approval", 2),
        (r#"error '"404 No such model"'; exit 1"#, "404 No such model", 1),
        ("echo 'TypeError: x is not a function' >&2; exit 1", "itself crashed", 1),
    ] {
        let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
        sandbox.agent(&[turn, &done()]);
        sandbox.run(&["run", "--all", "--keep-going"]).exits(1).says(cause);
        assert_eq!((sandbox.calls(), sandbox.attention()), (calls, vec!["ROO#A stopped".into()]), "{turn}");
    }
}

#[test]
fn a_tool_that_crashed_is_named_beside_the_report() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.agent(&[&format!(r#"error '"Error writing file: e.revealRange is not a function"'; {}"#, done())]);
    sandbox.run(&["run"]).exits(0).says("one of roo's own tools crashed").says("revealRange");
    assert!(sandbox.objects(LOG)[1]["details"]["tool_crashes"][0].as_str().unwrap().contains("revealRange"));
}

#[test]
fn a_silent_agent_is_stopped_even_if_it_ignores_sigterm() {
    assert_stops("trap '' TERM; hang", &["--idle-timeout", "1"], "printed nothing for 1 s");
}

#[test]
fn an_agent_that_never_stops_talking_meets_the_time_limit() {
    assert_stops("child; yes", &["--max-runtime", "4", "--idle-timeout", "2"], "limit of 4 s");
}

#[test]
fn noise_on_both_pipes_does_not_hide_the_report() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let noise =
        r#"head -c 20000000 /dev/zero >&2; head -c 20000000 /dev/zero; printf '\n\377{"type":\n[1]\n'; error '"500"'"#;
    sandbox.agent(&[&format!("{noise}; {}; hang", done())]);
    sandbox.run(&["run"]).exits(0);
    assert_eq!((sandbox.queued().len(), sandbox.calls()), (0, 1));
    sandbox.assert_no_survivor();
}

#[test]
fn a_busy_provider_is_tried_again_up_to_the_limit() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.write(".roo/roo-ls.yaml", "agent: {max-consecutive-failures: 2}\n");
    sandbox.agent(&["cost 0.5; error '\"Overloaded\"'; exit 1", "cost 0.25; error '\"503\"'; exit 1"]);
    sandbox.run(&["run"]).exits(1).says("roo stopped: Overloaded. Attempt 2 of 2").says("roo stopped: 503");
    assert!(sandbox.prompt(2).contains("may have done part of the work"));
    assert_eq!(sandbox.totals(), json!([["stopped", 2, 0.75]]));
    assert_eq!(sandbox.events(), ["QUEUE_DISPATCH INFO", "AGENT_RETRY WARN", "AGENT_ERROR ERROR"]);
    assert_eq!((sandbox.queued().len(), sandbox.calls()), (1, 2));
}

#[test]
fn a_signal_ends_the_agent_and_a_second_runner_is_refused_meanwhile() {
    for (number, status) in [(libc::SIGINT, 130), (libc::SIGTERM, 143), (libc::SIGHUP, 129)] {
        let sandbox = Sandbox::with_tasks(&["ROO#A"]);
        sandbox.agent(&["hang"]);
        let first = sandbox.start_hanging(&["run"]);
        for second in [&["run"][..], &["plan", "More"], &["loop", "Go"], &["answer", "Yes"]] {
            sandbox.run(second).exits(2).says("another roo-ls is running");
        }
        sandbox.run(&["queue", "list"]).exits(0).says("started");
        signal(&first, number);
        Ran::wait_for(first).exits(status).says("Interrupted");
        assert_eq!((sandbox.queued().len(), sandbox.calls()), (1, 1));
        assert_eq!(sandbox.events(), ["QUEUE_DISPATCH INFO", "AGENT_ERROR ERROR"]);
        sandbox.assert_no_survivor();
    }
}

#[test]
fn the_agent_does_not_outlive_a_killed_runner_and_the_next_run_says_so() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.commit_all();
    sandbox.agent(&["cost 1; trap '' PIPE; hang", &done()]);
    let mut first = sandbox.start_hanging(&["run"]);
    first.kill().unwrap();
    first.wait().unwrap();
    sandbox.assert_no_survivor();
    until(|| sandbox.leftovers() == 0);
    sandbox.run(&["queue", "list"]).says(" stopped ");
    sandbox.run(&["run"]).exits(0).says("was started before and has no outcome");
    assert!(sandbox.prompt(2).contains("The runner was killed"));
}

#[test]
fn stop_ends_the_runner_and_a_change_to_its_task_is_warned_of() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.agent(&["hang"]);
    sandbox.run(&["stop"]).exits(0).says("No runner is running");
    let runner = sandbox.write(".roo-ls-stop", "left over").start_hanging(&["run"]);
    sandbox.run(&["queue", "assign", "ROO#A", "rooroo-analyzer"]).exits(0).says("is being worked on");
    sandbox.run(&["queue", "remove", "ROO#A"]).exits(0).says("`roo-ls stop 'ROO#A'` ends it");
    sandbox.run(&["stop"]).exits(0).says("has stopped");
    Ran::wait_for(runner).exits(143);
    sandbox.assert_no_survivor();
    assert!(!sandbox.path(".roo-ls-stop").exists());
    assert_eq!(sandbox.totals(), json!([["removed", 1, null]]));
}

#[test]
fn under_nohup_a_hang_up_is_no_signal() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.agent(&[&format!("kill -HUP $PPID; {}", done())]);
    let program = env!("CARGO_BIN_EXE_roo-ls");
    sandbox.shell(&format!("trap '' HUP; exec '{program}' run --verify 'sleep 0.2'"));
    assert_eq!(sandbox.queued(), [""; 0]);
}

#[test]
fn after_a_crash_between_the_log_and_the_queue_the_work_is_not_repeated() {
    for (turn, status, left) in [(done(), 0, 1), (report("Failed", json!({})), 1, 1), (question("Which?"), 3, 2)] {
        let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
        let before = sandbox.read(QUEUE);
        sandbox.agent(&[&turn]);
        sandbox.run(&["run"]).exits(status);
        let after = sandbox.read(QUEUE);
        sandbox.write(QUEUE, before);
        sandbox.run(&["run"]).exits(status);
        assert_eq!((sandbox.read(QUEUE), sandbox.queued().len(), sandbox.calls()), (after, left, 1));
    }
}

#[test]
fn a_report_outlives_a_disk_that_is_too_full_for_the_queue() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.write(QUEUE, line("ROO#A", json!({})) + &line("ROO#B", json!({"note": "x".repeat(9000)})));
    sandbox.agent(&[&done()]);
    with_room_for(8000, sandbox.command(&["run"])).exits(2).says("Done: ROO#A").says("free some space");
    sandbox.run(&["run"]).exits(0).says("not run again");
    assert_eq!((sandbox.queued(), sandbox.calls()), (vec!["ROO#B".to_owned()], 1));
}

#[test]
fn a_task_that_an_agent_overwrites_is_named() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let id = sandbox.run(&["queue", "add", "--mode", "rooroo-analyzer", "--goal", "Next"]).exits(0).out;
    sandbox.agent(&[&format!(": >{QUEUE}; {}", done())]);
    sandbox.run(&["run", "--all"]).exits(0).says(&format!("task `{}` got lost", id.trim()));
}

#[test]
fn no_key_reaches_the_screen_or_the_log() {
    let keys =
        ["from-the-environment", "from-the-settings", concat!("sk-ant-", "m4Tq8Wz1Rk6Vn3Jd", "9Xb2Lc7Fg5Hp0Ys4Ne8U")];
    let leak = keys.join(" ");
    let failed = report("Failed", json!({"error_details": leak, "output_artifact_paths": [leak]}));
    for turn in [format!("echo '[CLI] Error: {leak}' >&2; exit 1"), answer(&leak), question(&leak), failed] {
        let sandbox = Sandbox::with_tasks(&["ROO#A"]);
        sandbox.write(".roo/roo-ls.yaml", "agent: {args: [--api-key, from-the-settings]}\n");
        sandbox.agent(&[&turn]);
        let ran = Ran::of(sandbox.command(&["run"]).env("OPENROUTER_API_KEY", keys[0])).says("********");
        let transcript = sandbox.read(".rooroo/logs/transcripts/A/1.jsonl");
        let all = ran.out + &ran.err + &sandbox.read(LOG) + &transcript;
        assert!(!keys.iter().any(|key| all.contains(key)), "{all}");
    }
}

#[test]
fn a_missing_or_broken_roo_gets_advice_and_the_workspace_cannot_supply_one() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.agent(&[&done()]);
    std::fs::rename(sandbox.path("../home/bin/roo"), sandbox.path("roo")).unwrap();
    let before = sandbox.contents();
    Ran::of(sandbox.command(&["run"]).env("PATH", ".:")).exits(2).says("not on PATH; install");
    let broken = Ran::of(sandbox.command(&["run", "--agent", "./roo"]).env("VERSION_STATUS", "7"));
    broken.exits(2).says("--version` ends with");
    assert_eq!(sandbox.contents(), before);
    sandbox.run(&["run", "--agent", "./roo"]).exits(0);
}
