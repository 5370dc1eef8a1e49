//! `run`, `plan`, `answer`, `loop` and `chat`, against a shell script that stands in for `roo`.

mod editor;
mod faults;
mod money;
mod order;
mod parallel;
mod planning;
mod protection;
mod rounds;
mod sandbox;
mod status;
mod stored;
mod tasks;
mod terminal;
mod transcripts;
mod tutorial;
mod verification;

use std::process::{Child, Command};

use serde_json::{Value, json};

use crate::common::{LOG, Ran, Sandbox, until};

/// `text` as a JSON string in a shell's quotes, for the stand-in's functions.
fn quoted(text: &str) -> String {
    format!("'{}'", json!(text).to_string().replace('\'', r"'\''"))
}

/// A turn that ends with this final answer.
fn answer(text: &str) -> String {
    format!("result {}", quoted(text))
}

/// A turn that ends with a report.
fn report(status: &str, mut more: Value) -> String {
    more["status"] = status.into();
    more["message"] = format!("It is {status}.").into();
    answer(&more.to_string())
}

fn done() -> String {
    report("Done", json!({}))
}

fn question(text: &str) -> String {
    report("NeedsClarification", json!({ "clarification_question": text }))
}

impl Sandbox {
    /// Installs the stand-in, with a shell script for each call. The last one repeats.
    fn agent(&self, turns: &[&str]) {
        self.link("../home/bin/roo", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runner/stand-in-roo"));
        (1..).zip(turns).for_each(|(number, turn)| _ = self.write(&format!("../home/turn-{number}"), turn));
    }

    /// A repository with the files `shared` and `mine`, and a team and a queue that git does not track.
    fn project(names: &[&str]) -> Self {
        let ids: Vec<String> = names.iter().map(|name| format!("ROO#{name}")).collect();
        let sandbox = Self::with_tasks(&ids.iter().map(String::as_str).collect::<Vec<_>>());
        sandbox.write("shared", "base\n").write("mine", "base\n").commit_all();
        sandbox.shell("git rm -rq --cached .roo .roomodes .rooroo; git commit -q --amend --no-edit");
        sandbox
    }

    /// Has each agent run `script` and then report `Done`, unless that ends it. In the script, `$task` and `$try` tell
    /// which agent it is, and `$user` is the workspace.
    fn agents(&self, script: &str) -> &Self {
        self.agent(&[&format!("user='{}'\n{script}\n{}", self.path("").display(), done())]);
        self
    }

    fn settings(&self, agent: &str) -> &Self {
        self.write(".roo/roo-ls.yaml", format!("agent: {{{agent}}}\n"))
    }

    fn hook(&self, name: &str, script: &str) {
        self.write(&format!(".git/hooks/{name}"), format!("#!/bin/sh\n{script}\n"));
        self.shell(&format!("chmod +x .git/hooks/{name}"));
    }

    fn calls(&self) -> usize {
        (1..).take_while(|number| self.path(&format!("../home/call-{number}")).exists()).count()
    }

    fn prompt(&self, call: usize) -> String {
        self.read(&format!("../home/call-{call}/prompt"))
    }

    fn arguments(&self, call: usize) -> Vec<String> {
        self.read(&format!("../home/call-{call}/arguments")).lines().map(str::to_owned).collect()
    }

    /// Each event of the log as `TYPE SEVERITY`.
    fn events(&self) -> Vec<String> {
        let show = |event: &Value| ["event_type", "severity"].map(|key| event[key].as_str().unwrap()).join(" ");
        self.objects(LOG).iter().map(show).collect()
    }

    /// The task of each call.
    fn dispatched(&self) -> Vec<String> {
        (1..=self.calls()).map(|call| self.prompt(call).split(' ').nth(3).unwrap().to_owned()).collect()
    }

    /// The state, the turns and the cost of each task of the log.
    fn totals(&self) -> Value {
        let summary = self.run(&["log", "--summary", "--format", "json"]).exits(0).json();
        summary["tasks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|task| json!([task["state"], task["turns"], task["cost"]]))
            .collect()
    }

    /// What `status` says needs a person, as `ID reason`. Checks its exit status too.
    #[track_caller]
    fn attention(&self) -> Vec<String> {
        let ran = self.run(&["status", "--format", "json"]);
        let show = |item: &Value| ["taskId", "reason"].map(|key| item[key].as_str().unwrap()).join(" ");
        let items: Vec<String> = ran.json()["attention"].as_array().unwrap().iter().map(show).collect();
        ran.exits(if items.is_empty() { 0 } else { 3 });
        items
    }

    /// Makes the workspace a repository with all that is in it as its one commit.
    fn commit_all(&self) {
        self.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        self.git(&["init"]);
        self.git(&["symbolic-ref", "HEAD", "refs/heads/main"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=Start"]);
    }

    /// What a shell command prints, without white space around it.
    #[track_caller]
    fn shell(&self, script: &str) -> String {
        Ran::of(self.isolated("sh").args(["-c", script])).exits(0).out.trim().to_owned()
    }

    /// How many files and folders the runner's temporary folder holds.
    fn leftovers(&self) -> usize {
        std::fs::read_dir(self.path("../tmp")).unwrap().count()
    }

    /// Starts the program, and waits until the agent's first call hangs.
    fn start_hanging(&self, arguments: &[&str]) -> Child {
        let child = self.command(arguments).spawn().unwrap();
        until(|| self.path("../home/call-1/hangs").exists());
        child
    }

    /// Fails unless every process of every call ends.
    fn assert_no_survivor(&self) {
        let pids: String = (1..=self.calls()).map(|call| self.read(&format!("../home/call-{call}/pids"))).collect();
        assert!(!pids.is_empty(), "the agent was never called");
        until(|| !pids.lines().any(is_alive));
    }
}

/// A zombie is dead; in a container nobody may be there to collect it.
fn is_alive(pid: &str) -> bool {
    if cfg!(target_os = "linux") {
        return std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"));
    }
    Command::new("kill").args(["-0", pid]).output().unwrap().status.success()
}

fn signal(child: &Child, signal: i32) {
    // SAFETY: a plain system call, on a process that this test started and has not waited for.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}
