//! What runs when: slots, dependencies, questions, the budget and signals.

use serde_json::json;

use crate::common::{QUEUE, Ran, Sandbox, line, until};
use crate::runner::{question, report};

#[test]
fn tasks_run_side_by_side_and_each_lands_as_one_commit() {
    let sandbox = Sandbox::project(&["a", "b", "c", "d"]);
    // The first three end only once they have all started, and the last changes nothing.
    sandbox.agents(r#"await ls "$HOME/call-3"; ls -A . .rooroo >"$call/sees"; [ $task = d ] || echo x >$task"#);
    sandbox.write("mine", "unsaved\n").shell("git add mine");
    sandbox
        .run(&["run", "--jobs", "3"])
        .exits(0)
        .says("do not see what is uncommitted: mine")
        .says("4 done")
        .says(" on main");
    sandbox.assert_landed("a b c", "");
    assert_eq!(sandbox.shell("git log --format=%s | sort"), "Do ROO#a.\nDo ROO#b.\nDo ROO#c.\nStart");
    assert_eq!(sandbox.shell("git log --format=%b -- b"), "It is Done.\n\nRoo-Task: ROO#b");
    assert_eq!(sandbox.shell("git status --short --untracked-files=no"), "M  mine");
    let seen = sandbox.read("../home/call-1/sees");
    assert!(seen.contains(".roomodes") && seen.ends_with(".rooroo:\ntasks\n"), "{seen}");
    sandbox.assert_clean();
}

#[test]
fn a_dry_run_shows_what_could_start_and_what_waits() {
    let sandbox = Sandbox::project(&["a", "b", "c", "d"]);
    sandbox.write(
        QUEUE,
        sandbox.read(QUEUE).replace(&line("ROO#a", json!({})), &line("ROO#a", json!({"depends_on": ["ROO#d"]}))),
    );
    let before = sandbox.contents();
    let shown = "Could start now:\n  ROO#b  Do ROO#b.\n  ROO#c  Do ROO#c.\nWaiting:\n  ROO#a  for ROO#d (queued)\n  ROO#d  for a free job\n";
    sandbox.run(&["run", "--jobs", "2", "--dry-run"]).exits(0).says(shown).says("--task-id ROO#b");
    assert_eq!(sandbox.contents(), before);
}

#[test]
fn a_question_parks_the_work_for_the_agent_that_gets_the_answer() {
    let sandbox = Sandbox::project(&["a", "b"]);
    let script = format!(
        "case $task$try in a1) echo 1 >a; {}; exit;; a2) exit 1;; a3) cat b >>a;; b1) echo 2 >b;; esac",
        question("Which?")
    );
    sandbox.agents(&script).run(&["run", "--jobs", "1", "--keep-going"]).exits(3).says("not landed: roo-ls/a");
    sandbox.assert_landed("b", "a");
    sandbox.run(&["answer", "This"]).exits(1);
    sandbox.run(&["run"]).exits(0);
    sandbox.assert_landed("a b", "");
    assert_eq!(sandbox.read("a"), "1\n2\n");
}

#[test]
fn after_a_failure_the_tasks_at_work_land_and_no_other_starts() {
    let sandbox = Sandbox::project(&["a", "b", "c"]);
    let fails = report("Failed", json!({}));
    let script = format!(
        r#"echo x >$task; case $task$try in a1) {fails}; exit;; b1) await grep Failed "$user/.rooroo/logs/activity.jsonl";; esac"#
    );
    sandbox.agents(&script).run(&["run", "--jobs", "2"]).exits(1).says("on the branch: roo-ls/a");
    sandbox.assert_landed("b", "a");
    assert_eq!(sandbox.queued(), ["ROO#c"]);
    sandbox.run(&["queue", "retry", "ROO#a"]).exits(0);
    sandbox
        .run(&["run", "--jobs", "2", "--dry-run"])
        .says("on the git branch `roo-ls/a`")
        .says("has not landed: roo-ls/a");
}

#[test]
fn the_budget_is_for_all_jobs_together() {
    let sandbox = Sandbox::project(&["a", "b", "c"]);
    sandbox
        .agents("echo x >$task; cost 0.6; hang")
        .run(&["run", "--jobs", "2", "--max-cost", "1"])
        .exits(1)
        .says("$1.20 is spent");
    sandbox.assert_landed("", "a b");
    assert_eq!(sandbox.totals(), json!([["stopped", 1, 0.6], ["stopped", 1, 0.6]]));
    sandbox.assert_no_survivor();
}

#[test]
fn stop_ends_every_job_and_keeps_its_work() {
    let sandbox = Sandbox::project(&["a", "b", "c"]);
    let runner = sandbox.agents("echo x >$task; hang").start_hanging(&["run", "--jobs", "2", "--keep-going"]);
    until(|| sandbox.path("../home/call-2/hangs").exists());
    sandbox.run(&["stop"]).exits(0);
    sandbox.assert_landed("", "a b");
    Ran::wait_for(runner).exits(143);
    assert_eq!((sandbox.queued().len(), sandbox.calls()), (3, 2));
    sandbox.assert_no_survivor();
}

#[test]
fn a_rate_limit_holds_back_the_agents_of_other_jobs_too() {
    let sandbox = Sandbox::project(&["a", "b", "c"]);
    let script = r#"date +%s >"$HOME/start-$task$try"
        case $task$try in a1) error '"429"'; exit 1;; b1) await grep AGENT_RETRY "$user/.rooroo/logs/activity.jsonl";; esac"#;
    sandbox.agents(script).run(&["run", "--jobs", "2"]).exits(0);
    let start = |name| sandbox.read(&format!("../home/start-{name}")).trim().parse::<u64>().unwrap();
    assert!(start("c1") >= start("a1") + 5);
}

#[test]
fn in_random_queues_no_task_starts_before_what_it_needs_has_landed_and_none_lands_twice() {
    let names = ["a", "b", "c", "d", "e", "f"];
    for seed in 0..3 {
        let (sandbox, mut random, mut lines) = (Sandbox::project(&names), fastrand::Rng::with_seed(seed), Vec::new());
        for (index, name) in names.iter().enumerate() {
            let needs: Vec<&str> = names[..index].iter().copied().filter(|_| random.u8(..3) == 0).collect();
            sandbox.write(&format!("../home/needs-{name}"), needs.join(" "));
            lines.push(line(
                &format!("ROO#{name}"),
                json!({"depends_on": needs.iter().map(|need| format!("ROO#{need}")).collect::<Vec<_>>()}),
            ));
        }
        random.shuffle(&mut lines);
        // One agent kills the runner, wherever the other jobs are just then.
        let killer = random.choice(names).unwrap();
        let script = format!(
            r#"ls $(cat "$HOME/needs-$task") || touch "$HOME/early"; [ $task$try != {killer}1 ] || kill -KILL $PPID; echo x >>$task"#
        );
        sandbox.write(QUEUE, lines.concat()).agents(&script);
        assert_eq!(sandbox.run(&["run", "--jobs", "3"]).status, None);
        sandbox.run(&["run", "--jobs", "3"]).exits(0);
        assert!(!sandbox.path("../home/early").exists(), "seed {seed}");
        assert_eq!(
            (sandbox.shell("cat a b c d e f").len(), &*sandbox.shell("git rev-list --count main")),
            (11, "7"),
            "seed {seed}"
        );
    }
}
