//! Whatever agents do, however git is set up and whenever the runner is killed, nothing that an agent wrote is lost.
//!
//! Each write is a word of its own, which is looked for afterwards. `SEEDS=200 cargo test accounting` tries more cases.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::json;

use crate::common::Sandbox;
use crate::runner::{answer, question, report};

const TASKS: [&str; 2] = ["a", "b"];
/// From the next one on, a task's agents do nothing and report `Done`.
const RANDOM_AGENTS: usize = 3;

const GIT_SETTINGS: [&str; 7] = [
    "git config core.ignoreStat true",
    "git config core.fileMode false",
    "git config core.autocrlf true",
    "git config core.symlinks false",
    "git config status.showUntrackedFiles no",
    "git config diff.ignoreSubmodules all",
    "printf '#!/bin/sh\\ntouch leftover\\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
];

/// A file, and the commands that write `$word` to it.
const WRITES: [(&str, &str); 15] = [
    ("$word", "put"),
    ("$task", "put"),
    ("shared", "put"),
    ("mine", "git update-index --skip-worktree mine; put"),
    ("mine", "git update-index --assume-unchanged mine; put"),
    ("committed-$task", "put; git add $file; git commit -qnm Own"),
    ("$word.log", "put; git add --force $file; git commit -qnm Forced"),
    ("link-$word", "ln -s $word $file"),
    ("nested-$task/file", "git init -q nested-$task; put"),
    ("lib/file", "put"),
    ("git~1/$word", "put"),
    ("AGENTS.md", "put"),
    (".rooroo/tasks/ROO#$task/$word", "put"),
    ("listed.log", "put"),
    ("unlisted.log", "put"),
];

/// What every agent runs before its own script. It notes a word only once that is written.
const FUNCTIONS: &str = r#"put() { mkdir -p "$(dirname "$file")"; echo $word >>"$file"; }
note() { echo $word $task $try $file >>"$HOME/written"; }"#;

fn random_agent(random: &mut Rng, name: &str, jobs: usize) -> String {
    let mut script = String::new();
    let mut when_reported = String::new();
    for number in 0..random.usize(1..5) {
        let (file, commands) = random.choice(WRITES).unwrap();
        let variables = format!("word=word-{name}-{number}; file={file}");
        writeln!(script, "{variables}; {commands}").unwrap();
        match file {
            "unlisted.log" => {}
            // With two jobs, the runner may be killed before it has read the report that lists it.
            "listed.log" if jobs > 1 => {}
            "listed.log" => writeln!(when_reported, "{variables}; note").unwrap(),
            _ => script += "note\n",
        }
    }
    let listed = json!({"output_artifact_paths": ["listed.log"]});
    let reports = |status| format!("{when_reported}{}", report(status, listed.clone()));
    script += &match random.u8(..8) {
        0 => reports("Failed"),
        1 => question("Which?"),
        2 => answer("No report."),
        3 => "kill -KILL $PPID".to_owned(),
        4 => format!("touch broken; {}", reports("Done")),
        _ => reports("Done"),
    };
    script + "\nexit\n"
}

fn random_project(random: &mut Rng, jobs: usize) -> Sandbox {
    let sandbox = Sandbox::project(&TASKS);
    sandbox.write(".git/info/exclude", "*.log\n").settings("verify: '! ls broken', verify-attempts: 2");
    sandbox.shell("git init -q ../lib; echo lib >../lib/file; git -C ../lib add file; git -C ../lib commit -qm Lib");
    sandbox.shell("git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Lib");
    for setting in GIT_SETTINGS.iter().filter(|_| random.u8(..3) == 0) {
        sandbox.shell(setting);
    }
    for name in TASKS.iter().flat_map(|task| (1..=RANDOM_AGENTS).map(move |number| format!("{task}{number}"))) {
        sandbox.write(&format!("../home/agent-{name}"), random_agent(random, &name, jobs));
    }
    sandbox.agents(&format!("{FUNCTIONS}\n[ ! -e \"$HOME/agent-$task$try\" ] || . \"$HOME/agent-$task$try\""));
    sandbox
}

/// Has the runner killed after its git command with this number.
fn kill_after_git_command(sandbox: &Sandbox, number: usize) {
    let git = sandbox.shell("rm -f ../home/bin/git ../home/count; command -v git");
    let script = format!(
        r#"#!/bin/sh
'{git}' "$@"
status=$?
[ -z "$IS_AGENT" ] && echo >>"$HOME/count" && [ $(wc -l <"$HOME/count") -ge {number} ] && rm "$0" && kill -KILL $PPID
exit $status"#
    );
    sandbox.write("../home/bin/git", script).shell("chmod +x ../home/bin/git");
}

/// The contents of `main`, of the tasks' folders, and of each branch and worktree that `told` names.
fn everything_named(sandbox: &Sandbox, told: &str) -> String {
    let tree = |git: &str, name: &str| {
        format!("{git} ls-tree -r {name} | awk '/ blob /{{print $3}}' | {git} cat-file --batch")
    };
    let mut commands = vec![tree("git", "main"), "grep -rh word- .rooroo/tasks".to_owned()];
    for git in ["git", "git -C lib"] {
        let branches = sandbox.shell(&format!("{git} for-each-ref --format='%(refname:short)' refs/heads/roo-ls"));
        commands.extend(branches.lines().filter(|name| told.contains(name)).map(|name| tree(git, name)));
    }
    let worktrees = sandbox.shell("git worktree list --porcelain | sed -n '2,$s/^worktree //p'");
    commands
        .extend(worktrees.lines().filter(|path| told.contains(path)).map(|path| format!("grep -rhs word- '{path}'")));
    sandbox.shell(&format!("{}; true", commands.join("; ")))
}

fn check(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let jobs = random.usize(1..=2);
    let sandbox = random_project(&mut random, jobs);
    let mut told = String::new();
    let mut run = || {
        let is_waiting = sandbox.attention().iter().any(|item| item.ends_with("question"));
        let command = if is_waiting { &["answer", "This"][..] } else { &["run"] };
        let ran = sandbox.run(&[command, &["--jobs", &jobs.to_string(), "--keep-going"]].concat());
        told += &(ran.out + &ran.err);
        ran.status.is_some()
    };
    for _ in 0..2 {
        kill_after_git_command(&sandbox, random.usize(20..160));
        run();
        sandbox.remove("../home/bin/git");
        for task in TASKS.map(|task| format!("ROO#{task}")) {
            sandbox.run(&["queue", "retry", &task]);
        }
    }
    while !run() {}
    told += &sandbox.run(&["status"]).out;

    let (found, landed) = (everything_named(&sandbox, &told), sandbox.shell("git grep -h word- main || true"));
    let written = sandbox.read_lossy("../home/written");
    let writes: Vec<Vec<&str>> = written.lines().map(|line| line.split(' ').collect()).collect();
    for write in &writes {
        let [word, task, agent, file] = write[..] else { panic!("{write:?}") };
        let is_later = |other: &&Vec<&str>| other[1] == task && other[2] > agent && other[3] == file;
        let is_replaced = writes.iter().filter(is_later).any(|later| landed.contains(later[0]));
        assert!(found.contains(word) || is_replaced, "seed {seed}: {word} in {file} is lost\n{told}");
    }
}

#[test]
fn every_write_has_landed_was_replaced_or_is_in_a_named_place() {
    (0..std::env::var("SEEDS").map_or(8, |seeds| seeds.parse().unwrap())).for_each(check);
}
