//! Migrates single rule files to rules folders, `.roomodes` to `.roo/modes`, and JSON modes files to YAML.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::sync::require_loads;
use super::{Proposal, cursor, moves, rules};
use crate::edits::change::Change;
use crate::edits::modes_text;
use crate::model::modes::ModesFile;
use crate::prompt::Reason;
use crate::snapshot::{Content, layout};
use crate::syntax;
use crate::target::fields::is_valid_slug;
use crate::workspace::Workspace;

/// What to migrate besides the rule files.
#[derive(Clone, Copy, Debug, Default)]
pub struct MigrateOptions {
    pub modes: bool,
    /// Whether `.roo/modes` becomes a folder with a file for each mode.
    pub split: bool,
    pub yaml: bool,
}

/// Plans the migration. Afterwards every mode gets the same instructions as before, apart from headings.
pub fn migrate(workspace: &Workspace, options: MigrateOptions) -> Result<Proposal, String> {
    let mut proposal = Proposal::new(workspace);
    for (file, mode) in workspace.rules().single_files() {
        if let Err(why) = move_rules(workspace, mode, &mut proposal) {
            proposal.remarks.push(format!("left {file}: {why}"));
        }
    }
    update_references(workspace, &mut proposal);
    for (_, set) in workspace.rules().sets() {
        for skipped in set.skipped.iter().filter(|skipped| layout::single_file_mode(&skipped.path).is_some()) {
            if let Reason::TooLarge(limit) = skipped.reason {
                return Err(format!("{} {limit}", skipped.path));
            }
            let is_own = matches!(&skipped.reason, Reason::Shadowed { by, .. } if workspace.snapshot.is_in_home(by));
            let advice = if is_own { "; `--no-home` moves it anyway" } else { "" };
            proposal
                .remarks
                .push(format!("left {}, which Roo does not send: {}{advice}", skipped.path, skipped.reason));
        }
    }
    if options.yaml {
        rewrite_as_yaml(workspace, &mut proposal)?;
    }
    if options.modes {
        copy_modes(workspace, options.split, &mut proposal)?;
    }
    Ok(proposal)
}

fn move_rules(workspace: &Workspace, mode: Option<&str>, proposal: &mut Proposal) -> Result<(), String> {
    if let Some(slug) = mode.filter(|slug| !is_valid_slug(slug)) {
        return Err(format!("no mode can have the slug `{slug}`, so Roo never reads it"));
    }
    if let Some(slug) = mode.filter(|slug| !workspace.knows_mode(slug)) {
        return Err(format!("there is no mode `{slug}`; list it under `known-modes` if it is a global one"));
    }
    for change in rules::move_in(workspace, mode, None) {
        change.check(workspace)?;
        proposal.keep_private(workspace, change.path(), change.paths().last().unwrap_or_default())?;
        proposal.plan.apply(&change);
    }
    Ok(())
}

/// Points the references to the files that have moved at their new places.
fn update_references(workspace: &Workspace, proposal: &mut Proposal) {
    let moved = proposal.plan.moves.clone();
    for change in moves::in_each(workspace, |document| moves::edits(workspace, document, &moved)) {
        if let Change::Edit { path, edits } = change {
            proposal.plan.apply(&Change::Edit { path: moves::moved(&path, &moved).unwrap_or(path), edits });
        }
    }
}

/// Names the files of other agents that the migration leaves. `with_cursor` says whether Cursor's rules were copied.
pub fn left_behind(workspace: &Workspace, with_cursor: bool) -> impl Iterator<Item = String> {
    workspace.other_agents_files().filter_map(move |(entry, cause)| {
        if [cursor::SINGLE_FILE, cursor::FOLDER].contains(&entry) {
            (!with_cursor).then(|| format!("left {entry}: `roo-ls migrate --cursor` copies Cursor's rules"))
        } else {
            Some(format!("left {entry}: {}", workspace.target().reword(cause)))
        }
    })
}

fn rewrite_as_yaml(workspace: &Workspace, proposal: &mut Proposal) -> Result<(), String> {
    for file in workspace
        .modes()
        .files
        .iter()
        .filter(|file| modes_text::is_json(file) && !workspace.snapshot.is_in_home(&file.path))
    {
        require_loads(file)?;
        let Some(root) = &file.parsed.root else { continue };
        // Convert the parsed tree and not the loaded modes, so that keys which Roo ignores are kept.
        let text = modes_text::document(&root.to_json()).replace('\n', crate::text::line_ending(file.text()));
        let modes = |file: &ModesFile| file.modes.iter().map(|mode| mode.to_json().into()).collect::<Vec<Value>>();
        if let Some(comment) = syntax::comments(file.text(), Some(root)).first() {
            let line = file.content.line_number(comment.start);
            proposal.remarks.push(format!("left {}: rewriting it would lose a comment, on line {line}", file.path));
        } else if modes(&ModesFile::read(&file.path, &Content::new(&text))) != modes(file) {
            proposal.remarks.push(format!("left {}: rewriting it would change a value", file.path));
        } else {
            proposal.add(workspace, &Change::Rewrite { path: file.path.clone(), text })?;
        }
    }
    Ok(())
}

