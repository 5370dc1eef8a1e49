//! Matches a `fileRegex` in a child process, because a backtracking match cannot be stopped in any other way.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use crate::model::file_regex;

/// The only argument of a roo-ls that is to be such a child.
pub const FLAG: &str = "--match-file-regex";
const PATIENCE: Duration = Duration::from_secs(1);

/// Whether `pattern` matches each path; `None` from where the time ran out.
pub fn matches(pattern: &str, paths: &[&str]) -> Vec<Option<bool>> {
    let mut answers = Vec::new();
    if cfg!(test) {
        // A test program cannot play the child.
        answer(pattern, paths.iter().copied(), &mut answers).ok();
    } else {
        answers = ask_child(pattern, paths).unwrap_or_default();
    }
    (0..paths.len()).map(|index| answers.get(index).map(|&answer| answer == b'1')).collect()
}

fn ask_child(pattern: &str, paths: &[&str]) -> io::Result<Vec<u8>> {
    let question = serde_json::to_vec(&(pattern, paths))?;
    let mut command = Command::new(env::current_exe()?);
    let mut child = command.arg(FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (mut stdin, mut stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (done, is_done) = mpsc::channel();
    let reader = thread::spawn(move || {
        let mut answers = Vec::new();
        let _ = stdin.write_all(&question).map(|()| drop(stdin)).and_then(|()| stdout.read_to_end(&mut answers));
        let _ = done.send(());
        answers
    });
    let _ = is_done.recv_timeout(PATIENCE);
    let _ = child.kill();
    child.wait()?;
    Ok(reader.join().unwrap_or_default())
}

/// The child's side.
pub fn serve() -> io::Result<()> {
    // It must not spin for ever if its parent is killed first.
    thread::spawn(|| {
        thread::sleep(PATIENCE * 3);
        std::process::exit(1);
    });
    let (pattern, paths): (String, Vec<String>) = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    answer(&pattern, paths.iter().map(String::as_str), &mut io::stdout().lock())
}

/// Writes one byte for each path, in small batches, so that most answers outlive a later hang.
fn answer<'a>(pattern: &str, paths: impl Iterator<Item = &'a str>, out: &mut impl Write) -> io::Result<()> {
    let Some(is_match) = file_regex::compile(pattern) else { return Ok(()) };
    for (index, path) in paths.enumerate() {
        out.write_all(if is_match(path) { b"1" } else { b"0" })?;
        if index < 256 || index % 256 == 0 {
            out.flush()?;
        }
    }
    out.flush()
}
