//! Applies a policy on Linux, as the mounts of `bwrap`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::policy::{Access, Policy};

pub const PROGRAM: &str = "bwrap";
pub const ADVICE: &str = "Install bubblewrap (`apt install bubblewrap`, `dnf install bubblewrap`). In a container, and on \
                          Ubuntu 24.04 or later, it also needs permission to create user namespaces";

const TMP: &str = "/tmp";
/// Each mount takes time, so of the other files in `/tmp` only the newest stay visible.
const VISIBLE_IN_TMP: usize = 30;
/// What root needs to work on another user's files and to drop its privileges. It may not mount anything.
const ROOT_CAPABILITIES: [&str; 7] =
    ["CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_CHOWN", "CAP_SETUID", "CAP_SETGID", "CAP_KILL", "CAP_NET_BIND_SERVICE"];

/// The arguments before the command, which runs `program`.
pub fn arguments(policy: &Policy, program: &Path) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = Vec::new();
    let mut add = |flag: &str, paths: &[&Path]| {
        arguments.push(flag.into());
        arguments.extend(paths.iter().map(OsString::from));
    };
    let root = Path::new("/");
    add(if policy.access(root) == Access::Write { "--bind" } else { "--ro-bind" }, &[root, root]);
    add("--dev", &["/dev".as_ref()]);
    add("--proc", &["/proc".as_ref()]);
    // Many programs write to `/tmp` whatever `TMPDIR` says, so the command gets one of its own.
    if policy.access(TMP.as_ref()) != Access::Write {
        add("--tmpfs", &[TMP.as_ref()]);
        for entry in visible_in_tmp(policy, program) {
            add("--ro-bind-try", &[&entry, &entry]);
        }
    }
    for (path, access) in policy.effective_rules().filter(|(path, _)| *path != root) {
        match access {
            Access::Write if path.starts_with("/dev") => add("--dev-bind-try", &[path, path]),
            Access::Write => add("--bind-try", &[path, path]),
            Access::Read => add("--ro-bind-try", &[path, path]),
            Access::Hidden if path.is_dir() => add("--tmpfs", &[path]),
            Access::Hidden if path.exists() => add("--dev-bind", &["/dev/null".as_ref(), path]),
            Access::Hidden => {}
        }
    }
    arguments.extend(["--unshare-pid", "--die-with-parent", "--cap-drop", "ALL"].map(OsString::from));
    if is_root() {
        arguments.extend(ROOT_CAPABILITIES.into_iter().flat_map(|name| ["--cap-add", name]).map(OsString::from));
    }
    arguments.push("--".into());
    arguments
}

/// The entries of the real `/tmp` that can be read: those that the policy or the search for programs leads into, and
/// the newest of the others. The private folders of other agents and the sockets of `ssh-agent` are not among them.
fn visible_in_tmp(policy: &Policy, program: &Path) -> BTreeSet<PathBuf> {
    let with_time = |entry: fs::DirEntry| {
        let is_private = ["roo-ls-", "ssh-"].iter().any(|start| entry.file_name().to_string_lossy().starts_with(start));
        let metadata = entry.metadata().ok().filter(|found| !is_private && (found.is_dir() || found.is_file()))?;
        Some((metadata.modified().ok()?, entry.path()))
    };
    let mut others: Vec<_> = fs::read_dir(TMP).into_iter().flatten().flatten().filter_map(with_time).collect();
    others.sort();
    let newest = others.into_iter().rev().take(VISIBLE_IN_TMP).map(|(_, path)| path);

    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let programs = std::env::split_paths(&search_path).chain([program.to_owned()]).chain(dunce::canonicalize(program));
    let needed = policy.rules.keys().cloned().chain(programs).chain(std::env::home_dir());
    let top_entry = |path: PathBuf| Some(Path::new(TMP).join(path.strip_prefix(TMP).ok()?.iter().next()?));
    needed.filter_map(top_entry).chain(newest).collect()
}

fn is_root() -> bool {
    #[cfg(unix)]
    // SAFETY: a plain system call without arguments.
    return unsafe { libc::getuid() } == 0;
    #[cfg(not(unix))]
    false
}
