//! Which paths a sandboxed command may write, may only read, and may not see. Everything here is pure.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Access {
    Write,
    Read,
    Hidden,
}

/// The paths of the machine that matter, the same for every command. All are absolute, with links resolved.
#[derive(Clone, Debug, Default)]
pub struct Host {
    pub caches: Vec<PathBuf>,
    pub credentials: Vec<PathBuf>,
    pub allow_write: Vec<PathBuf>,
    pub allow_read: Vec<PathBuf>,
}

/// The paths of the project that matter for one command.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The task's folder, and what git needs for a commit there.
    pub writable: Vec<PathBuf>,
    /// The user's checkout and git directory, as far as they are not among those.
    pub checkout: Vec<PathBuf>,
    pub protected: Vec<PathBuf>,
}

/// The rule for the longest path that a file is under decides. Without a rule, a file can be read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    /// Sorted so that a folder comes before what is in it.
    pub rules: BTreeMap<PathBuf, Access>,
}

impl Policy {
    /// Allowing a folder opens nothing in it that has a rule of its own, so a protected or hidden path, or the user's
    /// checkout, is opened only by naming that very path.
    pub fn new(host: &Host, layout: &Layout) -> Self {
        let mut policy = Self::default();
        // For the same path, a later list wins.
        for (paths, access) in [
            (&host.caches, Access::Write),
            (&layout.checkout, Access::Read),
            (&layout.writable, Access::Write),
            (&layout.protected, Access::Read),
            (&host.credentials, Access::Hidden),
        ] {
            policy.rules.extend(paths.iter().map(|path| (path.clone(), access)));
        }
        for path in &host.allow_read {
            if policy.access(path) != Access::Write {
                policy.rules.insert(path.clone(), Access::Read);
            }
        }
        policy.rules.extend(host.allow_write.iter().map(|path| (path.clone(), Access::Write)));
        policy
    }

    pub fn access(&self, path: &Path) -> Access {
        path.ancestors().find_map(|above| self.rules.get(above)).copied().unwrap_or(Access::Read)
    }

    /// The rules that differ from what their folders have anyway.
    pub fn effective_rules(&self) -> impl Iterator<Item = (&Path, Access)> {
        let inherited = |path: &Path| path.parent().map_or(Access::Read, |parent| self.access(parent));
        self.rules
            .iter()
            .map(|(path, access)| (path.as_path(), *access))
            .filter(move |(path, access)| *access != inherited(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(list: &str) -> Vec<PathBuf> {
        list.split_whitespace().map(PathBuf::from).collect()
    }

    fn access(allow_write: &str, allow_read: &str, files: &str) -> Vec<Access> {
        let host = Host {
            caches: paths("/home/.cache"),
            credentials: paths("/home/.ssh /home/.aws"),
            allow_write: paths(allow_write),
            allow_read: paths(allow_read),
        };
        let layout = Layout {
            writable: paths("/tmp/work /home/shop/.git/objects"),
            checkout: paths("/home/shop"),
            protected: paths("/tmp/work/.roo"),
        };
        let policy = Policy::new(&host, &layout);
        paths(files).iter().map(|file| policy.access(file)).collect()
    }

    #[test]
    fn only_the_tasks_folder_and_the_caches_are_writable() {
        assert_eq!(access("", "", "/tmp/work/a /home/.cache/pip /home/shop/.git/objects/ab"), [Access::Write; 3]);
        assert_eq!(
            access("", "", "/etc/hosts /tmp/work2 /tmp/work/.roo/a /home/shop/a /home/shop/.git/refs"),
            [Access::Read; 5]
        );
        assert_eq!(access("", "", "/home/.ssh/id"), [Access::Hidden]);
    }

    #[test]
    fn a_guarded_path_is_opened_only_by_its_own_name() {
        let files = "/home/notes /home/.ssh/id /home/.aws/config /home/shop/a /tmp/work/.roo/a";
        use Access::*;
        assert_eq!(access("/ /home /tmp/work", "/home", files), [Write, Hidden, Hidden, Read, Read]);
        assert_eq!(access("/home/shop /tmp/work/.roo", "/home/.aws", files), [Read, Hidden, Read, Write, Write]);
    }
}
