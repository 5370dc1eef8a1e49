//! `log --transcript`.

use serde_json::json;

use super::done;
use crate::common::{Ran, Sandbox};

const SHOW: [&str; 4] = ["log", "--task", "ROO#A", "--transcript"];

#[test]
fn a_transcript_has_the_commands_and_no_key_and_stays_out_of_git() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.commit_all();
    sandbox.run(&SHOW).exits(2).says("no transcript");
    let steps = r#"execute '"env"'; output '"KEY=open-"'; output '"sesame\n\u001b[2J"' true"#;
    sandbox.agent(&[&format!("{steps}; {}", done())]);
    Ran::of(sandbox.command(&["run", "--verify", "echo $ROO_API_KEY"]).env("ROO_API_KEY", "open-sesame")).exits(0);

    let shown = sandbox.run(&SHOW).exits(0).says("tool    execute_command env\n  output  KEY=********\n");
    assert!(!shown.says(r"\u{1b}[2J").says("passed.").out.contains("sesame"));
    assert_eq!(
        sandbox.run(&[&SHOW[..], &["--format", "json"]].concat()).json()["turns"][0]["steps"][1]["kind"],
        "tool"
    );
    assert!(!sandbox.shell("git status --porcelain --untracked-files=all").contains("transcripts"));
    sandbox.assert_clean();
}

#[test]
fn a_call_of_an_mcp_tool_is_shown_with_its_server_and_its_result() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let raw = json!({"serverName": "docs", "toolName": "search", "arguments": "{\"q\":\"tax\"}"}).to_string();
    let call = json!({"type": "tool_use", "done": true, "tool_use": {"name": "mcp_request", "input": {"raw": raw}}});
    let result = json!({"type": "tool_result", "subtype": "mcp", "tool_result": {"output": "Two pages."}});
    sandbox.agent(&[&format!("cat <<'END'\n{call}\n{result}\nEND\n{}", done())]);
    sandbox.run(&["run"]).exits(0);
    sandbox.run(&SHOW).says("docs/search {\"q\":\"tax\"}\n  output  Two pages.\n");
}

#[test]
fn an_endless_turn_keeps_its_start_and_its_end() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let flood = r#"long=$(printf '%09000d' 0); for n in $(seq 150); do execute "\"step-$n $long\""; done"#;
    sandbox.agent(&[&format!("{flood}; {}", done())]);
    sandbox.run(&["run"]).exits(0);
    assert!(sandbox.run(&SHOW).says("step-1 ").says("steps left out").says("step-150 ").out.len() < 600_000);
}

#[test]
fn the_work_goes_on_if_no_transcript_can_be_written() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.write(".rooroo/logs/transcripts", "a file").agent(&[&done()]);
    sandbox.run(&["run"]).exits(0).says("a transcript is not kept whole");
}
