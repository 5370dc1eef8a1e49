use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::doubt::{self, Doubt};
use crate::lint::prelude::*;
use crate::model::references::{FileForm, FileReference};
use crate::syntax::markdown::MAX_LINKS;
use crate::workspace::{Candidate, GitIgnore, PathKind};

declare_lint! {
    /// Instructions refer to a file that does not exist.
    ///
    /// The model fails to find it, or makes up its content. A reference is a Markdown link, an `@/path`, or a path
    /// whose first folder exists. It is resolved from the root and from the referring file, and letter case matters.
    /// Not reported are paths in fenced code, paths that git ignores, and paths that the text presents as an example, a
    /// placeholder, optional, or still to be created.
    LINT = {
        id: "dead-reference", level: Warning, run: Once(check),
        bad: "@@ .roo/rules/files.md\nAll file access goes through `src/safe.ts`.\n@@ src/io/safe.ts\nexport {};",
        good: "@@ .roo/rules/files.md\nAll file access goes through `src/io/safe.ts`.\n@@ src/io/safe.ts\nexport {};",
    }
}

/// The maximum number of references to missing files that are examined, since each means reading the text around it.
const MAX_MISSING: usize = 5_000;

/// One document's references to one path that does not exist.
struct Missing<'a> {
    document: &'a Document,
    leads: Vec<Candidate<'a>>,
    uses: Vec<&'a FileReference>,
    /// The first reference that clearly expects the file to exist.
    marked: &'a FileReference,
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let unsent: FxHashSet<&str> =
        workspace.rules().sets().flat_map(|(_, set)| &set.skipped).map(|at| &*at.path).collect();
    let documents = workspace.instructions().filter(|document| !unsent.contains(&*document.path));
    // XML cannot mark an example as code, so its references are not reported. They can only show that a file that is
    // missing elsewhere is optional or will be created.
    let (xml, prose): (Vec<_>, Vec<_>) = documents.partition(|document| document.path.ends_with(".xml"));
    let first_xml = prose.len();
    let documents = [prose, xml].concat();
    let references: Vec<_> = documents.iter().map(|document| LazyCell::new(|| document.references())).collect();
    let submodules = LazyCell::new(|| submodules(workspace));
    // A submodule is empty until it is checked out, and what lies outside differs between machines.
    let is_unknowable = |lead: &Candidate| {
        workspace.snapshot.is_unavailable(&lead.target)
            || path::with_folders(&lead.target).any(|at| submodules.contains(at))
            || path::leaves_root(&workspace.probe.real(&lead.target))
    };
    let (mut missing, mut examined) = (Vec::<Missing>::new(), 0);
    let (mut wanted, mut to_be_created) = (FxHashSet::default(), FxHashSet::default());
    'documents: for (index, (document, references)) in documents.iter().zip(&references).enumerate() {
        if index >= first_xml && missing.is_empty() {
            break;
        }
        let mut give_up = |at: usize, limit: usize, what: &str| {
            let message =
                format!("references are not checked from here on: the limit is {} {what}", words::thousands(limit));
            findings.add(document.at(Span::at(at)), message).info().cause(Cause::Limit);
        };
        if let Some(at) = references.references_cut_at.or(references.unparsed_from) {
            give_up(at, MAX_LINKS, "in a file");
        }
        let prose = references.prose(&document.content);
        for uses in by_path(&references.files).into_iter().filter(|uses| uses.iter().any(|at| doubt::looks_real(at))) {
            let leads = workspace.candidates(document, uses[0]);
            if (index >= first_xml && !leads.iter().any(|lead| wanted.contains(&lead.target)))
                || !is_missing(workspace, &uses, &leads)
                || leads.iter().any(is_unknowable)
            {
                continue;
            }
            if examined >= MAX_MISSING {
                give_up(uses[0].span.start, MAX_MISSING, "that lead nowhere");
                break 'documents;
            }
            let doubts: Vec<_> = uses.iter().take(20).map(|at| (*at, doubt::about(prose, at))).collect();
            examined += doubts.len();
            if doubts.iter().any(|(_, doubt)| *doubt == Some(Doubt::NeedNotExist)) {
                to_be_created.extend(leads.into_iter().map(|lead| lead.target));
            } else if let Some(&(marked, _)) = doubts.iter().find(|(_, doubt)| doubt.is_none() && index < first_xml) {
                wanted.extend(leads.iter().map(|lead| lead.target.clone()));
                missing.push(Missing { document, leads, uses, marked });
            }
        }
    }

    let mut git = GitIgnore::new(&*workspace.probe);
    missing.retain(|at| {
        !at.leads.iter().any(|lead| to_be_created.contains(&lead.target)) && !git.ignores(&at.lead().target)
    });
    for at in missing {
        // The workspace is indexed only here, when there is a finding that needs a suggestion.
        let file_name_index = workspace.probe.file_name_index();
        report(workspace, &at, file_name_index.like(&at.lead().target).take(1000).collect(), findings);
    }
}

