//! What a task that runs in place knows about its start, kept on disk until its changes are in the log.

use std::fs::{self, File};
use std::io::BufReader;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::transcripts::create_ignored_folder;
use super::{Result, Root, modified};
use crate::tasks::{START_RECORDS, ids};

const HEARTBEAT: Duration = Duration::from_secs(1);

/// Touches a record until it is dropped. After a kill, the record's time tells when the runner ended.
pub struct Heartbeat {
    _running: Sender<()>,
}

impl Heartbeat {
    pub fn start(root: &Root, task_id: &str) -> Self {
        let file = root.join(&path_of(task_id));
        let (sender, ended) = channel();
        std::thread::spawn(move || {
            while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                let _ = File::options().append(true).open(&file).and_then(|file| file.set_modified(SystemTime::now()));
            }
        });
        Self { _running: sender }
    }
}

/// A time by which the runner of the task had ended.
pub fn ended_by(root: &Root, task_id: &str) -> Option<SystemTime> {
    Some(modified(&root.join(&path_of(task_id)))? + 2 * HEARTBEAT)
}

pub fn create_folder(root: &Root) -> Result<()> {
    create_ignored_folder(root, START_RECORDS)
}

pub fn write(root: &Root, task_id: &str, record: &impl Serialize) -> Result<()> {
    root.write_beside(&path_of(task_id), &serde_json::to_vec(record).unwrap_or_default())?.commit()
}

pub fn read<T: DeserializeOwned>(root: &Root, task_id: &str) -> Option<T> {
    serde_json::from_reader(BufReader::new(root.open(&path_of(task_id)).ok()??)).ok()
}

pub fn remove(root: &Root, task_id: &str) {
    if let Ok(file) = root.writable(&path_of(task_id)) {
        let _ = fs::remove_file(file);
    }
}

fn path_of(task_id: &str) -> String {
    format!("{START_RECORDS}/{}.json", ids::plain_name(task_id))
}
