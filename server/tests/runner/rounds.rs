//! `loop` and `chat`.

use serde_json::json;

use super::{answer, signal};
use crate::common::{Ran, Sandbox};

#[test]
fn a_loop_ends_when_the_last_line_of_an_answer_is_the_promise() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write(".roo/roo-ls.yaml", "agent: {completion-promise: FINISHED, guardrails: [Search first.]}\n");
    sandbox.write("PROMPT.md", "\u{feff}Pass the tests in @/tests.\r\n");
    let echo = r#"echo '{"type":"user","content":"FINISHED","done":true}'"#;
    sandbox.agent(&[
        &format!("{echo}; {}", answer("Not FINISHED")),
        &answer("FINISHED\nSoon."),
        &answer("Yes.\r\n FINISHED\r\n\n"),
    ]);
    sandbox.run(&["loop", "--prompt-file", "PROMPT.md"]).exits(0).says("Complete after 3 rounds");
    assert!(sandbox.prompt(3).starts_with("Pass the tests in @\\/tests.\n\n# Guardrails\n\n- Search first.\n"));
    assert_eq!(sandbox.arguments(1)[6], "code");
}

#[test]
fn a_loop_stops_at_its_limit_and_at_an_error() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.agent(&[&answer("No."), &answer("No."), "error '\"401\"'; exit 1"]);
    sandbox.run(&["loop", "Go", "--mode", "cod"]).exits(2).says("did you mean `code`?");
    sandbox.run(&["loop", "Go", "--max-iterations", "2"]).exits(1).says("No `LOOP_COMPLETE` after 2 rounds");
    sandbox.run(&["loop", "Go"]).exits(1).says("API key");
    assert_eq!(sandbox.calls(), 3);
}

#[test]
fn a_promise_is_verified_and_the_rounds_are_logged() {
    let sandbox = Sandbox::with_tasks(&[]);
    let promise = answer("I ran /init\n**LOOP_COMPLETE**");
    sandbox.agent(&[&promise, &format!("cost 1; {promise}"), &format!("cost 2; touch fixed; {promise}")]);
    let arguments = ["loop", "Go", "--verify", "ls fixed", "--max-iterations"];
    sandbox.run(&[&arguments[..], &["1"]].concat()).exits(1).says("No verified `LOOP_COMPLETE`");
    sandbox.remove(".rooroo/logs");

    sandbox.run(&[&arguments[..], &["5"]].concat()).exits(0).says("verified by `ls fixed`").says("$3.00");
    assert!(sandbox.prompt(3).contains("    I ran \\/init\n") && sandbox.prompt(3).contains("No such file"));
    assert_eq!(sandbox.totals(), json!([["done", 2, 3.0]]));
    sandbox.run(&["log", "--task", "LOOP", "--transcript"]).exits(0).says("Turn 2");
    sandbox.assert_clean();
}

#[test]
fn a_loop_ends_when_rounds_in_a_row_change_no_file_but_its_own() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write(".roo/roo-ls.yaml", "agent: {max-stalled-rounds: 2}\n").write("a", "0").commit_all();
    let (idle, busy) = (format!("touch a; {}", answer("Hm.")), format!("printf 1 >a; {}", answer("On.")));
    sandbox.agent(&[&idle, &busy, &idle]);
    sandbox.run(&["loop", "Go"]).exits(1).says("2 rounds in a row changed no file");
    assert_eq!(sandbox.calls(), 4);
}

#[test]
fn a_signal_ends_a_loop() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.agent(&["hang"]);
    let child = sandbox.start_hanging(&["loop", "Go"]);
    signal(&child, libc::SIGINT);
    Ran::wait_for(child).exits(130);
    sandbox.assert_no_survivor();
}

#[test]
fn chat_passes_the_modes_arguments_and_the_prompt_last() {
    let sandbox = Sandbox::with_tasks(&[]);
    sandbox.write(".roo/roo-ls.yaml", "agent: {args: [-r, low], mode-args: {ask: [-m, small]}}\n");
    sandbox.agent(&["true", "exit 5"]);
    sandbox.run(&["chat", "Explain it", "--mode", "ask", "--", "-d"]).exits(0);
    assert_eq!(sandbox.arguments(1), ["--ephemeral", "--mode", "ask", "-r", "low", "-m", "small", "-d", "Explain it"]);
    sandbox.run(&["chat", "upgrade"]).exits(1);
    assert_eq!((&sandbox.arguments(2)[5][..], &sandbox.prompt(2)[..]), ("--prompt-file", "upgrade"));
}
