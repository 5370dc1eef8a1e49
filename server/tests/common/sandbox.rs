//! A workspace and a home folder side by side, in which the real program runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const QUEUE: &str = ".rooroo/queue.jsonl";
pub const LOG: &str = ".rooroo/logs/activity.jsonl";

pub struct Sandbox {
    folder: TempDir,
}

pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn briefing(id: &str) -> String {
    format!(".rooroo/tasks/{id}/context.md")
}

/// A queue line, with `more` over the usual fields.
pub fn line(id: &str, more: Value) -> String {
    let mut task = json!({
        "taskId": id,
        "suggested_mode": "rooroo-developer",
        "context_file_path": briefing(id),
        "goal_for_expert": format!("Do {id}."),
    });
    task.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    format!("{task}\n")
}

/// Waits for something that another process does.
#[track_caller]
pub fn until(mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !has_happened() {
        assert!(Instant::now() < deadline, "it did not happen within a minute");
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Sandbox {
    pub fn empty() -> Self {
        let sandbox = Self { folder: TempDir::new().unwrap() };
        fs::create_dir_all(sandbox.path(".git")).unwrap();
        fs::create_dir_all(sandbox.path("../home")).unwrap();
        sandbox
    }

    /// A workspace after `init --team`, with these tasks queued.
    pub fn with_tasks(ids: &[&str]) -> Self {
        let sandbox = Self::empty();
        sandbox.run(&["init", "--team"]).exits(0);
        ids.iter().for_each(|id| sandbox.write(&briefing(id), "# Goal\n"));
        sandbox.write(QUEUE, ids.iter().map(|id| line(id, json!({}))).collect::<String>());
        sandbox
    }

    /// `../home` is the home folder, and `../home/bin` comes first on `PATH`.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("../")
            .map_or(self.folder.path().join("workspace").join(path), |up| self.folder.path().join(up))
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    /// Empty if there is no such file.
    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(path)).unwrap_or_default()).into_owned()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_roo-ls"));
        let usual = std::env::var_os("PATH").unwrap_or_default();
        let folders = [self.path("../home/bin")].into_iter().chain(std::env::split_paths(&usual));
        command.args(arguments).current_dir(self.path("")).env("NO_COLOR", "1");
        command.env("HOME", self.path("../home")).env("PATH", std::env::join_paths(folders).unwrap());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Reads a file that must be strict JSON Lines.
    pub fn objects(&self, path: &str) -> Vec<Value> {
        self.read(path).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn queued(&self) -> Vec<String> {
        self.objects(QUEUE).iter().map(|task| task["taskId"].as_str().unwrap().to_owned()).collect()
    }

    /// Every file and folder of the workspace and the home folder, to show that nothing has changed.
    pub fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.folder.path()).into_iter().map(Result::unwrap);
        let bytes = |entry: &walkdir::DirEntry| entry.file_type().is_file().then(|| fs::read(entry.path()).unwrap());
        entries.map(|entry| (entry.path().to_owned(), bytes(&entry).unwrap_or_default())).collect()
    }

    /// Fails if `--check` has anything at all to say.
    #[track_caller]
    pub fn assert_clean(&self) {
        let report: Value = serde_json::from_str(&self.run(&["--check", "--format", "json"]).out).unwrap();
        assert_eq!(report["diagnostics"], json!([]));
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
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
    command.output().unwrap().into()
}
