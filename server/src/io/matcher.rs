//! Matches `fileRegex` patterns in a child process, because a backtracking match cannot be stopped in any other way.

use std::io::{self, BufRead, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use crate::model::file_regex;

/// The only argument of a roo-ls process that is started as this child.
pub const FLAG: &str = "--match-file-regex";
/// The time limit for one pattern.
const TIMEOUT: Duration = Duration::from_secs(1);
/// After this many patterns have timed out, the remaining ones are not tried.
const MAX_TIMEOUTS: usize = 5;
const UNKNOWN: u8 = b'?';

/// For each pattern, whether it matches each path, or `None` for the paths left when it timed out. One child process
/// handles all patterns, and is replaced only if a pattern hangs it.
pub fn matches(patterns: &[&str], paths: &[&str]) -> Vec<Vec<Option<bool>>> {
    let (mut answers, all) = (Vec::new(), patterns.len() * paths.len());
    if cfg!(test) {
        // A test binary cannot act as the child, so match in this process.
        answer(patterns, paths, |batch| answers.write_all(batch)).ok();
    }
    for _ in 0..MAX_TIMEOUTS {
        if answers.len() >= all {
            break;
        }
        let got = ask_child(&patterns[answers.len() / paths.len()..], paths).unwrap_or_default();
        // Skip the remaining paths of the pattern that timed out.
        let next_pattern = (answers.len() + got.len() + 1).next_multiple_of(paths.len());
        answers.extend(got);
        answers.resize(next_pattern.min(all), UNKNOWN);
    }
    let verdict = |at: usize| answers.get(at).filter(|&&answer| answer != UNKNOWN).map(|&answer| answer == b'1');
    (0..patterns.len()).map(|row| (0..paths.len()).map(|at| verdict(row * paths.len() + at)).collect()).collect()
}

fn ask_child(patterns: &[&str], paths: &[&str]) -> io::Result<Vec<u8>> {
    let question = serde_json::to_string(&(patterns, paths))?;
    let mut command = Command::new(env::current_exe()?);
    let mut child = command.arg(FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, batches) = mpsc::channel();
    thread::spawn(move || {
        if writeln!(stdin, "{question}").is_ok() {
            let mut batches = io::BufReader::new(stdout).split(b'\n').map_while(Result::ok);
            let _ = batches.try_for_each(|batch| sender.send(batch));
        }
    });
    let (mut answers, mut deadline) = (Vec::new(), Instant::now() + TIMEOUT);
    while let Ok(batch) = batches.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        answers.extend(batch);
        if answers.len() % paths.len() == 0 {
            deadline = Instant::now() + TIMEOUT;
        }
    }
    let _ = child.kill();
    child.wait()?;
    Ok(answers)
}

/// Runs the child process: reads patterns and paths from stdin, and writes the results to stdout.
pub fn serve() -> io::Result<()> {
    let mut question = String::new();
    io::stdin().read_line(&mut question)?;
    // Exit when stdin closes, so that a hung match does not run forever if the parent is killed.
    thread::spawn(|| {
        let _ = io::stdin().read_line(&mut String::new());
        std::process::exit(1);
    });
    let (patterns, paths): (Vec<String>, Vec<String>) = serde_json::from_str(&question)?;
    let mut stdout = io::stdout().lock();
    answer(&patterns, &paths, |batch| stdout.write_all(&[batch, b"\n"].concat()))
}

/// Sends one byte for each pattern and path. With a single pattern the batches start small, so that a later hang loses
/// few results.
fn answer(
    patterns: &[impl AsRef<str>],
    paths: &[impl AsRef<str>],
    mut send: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    for pattern in patterns {
        let is_match = file_regex::compile(pattern.as_ref());
        let verdict = |path: &str| is_match.as_ref().map_or(UNKNOWN, |is_match| b'0' + u8::from(is_match(path)));
        let mut done = 0;
        while done < paths.len() {
            let size = if patterns.len() == 1 { done / 16 + 1 } else { paths.len() };
            let batch: Vec<u8> = paths[done..].iter().take(size).map(|path| verdict(path.as_ref())).collect();
            done += batch.len();
            send(&batch)?;
        }
    }
    Ok(())
}
