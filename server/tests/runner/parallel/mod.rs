//! `run --jobs`.

mod agents;
mod kills;
mod landing;
mod scheduling;
mod users;

use super::done;
use crate::common::Sandbox;

impl Sandbox {
    /// A repository with the files `shared` and `mine`, and a team and a queue that git does not track.
    fn project(names: &[&str]) -> Self {
        let ids: Vec<String> = names.iter().map(|name| format!("ROO#{name}")).collect();
        let sandbox = Self::with_tasks(&ids.iter().map(String::as_str).collect::<Vec<_>>());
        sandbox.write("shared", "base\n").write("mine", "base\n").commit_all();
        sandbox.shell("git rm -rq --cached .roo .roomodes .rooroo; git commit -q --amend --no-edit");
        sandbox
    }

    /// Has each agent run `script` and then report `Done`, unless that ends it. In the script, `$task` and `$try` tell
    /// which agent it is, and `$user` is the workspace.
    fn agents(&self, script: &str) -> &Self {
        self.agent(&[&format!("user='{}'\n{script}\n{}", self.path("").display(), done())]);
        self
    }

    fn settings(&self, agent: &str) -> &Self {
        self.write(".roo/roo-ls.yaml", format!("agent: {{{agent}}}\n"))
    }

    fn hook(&self, name: &str, script: &str) {
        self.write(&format!(".git/hooks/{name}"), format!("#!/bin/sh\n{script}\n"));
        self.shell(&format!("chmod +x .git/hooks/{name}"));
    }

    /// Checks the files that `main` has gained, and the branches with work; and that nothing else is left.
    #[track_caller]
    fn assert_landed(&self, files: &str, branches: &str) {
        let listed = |command| self.shell(command).split('\n').collect::<Vec<_>>().join(" ");
        assert_eq!(listed("git ls-tree -r --name-only main | sed '/^shared$/d; /^mine$/d'"), files);
        assert_eq!(listed("git for-each-ref --format='%(refname:lstrip=3)' refs/heads/roo-ls"), branches);
        assert_eq!((self.shell("git worktree list").lines().count(), self.leftovers()), (1, 0));
    }
}
