//! Asks a workspace's runner to stop, by a file that it looks for. Unlike a process id, that cannot come to mean
//! another program, and it reaches a runner in a container or on Windows.

use std::fs;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::lock::Lock;
use crate::io::{Context, Error, LogReader, Result, Root, read_limited};
use crate::syntax::jsonl;
use crate::tasks::STOP_REQUEST;
use crate::tasks::log::History;

const TIMEOUT: Duration = Duration::from_secs(60);

/// The content of the file, as JSON.
#[derive(Deserialize, Serialize)]
pub enum Request {
    StopAll,
    StopTask(String),
}

/// Stops the runner, and returns once it has ended. Tells whether there was one.
pub fn request(root: &Root) -> Result<bool> {
    ask_until_ended(root, &Request::StopAll, || Ok(Lock::has_runner(root)))
}

/// Stops one task, and returns once its outcome is in the log. Tells whether it was running.
pub fn request_task(root: &Root, id: &str) -> Result<bool> {
    let mut log = LogReader::default();
    ask_until_ended(root, &Request::StopTask(id.to_owned()), || {
        Ok(Lock::has_runner(root) && log.follow(root)?.history(id).is_some_and(History::is_started_by_runner))
    })
}

fn ask_until_ended(root: &Root, request: &Request, mut is_running: impl FnMut() -> Result<bool>) -> Result<bool> {
    let started = Instant::now();
    let mut asked: Option<Instant> = None;
    while is_running()? {
        if started.elapsed() >= TIMEOUT {
            take(root);
            return Err(Error::Refused(
                "the runner has not answered within a minute; if it is suspended, resume it".into(),
            ));
        }
        // A runner that is just starting discards a request as left over, and another request may overwrite this one.
        if asked.is_none_or(|asked| asked.elapsed() > Duration::from_secs(1)) {
            fs::write(root.writable(STOP_REQUEST)?, jsonl::to_line(request)).cannot("write", STOP_REQUEST)?;
            asked = Some(Instant::now());
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    if !Lock::has_runner(root) {
        take(root);
    }
    Ok(asked.is_some())
}

/// Removes the request, and returns it if it is complete.
pub fn take(root: &Root) -> Option<Request> {
    let bytes = read_limited(&root.join(STOP_REQUEST), 1 << 20).ok()?.unwrap_or_default();
    fs::remove_file(root.join(STOP_REQUEST)).ok()?;
    serde_json::from_slice(&bytes).ok()
}
