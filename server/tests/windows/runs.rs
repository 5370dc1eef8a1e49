//! `run` and `chat`, against a `.cmd` file that stands in for `roo`.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::process::Child;

use serde_json::json;

use crate::common::{Ran, Sandbox, until};

/// Copies its prompt file beside itself, and then does what the test appends.
const STAND_IN: &str = r#"@echo off
if "%~1"=="--version" exit /b 0
set "here=%~dp0"
:argument
if "%~1"=="--prompt-file" copy "%~2" "%here%prompt" >nul
shift
if not "%~1"=="" goto argument
"#;
const DONE: &str = r#"type "%here%done""#;
/// Starts a second process that never ends, and that has the file `held` open.
const HANG: &str = r#"cmd /c "%here%spin.cmd" >"%here%held""#;

fn with_agent(ids: &[&str], turn: &str) -> Sandbox {
    let sandbox = Sandbox::with_tasks(ids);
    let report = json!({ "status": "Done", "message": "It is done." }).to_string();
    let result = json!({ "type": "result", "id": 9, "content": report, "done": true, "success": true });
    sandbox.write("../home/bin/roo.cmd", format!("{STAND_IN}{turn}\n").replace('\n', "\r\n"));
    sandbox.write("../home/bin/spin.cmd", "@echo off\r\necho up\r\n:again\r\ngoto again\r\n");
    sandbox.write("../home/bin/done", format!("{result}\n"));
    sandbox
}

fn start_hanging(sandbox: &Sandbox) -> Child {
    let child = sandbox.command(&["run"]).spawn().unwrap();
    until(|| sandbox.read_lossy("../home/bin/held").contains("up"));
    assert!(has_survivor(sandbox));
    child
}

fn has_survivor(sandbox: &Sandbox) -> bool {
    File::options().read(true).share_mode(0).open(sandbox.path("../home/bin/held")).is_err()
}

fn leftovers(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.path("../tmp")).unwrap().count()
}

#[test]
fn a_run_empties_the_queue_and_leaves_no_temporary_file() {
    let sandbox = with_agent(&["ROO#A", "ROO#B"], DONE);
    sandbox.run(&["run", "--all"]).exits(0);
    assert!(sandbox.read("../home/bin/prompt").contains("ROO#B"));
    assert_eq!((sandbox.queued().len(), leftovers(&sandbox)), (0, 0));
}

#[test]
fn each_line_of_a_proof_is_run_by_cmd_in_the_workspace() {
    for (last, status) in [("exit 0", 0), ("exit 3", 1)] {
        let sandbox = with_agent(&["ROO#A"], DONE);
        sandbox.run(&["run", "--verify", &format!("mkdir \"a & b\"\n{last}")]).exits(status);
        assert!(sandbox.path("a & b").is_dir());
    }
}

#[test]
fn a_killed_runner_takes_its_agent_along_and_the_next_one_clears_up() {
    let sandbox = with_agent(&["ROO#A"], HANG);
    let mut runner = start_hanging(&sandbox);
    runner.kill().and_then(|()| runner.wait()).unwrap();
    until(|| !has_survivor(&sandbox));
    sandbox.write("../home/bin/roo.cmd", format!("{STAND_IN}{DONE}\n").replace('\n', "\r\n"));
    sandbox.run(&["run"]).exits(0);
    assert_eq!(leftovers(&sandbox), 0);
}

#[test]
fn a_second_runner_is_kept_out_whatever_its_temporary_folder_and_can_stop_the_first() {
    let sandbox = with_agent(&["ROO#A"], HANG);
    let runner = start_hanging(&sandbox);
    let elsewhere = ["TMP", "TEMP"].map(|name| (name, sandbox.path("../home")));
    Ran::of(sandbox.command(&["run"]).envs(elsewhere)).exits(2).says("another roo-ls is running");
    sandbox.run(&["stop"]).exits(0);
    Ran::wait_for(runner);
    until(|| !has_survivor(&sandbox));
    assert_eq!((sandbox.queued().len(), leftovers(&sandbox)), (1, 0));
}

#[test]
fn chat_passes_a_line_break() {
    let sandbox = with_agent(&[], "");
    sandbox.run(&["chat", "One\nTwo"]).exits(0);
    assert_eq!(sandbox.read("../home/bin/prompt"), "One\nTwo");
}

#[test]
fn a_dry_run_quotes_for_windows() {
    let sandbox = with_agent(&["ROO#A"], DONE);
    sandbox.run(&["run", "--dry-run", "--", r"C:\a", "b c"]).exits(0).says(r#" C:\a "b c""#);
}