fn copy_modes(workspace: &Workspace, split: bool, proposal: &mut Proposal) -> Result<(), String> {
    if workspace.is_taken(layout::MODES) {
        proposal
            .remarks
            .push("left .roo/modes, which exists already; to start over, run `roo-ls sync` and remove it".into());
        return Ok(());
    }
    let Some(content) = proposal.plan.snapshot.content(layout::ROOMODES) else {
        proposal.remarks.push("there is no .roomodes to copy".into());
        return Ok(());
    };
    let file = ModesFile::read(layout::ROOMODES, content).for_target(workspace.target());
    require_loads(&file)?;
    if let Some(found) = content.misencoding() {
        return Err(format!("cannot copy .roomodes: it {}; save it as UTF-8 first", found.describe()));
    }
    proposal.keep_private(workspace, layout::ROOMODES, layout::MODES)?;
    if split {
        let mut taken = FxHashMap::<String, usize>::default();
        for (mode, text) in file.modes.iter().zip(modes_text::split(&file)) {
            // Slugs can differ in letter case alone, and on many disks file names cannot.
            let count = taken.entry(mode.slug.to_lowercase()).and_modify(|count| *count += 1).or_insert(1);
            let number = if *count > 1 { format!("_{count}") } else { String::new() };
            proposal.create(workspace, &format!("{}/{}{number}.yaml", layout::MODES, mode.slug), &text)?;
        }
    } else {
        proposal.create(workspace, layout::MODES, file.text())?;
    }
    proposal.remarks.push("keep .roomodes, since Roo reads only that; `roo-ls sync` updates it after an edit".into());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    fn instructions_of(fixture: &Fixture, slug: &str) -> Vec<String> {
        let workspace = fixture.workspace();
        let text = workspace.prompt(workspace.modes().get(slug).unwrap()).text();
        text.lines().filter(|line| !line.is_empty() && !line.starts_with("# Rules from")).map(String::from).collect()
    }

    #[test]
    fn nothing_is_lost_on_the_way_to_yaml() {
        let json = br#"{"customModes": [{"slug": "a", "name": "A # 1", "roleDefinition": "R", "groups": []}]}"#;
        let run = |bytes: Vec<u8>, modes, yaml| {
            migrate(
                &Fixture::default().write(".roomodes", bytes).workspace(),
                MigrateOptions { modes, yaml, split: false },
            )
        };
        assert!(!run(json.to_vec(), false, true).unwrap().plan.is_empty());
        let remarked = run([&json[..], b" # mine"].concat(), false, true).unwrap();
        assert!(remarked.plan.is_empty() && remarked.remarks[0].contains("lose a comment, on line 1"));
        let latin: Vec<u8> = json.iter().map(|&byte| if byte == b'R' { 0xe9 } else { byte }).collect();
        for is_copy in [false, true] {
            assert!(run(latin.clone(), is_copy, !is_copy).is_err_and(|why| why.contains("is not UTF-8")));
        }
    }

    #[test]
    fn every_mode_gets_the_same_text_and_skipped_files_stay_off() {
        let fixture = Fixture::new(
            r#"
@@ .roomodes
{"customModes": [{"slug": "docs", "name": "D", "roleDefinition": "R", "groups": [], "version": 2,
                  "customInstructions": "Say “why”.\nThen stop."}]}
@@ .roorules
General.
@@ .clinerules
Never sent.
@@ .clinerules-docs
For docs.
@@ .roo/rules-code/a.md
For code.
@@ .roorules-code
Hidden by the folder.
"#,
        );
        let before = ["code", "docs"].map(|slug| instructions_of(&fixture, slug));
        let proposal = migrate(&fixture.workspace(), MigrateOptions { modes: true, yaml: true, split: false }).unwrap();
        fixture.root.apply(&proposal.plan).unwrap();

        assert_eq!(["code", "docs"].map(|slug| instructions_of(&fixture, slug)), before);
        assert_eq!(fixture.read(".roo/rules/01-roorules.md"), "General.\n");
        assert_eq!(fixture.read(".roo/rules-docs/01-clinerules.md"), "For docs.\n");
        assert!(fixture.read(".roomodes").starts_with("customModes:\n  - slug: docs\n"));
        assert!(fixture.read(".roo/modes").contains("version: 2"));
        assert!(
            migrate(&fixture.workspace(), MigrateOptions { modes: true, yaml: true, split: false })
                .unwrap()
                .plan
                .is_empty()
        );
    }

    #[test]
    fn an_ignored_rule_stays_out_of_git_and_links_follow_the_files() {
        let fixture = Fixture::new(
            "@@ .git/info/exclude\n.roorules-ask\n@@ .gitignore\n.roorules-debug\n@@ .roo/.gitignore\n/cache
@@ .roorules-ask\nMine.\n@@ .roorules-debug\nMine too.\n@@ .roorules-code\nOurs.\n@@ .roorules\nSee [this](.roorules-code).",
        );
        fixture.root.apply(&migrate(&fixture.workspace(), MigrateOptions::default()).unwrap().plan).unwrap();
        assert_eq!(fixture.read(".roo/.gitignore"), "/cache\n/rules-ask/01-roorules.md\n/rules-debug/01-roorules.md\n");
        assert_eq!(fixture.read(".roo/rules/01-roorules.md"), "See [this](.roo/rules-code/01-roorules.md).");
    }
}
