//! A folder's thread: follows the disk, and checks the whole workspace whenever there is a new view.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use std::thread;
use std::time::{Duration, Instant};

use lsp_types::TextDocumentIdentifier;
use lsp_types::request::{CodeLensRefresh, InlayHintRefreshRequest};

use super::masking::Exact;
use super::protocol::{DidChange, DidChangeParams, RefreshContent};
use super::referenced::Referenced;
use super::state::diagnostics::Published;
use super::state::folder::Stored;
use super::state::pass::Tasks;
use super::state::server::Server;
use super::state::site::Site;
use super::state::view::View;
use super::watch::{self, Watches};
use crate::ide;
use crate::io::{lock, nested};
use crate::lint::Suppressions;
use crate::snapshot::layout;
use crate::tasks;
use crate::text::path;

/// A save or a checkout is several events, which are best taken together.
const SETTLE: Duration = Duration::from_millis(20);
/// The rest before a pass. The shortest lets the diagnostics of the edited file go out first.
const SHORTEST_REST: Duration = Duration::from_millis(5);
const LONGEST_REST: Duration = Duration::from_millis(300);
const IDLE: Duration = Duration::from_secs(2);

/// Each workspace has a thread and watches of its own.
const MOST_NESTED: usize = 200;

/// Trees are walked by recursion, and may be nested as deeply as the limit allows.
pub const STACK_BYTES: usize = 8 << 20;

struct Worker {
    server: Arc<Server>,
    site: Arc<Site>,
    /// Set up after the first pass, which so does not wait for it.
    watches: Option<Watches>,
    /// The folders that git does not ignore; `None` while they have to be listed again.
    sources: Option<BTreeSet<String>>,
    referenced: Referenced,
    /// The workspaces further down that are served because of the `recursive` setting.
    nested: Vec<Arc<Site>>,
    /// The view of the last pass that was published.
    concluded: Option<Arc<View>>,
    /// The latest findings of the tasks, and their diagnostics.
    published: Option<(Arc<Tasks>, Published)>,
    /// Since the pass of `concluded`.
    has_disk_changed: bool,
}

pub fn start(server: Arc<Server>, site: Arc<Site>) {
    let worker = Worker {
        server: server.clone(),
        site,
        watches: None,
        sources: None,
        referenced: Referenced::default(),
        nested: Vec::new(),
        has_disk_changed: false,
        concluded: None,
        published: None,
    };
    if let Err(error) = thread::Builder::new().name("folder".into()).stack_size(STACK_BYTES).spawn(|| worker.run()) {
        server.client.log(format!("cannot start a thread, so only open files are checked: {error}"));
    }
}

impl Worker {
    fn run(mut self) {
        let mut rest = Duration::ZERO;
        loop {
            let inbox = &self.site.inbox;
            inbox.wait(IDLE, |news| !news.is_empty());
            // Resting as long as the last pass took leaves half of a core to the typing, and to everything else.
            inbox.wait(rest, |_| false);
            inbox.wait(SETTLE, |news| news.changed.is_empty());
            let mut news = inbox.take();
            if news.is_empty() {
                self.missed().for_each(|at| news.add(at.to_owned()));
                if self.sources.as_ref().is_some_and(BTreeSet::is_empty) {
                    // No watch keeps it true.
                    self.site.disk.forget_listing();
                }
            }
            if news.is_closed {
                return self.release_nested(|_| true);
            }
            let started = Instant::now();
            if !news.is_empty() && catch_unwind(AssertUnwindSafe(|| self.round(&news.changed))).is_err() {
                self.server.client.log(format!("checking {} failed, which is a bug", self.site.root.text()));
            }
            rest = started.elapsed().clamp(SHORTEST_REST, LONGEST_REST);
        }
    }

