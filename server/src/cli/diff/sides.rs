//! Loads both sides of each workspace that `diff` compares.

use std::collections::{BTreeMap, BTreeSet};

use crate::cli::{CommandResult, context, output};
use crate::compare::{File, Side};
use crate::git::{self, Checkout};
use crate::io::{self, Root, nested};
use crate::lint::Suppressions;
use crate::prompt::Options;
use crate::snapshot::{Role, layout};
use crate::target::Target;
use crate::tasks::log::ObjectId;
use crate::text::{path, words};
use crate::workspace::Workspace;

pub struct Sides {
    /// The old side and the new.
    pub root: [Side; 2],
    /// Those of the nested workspaces, by their path from the root.
    pub nested: BTreeMap<String, [Side; 2]>,
    /// The sides read from these as they are compared.
    _checkouts: [Checkout; 2],
}

impl Sides {
    /// `new` is `None` for the working tree. Neither side's settings can take anything out of the comparison.
    pub fn load(
        root: &Root,
        old: &ObjectId,
        new: Option<&ObjectId>,
        target: Option<Target>,
        is_recursive: bool,
    ) -> CommandResult<Self> {
        if new.is_none() {
            check_working_tree(root)?;
        }
        let mut checkouts = [git::check_out(root, Some(old))?, git::check_out(root, new)?];
        let prefix = checkouts[0].prefix.clone();
        let roots = [open_root(&mut checkouts[0])?, open_root(&mut checkouts[1])?];
        let is_recursive = is_recursive || roots.iter().any(|side| side.settings().recursive);
        let reads_subfolders = roots.iter().any(|side| side.settings().subfolder_rules);
        let mut folders = BTreeSet::new();
        for (checkout, side) in checkouts.iter_mut().zip(&roots).filter(|_| is_recursive || reads_subfolders) {
            fetch_where(checkout, |file| matters_in_subfolders(file, &prefix))?;
            if is_recursive {
                let suppressions = Suppressions::new(side);
                let (found, _) =
                    nested::below(&io::side::root(&checkout.top, &prefix)?, |at| suppressions.excludes(at));
                folders.extend(found.iter().map(|found| checkout.top.key(found.root.path())));
            }
        }

        let is_nested = |file: &&String| {
            let folders = path::below(file, &prefix).and_then(|rest| rest.split_once('/'));
            folders.is_some_and(|(top, rest)| !layout::is_compared(top) && rest.split('/').any(layout::marks_workspace))
        };
        if let Some(file) = checkouts[1].paths.iter().find(is_nested).filter(|_| !is_recursive && !reads_subfolders) {
            output::note(&format!("only `--recursive` compares nested configuration, such as {file}"));
        }

        // The first target is the one that the report is worded for.
        let mut targets = target.map_or(Target::ALL.to_vec(), |target| vec![target]);
        targets.sort_by_key(|target| *target != roots[1].target());
        let mut load_both = |folder: &str| {
            CommandResult::Ok([load(&mut checkouts[0], folder, &targets)?, load(&mut checkouts[1], folder, &targets)?])
        };
        let (mut root, mut nested) = (load_both(&prefix)?, BTreeMap::new());
        for folder in folders {
            nested.insert(path::relative(&folder, &prefix), load_both(&folder)?);
        }
        for (side, checkout) in root.iter_mut().zip(&checkouts) {
            let unavailable = checkout.unavailable.iter();
            side.files.extend(unavailable.map(|(at, id)| (path::relative(at, &prefix), File::Unavailable(id.clone()))));
        }
        Ok(Self { root, nested, _checkouts: checkouts })
    }
}

/// Stops the command if the settings are bad or a file cannot be read, and says what is left out.
fn check_working_tree(root: &Root) -> CommandResult<()> {
    let workspace = context::open(root, false, Options::default())?;
    let is_ignored = git::ignored_files(root)?;
    for (at, _) in workspace.unreadable().filter(|(at, _)| layout::is_compared(at) && !is_ignored(at)) {
        context::require_readable(&workspace, at)?;
    }
    let files = workspace.snapshot.entries().map(|(at, _)| at).filter(|at| workspace.snapshot.role(at).is_some());
    if let own @ [first, ..] = &files.filter(|at| layout::is_compared(at) && is_ignored(at)).collect::<Vec<_>>()[..] {
        let count = words::count(own.len(), "file");
        output::note(&format!("the comparison leaves out {count} that git ignores, such as {first}"));
    }
    Ok(())
}

fn fetch_where(checkout: &mut Checkout, is_wanted: impl Fn(&str) -> bool) -> CommandResult<bool> {
    let files = checkout.paths.iter().filter(|file| is_wanted(file)).cloned().collect();
    Ok(checkout.fetch(&files, BTreeSet::new())?)
}

/// Copies and opens the root's own configuration, whose settings say what else is compared.
fn open_root(checkout: &mut Checkout) -> CommandResult<Workspace> {
    let prefix = checkout.prefix.clone();
    fetch_where(checkout, |file| path::below(file, &prefix).is_some_and(layout::is_compared))?;
    Ok(io::open(&io::side::root(&checkout.top, &prefix)?, None, Options::default(), BTreeSet::new()))
}

/// Whether `file` is the configuration of a folder below `prefix`, or decides which folders are searched.
fn matters_in_subfolders(file: &str, prefix: &str) -> bool {
    let is_configuration = |rest| path::folders(rest).filter_map(|at| path::below(rest, at)).any(layout::is_compared);
    io::IGNORE_FILES.contains(&path::name(file)) || path::below(file, prefix).is_some_and(is_configuration)
}

/// Only a loaded workspace shows which other files it needs, so it is loaded until it needs no more.
fn load(checkout: &mut Checkout, folder: &str, targets: &[Target]) -> CommandResult<Side> {
    let from_top = |at: &str| path::normalize(&path::join(folder, at));
    loop {
        let side = io::side::load(&checkout.top, folder, targets, &checkout.paths)?;
        let links = side.workspaces.iter().flat_map(|workspace| workspace.snapshot.links());
        let link_targets = links.filter_map(|(_, entry)| entry.link.as_deref()).map(from_top).collect();
        if !checkout.fetch(&side.code.iter().map(|file| from_top(file)).collect(), link_targets)? {
            side.workspaces.iter().try_for_each(require_whole)?;
            return Ok(side);
        }
    }
}

/// Stops the command if a file that reaches the modes is past a limit.
fn require_whole(workspace: &Workspace) -> CommandResult<()> {
    let snapshot = &workspace.snapshot;
    let files =
        snapshot.entries().map(|(at, _)| at).filter(|at| snapshot.role(at).is_some_and(|role| role != Role::Rule));
    files
        .chain(workspace.unreadable().map(|(at, _)| at))
        .try_for_each(|at| context::require_readable(workspace, at))?;
    let refusal = workspace.modes().all.iter().find_map(|mode| workspace.prompt(mode).refusal_if_oversized());
    Ok(refusal.map_or(Ok(()), Err)?)
}
