//! A process and all that it starts, which end together.

use std::io;
use std::process::{ChildStderr, ChildStdout, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub use platform::ask_to_end;
use process_wrap::std::{ChildWrapper, CommandWrap};

/// How long the agent may take to end once it has been asked to.
const PATIENCE: Duration = Duration::from_secs(2);

/// Dropping this ends every process of the group.
pub struct Group {
    leader: Box<dyn ChildWrapper>,
    _watchdog: platform::Watchdog,
}

impl Group {
    /// Starts `command` with no input and with both outputs piped.
    pub fn spawn(mut command: Command) -> io::Result<(Self, ChildStdout, ChildStderr)> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut leader, watchdog) = platform::spawn(CommandWrap::from(command))?;
        let pipes = leader.stdout().take().zip(leader.stderr().take());
        let group = Self { leader, _watchdog: watchdog };
        pipes.map(|(stdout, stderr)| (group, stdout, stderr)).ok_or_else(|| io::Error::other("its output is not piped"))
    }

    /// The status of the first process, once that has ended. Others may still run.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.leader.try_wait().ok().flatten()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let deadline = Instant::now() + PATIENCE;
        if ask_to_end(&*self.leader) {
            while self.exit_status().is_none() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        // This fails only if nothing is left to kill.
        if self.leader.start_kill().is_ok() {
            let _ = self.leader.wait();
        }
    }
}

#[cfg(unix)]
mod platform {
    use std::io::{self, Write};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use process_wrap::std::{ChildWrapper, CommandWrap, ProcessGroup};

    /// Reads a group's id, waits for its input to close, and kills that group.
    const WATCH: &str = r#"read group && { read _; kill -s KILL -- "-$group"; }"#;

    /// Ends the group if this program dies without a chance to, as by SIGKILL: the system then closes the pipe.
    pub struct Watchdog(Option<Child>);

    pub fn spawn(mut command: CommandWrap) -> io::Result<(Box<dyn ChildWrapper>, Watchdog)> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WATCH]).env_clear().process_group(0);
        let watchdog = Watchdog(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok());
        let leader = command.wrap(ProcessGroup::leader()).spawn()?;
        if let Some(mut pipe) = watchdog.0.as_ref().and_then(|child| child.stdin.as_ref()) {
            // Without a watchdog the group still ends on every path but this program's sudden death.
            let _ = writeln!(pipe, "{}", leader.id());
        }
        Ok((leader, watchdog))
    }

    pub fn ask_to_end(leader: &dyn ChildWrapper) -> bool {
        leader.signal(libc::SIGTERM).is_ok()
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            if let Some(child) = &mut self.0 {
                let _ = child.kill().and_then(|()| child.wait());
            }
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io;

    use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};

    pub struct Watchdog;

    pub fn spawn(mut command: CommandWrap) -> io::Result<(Box<dyn ChildWrapper>, Watchdog)> {
        Ok((command.wrap(JobObject).spawn()?, Watchdog))
    }

    /// Windows has no polite way to ask.
    pub fn ask_to_end(_: &dyn ChildWrapper) -> bool {
        false
    }
}