impl Missing<'_> {
    fn lead(&self) -> &Candidate<'_> {
        // The last interpretation is the one without a fragment.
        let written = self.leads.last().map(|lead| lead.written);
        self.leads.iter().find(|lead| Some(lead.written) == written).unwrap_or(&self.leads[0])
    }
}

/// The references that mean the same path, in the order of the text.
fn by_path(files: &[FileReference]) -> Vec<Vec<&FileReference>> {
    let mut groups: FxHashMap<String, Vec<&FileReference>> = FxHashMap::default();
    for file in files {
        groups.entry(path::normalize(file.interpretations().last().unwrap_or_default())).or_default().push(file);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|uses| uses[0].span);
    groups
}

fn is_missing(workspace: &Workspace, uses: &[&FileReference], leads: &[Candidate]) -> bool {
    let has_first_folder = |lead: &Candidate| {
        let rest = path::normalize(lead.written);
        let rest = rest.trim_start_matches("../");
        let first = lead.target.strip_suffix(rest).map(|above| format!("{above}{}", path::top(rest)));
        rest.contains('/') && first.is_some_and(|first| workspace.kind_of(&first) == Some(PathKind::Folder))
    };
    let is_surely_path = |at: &&FileReference| match at.form {
        // A route starts with `/` too, and an import alias with `@/`.
        FileForm::Link => !at.path.starts_with('/'),
        FileForm::Mention => !at.path.contains('/') || at.path.ends_with(".md"),
        FileForm::Word | FileForm::Label => false,
    };
    !leads.is_empty()
        && (uses.iter().any(is_surely_path) || leads.iter().any(has_first_folder))
        && !leads.iter().any(|lead| workspace.exists_as_spelled(&lead.target))
}

fn submodules(workspace: &Workspace) -> FxHashSet<String> {
    let listed = workspace.probe.source(".gitmodules").unwrap_or_default();
    let folders = listed.lines().filter_map(|line| line.split_once('=')).filter(|(key, _)| key.trim() == "path");
    folders.map(|(_, folder)| folder.trim().to_owned()).collect()
}

