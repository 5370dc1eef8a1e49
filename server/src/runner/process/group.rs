//! A process and all that it starts, which end together.

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub use platform::{Watchdog, ask_to_end};
use process_wrap::std::{ChildWrapper, CommandWrap};

/// How long a process may take to end once it has been asked to.
const TIME_TO_END: Duration = Duration::from_secs(2);

/// Dropping this ends every process of the group.
pub struct Group {
    leader: Box<dyn ChildWrapper>,
}

impl Group {
    /// Starts `command` with no input.
    pub fn spawn(mut command: Command, watchdog: &Watchdog) -> io::Result<Self> {
        command.stdin(Stdio::null());
        Ok(Self { leader: platform::spawn(CommandWrap::from(command), watchdog)? })
    }

    /// The status of the first process, once that has ended. Others may still run.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.leader.try_wait().ok().flatten()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let deadline = Instant::now() + TIME_TO_END;
        if ask_to_end(&*self.leader) {
            while self.exit_status().is_none() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        // This fails only if nothing is left to kill.
        if self.leader.start_kill().is_ok() {
            platform::wait(&mut *self.leader);
        }
    }
}

#[cfg(unix)]
mod platform {
    use std::io::{self, Write};
    use std::os::fd::AsRawFd;
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command, Stdio};

    use process_wrap::std::{ChildWrapper, CommandWrap, ProcessSession};

    /// Reads a group's id, waits for its input to close, kills that group, and removes the folder `$1` if there is one.
    const WATCH: &str = r#"read group && { read _; kill -s KILL -- "-$group"; }
        [ -z "$1" ] || rm -rf -- "$1" || { sleep 1; chmod -R u+rwx "$1"; rm -rf -- "$1"; }"#;

    /// Cleans up if roo-ls dies without a chance to, as by SIGKILL: the system then closes the pipe.
    pub struct Watchdog(Option<Child>);

    impl Watchdog {
        /// Watches over the one group that is started with it, and over `folder`.
        pub fn new(folder: Option<&Path>) -> Self {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", WATCH, "roo-ls-watchdog"]).args(folder).env_clear().process_group(0);
            Self(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok())
        }
    }

    /// The group is a session of its own, so a program that opens the terminal fails instead of waiting unseen.
    pub fn spawn(mut command: CommandWrap, watchdog: &Watchdog) -> io::Result<Box<dyn ChildWrapper>> {
        if let Some(pipe) = watchdog.0.as_ref().and_then(|child| child.stdin.as_ref()).map(AsRawFd::as_raw_fd) {
            // The child tells the watchdog its own id before it runs, so no kill can come in between.
            let announce = move || {
                let mut line = io::Cursor::new([0; 16]);
                writeln!(line, "{}", std::process::id())?;
                // SAFETY: the pipe is open until the child starts its program, and `line` holds that many bytes.
                unsafe { libc::write(pipe, line.get_ref().as_ptr().cast(), line.position() as usize) };
                Ok(())
            };
            // SAFETY: the closure neither allocates nor locks, so it may run between fork and exec.
            unsafe { command.command_mut().pre_exec(announce) };
        }
        command.wrap(ProcessSession).spawn()
    }

    pub fn ask_to_end(leader: &dyn ChildWrapper) -> bool {
        leader.signal(libc::SIGTERM).is_ok()
    }

    pub fn wait(leader: &mut dyn ChildWrapper) {
        let _ = leader.wait();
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
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

    use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};
    use windows::Win32::Foundation::HANDLE;
    use windows::Win32::System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    };

    /// A job whose processes the system ends when its handle closes, as it does however roo-ls dies. A folder that
    /// a killed runner leaves goes with the next one's sweep.
    pub struct Watchdog(Option<OwnedHandle>);

    impl Watchdog {
        pub fn new(_: Option<&std::path::Path>) -> Self {
            let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
            limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
            let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
            // SAFETY: the new handle has no other owner, and `limits` is of the kind and the size that are named.
            Self(unsafe {
                let job = CreateJobObjectW(None, None).ok().map(|job| OwnedHandle::from_raw_handle(job.0));
                job.filter(|job| SetInformationJobObject(handle(job), kind, (&raw const limits).cast(), size).is_ok())
            })
        }
    }

    fn handle(owner: &impl AsRawHandle) -> HANDLE {
        HANDLE(owner.as_raw_handle())
    }

    pub fn spawn(mut command: CommandWrap, watchdog: &Watchdog) -> io::Result<Box<dyn ChildWrapper>> {
        command.wrap(JobObject).spawn_with(|command| {
            // It is suspended until it is in the group's own job too, so it has started nothing yet.
            let leader = command.spawn()?;
            // Without a watchdog the group still ends on every path but a sudden death of roo-ls.
            // SAFETY: both handles are open.
            let _ = watchdog.0.as_ref().map(|job| unsafe { AssignProcessToJobObject(handle(job), handle(&leader)) });
            Ok(leader)
        })
    }

    /// Waiting for the whole job would take a message that `try_wait` may have used up, and never end.
    pub fn wait(leader: &mut dyn ChildWrapper) {
        let _ = leader.inner_mut().wait();
    }

    /// Windows has no polite way to ask.
    pub fn ask_to_end(_: &dyn ChildWrapper) -> bool {
        false
    }
}
