//! `run` and `answer` when the agent behaves.

use serde_json::json;

use super::{done, question, quoted, report};
use crate::common::{LOG, QUEUE, Sandbox, briefing, line};

#[test]
fn a_task_is_sent_logged_and_removed() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    sandbox.write(
        ".roo/roo-ls.yaml",
        "agent:\n  args: [-r, low]\n  mode-args: {rooroo-developer: [-m, big], code: [-d]}\n",
    );
    let content = format!(
        "Ready.\n```json\n{:#}\n```",
        json!({"status": "Done", "message": "Fixed.", "output_artifact_paths": ["a.md"]})
    );
    let event = json!({"type": "result", "content": content, "success": true, "cost": {"totalCost": 0.25}});
    sandbox.agent(&[&format!("child; cat <<'END'\n{event}\nEND")]);

    let ran = sandbox.run(&["run", "--", "--oneshot", "a b; $(c)"]).exits(0);
    let told = "Done: ROO#A\n  Fixed.\n  Artifacts: a.md\n  Listed as an artifact, but missing: a.md\n";
    assert!(ran.out.starts_with(&format!("{told}Summary: 1 done without verification; 1 turn in ")), "{}", ran.out);
    assert!(ran.out.contains(", $0.25; the sandbox was off; changes were not tracked"));
    let arguments = sandbox.arguments(1);
    assert_eq!(
        arguments[..8].join(" "),
        "--print --ephemeral --exit-on-error --output-format stream-json --mode rooroo-developer --prompt-file"
    );
    assert_eq!(arguments[9..], ["-r", "low", "-m", "big", "--oneshot", "a b; $(c)"]);
    assert!(!std::path::Path::new(&arguments[8]).exists());
    let command =
        format!("COMMAND: EXECUTE_TASK --task-id ROO#A --context-file {} --goal \"Do ROO#A.\"\n", briefing("ROO#A"));
    assert!(sandbox.prompt(1).starts_with(&command));

    assert_eq!(sandbox.queued(), ["ROO#B"]);
    assert_eq!(sandbox.events(), ["QUEUE_DISPATCH INFO", "EXPERT_REPORT INFO"]);
    let logged = &sandbox.objects(LOG)[1];
    assert_eq!(
        (&logged["output_references"], &logged["details"]["cost"]["totalCost"]),
        (&json!(["a.md"]), &json!(0.25))
    );
    sandbox.assert_no_survivor();
    sandbox.assert_clean();
}

#[test]
fn a_run_goes_to_the_end_of_a_plan_and_no_further() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B", "ROO#C", "ROO#D", "ROO#E"]);
    let step = |id, plan| line(id, json!({"parentTaskId": plan, "auto_proceed_plan": true}));
    sandbox.write(
        QUEUE,
        [step("ROO#A", "P"), step("ROO#B", "P"), step("ROO#C", "P"), step("ROO#D", "Q"), step("ROO#E", "R")].concat(),
    );
    sandbox.agent(&[&done()]);
    for (arguments, left) in [(&["run", "--once"][..], 4), (&["run"], 2), (&["run", "--all"], 0), (&["run"], 0)] {
        sandbox.run(arguments).exits(0);
        assert_eq!((sandbox.queued().len(), sandbox.calls()), (left, 5 - left));
    }
}

#[test]
fn the_queue_can_be_changed_while_the_agent_works() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    let meanwhile = format!("'{}' queue move ROO#B 1 >&2", env!("CARGO_BIN_EXE_roo-ls"));
    sandbox.agent(&[&format!("{meanwhile}; {}", done())]);
    sandbox.run(&["run"]).exits(0);
    assert_eq!(sandbox.queued(), ["ROO#B"]);
}

#[test]
fn a_failed_task_leaves_and_a_retry_puts_it_first() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    let before = sandbox.read(QUEUE);
    sandbox.agent(&[&report("Failed", json!({"error_details": "No \x1b[2J database."})), &done()]);
    sandbox.run(&["run", "--all"]).exits(1).says(r"No \u{1b}[2J database.").says("queue retry");
    assert_eq!((sandbox.queued(), &sandbox.events()[1][..]), (vec!["ROO#B".to_owned()], "EXPERT_REPORT ERROR"));
    sandbox.run(&["queue", "retry", "#a"]).exits(0);
    assert_eq!(sandbox.read(QUEUE), before);
    sandbox.run(&["run"]).exits(0).says("Done: ROO#A");
}