/// `alike` are the files with nearly the same name.
fn report(workspace: &Workspace, missing: &Missing, mut alike: Vec<&str>, findings: &mut Findings) {
    let (document, lead) = (missing.document, missing.lead());
    alike.retain(|file| *file != document.path && workspace.is_taken(file));
    // Such a path is relative to some package or source folder, and the model will find it.
    let ending = path::normalize(lead.written);
    let has_same_ending = |file: &&str| file.strip_suffix(&ending).is_some_and(|above| above.ends_with(['/', ' ']));
    if alike.iter().any(has_same_ending) {
        return;
    }
    let only = |is_likely: &dyn Fn(&str) -> bool| {
        let mut likely = alike.iter().copied().filter(|file| is_likely(file));
        likely.next().filter(|_| likely.next().is_none())
    };
    let extension = |file| path::split_extension(path::name(file)).1;
    let is_beside = |file: &str| {
        missing.leads.iter().any(|lead| path::parent(file).eq_ignore_ascii_case(path::parent(&lead.target)))
    };
    let meant =
        only(&is_beside).or_else(|| only(&|file| path::name(file).eq_ignore_ascii_case(path::name(&lead.target))));
    let meant = meant.or_else(|| only(&|file| file.ends_with(&format!(".{}", extension(&lead.target)))));

    let message = format!("`{}` does not exist{}", words::excerpt(lead.written, 120), words::did_you_mean(meant));
    let finding = findings.add(document.at(missing.marked.target_span), message);
    let Some(meant) = meant else { return };
    let retarget = |at: &&FileReference| {
        let written = at.interpretations().last()?;
        let is_from_file =
            written.starts_with("../") || (document.role == Role::Skill && path::is_within(meant, lead.base));
        let base = if is_from_file && at.form != FileForm::Mention { path::parent(&document.path) } else { "" };
        document.retarget(at, written, &path::relative(meant, base))
    };
    let edits: Option<Vec<Edit>> = missing.uses.iter().map(retarget).collect();
    finding.unsafe_edit(format!("Change it to {meant}"), edits.unwrap_or_default());
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_lint;

    #[test]
    fn marks_each_target_once_and_fixes_all_its_uses() {
        let fixture = "
@@ src/io/safe.ts
@@ docs/Style.md
@@ .roo/rules/a.md
Use `src/safe.ts:3`, see [src/safe.ts](src/safe.ts#top) and [this](../../docs/style.md).
     ^^^^^^^^^^^^^ did you mean `src/io/safe.ts`?
                                                                   ^^^^^^^^^^^^^^^^^^^ did you mean `docs/Style.md`?

If unsure, see [the guide](mdc:guide.md). So @/docs/gone.md.
                           ^^^^^^^^^^^^ `guide.md` does not exist
                                               ^^^^^^^^^^^^ `docs/gone.md` does not exist
";
        assert_lint(&super::LINT, fixture).fixes_line_to(
            "Use `src/io/safe.ts:3`, see [src/io/safe.ts](src/io/safe.ts#top) and [this](../../docs/Style.md).",
        );
    }

    #[test]
    fn a_file_that_an_xml_rule_creates_is_not_dead_however_the_link_is_encoded() {
        let rule = "@@ docs/a.md\n@@ .roo/rules/a.md\nRead [the plan](docs/big%20plan.md) first.\n";
        assert_eq!(crate::testing::Fixture::new(rule).findings(), [".roo/rules/a.md:1 dead-reference"]);
        for target in ["docs/big%20plan.md", "<docs/big plan.md>", "docs/./big%20plan.md"] {
            let xml = format!("@@ .roo/rules/b.xml\n<step>Save the plan to [this file]({target}) now.</step>");
            assert_lint(&super::LINT, &format!("{rule}{xml}"));
        }
    }

    #[test]
    fn an_agent_makes_its_memory_files_itself() {
        let rule = "# Memory files\n## Core\n1. [Stack](docs/stack.md)\n# Style\nSee [this](docs/style.md).";
        let fixture = crate::testing::Fixture::new(&format!("@@ docs/a.md\n@@ .roo/rules/a.md\n{rule}"));
        assert_eq!(fixture.findings(), [".roo/rules/a.md:5 dead-reference"]);
    }

    #[test]
    fn a_common_word_in_a_name_is_no_placeholder_and_text_after_nested_fences_counts() {
        let fixture = "
@@ src/a.ts
@@ .roo/rules/a.md
```markdown
```sh
npm start
```
```
Start at src/file_names.ts.
         ^^^^^^^^^^^^^^^^^ does not exist
";
        assert_lint(&super::LINT, fixture);
    }

    #[test]
    fn is_silent_when_in_doubt() {
        let files = "@@ src/a.ts\n@@ docs/a.md\n@@ web/src/b.ts\n@@ .gitignore\ngen/\n@@ .gitmodules\npath = src/lib\n";
        for text in [
            "Start at src/b.ts, src/gen/api.ts or src/lib/c.ts.",
            "We use Next.js, TCP/IP, lib/c.ts, /src/route, src/utils and `@/src/c`.",
            "Tests are `src/**/*.ts`, src/<name>.ts, src/{a,b}.ts, src/TASK_ID.md, src/my-feature.ts, src/path/to/c.ts.",
            "Keep names short, e.g. `src/c.ts`.",
            "Read docs/c.md, if it exists.",
            "Never bring back `src/c.ts`.",
            "## Examples\n\n### Names\n\n- `src/c.ts`",
            "Create these files:\n\n- `src/c.ts`\n  - [notes](docs/c.md)",
            "Read `docs/c.md` first.\n@@ .roo/rules/b.md\nSave the plan to\n`docs/c.md`.",
            "```\ncat src/c.ts\n```",
            "```markdown\n```sh\nnpm start\n```\n[Next](./next.md)\n```",
            "Update `src/state.json`. Keys go in `.roo/mcp.json`. See src/new-feature/c.ts.",
            "Read `docs/c.md` first.\n@@ .roo/rules/b.xml\n<step>Save the plan to docs/c.md now.</step>",
            "Be brief.\n@@ .roorules\nShadowed: [a](gone.md)",
            "[a](url) [b](../../../other/c.md) [c](/home/me/c.md) [d](example.com/c.md)",
        ] {
            assert_lint(&super::LINT, &format!("{files}@@ .roo/rules/a.md\n{text}"));
        }
    }
}
