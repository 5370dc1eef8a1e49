//! What is different when a person is there.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::process::Child;
use std::ptr::null_mut;

use serde_json::json;

use super::{done, question, signal};
use crate::common::{QUEUE, Sandbox, line};

/// The program on a pseudo-terminal.
struct Session {
    child: Child,
    terminal: File,
    screen: Vec<u8>,
}

impl Session {
    fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let (mut outer, mut inner) = (0, 0);
        // SAFETY: `openpty` fills in two new descriptors, which the files then own.
        let (terminal, inner) = unsafe {
            assert_eq!(libc::openpty(&mut outer, &mut inner, null_mut(), null_mut(), null_mut()), 0);
            // The program must not hold the outer end itself, or the terminal could never hang up.
            libc::fcntl(outer, libc::F_SETFD, libc::FD_CLOEXEC);
            (File::from_raw_fd(outer), File::from_raw_fd(inner))
        };
        let mut command = sandbox.command(arguments);
        command.env("TERM", "xterm").stdin(inner.try_clone().unwrap()).stdout(inner.try_clone().unwrap()).stderr(inner);
        Self { child: command.spawn().unwrap(), terminal, screen: Vec::new() }
    }

    /// Reads on until `text` has been shown.
    fn see(&mut self, text: &str) -> &mut Self {
        self.screen.clear();
        while !self.screen.ends_with(text.as_bytes()) {
            let mut byte = [0];
            let shown = self.terminal.read_exact(&mut byte);
            assert!(shown.is_ok(), "no `{text}` in {}", String::from_utf8_lossy(&self.screen));
            self.screen.extend(byte);
        }
        self
    }

    fn enter(&mut self, text: &str) -> &mut Self {
        writeln!(self.terminal, "{text}").unwrap();
        self
    }

    fn status(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

#[test]
fn choices_and_questions_are_put_at_once_and_progress_is_live() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.write(QUEUE, line("ROO#A", json!({"suggested_mode": "AMBIGUOUS_EXPERT_CHOICE"})));
    sandbox.agent(&[
        &format!(r#"think '"Hm."'; cost 0.5; execute '"make test"'; {}"#, question("Which currency?")),
        &done(),
    ]);
    let mut session = Session::start(&sandbox, &["run"]);
    session.see("choose later): ").enter("nobody").see("not one of the experts").see("choose later): ").enter("2");
    session.see("(rooroo-analyzer)").see("thinking").see("$0.50  execute_command make test");
    session.see("Which currency?").see("answer later): ").enter("Euro").see("Done: ROO#A").see("is empty");
    assert_eq!(session.status(), Some(0));
    assert!(sandbox.prompt(2).contains("--clarification \"Euro\""));
}

#[test]
fn each_job_has_a_line_and_a_question_is_put_once_the_others_have_ended() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    sandbox.commit_all();
    let work = r#"cost 0.5; execute "\"make $task\""; await ls "$HOME/go""#;
    sandbox.agent(&[&format!("{work}; if [ $task$try = A1 ]; then {}; else {}; fi", question("Which?"), done())]);
    let mut session = Session::start(&sandbox, &["run", "--jobs", "2"]);
    session.see("$0.50  execute_command make A").see("  B  00:").see("$0.50  execute_command make B");
    sandbox.write("../home/go", "");
    session.see("Done: ROO#B").see("Which?").see("answer later): ").enter("This").see("Summary: 2 done");
    assert_eq!(session.status(), Some(0));
}

#[test]
fn a_terminal_that_hangs_up_ends_the_run_in_good_order() {
    let sandbox = Sandbox::with_tasks(&["ROO#A", "ROO#B"]);
    sandbox.commit_all();
    sandbox.agent(&[r#"cost 0.5; execute "\"make $task\""; hang"#]);
    let mut session = Session::start(&sandbox, &["run", "--jobs", "2"]);
    session.see("make A").see("make B");
    let Session { mut child, terminal, .. } = session;
    drop(terminal);
    signal(&child, libc::SIGHUP);
    assert_eq!(child.wait().unwrap().code(), Some(129));
    assert_eq!((sandbox.totals(), sandbox.leftovers()), (json!([["stopped", 1, 0.5], ["stopped", 1, 0.5]]), 0));
}

#[test]
fn a_question_can_be_left_for_later() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    sandbox.agent(&[&question("Which currency?")]);
    assert_eq!(
        Session::start(&sandbox, &["run"]).see("answer later): ").enter("").see("roo-ls answer").status(),
        Some(3)
    );
    let mut session = Session::start(&sandbox, &["run"]);
    signal(&session.see("answer later): ").child, libc::SIGINT);
    assert_eq!((session.status(), sandbox.calls()), (Some(130), 1));
}