#[test]
fn questions_wait_and_every_answer_reaches_the_next_agent() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let followup = json!({"question": "Which file?", "suggest": [{"answer": "a.md"}]}).to_string();
    let asks_itself = format!("pause_for followup {}; hang", quoted(&followup));
    sandbox.agent(&[&question("Which currency?"), &asks_itself, "error '\"401\"'; exit 1", &done()]);

    sandbox.run(&["answer", "Early"]).exits(2).says("no task is waiting");
    sandbox.run(&["run"]).exits(3).says("Which currency?").says("roo-ls answer");
    assert_eq!(sandbox.objects(QUEUE)[0]["status"], "NeedsClarificationInQueue");
    sandbox.run(&["run"]).exits(3).says("Which currency?");
    sandbox.run(&["answer", "Euro"]).exits(3).says("Which file?\n  1. a.md");
    sandbox.run(&["answer", "See @/.env"]).exits(1);
    sandbox.run(&["run"]).exits(0);

    let prompt = sandbox.prompt(4);
    assert!(
        prompt.starts_with(r#"COMMAND: RESUME_TASK --task-id ROO#A --clarification "See @\/.env" --original-goal "Do"#)
    );
    assert!(prompt.contains("- Question: \"Which currency?\"\n  Answer: \"Euro\"\n- Question: \"Which file?\""));
    sandbox.assert_no_survivor();
}

#[test]
fn a_task_for_no_expert_starts_no_agent() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    let given_to = |id, mode| line(id, json!({ "suggested_mode": mode }));
    sandbox.write(QUEUE, given_to("ROO#A", "--help") + &given_to("ROO#B", "AMBIGUOUS_EXPERT_CHOICE"));
    sandbox.run(&["run", "--all"]).exits(1).says("not one of the experts");
    sandbox.run(&["run"]).exits(3).says("queue assign");
    assert_eq!(
        (sandbox.queued(), sandbox.events()),
        (vec!["ROO#B".into()], vec!["INVALID_TASK_IN_QUEUE CRITICAL".into()])
    );
    sandbox.run(&["queue", "retry", "ROO#A"]).exits(0);
}

#[test]
fn what_cannot_run_is_refused_before_anything_is_written() {
    let modes = Sandbox::with_tasks(&[]).read(".roomodes");
    let twins = line("ROO#A", json!({})) + &line("ROO#A", json!({"goal_for_expert": "Another."}));
    for (files, reason) in [
        (vec![(".roomodes", modes.replace("slug: rooroo-planner", "slug: a b"))], "it refuses .roomodes"),
        (vec![(".roomodes", String::new()), (".roo/modes", modes.clone())], "and not .roo/modes"),
        (vec![(".roomodes", String::new())], "init --team"),
        (vec![(QUEUE, line("ROO#NO_BRIEFING", json!({})))], "has no briefing"),
        (vec![(QUEUE, line("ROO#A", json!({"context_file_path": "../home/turn-1"})))], "outside the workspace"),
        (vec![(QUEUE, "{}".to_owned())], "no `taskId`"),
        (vec![(QUEUE, line("ROO#A", json!({"depends_on": [1]})))], "not a list of task ids"),
        (vec![(".rooignore", ".rooroo/\n".to_owned())], "could not read its briefing"),
        (vec![(QUEUE, twins)], "give one a new id"),
    ] {
        let sandbox = Sandbox::with_tasks(&["ROO#A"]);
        sandbox.agent(&[&done()]);
        files.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
        let before = sandbox.contents();
        sandbox.run(&["run"]).exits(2).says(reason);
        assert_eq!(sandbox.contents(), before, "{reason}");
    }
}

