//! Keeps a process away from the files of whoever runs the tests. The `limits` suite includes this file too.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use crate::sandbox::Sandbox;

/// A workspace with nothing in it. Without `.git` or configuration, the program looks for one in the folders above.
pub const EMPTY: &str = "@@ .git/";
pub const GLOBAL_MODES: &str = "../home/settings/custom_modes.yaml";

impl Sandbox {
    /// Runs `program` in the workspace, with `../home` and `../tmp` as its own, and `../home/bin` first on `PATH`.
    pub fn isolated(&self, program: impl AsRef<OsStr>) -> Command {
        let usual = std::env::var_os("PATH").unwrap_or_default();
        let folders = [self.path("../home/bin")].into_iter().chain(std::env::split_paths(&usual));
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("PATH", std::env::join_paths(folders).unwrap()).env("NO_COLOR", "1");
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, self.path("../home"))));
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, self.path("../tmp"))));
        command.env("ROO_LS_GLOBAL_MODES", self.path(GLOBAL_MODES)).env_remove("XDG_CONFIG_HOME");
        command.env_remove("COLUMNS");
        // The stand-in for `roo` keeps notes in the home folder. The tests of the sandbox switch it on.
        command.env("ROO_LS_SANDBOX", "off").env_remove("ROO_LS_ALLOW_WRITE");
        command.env("APPDATA", self.path("../home/AppData/Roaming"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        heed_hang_ups(&mut command);
        command
    }
}

/// Tests that were started under `nohup` would pass that on, and a runner would then ignore their hang-ups.
#[cfg(unix)]
fn heed_hang_ups(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: `signal` is a plain system call, which may be made between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        });
    }
}
