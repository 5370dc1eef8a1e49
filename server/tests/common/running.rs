//! The command line, run as a user runs it.

use std::process::{Child, Command, Output};

use serde_json::Value;

use super::Sandbox;

pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.isolated(env!("CARGO_BIN_EXE_roo-ls"));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        Ran::of(self.isolated("git").args(identity).args(arguments)).exits(0);
    }

    /// What `--check` finds, as `path:line code`.
    #[track_caller]
    pub fn findings(&self, arguments: &[&str]) -> Vec<String> {
        let report = self.run(&[&["--check", "--format", "json"], arguments].concat()).json();
        let describe = |found: &Value| {
            format!("{}:{} {}", found["path"].as_str().unwrap(), found["line"], found["code"].as_str().unwrap())
        };
        report["diagnostics"].as_array().unwrap().iter().map(describe).collect()
    }

    /// Fails if `--check` has anything at all to say.
    #[track_caller]
    pub fn assert_clean(&self) {
        assert_eq!(self.findings(&[]), [""; 0]);
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    pub fn wait_for(child: Child) -> Self {
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        self
    }

    /// On stdout or stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no `{text}` in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON:\n{}{}", self.out, self.err))
    }
}

/// Lets no file that `command` writes grow past `bytes`, which looks to it like a full disk.
#[cfg(unix)]
pub fn with_room_for(bytes: usize, mut command: Command) -> Ran {
    use std::os::unix::process::CommandExt;
    let limit = libc::rlimit { rlim_cur: bytes as _, rlim_max: bytes as _ };
    // SAFETY: `setrlimit` is a plain system call, which may be made between fork and exec.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(libc::RLIMIT_FSIZE, &limit) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        });
    }
    Ran::of(&mut command)
}
