//! `run --jobs`.

mod accounting;
mod agents;
mod kills;
mod landing;
mod repositories;
mod scheduling;
mod users;

use crate::common::Sandbox;

impl Sandbox {
    /// Checks the files that `main` has gained, and the branches with work; and that nothing else is left.
    #[track_caller]
    fn assert_landed(&self, files: &str, branches: &str) {
        let listed = |command| self.shell(command).split('\n').collect::<Vec<_>>().join(" ");
        assert_eq!(listed("git ls-tree -r --name-only main | sed '/^shared$/d; /^mine$/d'"), files);
        assert_eq!(listed("git for-each-ref --format='%(refname:lstrip=3)' refs/heads/roo-ls"), branches);
        assert_eq!((self.shell("git worktree list").lines().count(), self.leftovers()), (1, 0));
    }
}
