//! What the suites share: workspaces, the command line, and an editor.

mod buffers;
mod editor;
mod isolation;
mod running;
mod workspaces;

use std::time::{Duration, Instant};

pub use buffers::{offset, position};
pub use editor::{Editor, initialize_params};
pub use isolation::{EMPTY, GLOBAL_MODES};
pub use running::Ran;
#[cfg(unix)]
pub use running::with_room_for;
use serde_json::Value;
pub use workspaces::{LOG, QUEUE, briefing, line};

pub use crate::sandbox::Sandbox;

/// Waits for something that another process does. `has_happened` must only look.
#[track_caller]
pub fn until(mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !has_happened() {
        assert!(Instant::now() < deadline, "it did not happen within a minute");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The items of a list; none for null.
#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    if value.is_null() { &[] } else { value.as_array().unwrap() }
}

/// The text at `pointer` in each of `values`.
pub fn texts<'a>(values: impl IntoIterator<Item = &'a Value>, pointer: &str) -> Vec<&'a str> {
    values.into_iter().map(|value| value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()).collect()
}

/// One field of each item of a list.
#[track_caller]
pub fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
