//! Helpers for tests. [`sandbox`] describes the notation of fixtures.

#![allow(clippy::disallowed_methods)]

mod lints;
mod sandbox;

use std::ops::Deref;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

pub use lints::assert_lint;
use sandbox::Sandbox;

use crate::io::{self, Root};
use crate::prompt::Options;
use crate::workspace::Workspace;

/// A [`Sandbox`] together with its [`Root`], for unit tests.
pub struct Fixture {
    pub root: Root,
    sandbox: Sandbox,
}

impl Default for Fixture {
    fn default() -> Self {
        Self::new("")
    }
}

impl Deref for Fixture {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Fixture {
    pub fn new(text: &str) -> Self {
        let sandbox = Sandbox::new(text);
        Self { root: Root::at(&sandbox.path("")).unwrap(), sandbox }
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        self.sandbox.write(path, bytes);
        self
    }

    /// The files as they are now, without the home folder.
    pub fn workspace(&self) -> Workspace {
        io::open(&self.root, None, Options::default(), Default::default())
    }
}

/// Fails unless the repository's file at `path` holds `text`. With `UPDATE=1`, writes it instead.
pub fn assert_generated(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    if env::var_os("UPDATE").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
    }
    let stored = fs::read_to_string(file).unwrap_or_default().replace("\r\n", "\n");
    assert!(stored == text, "{path} is out of date; run `UPDATE=1 cargo test`");
}

/// Runs a script in `tests/differential` with `input`, and returns its output.
pub fn ask_node(script: &str, input: &serde_json::Value) -> serde_json::Value {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/differential").join(script);
    let mut node = Command::new("node")
        .arg(script)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Node.js is installed");
    // A script that fails to start closes the pipe. The status below says more about that.
    let _ = serde_json::to_writer(std::io::BufWriter::new(node.stdin.take().unwrap()), input);
    let output = node.wait_with_output().unwrap();
    assert!(output.status.success(), "the reference failed; run `npm ci --prefix server/tests/differential` first");
    serde_json::from_slice(&output.stdout).unwrap()
}
