use super::moves::{self, TEXT_EXTENSIONS};
use crate::lint::lints::modes::tokens_of;
use crate::lint::prelude::*;
use crate::model::mcp::McpFile;
use crate::model::modes::ModesFile;
use crate::model::modes::misplaced::{DATA_EXTENSIONS, is_misplaced};
use crate::prompt::Reason;
use crate::snapshot::CaseVariant;
use crate::target::fields::is_valid_slug;
use crate::text::is_blank;

declare_lint! {
    /// A file or folder looks intended for Roo, but is in a place where Roo never looks.
    ///
    /// Examples are `.roo/rules.md`, `.roo/rules_code/`, `.roorules/`, `.roorules.md`, `.roo/.roomodes`,
    /// `.roomodes.yaml` without a `.roomodes`, `.roo/subagents/`, `.zoomodes`, `.zoo/`, and `.roo/system-prompt-*`,
    /// which Roo 3.48.0 stopped reading. The fix moves only what belongs in the new place. Cline's own `.clinerules/`
    /// folder is an info. So is a Markdown file directly in `.roo/` that no instruction refers to.
    ///
    /// A name in the wrong letter case, such as `.Roomodes` or `.roo/Rules/`, is read on Windows and macOS, but not on
    /// Linux. `preview` shows what Roo gets on the current file system.
    LINT = {
        id: "misplaced-file", level: Warning, run: Once(check),
        bad: "@@ .roo/rules.md\nUse tabs.",
        good: "@@ .roo/rules/01-style.md\nUse tabs.",
    }
}

/// How many pages directly in `.roo` are examined, since each means searching all instructions.
const MAX_LOOSE_PAGES: usize = 50;

