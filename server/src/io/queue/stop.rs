//! Asks a workspace's runner to stop, by a file that it looks for. Unlike a process id, that cannot come to mean
//! another program, and it reaches a runner in a container or on Windows.

use std::fs;
use std::time::{Duration, Instant};

use super::Lock;
use crate::io::{Context, Error, Result, Root};
use crate::tasks::STOP_REQUEST;

const PATIENCE: Duration = Duration::from_secs(60);

/// Returns once no runner is at work, and tells whether one was.
pub fn request(root: &Root) -> Result<bool> {
    let (began, mut asked) = (Instant::now(), None::<Instant>);
    while Lock::has_runner(root) && began.elapsed() < PATIENCE {
        // A runner that is just starting takes a request for one that was left over.
        if asked.is_none_or(|asked| asked.elapsed() > Duration::from_secs(1)) {
            fs::write(root.writable(STOP_REQUEST)?, "").cannot("write", STOP_REQUEST)?;
            asked = Some(Instant::now());
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    take(root);
    if began.elapsed() >= PATIENCE {
        return Err(Error::Refused("the runner has not ended within a minute; if it is suspended, resume it".into()));
    }
    Ok(asked.is_some())
}

/// Removes the request, and tells whether there was one.
pub fn take(root: &Root) -> bool {
    fs::remove_file(root.join(STOP_REQUEST)).is_ok()
}