    /// What has changed where no watch can see it. That includes the folder itself, if it was removed and is back.
    fn missed(&self) -> impl Iterator<Item = &str> {
        let root = &self.site.root;
        let flipped =
            self.referenced.flipped(root, |at| self.watches.as_ref().is_some_and(|w| !w.has(path::parent(at))));
        let is_back = self.watches.as_ref().is_some_and(|watches| !watches.has("")) && root.path().is_dir();
        flipped.chain(self.watches.iter().flat_map(Watches::arrived)).chain(is_back.then_some(""))
    }

    /// `None` once the folder is no longer served.
    fn round(&mut self, changed: &BTreeSet<String>) -> Option<()> {
        let must_watch = self.take_in(changed)? || self.watches.is_none();
        let view = self.server.state().folder(&self.site)?.view.clone();
        super::renames::follow(&self.server, &view);
        self.refresh_previews(&view);
        let mut has_other_references = false;
        if !self.concluded.as_ref().is_some_and(|concluded| Arc::ptr_eq(concluded, &view)) {
            // Noted before the pass looks at them, so that whatever comes or goes later shows as a change.
            has_other_references = if view.tasks.get().is_some_and(|tasks| self.published_with(tasks).is_some()) {
                self.referenced.extend(Referenced::of(view.unsettled().0, &self.site.root))
            } else {
                let all = Referenced::of(&view.checked, &self.site.root);
                std::mem::replace(&mut self.referenced, all) != self.referenced
            };
            self.check(&view);
        }
        if must_watch || has_other_references {
            self.watch(&*self.stored()?);
        }
        if must_watch {
            self.serve_nested(&view, self.stored()?.is_recursive());
        }
        Some(())
    }

    fn serve_nested(&mut self, view: &View, is_recursive: bool) {
        let (root, suppressions) = (&self.site.root, Suppressions::new(&view.checked));
        let (mut found, errors) =
            if is_recursive { nested::below(root, |at| suppressions.excludes(at)) } else { <_>::default() };
        errors.into_iter().for_each(|error| self.server.client.log(error.to_string()));
        if !found.split_off(MOST_NESTED.min(found.len())).is_empty() {
            self.server
                .client
                .log(format!("of the workspaces in {}, only the first {MOST_NESTED} are checked", root.text()));
        }
        let uris: Vec<_> = found.iter().map(|at| self.site.uri_of(&root.key(at.root.path()))).collect();
        self.release_nested(|site| !uris.contains(&site.uri));
        for site in uris.into_iter().filter_map(|uri| self.server.add_folder(uri, false)) {
            self.nested.push(site.clone());
            start(self.server.clone(), site);
        }
    }

    fn release_nested(&mut self, is_gone: impl Fn(&Site) -> bool) {
        for site in self.nested.extract_if(.., |site| is_gone(site)) {
            self.server.remove_folders(|folder, _| Arc::ptr_eq(&folder.site, &site));
        }
    }

    fn refresh_previews(&self, view: &View) {
        let Server { client, previews, .. } = &*self.server;
        let keys = lock(previews).of_folder(&self.site);
        for key in keys {
            let text = ide::preview::text_or_reason(&view.shown, &key.name);
            match lock(previews).update(&key, text) {
                Ok(Some(uri)) if self.server.capabilities().virtual_documents => {
                    client.tell::<RefreshContent>(TextDocumentIdentifier { uri });
                }
                Ok(_) => {}
                Err(error) => client.log(format!("cannot update the preview of `{}`: {error}", key.name)),
            }
        }
    }

    /// Makes the full pass over `view`, and publishes it unless there is a newer one by then.
    fn check(&mut self, view: &Arc<View>) {
        let Some(pass) = view.findings(&view.is_stale) else { return };
        let published = Published::new(view, &pass, self.published_with(&pass.tasks));
        self.published = Some((pass.tasks.clone(), published.of_tasks()));
        if self.server.conclude(view, published) {
            self.announce(view);
            (self.concluded, self.has_disk_changed) = (Some(view.clone()), false);
        }
    }

    fn published_with(&self, tasks: &Arc<Tasks>) -> Option<&Published> {
        self.published.as_ref().filter(|(known, _)| Arc::ptr_eq(known, tasks)).map(|(_, published)| published)
    }

