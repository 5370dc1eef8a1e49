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
/// Where a command finds the real `/tmp`, read-only.
const REAL_TMP: &str = "/tmp/.real";
/// `bwrap` takes a limited number of arguments, so only the newest entries of `/tmp` get a link.
const MAX_LINKS_IN_TMP: usize = 200;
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
    let has_own_tmp = policy.access(TMP.as_ref()) != Access::Write;
    // Many programs write to `/tmp` whatever `TMPDIR` says, so the command gets one of its own.
    if has_own_tmp {
        add("--tmpfs", &[TMP.as_ref()]);
        add("--ro-bind", &[TMP.as_ref(), REAL_TMP.as_ref()]);
        let needed = needed_in_tmp(policy, program);
        for entry in &needed {
            add("--ro-bind-try", &[entry, entry]);
        }
        // The others get links, because a mount fails if its source is deleted at that moment.
        for entry in newest_in_tmp().filter(|entry| !needed.contains(entry) && entry != Path::new(REAL_TMP)) {
            add("--symlink", &[&in_real_tmp(&entry).unwrap_or_default(), &entry]);
        }
    }
    for (path, access) in policy.effective_rules().filter(|(path, _)| *path != root) {
        match access {
            // bubblewrap skips a path that is missing, but fails on one that lies behind a file or a closed folder.
            Access::Write if path.try_exists().is_err() => {}
            Access::Write if path.starts_with("/dev") => add("--dev-bind-try", &[path, path]),
            Access::Write => add("--bind-try", &[path, path]),
            Access::Read => add("--ro-bind-try", &[path, path]),
            Access::Hidden => {
                for name in in_real_tmp(path).filter(|_| has_own_tmp).as_deref().into_iter().chain([path]) {
                    if path.is_dir() {
                        add("--tmpfs", &[name]);
                    } else if path.exists() {
                        add("--dev-bind", &["/dev/null".as_ref(), name]);
                    }
                }
            }
        }
    }
    arguments.extend(["--unshare-pid", "--die-with-parent", "--cap-drop", "ALL"].map(OsString::from));
    if is_root() {
        arguments.extend(ROOT_CAPABILITIES.into_iter().flat_map(|name| ["--cap-add", name]).map(OsString::from));
    }
    arguments.push("--".into());
    arguments
}

fn in_real_tmp(path: &Path) -> Option<PathBuf> {
    Some(Path::new(REAL_TMP).join(path.strip_prefix(TMP).ok()?))
}

fn newest_in_tmp() -> impl Iterator<Item = PathBuf> {
    let with_time = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let mut entries: Vec<_> = fs::read_dir(TMP).into_iter().flatten().flatten().filter_map(with_time).collect();
    entries.sort();
    entries.into_iter().rev().take(MAX_LINKS_IN_TMP).map(|(_, path)| path)
}

/// The entries of `/tmp` that the policy or the search for programs leads into.
fn needed_in_tmp(policy: &Policy, program: &Path) -> BTreeSet<PathBuf> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let programs = std::env::split_paths(&search_path).chain([program.to_owned()]).chain(dunce::canonicalize(program));
    let needed = policy.rules.keys().cloned().chain(programs).chain(std::env::home_dir());
    let top_entry = |path: PathBuf| Some(Path::new(TMP).join(path.strip_prefix(TMP).ok()?.iter().next()?));
    needed.filter_map(top_entry).collect()
}

fn is_root() -> bool {
    #[cfg(unix)]
    // SAFETY: a plain system call without arguments.
    return unsafe { libc::getuid() } == 0;
    #[cfg(not(unix))]
    false
}