/// What a misplaced entry is meant to be.
enum Intended<'a> {
    /// Rules, for one mode or for all.
    Rules(Option<&'a str>),
    SystemPrompt(&'a str),
    /// The file or folder at this path.
    Path(&'static str),
    Subagents,
    /// A page directly in `.roo` that may be instructions.
    LoosePage,
    /// Cline's own rules.
    Cline,
    /// `.zoo`, which should be `.roo`.
    Zoo,
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let snapshot = &workspace.snapshot;
    let in_rooroo = snapshot.children(".rooroo").filter(|(item, _)| path::name(item).starts_with("rules"));
    let entries = snapshot.children("").chain(snapshot.children(".roo")).chain(in_rooroo);
    let mut searches = 0..MAX_LOOSE_PAGES;
    for (item, entry) in entries.filter(|(_, entry)| entry.is_file() || entry.is_folder()) {
        let is_empty = snapshot.content(item).is_some_and(|content| is_blank(&content.text));
        let meant = meant(workspace, item, entry.is_folder()).filter(|_| !is_empty && !is_linked_in(workspace, item));
        let meant = meant.filter(|meant| {
            !matches!(meant, Intended::LoosePage) || (searches.next().is_some() && is_unused_page(workspace, item))
        });
        if let Some((meant, location)) = meant.and_then(|meant| Some((meant, Location::first_file(workspace, item)?))) {
            let (advice, fix) = advise(workspace, item, &meant);
            let slash = if entry.is_folder() { "/" } else { "" };
            let problem = match layout::with_expected_case(item) {
                Some(_) => only_where_case_is_ignored(item, slash),
                None => format!("Roo never reads {item}{slash}"),
            };
            let finding = findings.add(location, format!("{problem}; {advice}"));
            finding.info_if(matches!(meant, Intended::Cline | Intended::LoosePage)).fix = fix;
        }
    }
    for CaseVariant { spelled, read } in
        snapshot.places.case_variants.iter().filter(|variant| !snapshot.is_in_home(&variant.read))
    {
        let Some(location) = Location::first_file(workspace, read) else { continue };
        let problem = only_where_case_is_ignored(spelled, if snapshot.is_folder(read) { "/" } else { "" });
        let rename = vec![Change::Move { from: spelled.clone(), to: read.clone() }];
        findings.add(location, format!("{problem}; name it {}", path::name(read))).fix =
            Some(Fix::new_unsafe(format!("Rename it to {read}"), rename));
    }
    for (item, _) in snapshot.children(layout::MODES).filter(|(item, _)| item.ends_with(".json")) {
        let wanted = format!("{}.yaml", item.trim_end_matches(".json"));
        findings.add(Location::file(workspace, item), "only `.yaml` and `.yml` files of .roo/modes/ are read").fix =
            tokens_at(workspace, item, &wanted).map(|tokens| moves::merge(workspace, item, &wanted, tokens));
    }
    let skipped = super::sets_in_use(workspace)
        .flat_map(|(_, set)| &set.skipped)
        .filter(|skipped| skipped.reason == Reason::LinkTooDeep);
    for skipped in skipped {
        findings.add(
            Location::file(workspace, &skipped.path),
            format!("Roo never reads what this link leads to: {}", skipped.reason),
        );
    }
}

fn only_where_case_is_ignored(item: &str, slash: &str) -> String {
    format!("Roo reads {item}{slash} only on a disk that ignores letter case, and so not on Linux")
}

/// Whether Roo does read `item`, or something in it, through a link from elsewhere.
fn is_linked_in(workspace: &Workspace, item: &str) -> bool {
    workspace.snapshot.links().any(|(link, entry)| {
        !path::is_within(link, item) && entry.real.as_deref().is_some_and(|real| path::is_within(real, item))
    })
}

fn meant<'a>(workspace: &'a Workspace, item: &'a str, is_folder: bool) -> Option<Intended<'a>> {
    let (parent, name) = (path::parent(item), path::name(item));
    let is_read = if is_folder {
        layout::is_entered(item)
    } else {
        Role::of(item).is_some()
            && !(parent.is_empty() && layout::single_file_mode(name).flatten().is_some_and(|slug| slug.contains('.')))
    };
    // A `custom_modes.yaml` that the user has named or opened is checked as the global modes file.
    if is_read
        || (parent.is_empty() && !layout::looks_like_config(name))
        || (item == layout::GLOBAL_MODES_NAME && workspace.document_by_name(item).is_some())
    {
        return None;
    }
    if let Some(slug) = name.strip_prefix("system-prompt-").filter(|_| parent == ".roo" && !is_folder) {
        return Some(Intended::SystemPrompt(slug));
    }
    let (stem, extension) = if is_folder { (name, "") } else { path::split_extension(name) };
    let (stem, extension) = (stem.trim_start_matches('.'), extension.to_lowercase());
    // If the real file exists, a similarly named file next to it is a backup, or the source it is generated from.
    let is_backup = |wanted| parent == path::parent(wanted) && !stem.starts_with("zoo") && workspace.is_taken(wanted);
    let as_file =
        |wanted| (DATA_EXTENSIONS.contains(&&*extension) && !is_backup(wanted)).then_some(Intended::Path(wanted));
    match (&*words::folded(stem), is_folder) {
        (_, false) if is_misplaced(&workspace.snapshot, item) => Some(Intended::Path(layout::ROOMODES)),
        (_, true) if item == layout::ZOO => Some(Intended::Zoo),
        ("roomodes", true) => Some(Intended::Subagents),
        ("rooignore" | "zooignore" | "ignore", false) => as_file(layout::ROOIGNORE),
        ("mcp" | "mcpsettings" | "mcpservers" | "mcpconfig", false) if !extension.is_empty() => as_file(layout::MCP),
        ("rools", false) => as_file(layout::SETTINGS),
        ("command" | "commands" | "slashcommands", true) => Some(Intended::Path(layout::COMMANDS)),
        ("skill" | "skills", true) => Some(Intended::Path(layout::SKILLS)),
        ("subagents" | "agents", true) if parent == ".roo" => Some(Intended::Subagents),
        ("agents", false) if parent == ".roo" && extension == "md" => Some(Intended::Rules(None)),
        ("clinerules", true) if parent.is_empty() => Some(Intended::Cline),
        _ if name == ".roo" && !is_folder => Some(Intended::Rules(None)),
        _ if let Some(mode) = rules_for(workspace, stem).filter(|_| TEXT_EXTENSIONS.contains(&&*extension)) => {
            Some(Intended::Rules(mode))
        }
        (stem, _) => {
            let is_for_people = ["readme", "changelog", "license"].iter().any(|start| stem.starts_with(start));
            let is_page = parent == layout::ROO && ["md", "mdc"].contains(&&*extension) && !is_for_people;
            is_page.then_some(Intended::LoosePage)
        }
    }
}

/// Whether `page` has some text, and no instruction has its name.
fn is_unused_page(workspace: &Workspace, page: &str) -> bool {
    let name = memchr::memmem::Finder::new(path::name(page));
    !workspace.instructions().any(|document| name.find(document.text().as_bytes()).is_some())
        && moves::read(workspace, page).is_some_and(|content| !is_blank(&content.text))
}

/// The mode that a name like `rules_code`, `Rules` or `code-rules` is about: `Some(None)` for all modes.
fn rules_for<'a>(workspace: &'a Workspace, stem: &'a str) -> Option<Option<&'a str>> {
    const STARTS: [&str; 6] = ["roorules", "zoorules", "clinerules", "roorule", "rules", "rule"];
    const DISABLED_MARKERS: [&str; 8] =
        ["old", "bak", "backup", "archive", "disabled", "unused", "template", "example"];
    let folded = words::folded(stem);
    let rest = STARTS.iter().find_map(|start| folded.strip_prefix(start)).or_else(|| folded.strip_suffix("rules"))?;
    if rest.is_empty() {
        return Some(None);
    }
    let known = workspace.settings().known_modes.iter().map(String::as_str);
    let known =
        workspace.modes().intended_slugs().chain(known).find(|slug| is_valid_slug(slug) && words::folded(slug) == rest);
    let as_written = STARTS.iter().find_map(|start| stem.strip_prefix(start)?.strip_prefix(['-', '_']));
    let is_in_use = |slug: &&str| is_valid_slug(slug) && !DISABLED_MARKERS.iter().any(|word| slug.starts_with(word));
    known.or(as_written.filter(is_in_use)).map(Some)
}

fn advise(workspace: &Workspace, item: &str, meant: &Intended<'_>) -> (String, Option<Fix>) {
    match *meant {
        Intended::Rules(mode) => {
            let folder = layout::for_mode(layout::RULES, mode);
            let advice =
                if item == folder { "it must be a folder".into() } else { format!("rules belong in {folder}/") };
            (advice, super::is_in_use(workspace, mode).then(|| moves::into_rules(workspace, item, mode)).flatten())
        }
        // Such a file is a whole system prompt, most of which Roo now writes itself, so there is no fix.
        Intended::SystemPrompt(name) => {
            let slug = Some(path::split_extension(name).0).filter(|slug| is_valid_slug(slug)).unwrap_or("<slug>");
            (
                format!(
                    "Roo 3.48.0 stopped reading system prompt files, so move what still matters to .roo/rules-{slug}/"
                ),
                None,
            )
        }
        Intended::Path(wanted) => {
            let tokens = tokens_at(workspace, item, wanted);
            (format!("it belongs at {wanted}"), tokens.map(|tokens| moves::merge(workspace, item, wanted, tokens)))
        }
        Intended::LoosePage => {
            ("no instruction refers to it either, so move it to .roo/rules/ if the model should get it".into(), None)
        }
        Intended::Cline => ("the folder is Cline's, and Roo's rules belong in .roo/rules/".into(), None),
        Intended::Zoo => ("what it holds belongs in .roo/".into(), out_of_zoo(workspace)),
        Intended::Subagents => {
            ("modes are defined in the file .roomodes, and their rules in .roo/rules-<slug>/".into(), None)
        }
    }
}

/// Moves each entry of `.zoo` to `.roo`, if all of them belong there.
fn out_of_zoo(workspace: &Workspace) -> Option<Fix> {
    let (mut changes, mut tokens) = (Vec::new(), 0);
    for (item, entry) in workspace.snapshot.children(layout::ZOO) {
        let to = path::join(layout::ROO, path::name(item));
        let (added, fix) = match layout::mode_in(&to, layout::RULES).filter(|_| entry.is_folder()) {
            Some(mode) => (moves::rule_tokens(workspace, item)?, moves::into_rules(workspace, item, mode)?),
            None if [layout::COMMANDS, layout::SKILLS, layout::MCP].contains(&&*to) => {
                (tokens_at(workspace, item, &to)?, moves::merge(workspace, item, &to, 0))
            }
            None => return None,
        };
        tokens += added;
        changes.extend(fix.changes.iter().cloned());
    }
    Some(Fix::new_unsafe(crate::lint::fix::adding("Move its files into .roo/", tokens), changes))
}

/// The tokens that `item` would add if moved to `wanted`. `None` unless it is valid content for that place.
fn tokens_at(workspace: &Workspace, item: &str, wanted: &str) -> Option<usize> {
    let content = || moves::read(workspace, item).filter(|content| content.misencoding().is_none());
    match wanted {
        layout::COMMANDS => Some(0),
        layout::SKILLS => Some(moves::skill_tokens(workspace, item)),
        layout::MCP => McpFile::of(&*content()?).loads(workspace.target()).then_some(0),
        layout::SETTINGS => crate::model::settings::SettingsFile::of(&*content()?).faults.is_empty().then_some(0),
        layout::ROOIGNORE => content().filter(|_| path::split_extension(path::name(item)).1.is_empty()).map(|_| 0),
        _ => {
            let file = ModesFile::read(wanted, &content()?).for_target(workspace.target());
            (!file.modes.is_empty()).then(|| file.modes.iter().map(|mode| tokens_of(mode)).sum())
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn each_misplaced_file_is_moved_where_roo_reads_it() {
        for (from, to) in [
            (".roo", ".roo/rules/01-roo.md"),
            (".roo/rules", ".roo/rules/01-rules.md"),
            (".roorules.md", ".roo/rules/01-roorules.md"),
            (".roorules-code.md", ".roo/rules-code/01-roorules.md"),
            (".roo/rules-code.md", ".roo/rules-code/01-rules.md"),
            (".roo/rules_code/a.md", ".roo/rules-code/a.md"),
            (".roo/debug-rules/a.md", ".roo/rules-debug/a.md"),
            (".roorules/a.md", ".roo/rules/a.md"),
            (".roo/.rooignore", ".rooignore"),
            (".zooignore", ".rooignore"),
            (".zoorules-code", ".roo/rules-code/01-zoorules.md"),
            (".zoo/rules/a.md", ".roo/rules/a.md"),
            (".zoo/commands/a.md", ".roo/commands/a.md"),
            (".roo/command/a.md", ".roo/commands/a.md"),
        ] {
            assert_eq!(Fixture::default().write(from, "text").fix(&super::LINT).read(to), "text", "{from}");
        }
    }

    #[test]
    fn what_is_no_rule_is_not_made_one() {
        for (file, text) in [
            (".roo/system-prompt-ask.md", "Be terse."),
            (".roo/rules.yaml", "customModes: []"),
            (".roorules.yml", "lints: {secret: off}"),
            (".roo", "{\"mode\": \"code\"}"),
            (".roo/rules", "../shared/rules"),
            (".roorules/check.py", "import os"),
            (".roorules.md", "a\0b"),
            (".clinerules/a.md", "Be kind."),
            (".roo/modes/a.json", "[1]"),
            (".zoo/mcp.json", "{}"),
            (".zoomodes", "customModes: [{slug: a}]"),
        ] {
            let found = Fixture::default().write(file, text).findings_of(&super::LINT);
            assert!(found[0].fix.is_none() && !found[0].message.contains(".md/"), "{file}");
        }
    }

    #[test]
    fn a_misplaced_file_is_reported_even_if_it_cannot_be_moved() {
        let fixture = Fixture::new(
            "@@ .roomodes\n@@ .roo/.roomodes\ncustomModes: []\n@@ .roo/rules_mine/a.md\n@@ .roo/rules_old/a.md\n",
        );
        let found: Vec<_> =
            fixture.findings_of(&super::LINT).into_iter().map(|f| (f.location.path, f.fix.is_some())).collect();
        assert_eq!(found, [(".roo/.roomodes".into(), false), (".roo/rules_mine/a.md".into(), false)]);
    }

    #[test]
    fn a_misplaced_modes_file_is_the_one_cause_of_its_modes_being_unknown() {
        let modes = "customModes: [{slug: a, name: A, roleDefinition: R., whenToUse: W., groups: []}]";
        for file in [".roo/custom_modes.yaml", ".roomodes.yaml", ".zoomodes"] {
            let fixture = Fixture::new(&format!("@@ {file}\n{modes}\n@@ .roo/rules-a/a.md\nA."));
            assert_eq!(fixture.findings(), [format!("{file}:1 misplaced-file")]);
            assert_eq!(fixture.fix(&super::LINT).findings(), [""; 0]);
        }
        let spare = Fixture::new(&format!("@@ .roomodes\n@@ .roomodes.yaml\n{modes}\n@@ .roo/rules-a/a.md\nA."));
        assert_eq!(spare.findings(), [".roo/rules-a/a.md:1 unknown-mode-rules"]);
    }

    #[test]
    fn a_name_in_the_wrong_case_counts_as_the_disk_has_it_and_is_put_right() {
        let modes = "customModes: [{slug: a, name: A, roleDefinition: Marker., whenToUse: W., groups: []}]";
        let skill = "---\nname: a\ndescription: Marker.\n---\nA.";
        for (wrong, right, text, is_reported_on_linux) in [
            (".Roomodes", ".roomodes", modes, true),
            (".roo/Rules/a.md", ".roo/rules/a.md", "Marker.", true),
            (".Roo/RULES-Code/a.md", ".roo/rules-code/a.md", "Marker.", false),
            ("agents.md", "AGENTS.md", "Marker.", false),
            (".roo/skills/a/skill.md", ".roo/skills/a/SKILL.md", skill, false),
        ] {
            let fixture = Fixture::new(&format!("@@ {wrong}\n{text}"));
            let ignores_case = fixture.workspace().probe.kind(right).is_some();
            assert_eq!(fixture.workspace().snapshot.content(right).is_some(), ignores_case, "{wrong}");
            if ignores_case || is_reported_on_linux {
                assert!(fixture.findings_of(&super::LINT)[0].message.contains("not on Linux"), "{wrong}");
                let fixed = fixture.fix(&super::LINT).workspace().snapshot;
                assert!(fixed.content(right).is_some() && fixed.places.case_variants.is_empty(), "{wrong}");
            }
        }
    }

    #[test]
    fn other_files_may_lie_beside_the_configuration() {
        for file in [".roo/README.md", ".roo/design-rules/a.md", ".roomodes.bak", ".roorules.old", ".agents/a.md"] {
            assert_eq!(Fixture::default().write(file, "text").findings(), [""; 0], "{file}");
        }
    }

    #[test]
    fn a_loose_page_is_an_info_unless_something_refers_to_it() {
        let fixture = Fixture::new("@@ .roo/working-here.md\nRun the tests.\n@@ .roo/blank.md\n");
        let levels: Vec<_> = fixture.findings_of(&super::LINT).iter().map(|finding| finding.level.name()).collect();
        assert_eq!(levels, ["info"]);
        assert_eq!(fixture.write("AGENTS.md", "Read .roo/working-here.md first.").findings(), [""; 0]);
    }

    #[test]
    fn no_fix_moves_a_file_that_git_ignores_to_where_git_takes_it() {
        for ignore_file in [".gitignore", ".git/info/exclude"] {
            let fixture = Fixture::new(&format!("@@ {ignore_file}\n.roorules.md\n@@ .roorules.md\nMine."));
            assert!(fixture.findings_of(&super::LINT)[0].fix.is_none(), "{ignore_file}");
        }
    }
}
