//! `--check`, `preview`, `modes`, `diff`, `migrate` and `init`, run as a user runs them.

#![allow(clippy::disallowed_methods)]

mod checking;
mod comparing;
mod previewing;
mod recorded;
#[path = "../common/sandbox.rs"]
#[allow(dead_code)]
mod sandbox;

use std::path::Path;

use sandbox::{Ran, Sandbox};
use serde_json::Value;

impl Sandbox {
    /// A copy of one of the workspaces in `test-workspaces/`.
    fn sample(name: &str) -> Self {
        let (sandbox, sample) =
            (Self::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../test-workspaces").join(name));
        for entry in
            walkdir::WalkDir::new(&sample).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
        {
            sandbox.write(
                entry.path().strip_prefix(&sample).unwrap().to_str().unwrap(),
                std::fs::read(entry.path()).unwrap(),
            );
        }
        sandbox
    }

    /// What `--check` finds, as `path:line code`.
    fn findings(&self, arguments: &[&str]) -> Vec<String> {
        let report = self.run(&[&["--check", "--format", "json"], arguments].concat()).json();
        let describe = |found: &Value| {
            format!("{}:{} {}", found["path"].as_str().unwrap(), found["line"], found["code"].as_str().unwrap())
        };
        report["diagnostics"].as_array().unwrap().iter().map(describe).collect()
    }

    #[cfg(unix)]
    fn link(&self, path: &str, target: &str) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }
}

impl Ran {
    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON:\n{}{}", self.out, self.err))
    }
}
