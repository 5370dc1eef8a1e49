//! Runs the real program with little memory.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;
use std::{env, io, mem, thread};

use serde::Deserialize;

use crate::isolation::EMPTY;
use crate::sandbox::Sandbox;

const MEMORY: libc::rlim_t = 1 << 30;
/// Seconds of processor time. This is not a performance goal; it only ends a run that would hang.
const PATIENCE: libc::rlim_t = 120;
/// Seconds on the clock, for a run that would block.
const ALARM: u32 = 600;

#[derive(Deserialize)]
struct Report {
    diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Deserialize)]
struct Diagnostic {
    code: String,
    message: String,
}

impl Sandbox {
    pub fn with(path: &str, bytes: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::new(EMPTY);
        sandbox.write(path, bytes);
        sandbox
    }

    /// Runs the program, which must end with `status`, and returns its output.
    #[track_caller]
    pub fn exits(&self, arguments: &str, status: i32) -> String {
        self.run(arguments, &[status])
    }

    /// The output of `--check`, whatever its verdict.
    #[track_caller]
    fn check(&self, options: &str) -> String {
        self.run(&format!("--check {options}"), &[0, 1])
    }

    #[track_caller]
    fn run(&self, arguments: &str, statuses: &[i32]) -> String {
        let [out, err] = ["../out", "../err"].map(|path| File::create(self.path(path)).unwrap());
        let mut command = self.isolated(env::var_os("ROO_LS").unwrap_or(env!("CARGO_BIN_EXE_roo-ls").into()));
        // Thread stacks count as data.
        command.args(arguments.split(' ')).env("RAYON_NUM_THREADS", "4").stdout(out).stderr(err);
        let Ended { status, seconds, peak_data_kib } = run_capped(&mut command);

        let test = thread::current().name().unwrap_or_default().to_owned();
        println!("{seconds:6.2} s {:5} MiB  {test}: {arguments:.60}", peak_data_kib >> 10);
        let is_expected = libc::WIFEXITED(status) && statuses.contains(&libc::WEXITSTATUS(status));
        assert!(is_expected, "wait status {status:#x}: {:.400}", self.read("../err"));
        self.read("../out")
    }

    #[track_caller]
    fn diagnostics(&self) -> Vec<Diagnostic> {
        serde_json::from_str::<Report>(&self.check("--format json")).unwrap().diagnostics
    }

    /// `--check` reports each of `codes`, and no other.
    #[track_caller]
    pub fn finds(&self, codes: &[&str]) -> &Self {
        let found: BTreeSet<String> = self.diagnostics().into_iter().map(|diagnostic| diagnostic.code).collect();
        assert_eq!(found, codes.iter().map(|&code| code.to_owned()).collect());
        self
    }

    /// `--check` reports a limit with `figure` in its message, or reports no limit.
    #[track_caller]
    pub fn is_past(&self, figure: &str, is_past: bool) -> &Self {
        let mut found = self.diagnostics();
        found.retain(|diagnostic| diagnostic.code == "too-large" || diagnostic.message.contains(figure));
        let names_it = found.iter().any(|diagnostic| diagnostic.message.contains(figure));
        assert!(if is_past { names_it } else { found.is_empty() }, "{:?}", found.first());
        self
    }

    /// One run of every fix leaves just the codes `left`. The run may end before all that has a fix is fixed.
    #[track_caller]
    pub fn is_fixed_to(&self, left: &[&str]) {
        self.check("--unsafe-fixes --fix");
        self.finds(left);
    }

    /// Every format reports `codes`, there is an answer to `--diff`, and fixing leaves `left`.
    #[track_caller]
    pub fn is_reported_and_fixed(&self, codes: &[&str], left: &[&str]) {
        self.finds(codes);
        let formats = [("pretty", "[_]"), ("concise", "[_]"), ("sarif", r#""ruleId": "_""#), ("github", "(_)")];
        for (format, label) in formats {
            let report = self.check(&format!("--format {format}"));
            // A list that is cut says so, and still describes every lint.
            let label = if report.contains("only the most severe") { r#""id": "_""# } else { label };
            for code in codes {
                assert!(report.contains(&label.replace('_', code)), "no {code} in the {format} report");
            }
        }
        self.check("--unsafe-fixes --diff");
        self.is_fixed_to(left);
    }
}

struct Ended {
    /// The wait status.
    status: i32,
    /// Processor time.
    seconds: f64,
    /// The largest sample of what [`MEMORY`] limits. Resident memory can be far less, and so hides a near miss.
    peak_data_kib: u64,
}

fn run_capped(command: &mut Command) -> Ended {
    let limits = [(libc::RLIMIT_DATA, MEMORY), (libc::RLIMIT_CPU, PATIENCE), (libc::RLIMIT_CORE, 0)];
    // SAFETY: `alarm` and `setrlimit` are plain system calls, which may be made between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::alarm(ALARM);
            let set = |(what, most)| libc::setrlimit(what, &libc::rlimit { rlim_cur: most, rlim_max: most }) == 0;
            if limits.into_iter().all(set) { Ok(()) } else { Err(io::Error::last_os_error()) }
        });
    }
    let process = command.spawn().unwrap().id();
    // SAFETY: `rusage` holds only numbers.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    let (mut status, mut peak_data_kib) = (0, 0);
    loop {
        // SAFETY: `wait4` writes through pointers to locals.
        match unsafe { libc::wait4(process as libc::pid_t, &mut status, libc::WNOHANG, &mut usage) } {
            0 => peak_data_kib = peak_data_kib.max(data_kib(process).unwrap_or_default()),
            -1 => panic!("cannot wait for the program: {}", io::Error::last_os_error()),
            _ => break,
        }
        thread::sleep(Duration::from_millis(2));
    }
    let seconds = [usage.ru_utime, usage.ru_stime].map(|t| t.tv_sec as f64 + t.tv_usec as f64 / 1e6).iter().sum();
    Ended { status, seconds, peak_data_kib }
}

/// The size of the data of a process, unless it has ended.
fn data_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmData:"))?.split_whitespace().next()?.parse().ok()
}

/// Declares tests that are ignored by default.
macro_rules! heavy {
    ($($test:item)*) => { $(#[test] #[ignore = "needs an optimised build"] $test)* };
}
pub(crate) use heavy;