    fn stored(&self) -> Option<Arc<Stored>> {
        Some(self.server.state().folder(&self.site)?.stored.clone())
    }

    /// Brings the view in line with the disk, reading the configuration only if that may have changed. Tells whether
    /// the watches have to follow.
    fn take_in(&mut self, changed: &BTreeSet<String>) -> Option<bool> {
        let (stored, extras) = {
            let state = self.server.state();
            let folder = state.folder(&self.site)?;
            (folder.stored.clone(), folder.extras(&state.buffers))
        };
        let (mut must_reload, mut must_renew) = (extras != stored.extras, false);
        for at in changed.iter().filter(|at| stored.dependencies.covers(at) || !path::leaves_root(at)) {
            let is_folder = self.site.root.join(at).is_dir() || self.watches.as_ref().is_some_and(|w| w.has(at));
            self.watches.iter_mut().for_each(|watches| watches.renew(at));
            self.site.disk.forget(at);
            let reshapes = is_folder || path::name(at) == ".gitignore";
            if reshapes || layout::marks_workspace(path::name(at)) {
                self.sources = None;
            }
            let may_be_subfolder_rule = reshapes || layout::may_matter_in_subfolder(at);
            // The log is no part of the snapshot, and grows all the time.
            let is_log_entry = at == tasks::LOG && stored.snapshot.is_file(at) && self.site.root.join(at).is_file();
            must_reload |=
                (stored.dependencies.covers(at) && !is_log_entry) || (extras.subfolders && may_be_subfolder_rule);
            must_renew |= stored.needs_sources() || self.referenced.is_affected_by(at);
        }
        self.has_disk_changed |= must_reload || must_renew;
        if must_reload {
            self.server.reload(&self.site)?;
        } else if must_renew {
            self.server.renew(&self.site, None)?;
        }
        Some(must_reload || self.sources.is_none())
    }

    fn watch(&mut self, stored: &Stored) {
        let polls = self.server.capabilities().polls;
        let watches = self.watches.get_or_insert_with(|| Watches::new(&self.site, polls));

        let sources = match self.sources.take() {
            _ if !stored.needs_sources() => BTreeSet::new(),
            Some(sources) if !sources.is_empty() => sources,
            _ => watch::source_folders(&self.site.root),
        };
        let was_polling = polls || watches.is_polling();
        // Where all sources are watched, the rest lies in ignored folders. Those are busy, and are asked when idle.
        let referenced = if sources.is_empty() { self.referenced.folders() } else { BTreeSet::new() };
        let added = watches.update(stored.dependencies.folders.iter().chain(&sources).chain(&referenced));
        self.site.inbox.post(|news| added.into_iter().for_each(|folder| news.add(folder)));
        self.sources = Some(sources);
        if watches.is_polling() && !was_polling {
            let root = self.site.root.text();
            self.server.client.log(format!("the system has no more file watches for {root}, so it is polled"));
        }
    }

    fn announce(&self, view: &View) {
        let (client, capabilities) = (&self.server.client, self.server.capabilities());
        if capabilities.follows_changes {
            client.notify::<DidChange>(DidChangeParams { folder: Exact(self.site.uri.clone()) });
        }
        // After an edit, the editor asks anew for that file's lenses by itself.
        let has_same_options =
            self.concluded.as_ref().is_none_or(|earlier| earlier.shown.options == view.shown.options);
        let were_open = self.concluded.as_ref().map_or(0, |earlier| earlier.open.len());
        let is_lone_edit = view.open.len().max(were_open) == 1 && has_same_options && !self.has_disk_changed;
        if !view.open.is_empty() && !is_lone_edit {
            if capabilities.refreshes_lenses {
                client.tell::<CodeLensRefresh>(());
            }
            if capabilities.refreshes_hints {
                client.tell::<InlayHintRefreshRequest>(());
            }
        }
    }
}