#[test]
fn a_dry_run_shows_the_exact_prompt_and_needs_no_agent() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let before = sandbox.contents();
    let shown = sandbox.run(&["run", "--dry-run", "--", "-k", "sesame", "-m", "it's"]).exits(0).out;
    for other in [&["plan", "Add refunds"][..], &["loop", "Go"], &["chat"]] {
        sandbox.run(&[other, &["--dry-run"]].concat()).exits(0).says("--mode");
    }
    assert_eq!(sandbox.contents(), before);
    assert!(shown.lines().next().unwrap().ends_with(r#"--prompt-file PROMPT_FILE -k '********' -m "it's""#), "{shown}");
    sandbox.agent(&[&done()]);
    sandbox.run(&["run"]).exits(0);
    assert!(shown.ends_with(&sandbox.prompt(1)));
}

#[test]
fn changed_files_are_reported_and_forbidden_ones_warned_of() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.write(QUEUE, line("ROO#A", json!({"suggested_mode": "rooroo-analyzer"})));
    ["dirty.py", "edited.py", "gone.py"].iter().for_each(|name| _ = sandbox.write(name, "old\n"));
    sandbox.git(&["init"]);
    let work = "echo newer >edited.py; rm gone.py; echo found >'.rooroo/tasks/ROO#A/report.md'; git add --all";
    let meanwhile = format!("'{}' queue add --mode rooroo-analyzer --goal More >&2", env!("CARGO_BIN_EXE_roo-ls"));
    sandbox.agent(&[&format!("{work}; {meanwhile}; {}", done())]);

    let ran = sandbox
        .run(&["run"])
        .exits(3)
        .says("  Changed:\n    .rooroo/tasks/ROO#A/report.md\n    edited.py\n    gone.py\n");
    ran.says("forbidden change to edited.py: `rooroo-analyzer` may not edit it: its fileRegex");
    assert_eq!(sandbox.objects(LOG).last().unwrap()["details"]["forbidden_files"], json!(["edited.py", "gone.py"]));
    assert_eq!(sandbox.read("edited.py"), "newer\n");
}

#[test]
fn no_task_starts_after_a_forbidden_change_until_it_is_undone() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    sandbox.write(QUEUE, line("ROO#A", json!({"suggested_mode": "rooroo-analyzer"})) + &line("ROO#B", json!({})));
    sandbox.write("it's [a].py", "old\n").write("src/gone.py", "old\n").write("lib/inner.py", "old\n");
    sandbox.git(&["-C", "lib", "init"]);
    sandbox.git(&["-C", "lib", "add", "--all"]);
    sandbox.git(&["-C", "lib", "commit", "--message=Start"]);
    sandbox.write(".gitmodules", "[submodule \"lib\"]\npath = lib\nurl = ./lib\n").commit_all();
    sandbox.write("it's [a].py", "unsaved\n").write("untracked.py", "mine\n");
    let git_state = "git ls-files --stage; git for-each-ref refs/heads";
    let before = sandbox.shell(git_state);
    let work =
        r#"for file in "it's [a].py" untracked.py new.py lib/inner.py; do echo half >"$file"; done; rm src/gone.py"#;
    sandbox.agent(&[&format!("{work}; {}", done())]);

    let arguments = ["-C", "src", "run", "--all", "--keep-going", "--verify", "touch by-verify"];
    sandbox.run(&arguments).exits(3).says("No further task starts").says("roo-ls undo 'ROO#A'");
    assert_eq!((sandbox.queued(), sandbox.shell(git_state)), (vec!["ROO#B".to_owned()], before));
    sandbox.run(&["-C", "src", "undo", "ROO#A"]).exits(0);
    let files = ["it's [a].py", "untracked.py", "src/gone.py", "lib/inner.py"].map(|path| sandbox.read(path));
    assert_eq!(files, ["unsaved\n", "mine\n", "old\n", "old\n"]);
    assert!(!sandbox.path("new.py").exists() && !sandbox.path("by-verify").exists());
}

#[test]
fn the_reports_format_is_sent_to_a_mode_whose_rules_lack_it() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let example = r#"{"status": "Done", "message": "One or two"#;
    assert!(!sandbox.run(&["run", "--dry-run"]).says("output_artifact_paths").out.contains(example));
    assert!(!sandbox.run(&["plan", "More", "--dry-run"]).says(r"\.rooroo/(plans|tasks)/").out.contains("\"taskId\""));
    sandbox.remove(".roo");
    sandbox.run(&["run", "--dry-run"]).says(example);
    sandbox.run(&["plan", "More", "--dry-run"]).says(example).says("`depends_on` lists");
}

#[test]
fn another_task_under_an_id_that_has_ended_is_run() {
    for (first, status) in [(done(), 0), (report("Failed", json!({})), 1)] {
        let sandbox = Sandbox::with_tasks(&["ROO#A"]);
        sandbox.agent(&[&first, "exit 1", &done()]);
        sandbox.run(&["run"]).exits(status);
        sandbox.write(QUEUE, line("ROO#A", json!({"goal_for_expert": "Another."}))).assert_clean();
        sandbox.run(&["run"]).exits(1);
        sandbox.run(&["run"]).exits(0);
        assert!(sandbox.prompt(3).contains("Another.") && sandbox.queued().is_empty());
    }
}
